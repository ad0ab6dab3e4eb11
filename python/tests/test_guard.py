import asyncio
import datetime
import enum
import functools
import inspect
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from os import environ
from pathlib import Path

import pytest
from support import unique, until

from holdpoint import AsyncHoldpoint, Holdpoint, HoldpointError


@pytest.fixture
def calls():
    return []


@pytest.fixture
def refund(calls):
    def refund(order, amount=10.0):
        calls.append((order, amount))
        return f"Refunded {amount}"

    return refund


def test_it_runs_the_edited_arguments_and_reports_the_result(hp, server, refund, calls):
    edit = server.will("approve", arguments={"order": "A2", "amount": 10}, comment="Wrong order")
    result = hp.guard(allow_edit=True, title="Refund", summarize=str, on_ask=edit)(refund)("A1")
    assert (result.output, repr(calls)) == ("Refunded 10.0", "[('A2', 10.0)]")
    assert "Wrong order" in result.message
    ask = server.read(result.ask)
    assert ask["tool"] == {"name": "refund", "title": "Refund", "arguments": {"order": "A1", "amount": 10}}
    assert (ask["result"]["ok"], ask["result"]["summary"]) == (True, "Refunded 10.0")


def test_arguments_that_change_during_the_wait_do_not_run(hp, server, refund, calls):
    order = ["A1"]
    hp.call(refund, {"order": order}, on_ask=lambda ask: (order.append("A2"), server.decide(ask, "approve")))
    assert calls == [(["A1"], 10)]


def test_the_policy_allows_and_denies_without_a_person(hp, server, agent, refund, calls):
    server.set_policy(
        agent,
        {
            "tool": "refund",
            "when": [{"path": "amount", "op": "gt", "value": 50}],
            "verdict": "deny",
            "reason": "Finance",
        },
        {"tool": "refund", "verdict": "allow"},
    )
    assert hp.guard()(refund)("A1").ask is None
    for always_ask in (False, True):
        denied = hp.guard(always_ask=always_ask)(refund)("A2", 99)
        assert (denied.reason, denied.message.endswith("Reason: Finance")) == ("denied", True)
    assert hp.guard(always_ask=True, on_ask=server.will("reject"))(refund)("A3").reason == "rejected"
    assert calls == [("A1", 10)]


def test_nothing_runs_without_an_approval_in_force(hp, server, refund, calls):
    def approve_and_revoke(ask):
        server.decide(ask, "approve")
        server.api("POST", f"/v1/asks/{ask['id']}/revoke")

    ways = {
        "rejected": server.will("reject"),
        "undecided": lambda ask: server.api("POST", f"/v1/asks/{ask['id']}/cancel"),
        "revoked": approve_and_revoke,
    }
    for reason, on_ask in ways.items():
        result = hp.call(refund, {"order": "A1"}, on_ask=on_ask)
        assert (bool(result), result.ran, result.reason) == (False, False, reason)
    assert calls == []


def test_of_many_callers_with_one_key_one_runs(hp, server, refund, calls):
    server.decide(hp.request_approval("refund", {"order": "A1", "amount": 10}, key="call-1"), "approve")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: hp.call(refund, {"order": "A1"}, key="call-1"), range(4)))
    assert [result.reason for result in results if not result] == ["claimed"] * 3
    assert calls == [("A1", 10)]
    with pytest.raises(HoldpointError) as reused:
        hp.call(refund, {"order": "A2"}, key="call-1")
    assert reused.value.code == "key_reused"


def test_a_replayed_step_repeats_its_claim_until_it_has_a_result(hp, server, refund, calls):
    step = {"key": "step-1", "claim": unique()}
    assert hp.authorize("refund", {"order": "A1", "amount": 10}, on_ask=server.will("approve"), **step)
    assert hp.call(refund, {"order": "A1"}, **step).ran
    assert "already run, and succeeded" in hp.call(refund, {"order": "A1"}, **step).message
    assert calls == [("A1", 10)]


def test_an_approval_that_blocks_its_task_is_run_by_the_resumed_run(hp, server, refund, calls):
    with hp.session(task=unique()) as first:
        ask = first.request_approval("refund", {"order": "A1"}, blocks_task=True)
    server.decide(ask, "approve")
    [resume] = until(lambda: hp.resumes(wait=True))
    with hp.session(task=resume["task"], resume=resume["id"]) as second:
        second.confirm_brief()
        [approved] = second.resumed()
        assert second.execute(second.claim(approved.id), refund).ran
    assert (calls, server.read(ask)["result"]["ok"]) == ([("A1", 10)], True)


