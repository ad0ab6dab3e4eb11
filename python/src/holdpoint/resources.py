"""What the API sends, under its own field names. `/openapi.json` has the fields that are left out here."""

from collections.abc import Mapping, Sequence
from typing import Literal, NotRequired, TypeAlias, TypedDict

Json: TypeAlias = "Mapping[str, Json] | Sequence[Json] | str | int | float | bool | None"


class Named(TypedDict):
    id: str
    name: str


class Author(Named):
    type: Literal["member", "agent", "guest"]


class Answer(TypedDict, total=False):
    selected: list[str]
    labels: list[str]
    text: str
    skipped: bool


class Rule(TypedDict):
    tool: str
    verdict: Literal["allow", "ask", "deny"]
    reason: NotRequired[str]


class ToolClassification(TypedDict):
    verdict: Literal["allow", "ask", "deny"]
    rule: Rule | None


class Outcome(TypedDict):
    at: str
    by: Author | None
    summary: str
    digest: str
    answers: NotRequired[dict[str, Answer]]
    comment: NotRequired[str]
    text: NotRequired[str]
    arguments: NotRequired[Json]
    edited: NotRequired[bool]
    approvers: NotRequired[list[Author]]
    rule: NotRequired[Rule]
    reason: NotRequired[str]
    message: NotRequired[str]


class Question(TypedDict):
    id: str
    question: str


class ToolCall(TypedDict):
    name: str
    arguments: Json


class CallResult(TypedDict):
    ok: bool
    summary: str | None
    at: str


class Ask(TypedDict):
    id: str
    url: str
    version: int
    kind: Literal["question", "approval", "assist", "secret", "note"]
    status: Literal[
        "pending", "answered", "skipped", "approved", "rejected", "acknowledged", "expired", "cancelled"
    ]
    agent: Named
    session: Named
    task: str | None
    createdAt: str
    expiresAt: str | None
    delivery: Literal["unconfirmed", "consumed", "interrupted"] | None
    outcome: Outcome | None
    warnings: list[str]
    questions: NotRequired[list[Question]]
    tool: NotRequired[ToolCall]
    result: NotRequired[CallResult]
    guest: NotRequired[str]
    metadata: NotRequired[Json]


class Resume(TypedDict):
    id: str
    agent: Named
    stage: str | None
    branch: str | None
    asks: list[str]


class DueResume(Resume):
    task: str


class Session(TypedDict):
    id: str
    url: str
    version: int
    name: str
    agent: Named
    task: str | None
    stage: str | None
    branch: str | None
    leaseSeconds: float | None
    status: Literal["running", "waiting", "ended"]
    endReason: str | None
    resume: Resume | None


class StartedSession(Session):
    brief: str


class NewsItem(TypedDict):
    seq: int
    type: Literal["message", "mention", "child_question", "outcome"]
    text: str
    """Plain text, ready to hand to a model."""
    askId: NotRequired[str]


class News(TypedDict):
    items: list[NewsItem]
    through: int


class Task(TypedDict):
    id: str
    url: str
    version: int
    title: str | None
    status: Literal["open", "blocked", "completed", "cancelled"]
    blockedBy: list[str]
    resumes: list[Resume]


class GuestLink(TypedDict):
    url: str
    token: str
    expiresAt: str


class Problem(TypedDict):
    code: str
    status: int
    detail: str
    ask: NotRequired[Ask]


class ProofClaims(TypedDict):
    iss: str
    sub: str
    """The ask's id."""
    agent: str
    tool: str
    argumentsSha256: str
    approvers: list[str]
    standing: NotRequired[str]
    """Set if a standing approval covered the call, so that nobody saw it."""
    iat: int
    exp: int


class _Event(TypedDict):
    id: str
    """The same when a delivery is repeated."""
    timestamp: str


class AskEvent(_Event):
    type: Literal["ask.created", "ask.settled", "ask.consumed", "ask.executed"]
    data: Ask


class SessionEvent(_Event):
    type: Literal["session.ended"]
    data: Session


class TaskEvent(_Event):
    type: Literal["task.blocked", "task.unblocked", "task.completed", "task.cancelled"]
    data: Task


class BriefedResume(DueResume):
    brief: str


class ResumeEvent(_Event):
    type: Literal["task.resume"]
    data: BriefedResume


class WebhookTestEvent(_Event):
    type: Literal["webhook.test"]
    data: dict[str, str]


WebhookEvent: TypeAlias = AskEvent | SessionEvent | TaskEvent | ResumeEvent | WebhookTestEvent
