"""The blocking client. Each method runs the coroutine of the same name, and has its signature."""

import functools
import inspect
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Concatenate, Generic, ParamSpec, Self, TypeVar, Unpack, cast

import httpx

from ._client import Client
from ._guard import Guard
from ._io import BlockingIO, Step, finish
from ._results import Allowed, Ran, Refused
from ._run import AsyncRun
from ._transport import LIMITS
from .options import ApprovalOptions, GuardOptions, SessionOptions, Settings

P = ParamSpec("P")
T = TypeVar("T")
Inner = TypeVar("Inner")
Inner_co = TypeVar("Inner_co", covariant=True)
AnyGuard = TypeVar("AnyGuard", bound=Guard)


class _Wrapper(Generic[Inner_co]):
    def __init__(self, inner: Inner_co) -> None:
        self._inner = inner


def _blocking(
    method: Callable[Concatenate[Inner, P], Step[T]],
) -> Callable[Concatenate["_Wrapper[Inner]", P], T]:
    @functools.wraps(method)
    def call(self: "_Wrapper[Inner]", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return finish(method(self._inner, *args, **kwargs))

    return call


def _plain(function: Callable[P, T]) -> Callable[P, Awaitable[T]]:
    """Refuses an async function before anyone is asked. `BlockingIO` takes any other's output as it is."""
    if inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__):
        raise TypeError("An async function needs AsyncHoldpoint.")
    return cast(Callable[P, Awaitable[T]], function)


class Asker(_Wrapper[AnyGuard]):
    """Every way to need a person. Both the client and a started run are one."""

    ask = _blocking(Guard.ask)
    submit = _blocking(Guard.submit)
    wait = _blocking(Guard.wait)
    get = _blocking(Guard.get)
    withdraw = _blocking(Guard.withdraw)
    confirm = _blocking(Guard.confirm)
    note = _blocking(Guard.note)
    assist = _blocking(Guard.assist)
    secret = _blocking(Guard.secret)
    authorize = _blocking(Guard.authorize)
    request_approval = _blocking(Guard.request_approval)
    claim = _blocking(Guard.claim)
    report = _blocking(Guard.report)
    proof = _blocking(Guard.proof)

    def guard(
        self,
        name: str | None = None,
        *,
        exclude: Collection[str] = (),
        summarize: Callable[[object], str] | None = None,
        **options: Unpack[GuardOptions],
    ) -> Callable[[Callable[P, T]], Callable[P, Ran[T] | Refused]]:
        """A decorator. `exclude` names parameters that are not shown or edited, such as a connection."""
        decorate_async = self._inner.guard(name, exclude=exclude, summarize=summarize, **options)

        def decorate(function: Callable[P, T]) -> Callable[P, Ran[T] | Refused]:
            guarded = decorate_async(_plain(function))

            @functools.wraps(function)
            def call(*args: P.args, **kwargs: P.kwargs) -> Ran[T] | Refused:
                return finish(guarded(*args, **kwargs))

            return call

        return decorate

    def call(
        self,
        function: Callable[P, T],
        arguments: Mapping[str, object],
        *,
        name: str | None = None,
        summarize: Callable[[T], str] | None = None,
        **options: Unpack[ApprovalOptions],
    ) -> Ran[T] | Refused:
        """Guards one call of a plain function, with options of its own, such as `key` or `guest`."""
        return finish(
            self._inner.call(_plain(function), arguments, name=name, summarize=summarize, **options)
        )

    def execute(
        self,
        verdict: Allowed | Refused,
        function: Callable[P, T],
        *,
        name: str | None = None,
        summarize: Callable[[T], str] | None = None,
    ) -> Ran[T] | Refused:
        """Runs what `authorize` or `claim` allowed, and reports how it went. A refusal is passed on."""
        return finish(self._inner.execute(verdict, _plain(function), name=name, summarize=summarize))


class Run(Asker[AsyncRun]):
    """A started session. Its asks belong to it, and a thread renews its lease until it ends."""

    def __init__(self, inner: AsyncRun) -> None:
        super().__init__(inner)
        self.session = inner.session
        self.id = inner.id
        self.brief = inner.brief

    @property
    def ended(self) -> bool:
        """It also turns true when a renewal finds that a person, or a lapsed lease, has ended the session."""
        return self._inner.ended

    resumed = _blocking(AsyncRun.resumed)
    confirm_brief = _blocking(AsyncRun.confirm_brief)
    news = _blocking(AsyncRun.news)
    confirm_news = _blocking(AsyncRun.confirm_news)
    end = _blocking(AsyncRun.end)


class Holdpoint(Asker[Client]):
    """The blocking client, which threads may share. With no arguments it reads the HOLDPOINT_* variables."""

    def __init__(self, *, http: httpx.Client | None = None, **settings: Unpack[Settings]) -> None:
        self._http = http or httpx.Client(limits=LIMITS)
        self._owns_http = http is None
        super().__init__(Client(BlockingIO(self._http), settings))

    resumes = _blocking(Client.resumes)
    guest_link = _blocking(Client.guest_link)
    verify_approval = _blocking(Client.verify_approval)
    request = _blocking(Client.request)

    def start(self, **options: Unpack[SessionOptions]) -> Run:
        """Starts a run through its task's gate. `session` does too, and ends it for you."""
        return Run(finish(self._inner.start(**options)))

    @contextmanager
    def session(self, **options: Unpack[SessionOptions]) -> Iterator[Run]:
        """A run that ends with its block: completed, failed on an exception, or cancelled on an interrupt."""
        run = self.start(**options)
        try:
            yield run
        except BaseException as error:
            finish(run._inner._leave(error))
            raise
        finish(run._inner._leave(None))

    def close(self) -> None:
        if self._owns_http:
            self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
