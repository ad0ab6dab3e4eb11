import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import unique, until

from holdpoint import Answered, Closed, Holdpoint, HoldpointError

TRIED = [{"command": "make", "exit_code": 2, "output": "denied"}]


def test_a_parked_wait_wakes_and_the_receipt_goes_only_when_told(hp, server, proxy):
    asks = []
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(hp.ask, "Which database?", ["Postgres", "SQLite 日本語"], on_ask=asks.append)
        until(lambda: proxy.seen("wait=25"))
        server.decide(asks[0], "answer", answers={"q1": {"selected": ["o2"]}}, comment="For now")
    result = asking.result()
    assert isinstance(result, Answered)
    assert (result.answer, result.comment, result.by["name"]) == ("SQLite 日本語", "For now", "Ada")
    assert server.read(result.ask)["delivery"] == "unconfirmed"
    hp.confirm(result)
    assert server.read(result.ask)["delivery"] == "consumed"


def test_several_questions_and_snake_case_options_but_not_inside_metadata(hp, server):
    questions = [
        {"id": "a", "question": "Which?", "options": ["X", "Y"], "type": "multi", "allow_other": False},
        {"id": "b", "question": "Why?"},
    ]
    answer = server.will("answer", answers={"a": {"selected": ["o1", "o2"]}, "b": {"text": "Both"}})
    result = hp.ask(questions, allow_skip=True, metadata={"trace_id": 1}, on_ask=answer)
    assert (result.answer, result.answers["b"]["text"]) == ("X, Y", "Both")
    assert result.ask["questions"][0]["allowOther"] is False
    assert (result.ask["allowSkip"], result.ask["metadata"]) == (True, {"trace_id": 1})
    assert result.ask["warnings"] == []


def test_a_withdrawn_ask_is_false_to_whoever_waits_for_it(hp, connect):
    ask = hp.submit("Ship it?")
    hp.withdraw(ask["id"])
    result = connect().wait(ask["id"])
    assert isinstance(result, Closed)
    assert (bool(result), result.status, result.reason) == (False, "cancelled", "withdrawn")


def test_a_key_of_any_text_replays_its_ask(hp):
    key = " étape 1 🙂"
    assert hp.submit("Go?", key=key)["id"] == hp.submit("Go?", key=key)["id"] != hp.submit("Go?")["id"]


def test_what_the_server_ignored_is_logged(hp, caplog):
    assert hp.note("Migrated 3 of 5 tables", colour="red")["text"] == "Migrated 3 of 5 tables"
    hp.request("GET", "/v1/asks", query={"staus": "pending"})
    assert ["colour" in caplog.messages[0], "staus" in caplog.messages[1]] == [True, True]


def test_a_secret_is_taken_and_stays_out_of_logs(hp, server):
    with hp.session() as run:
        secret = run.secret(
            "DEPLOY_TOKEN", needs="To deploy", on_ask=server.will("provide", value="hunter2!")
        )
        assert server.read(secret.ask)["delivery"] == "consumed"
    assert secret.value == "hunter2!"
    assert "hunter2" not in repr(secret)


def test_an_assist_blocks_its_task_and_its_answer_resumes_one_run(hp, server):
    task = f"org/repo#{unique()}"
    with hp.session(task=task) as first:
        assist = first.assist(tried=TRIED, needs="Registry access", unblocks="The build")
    assert server.api("GET", f"/v1/sessions/{first.id}")["endReason"] == "inconclusive"
    with pytest.raises(HoldpointError) as blocked:
        hp.start(task=task)
    assert (blocked.value.code, blocked.value.status) == ("task_blocked", 409)

    server.decide(assist, "answer", text="Use the mirror")
    [resume] = until(lambda: hp.resumes(wait=True))
    with hp.session(task=resume["task"], resume=resume["id"]) as second:
        assert "Use the mirror" in second.brief
        assert [result.answer for result in second.resumed()] == ["Use the mirror"]
        with pytest.raises(HoldpointError) as taken:
            hp.start(task=task, resume=resume["id"])
        assert taken.value.code == "already_resumed"
    assert server.read(assist)["delivery"] == "consumed"


