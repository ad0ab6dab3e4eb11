"""Checked by mypy, and never run. An `ignore` that is not needed fails, so each one asserts an error."""

from typing import assert_type

from holdpoint import Answered, AsyncHoldpoint, Closed, Holdpoint, Ran, Refused, Run, verify_webhook


def blocking(hp: Holdpoint) -> None:
    result = hp.ask("Which?", ["A", {"label": "B", "recommended": True}], expires_in=60)
    assert_type(result, Answered | Closed)
    print(result.answer)  # type: ignore[union-attr]
    if result.status == "answered":
        assert_type(result.answer, str)
    hp.ask("Which?", expires=60)  # type: ignore[call-arg]

    @hp.guard(allow_edit=True)
    def refund(order: str) -> int:
        return len(order)

    refund(1)  # type: ignore[arg-type]
    if outcome := refund("A1"):
        assert_type(outcome.output, int)
    with hp.session(task="T") as run:
        assert_type(run, Run)
        assert_type(run.ask("Go?"), Answered | Closed)


async def awaiting(hp: AsyncHoldpoint) -> None:
    @hp.guard()
    async def refund(order: str) -> int:
        return len(order)

    assert_type(await refund("A1"), Ran[int] | Refused)


def receiving(body: bytes, headers: dict[str, str]) -> None:
    event = verify_webhook(body, headers, "whsec_")
    if event["type"] == "task.resume":
        assert_type(event["data"]["brief"], str)