def test_a_tool_that_raises_is_reported_and_its_error_goes_on(hp, server):
    asks = []

    @hp.guard(on_ask=lambda ask: asks.append(server.decide(ask, "approve")))
    def deploy():
        raise OSError("disk full \ud83d")

    with pytest.raises(OSError, match="disk full"):
        deploy()
    result = server.read(asks[0])["result"]
    assert (result["ok"], result["summary"].startswith("OSError: disk full")) == (False, True)


def test_an_output_survives_a_summary_that_raises_and_a_report_that_fails(hp, server, proxy, refund, caplog):
    proxy.answer_instead("/result", 403, b'{"code": "forbidden", "status": 403, "detail": "No."}')
    assert (
        hp.call(refund, {"order": "A1"}, summarize=int, on_ask=server.will("approve")).output
        == "Refunded 10.0"
    )
    assert "The result of refund was not recorded" in caplog.text


def test_a_schema_goes_with_the_call_unless_the_server_would_refuse_it(hp):
    deep = {}
    for _ in range(62):
        deep = {"not": deep}
    for schema, kept in [(deep["not"], True), (deep, False), ({"description": "x" * 70_000}, False)]:
        tool = hp.request_approval("refund", {}, schema=schema, title="x" * 9000)["tool"]
        assert ("schema" in tool, "title" in tool) == (kept, False)


@pytest.fixture
def plain(proxy, agent):
    with Holdpoint(url=proxy.url, key=agent["key"]) as client:
        yield client


def test_a_method_keeps_its_signature_and_hides_what_is_excluded(plain, server):
    class Billing:
        @plain.guard(exclude=["db"], on_ask=server.will("approve"))
        def refund(self, db, order, **more):
            """Gives money back."""
            return self, db, order, more

    billing, db = Billing(), object()
    result = billing.refund(db, "A1", note="late")
    assert result.output == (billing, db, "A1", {"note": "late"})
    assert result.ask["tool"]["arguments"] == {"order": "A1", "note": "late"}
    assert str(inspect.signature(billing.refund)) == "(db, order, **more)"
    assert billing.refund.__doc__ == "Gives money back."


def test_an_argument_that_is_only_called_cls_is_shown(plain, server):
    def book(cls): ...

    class Airline:
        def book(self, cls): ...

    for function in (book, Airline().book):
        guarded = plain.guard(on_ask=server.will("reject"))(function)("first")
        called = plain.call(function, {"cls": "first"}, on_ask=server.will("reject"))
        assert guarded.ask["tool"]["arguments"] == called.ask["tool"]["arguments"] == {"cls": "first"}


def test_an_edit_cannot_replace_an_excluded_argument(plain, server, refund, calls):
    edit = server.will("approve", arguments={"order": "A1", "amount": 999})
    with pytest.raises(TypeError, match="multiple values"):
        plain.guard(exclude=["amount"], allow_edit=True, on_ask=edit)(refund)("A1")
    assert calls == []


Colour = enum.StrEnum("Colour", "RED")


@pytest.mark.parametrize(
    "value",
    [datetime.date(2026, 1, 1), float("nan"), {1: "a"}, (1,), {"a"}, b"a", 2**53 + 1, 10**400, Colour.RED],
    ids=lambda value: type(value).__name__,
)
def test_what_json_would_change_is_refused_before_anything_is_sent(plain, proxy, refund, value):
    with pytest.raises(TypeError, match=r"JSON would change arguments\['order'\]\[0\]"):
        plain.call(refund, {"order": [value]})
    assert proxy.requests == []


def test_what_cannot_be_guarded_is_refused_at_once(plain, proxy, refund):
    async def later(): ...

    class Later:
        async def __call__(self): ...

    mistakes = {
        "needs AsyncHoldpoint": lambda: plain.guard()(later),
        "An async function": lambda: plain.call(Later(), {}, name="later"),
        "by keyword": lambda: plain.guard()(lambda *orders: None),
        "generator": lambda: plain.guard()(lambda: (yield)),
        "pass `name`": lambda: plain.call(functools.partial(refund, "A1"), {}),
        "parentheses": lambda: plain.guard(refund),
        "stands for one call": lambda: plain.guard(key="k"),
        "no parameter dbb": lambda: plain.guard(exclude=["dbb"])(refund),
        "missing a required argument": lambda: plain.call(refund, {}),
    }
    for says, mistake in mistakes.items():
        with pytest.raises(TypeError, match=says):
            mistake()
    assert proxy.requests == []