def test_a_completed_run_confirms_what_it_was_told_and_a_failed_one_does_not(hp, server):
    with hp.session() as run:
        heard = run.ask("Go?", on_ask=server.will_say("Yes"))
    assert server.read(heard.ask)["delivery"] == "consumed"

    with pytest.raises(KeyError), hp.session() as run:  # noqa: PT012
        lost = run.ask("Go?", on_ask=server.will_say("Yes"))
        raise KeyError("region")
    session = server.api("GET", f"/v1/sessions/{run.id}")
    assert (session["endReason"], session["failure"]) == ("failed", "KeyError: 'region'")
    assert server.read(lost.ask)["delivery"] == "interrupted"


def test_news_is_repeated_until_it_is_confirmed(hp, server):
    with hp.session() as run:
        server.api("POST", f"/v1/sessions/{run.id}/messages", {"text": "Use pnpm", "steer": False})
        ask = run.submit("Tabs?", blocking=False, on_ask=server.will_say("Spaces"))
        news = run.news(wait=True)
        message, answer = news["items"]
        assert (message["text"], answer["askId"], run.news()) == ("Ada says: Use pnpm", ask["id"], news)
        run.confirm_news(news)
        assert (run.news()["items"], server.read(ask)["delivery"]) == ([], "consumed")


def test_a_lease_is_renewed_until_a_person_stops_the_run(hp, server, proxy):
    with hp.session(lease_seconds=3) as run:
        until(lambda: proxy.seen(f"GET /v1/sessions/{run.id}"))
        assert not run.ended
        server.api("POST", f"/v1/sessions/{run.id}/end", {"reason": "cancelled"})
        until(lambda: run.ended)


def test_leaving_a_run_that_a_person_has_just_stopped_is_no_error(hp, server):
    with hp.session() as run:
        server.api("POST", f"/v1/sessions/{run.id}/end", {"reason": "cancelled"})
    assert run.ended


def test_the_environment_places_asks_unless_it_is_ignored(server, agent, monkeypatch):
    variables = {"URL": f"{server.url}/", "KEY": f"{agent['key']}\n", "SESSION": "run-7", "TASK": unique()}
    for name, value in variables.items():
        monkeypatch.setenv(f"HOLDPOINT_{name}", value)
    with Holdpoint() as placed, Holdpoint(session=None, task=None) as free:
        ask = placed.submit("Go?")
        assert (ask["session"]["name"], ask["task"]) == ("run-7", variables["TASK"])
        assert free.submit("Go?")["task"] is None
        assert "Go?" in until(lambda: placed.request("GET", f"/v1/tasks/{ask['task']}/decisions.md"))


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({}, "No server is set"),
        ({"url": "localhost:8787"}, "must look like"),
        ({"url": "http://ada:pw@127.0.0.1"}, "must look like"),
        ({"url": "http://127.0.0.1:port"}, "must look like"),
        ({"url": "http://127.0.0.1", "key": "hpa_a b"}, "stray character"),
    ],
)
def test_bad_settings_name_their_cause(settings, says):
    with pytest.raises(HoldpointError, match=says) as raised:
        Holdpoint(**settings)
    assert pickle.loads(pickle.dumps(raised.value)).code == "not_configured"


def test_a_misspelt_setting_is_refused(server):
    with pytest.raises(TypeError, match="takes no api_key"):
        Holdpoint(url=server.url, api_key="hpa_1")


def test_a_guest_answers_with_a_link_that_only_a_guest_key_can_make(hp, connect, server, agent):
    guest_key = server.api("POST", f"/v1/agents/{agent['id']}/guest-keys", {})["key"]
    link = connect(key=guest_key).guest_link("cust_42", name="Customer", expires_in=60)
    answer = server.will("answer", token=link["token"], answers={"q1": {"text": "Blue"}})
    result = hp.ask("Which colour?", guest="cust_42", on_ask=answer)
    assert (result.answer, result.by) == ("Blue", {"type": "guest", "id": "cust_42", "name": "Customer"})

    server.set_policy(agent, {"tool": "refund", "verdict": "ask", "route": {"to": ["guest"]}})
    verdict = hp.authorize("refund", {}, guest="cust_42", on_ask=server.will("approve", token=link["token"]))
    assert verdict.ask["outcome"]["by"]["id"] == "cust_42"
    with pytest.raises(HoldpointError) as refused:
        hp.guest_link("cust_42")
    assert refused.value.status == 403
