"""All that differs between the two clients.

The logic is written once, as coroutines. Under `BlockingIO` none of them ever suspends, so `finish` runs
them with no event loop.
"""

import asyncio
import inspect
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Protocol, TypeAlias, TypeVar, cast

import httpx

T = TypeVar("T")
Step: TypeAlias = Coroutine[object, None, T]


def finish(step: Step[T]) -> T:
    try:
        step.send(None)
    except StopIteration as done:
        return cast(T, done.value)
    step.close()
    raise TypeError("This awaits something, so it needs AsyncHoldpoint.")


class IO(Protocol):
    @property
    def http(self) -> httpx.Client | httpx.AsyncClient: ...

    async def send(self, request: httpx.Request) -> httpx.Response: ...

    async def sleep(self, seconds: float) -> None: ...

    async def resolve(self, output: Awaitable[T]) -> T:
        """The value of what a tool returned, which may be that value already."""

    async def shield(self, step: Step[T]) -> T:
        """Goes on with a step even if the caller is being cancelled."""

    def every(self, seconds: float, job: Callable[[], Step[None]]) -> Callable[[], object]:
        """Repeats a job in the background, and returns what stops it."""


class BlockingIO:
    def __init__(self, http: httpx.Client) -> None:
        self.http = http

    async def send(self, request: httpx.Request) -> httpx.Response:
        return self.http.send(request, follow_redirects=False)

    async def sleep(self, seconds: float) -> None:
        time.sleep(max(0, seconds))  # noqa: ASYNC251

    async def resolve(self, output: Awaitable[T]) -> T:
        # With no event loop it would run as far as its first `await`, and stop half done.
        if inspect.iscoroutine(output):
            output.close()
            raise TypeError("The tool returned a coroutine, so it needs AsyncHoldpoint.")
        return cast(T, output)

    async def shield(self, step: Step[T]) -> T:
        return await step

    def every(self, seconds: float, job: Callable[[], Step[None]]) -> Callable[[], object]:
        stopped = threading.Event()

        def repeat() -> None:
            while not stopped.wait(seconds):
                finish(job())

        threading.Thread(target=repeat, name="holdpoint", daemon=True).start()
        return stopped.set


class AsyncIO:
    def __init__(self, http: httpx.AsyncClient) -> None:
        self.http = http

    async def send(self, request: httpx.Request) -> httpx.Response:
        return await self.http.send(request, follow_redirects=False)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def resolve(self, output: Awaitable[T]) -> T:
        return await output if inspect.isawaitable(output) else cast(T, output)

    async def shield(self, step: Step[T]) -> T:
        return await asyncio.shield(step)

    def every(self, seconds: float, job: Callable[[], Step[None]]) -> Callable[[], object]:
        async def repeat() -> None:
            while True:
                await asyncio.sleep(seconds)
                await job()

        return asyncio.create_task(repeat()).cancel
