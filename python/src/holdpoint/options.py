"""The keyword arguments of the client's methods. Most are the API's own fields, in snake case."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NotRequired, Required, TypedDict

from .resources import Ask, Json


class Settings(TypedDict, total=False):
    url: str
    """Default: HOLDPOINT_URL."""
    key: str
    """An agent's key, or a guest key. Default: HOLDPOINT_KEY."""
    token: str
    """A member's token. Default, if there is no key: HOLDPOINT_TOKEN."""
    session: str | None
    """The session of asks that name none. Default: HOLDPOINT_SESSION. None ignores the environment."""
    task: str | None
    """The task of asks and sessions that name none. Default: HOLDPOINT_TASK. None ignores the environment."""
    connect_seconds: float
    """How long to try a server that has never answered this client. Default: 10."""
    retry_seconds: float
    """How long to retry an ordinary call. A wait is retried for as long as it takes. Default: 60."""
    timeout_seconds: float
    """How late a reply may be before its connection counts as hung. Default: 15."""
    poll_seconds: float
    """The length of one long-poll. Default: 25, which proxies allow."""


class Escalation(TypedDict):
    after: float
    to: Sequence[str]


Route = TypedDict(
    "Route",
    {
        "to": Required[Sequence[str]],
        "except": Sequence[str],
        "quorum": int,
        "escalate": Sequence[Escalation],
    },
    total=False,
)


class Option(TypedDict, total=False):
    label: Required[str]
    id: str
    description: str
    recommended: bool


class _QuestionShape(TypedDict, total=False):
    header: str
    type: Literal["text", "single", "multi"]
    allow_other: bool


class Question(_QuestionShape):
    question: str
    id: NotRequired[str]
    options: NotRequired[Sequence[str | Option]]


class TriedCommand(TypedDict):
    command: str
    exit_code: int
    output: str


class _Card(TypedDict, total=False):
    context: str
    """Markdown shown above the request."""
    session: str
    session_title: str
    task: str
    route: Route
    human_only: bool
    bind_to_session: bool
    metadata: Json
    on_ask: Callable[[Ask], object]
    """Called once the ask is stored, with its `id` and its `url`."""


class AskOptions(_Card, total=False):
    key: str
    """The idempotency key. Give your own to make a replay of this step safe. Default: a random one."""


class NoteOptions(AskOptions, total=False):
    note_scope: Literal["agent", "session"]


class QuestionOptions(AskOptions, _QuestionShape, total=False):
    blocking: bool
    allow_skip: bool
    expires_in: float
    no_deadline: bool
    guest: str


class GuardOptions(_Card, total=False):
    title: str
    """A name for people, shown beside the tool's real one."""
    schema: Mapping[str, Json]
    """The JSON Schema of the arguments, which gives an edit its fields."""
    allow_edit: bool
    allow_remember: bool
    always_ask: bool
    """Ask a person even if the policy allows the call. A denial still stands."""
    blocks_task: bool
    expires_in: float
    guest: str


class ApprovalOptions(GuardOptions, AskOptions, total=False):
    claim: str
    """Lets a replayed step repeat its own claim, until it has reported a result. Default: a random one."""


class SessionOptions(TypedDict, total=False):
    name: str
    title: str
    task: str
    stage: str
    branch: str
    role: Literal["work", "review"]
    parent_id: str
    resume: str
    """The id of the resume that this run claims."""
    lease_seconds: float | None
    """Default: 120. None for no lease."""
    key: str
