import secrets
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeAlias, TypeVar

from .resources import Answer, Ask, Author, Json

Output_co = TypeVar("Output_co", covariant=True)


def random_key() -> str:
    return secrets.token_hex(16)


@dataclass(frozen=True, kw_only=True)
class _Settled:
    id: str
    summary: str
    """Plain text, ready to hand to a model."""
    by: Author | None
    comment: str | None
    ask: Ask = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Answered(_Settled):
    status: Literal["answered"] = "answered"
    answer: str
    """The first question's chosen labels, joined by commas, or else its text. For an assist, the reply."""
    answers: dict[str, Answer]
    """By question id."""


@dataclass(frozen=True, kw_only=True)
class Approved(_Settled):
    """Not yet claimed. `claim` takes it, and only then may the call run."""

    status: Literal["approved"] = "approved"
    arguments: Json
    edited: bool


@dataclass(frozen=True, kw_only=True)
class Closed(_Settled):
    """Neither answered nor approved, so it is false. A newer server may send other statuses."""

    status: Literal["skipped", "rejected", "acknowledged", "expired", "cancelled"]
    reason: str | None
    """Why it was cancelled."""
    message: str | None
    """With the reason `steered`: what to do instead."""

    def __bool__(self) -> Literal[False]:
        return False


Result: TypeAlias = Answered | Approved | Closed


@dataclass(frozen=True, kw_only=True)
class Provided:
    status: Literal["answered"] = "answered"
    value: str = field(repr=False)
    """Left out of `repr`, so that it stays out of logs. Keep it from the model."""
    summary: str
    ask: Ask = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Allowed:
    allowed: Literal[True] = True
    name: str
    arguments: Json
    """Run these, and no others."""
    edited: bool = False
    message: str | None = None
    """The person's comment or edit, for the model."""
    ask: Ask | None = field(default=None, repr=False)
    """None if the policy allowed the call, as is `claim`."""
    claim: str | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class Refused:
    """The call did not run, so it is false."""

    allowed: Literal[False] = False
    ran: Literal[False] = False
    reason: Literal["denied", "rejected", "undecided", "claimed", "revoked"]
    message: str
    """For the model, as the tool's result."""
    ask: Ask | None = field(default=None, repr=False)

    def __bool__(self) -> Literal[False]:
        return False


@dataclass(frozen=True, kw_only=True)
class Ran(Generic[Output_co]):
    ran: Literal[True] = True
    output: Output_co
    message: str | None
    """The person's comment or edit. Give it to the model with the output."""
    ask: Ask | None = field(repr=False)


def result_of(ask: Ask) -> Result:
    status, outcome = ask["status"], ask["outcome"]
    if status == "pending" or outcome is None:
        raise ValueError(f"{ask['id']} has no outcome yet.")
    summary, by, comment = outcome["summary"], outcome["by"], outcome.get("comment")
    settled = vars(_Settled(id=ask["id"], summary=summary, by=by, comment=comment, ask=ask))
    if status == "approved":
        return Approved(**settled, arguments=outcome.get("arguments"), edited=outcome.get("edited", False))
    if status == "answered":
        answers = outcome.get("answers", {})
        first = next((answers.get(question["id"], {}) for question in ask.get("questions", [])), Answer())
        answer = ", ".join(first.get("labels", [])) or first.get("text") or outcome.get("text", "")
        return Answered(**settled, answer=answer, answers=answers)
    return Closed(**settled, status=status, reason=outcome.get("reason"), message=outcome.get("message"))
