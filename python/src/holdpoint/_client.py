import math
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Self, Unpack, cast

import httpx

from ._guard import Guard
from ._io import IO, AsyncIO
from ._json import camel_case
from ._proofs import verify_approval
from ._results import random_key
from ._run import AsyncRun
from ._transport import LIMITS, Transport, from_environment
from .options import SessionOptions, Settings
from .resources import DueResume, GuestLink, Json, ProofClaims, StartedSession

LEASE_SECONDS = 120
KEYS_SECONDS = 600


class Client(Guard):
    """What both clients do."""

    def __init__(self, io: IO, settings: Settings) -> None:
        super().__init__(
            Transport(io, settings),
            settings.get("session", from_environment("HOLDPOINT_SESSION")),
            settings.get("task", from_environment("HOLDPOINT_TASK")),
        )
        self._jwks: Mapping[str, Json] = {}
        self._jwks_read = -math.inf

    async def start(self, **options: Unpack[SessionOptions]) -> AsyncRun:
        """Starts a run through its task's gate. `session` does too, and ends it for you."""
        key = options.pop("key", None) or random_key()
        body = camel_case({"task": self._task, "lease_seconds": LEASE_SECONDS, **options})
        session = await self._transport.send("POST", "/v1/sessions", body, key=key)
        return AsyncRun(self._transport, cast(StartedSession, session))

    async def resumes(self, *, wait: bool = False) -> list[DueResume]:
        """The agent's unclaimed resumes. With `wait` it waits one poll for some, and rides out any outage."""
        seconds = self._transport.poll_seconds if wait else 0
        page = await self._transport.send("GET", "/v1/resumes", wait=seconds, patient=wait)
        return cast(dict[str, list[DueResume]], page)["items"]

    async def guest_link(
        self, guest: str, *, name: str | None = None, expires_in: float | None = None
    ) -> GuestLink:
        """A link and a token with which a customer answers their own asks. It takes a guest key."""
        fields = {"guest": guest, "name": name, "expiresIn": expires_in}
        body = {field: value for field, value in fields.items() if value is not None}
        return cast(GuestLink, await self._transport.send("POST", "/v1/guest-links", body))

    async def verify_approval(
        self, jws: str, *, tool: str, arguments: object, agent: str | None = None, quorum: int = 1
    ) -> ProofClaims:
        """Checks a proof against the server's keys, kept for ten minutes. It needs no credential."""
        if time.monotonic() - self._jwks_read > KEYS_SECONDS:
            self._jwks = cast(Mapping[str, Json], await self._transport.send("GET", "/.well-known/jwks.json"))
            self._jwks_read = time.monotonic()
        return verify_approval(
            jws, jwks=self._jwks, tool=tool, arguments=arguments, agent=agent, quorum=quorum
        )

    async def request(
        self,
        method: str,
        route: str,
        body: Json = None,
        *,
        query: Mapping[str, str | float | bool | None] | None = None,
        key: str | None = None,
        wait: float = 0,
    ) -> Json:
        """Any route of the API. A POST is retried only if it has a `key`, or if the server turned it away."""
        if not route.startswith("/"):
            raise ValueError('A route starts with a slash, as in "/v1/me".')
        once = method.upper() == "POST" and key is None
        reply = await self._transport.send(method, route, body, query=query, key=key, wait=wait, once=once)
        return cast(Json, reply)


class AsyncHoldpoint(Client):
    """The client for asyncio. With no arguments it reads the HOLDPOINT_* variables."""

    def __init__(self, *, http: httpx.AsyncClient | None = None, **settings: Unpack[Settings]) -> None:
        self._http = http or httpx.AsyncClient(limits=LIMITS)
        self._owns_http = http is None
        super().__init__(AsyncIO(self._http), settings)

    @asynccontextmanager
    async def session(self, **options: Unpack[SessionOptions]) -> AsyncIterator[AsyncRun]:
        """A run that ends with its block: completed, failed on an exception, or cancelled on an interrupt."""
        run = await self.start(**options)
        try:
            yield run
        except BaseException as error:
            await run._leave(error)
            raise
        await run._leave(None)

    async def aclose(self) -> None:
        if self._owns_http:
            await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
