import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import until

from holdpoint import HoldpointError

BUSY = b'{"code": "unavailable", "status": 503, "detail": "Busy."}'


def test_losing_every_kind_of_reply_makes_one_session_one_ask_and_one_run(hp, server, agent, proxy):
    routes = ["POST /v1/sessions$", "/classify", "POST /v1/asks$", "wait=", "/consumed", "/result", "/end"]
    for route in routes:
        proxy.lose_reply(route)
    calls = []
    with hp.session() as run:
        result = run.call(lambda: calls.append(1), {}, name="refund", on_ask=server.will("approve"))
    assert (result.ran, calls, server.read(result.ask)["result"]["ok"]) == (True, [1], True)
    for route in routes:
        first, second = proxy.seen(route)
        assert (first.body, first.headers.items()) == (second.body, second.headers.items())
    for kind, only in [("asks", result.ask["id"]), ("sessions", run.id)]:
        listed = until(lambda kind=kind: server.api("GET", f"/v1/{kind}?agentId={agent['id']}")["items"])
        assert [item["id"] for item in listed] == [only]


def test_a_wait_outlasts_a_restart(connect, server, proxy):
    hp, asks = connect(retry_seconds=0, connect_seconds=0), []
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(hp.ask, "Go?", on_ask=asks.append)
        until(lambda: proxy.seen("wait="))
        server.stop()
        until(lambda: len(proxy.seen("wait=")) > 2)
        server.start()
        server.decide(asks[0], "answer", answers={"q1": {"text": "Yes"}})
    assert asking.result().answer == "Yes"


def test_a_wait_outlasts_a_hung_connection_and_a_proxys_pages(connect, server, proxy):
    released = threading.Event()
    proxy.faults.append(("wait=", lambda _: released.wait(60) and None))
    proxy.answer_instead("wait=", 502, b"Bad gateway")
    proxy.answer_instead("wait=", 200, b"<h1>Sign in to the Wi-Fi</h1>", {"content-type": "text/html"})
    result = connect(poll_seconds=0.1, timeout_seconds=1.5).ask("Go?", on_ask=server.will_say("Yes"))
    released.set()
    assert (result.answer, proxy.faults) == ("Yes", [])


def test_retry_after_is_obeyed(hp, proxy, caplog):
    caplog.set_level(logging.INFO, "holdpoint")
    proxy.answer_instead("POST", 503, BUSY, {"retry-after": "1"})
    assert hp.note("Hello")["status"] == "pending"
    assert caplog.messages == ["Trying again in 1.0 s: Busy."]


def test_a_post_with_no_key_is_sent_again_only_if_it_was_turned_away(hp, proxy):
    proxy.answer_instead("POST", 503, BUSY)
    proxy.lose_reply("POST")
    with pytest.raises(HoldpointError, match="Cannot reach Holdpoint"):
        hp.request("POST", "/v1/asks", {"question": "Go?"})
    assert len(proxy.requests) == 2


def test_a_refusal_is_not_retried(connect, proxy):
    with pytest.raises(HoldpointError) as raised:
        connect(key="hpa_wrong").ask("Go?")
    assert (raised.value.code, raised.value.status, len(proxy.requests)) == ("unauthenticated", 401, 1)


def test_a_server_that_never_answered_is_given_up_on_and_nothing_runs(connect, proxy):
    proxy.reply = lambda _: None
    calls = []
    with pytest.raises(HoldpointError, match="Cannot reach Holdpoint") as raised:
        connect(connect_seconds=0.3).call(lambda: calls.append(1), {}, name="refund")
    assert (raised.value.code, calls) == ("unreachable", [])


def test_a_redirect_is_named_and_not_followed(hp, proxy):
    proxy.answer_instead("POST", 307, headers={"location": f"{proxy.url}/login"})
    with pytest.raises(HoldpointError, match=r"redirects to .*/login"):
        hp.ask("Go?")
    assert len(proxy.requests) == 1