@pytest.mark.parametrize(("blocks_task", "status"), [(False, "cancelled"), (True, "pending")])
def test_cancelling_withdraws_the_approval_unless_it_is_for_a_later_run(server, agent, blocks_task, status):
    async def main():
        asks = asyncio.Queue()
        async with AsyncHoldpoint(url=server.url, key=agent["key"], task=unique()) as hp:
            waiting = asyncio.create_task(
                hp.authorize("refund", {}, blocks_task=blocks_task, on_ask=asks.put)
            )
            ask = await asks.get()
            waiting.cancel()
            with pytest.raises(asyncio.CancelledError):
                await waiting
            return ask

    assert server.read(asyncio.run(asyncio.wait_for(main(), 30)))["status"] == status


def test_ctrl_c_withdraws_the_approval_and_cancels_the_run(server, agent, proxy):
    program = """
import holdpoint, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
with holdpoint.Holdpoint().session() as run:
    run.authorize("refund", {}, on_ask=lambda ask: print(ask["id"], flush=True))
"""
    env = environ | {"HOLDPOINT_URL": proxy.url, "HOLDPOINT_KEY": agent["key"]}
    source = Path(__file__).parents[1] / "src"
    with subprocess.Popen(
        [sys.executable, "-c", program], env=env, cwd=source, stdout=subprocess.PIPE, text=True
    ) as child:
        ask = {"id": child.stdout.readline().strip()}
        until(lambda: proxy.seen("wait="))
        child.send_signal(signal.SIGINT)
    ask = server.read(ask)
    assert (child.returncode, ask["outcome"]["reason"]) == (-signal.SIGINT, "withdrawn")
    assert server.api("GET", f"/v1/sessions/{ask['session']['id']}")["endReason"] == "cancelled"


def test_execute_runs_only_a_claimed_approval_of_its_own_tool(hp, server, refund, calls):
    ask = hp.request_approval("look_up", {"order": "A1"})
    server.decide(ask, "approve")
    for unclaimed in (ask, hp.wait(ask["id"])):
        with pytest.raises(TypeError, match="`authorize` or `claim`"):
            hp.execute(unclaimed, refund, name="look_up")
    allowed = hp.claim(ask["id"])
    with pytest.raises(TypeError, match="allows look_up, not refund"):
        hp.execute(allowed, refund)
    assert calls == []
    assert hp.execute(allowed, refund, name="look_up").ran


def test_a_misspelt_option_does_not_leave_the_call_to_the_policy(hp, server, agent, refund, calls):
    server.set_policy(agent, {"tool": "refund", "verdict": "allow"})
    for mistake in (lambda: hp.guard(alwaysAsk=True), lambda: hp.call(refund, {"order": 1}, alwaysAsk=True)):
        with pytest.raises(TypeError, match="no option alwaysAsk"):
            mistake()
    assert calls == []


def test_excluded_keyword_arguments_arrive_as_they_were_given(plain, server):
    @plain.guard(exclude=["more"], on_ask=server.will("approve"))
    def refund(order, **more):
        return order, more

    result = refund("A1", dry_run=True)
    assert (result.output, result.ask["tool"]["arguments"]) == (("A1", {"dry_run": True}), {"order": "A1"})


def test_the_blocking_client_never_starts_a_coroutine(plain, server, calls):
    async def refund():
        calls.append("half")
        await asyncio.sleep(0)

    ask = plain.request_approval("refund", {})
    server.decide(ask, "approve")
    with pytest.raises(TypeError, match="needs AsyncHoldpoint"):
        plain.execute(plain.claim(ask["id"]), lambda: refund(), name="refund")
    assert (calls, server.read(ask)["result"]["ok"]) == ([], False)


@pytest.mark.parametrize("during", ["on_ask", "the call"])
def test_a_cancellation_shows_on_the_card_whenever_it_comes(server, agent, during):
    asks = []

    async def cancel():
        asyncio.current_task().cancel()
        await asyncio.Event().wait()

    async def on_ask(ask):
        asks.append(ask)
        if during == "on_ask":
            await cancel()
        server.decide(ask, "approve")

    async def main():
        async with AsyncHoldpoint(url=server.url, key=agent["key"]) as hp:
            with pytest.raises(asyncio.CancelledError):
                await asyncio.create_task(hp.call(cancel, {}, on_ask=on_ask))

    asyncio.run(main())
    ask = server.read(asks[0])
    expected = ("cancelled", None) if during == "on_ask" else ("approved", False)
    assert (ask["status"], ask.get("result", {}).get("ok")) == expected
