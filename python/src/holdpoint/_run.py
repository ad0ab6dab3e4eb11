from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Literal, cast

from ._asks import CLEAN_UP_SECONDS
from ._errors import HoldpointError
from ._guard import Guard, describe
from ._results import Answered, Approved, Closed, Result, result_of
from ._transport import Transport, path
from .resources import News, Session, StartedSession


class AsyncRun(Guard):
    """A started session. Its asks belong to it, and its lease is renewed until it ends."""

    def __init__(self, transport: Transport, session: StartedSession) -> None:
        super().__init__(transport, session["name"], session["task"])
        self.session = session
        """As it was when it started."""
        self.id = session["id"]
        self.brief = session["brief"]
        """Markdown for the model: the task's description and the human answers so far."""
        self.ended = False
        """It also turns true when a renewal finds that a person, or a lapsed lease, has ended the session."""
        self._unconfirmed: dict[str, Answered | Closed] = {}
        self._stop_renewing: Callable[[], object] = lambda: None
        if lease := session["leaseSeconds"]:
            self._stop_renewing = transport.io.every(lease / 3, lambda: self._renew(within=lease / 3))

    async def resumed(self) -> list[Result]:
        """The outcomes that resumed this run. `claim` each that is `Approved`, to run it."""
        results = []
        for ask_id in self.session["resume"]["asks"] if self.session["resume"] else []:
            try:
                results.append(result_of(await self.get(ask_id)))
            except HoldpointError as error:
                if error.code != "not_found":
                    raise
        return results

    async def confirm_brief(self) -> None:
        """Confirms the answers that resumed this run. If it is lost first, they are offered again."""
        for result in await self.resumed():
            # An approval's receipt is a claim to run it, which only its caller can make.
            if not isinstance(result, Approved):
                await self._send_receipt(result.ask)

    async def news(self, *, wait: bool = False) -> News:
        """What people have told the run, until `confirm_news`. With `wait` it waits one poll for some."""
        seconds, query = self._transport.poll_seconds if wait else 0, {"session": self._session}
        return cast(
            News, await self._transport.send("GET", "/v1/news", query=query, wait=seconds, patient=wait)
        )

    async def confirm_news(self, news: News) -> None:
        """Call it once the model has them. It is also the receipt for the answers among them."""
        await self._transport.send(
            "POST", "/v1/news/heard", {"session": self._session, "through": news["through"]}
        )

    async def end(
        self,
        reason: Literal["completed", "inconclusive", "failed", "cancelled"] = "completed",
        *,
        saved: bool | None = None,
        failure: str | None = None,
    ) -> Session:
        """A completed run has used what it was told, so it first sends the receipts that are due."""
        try:
            if reason == "completed":
                await self.confirm_brief()
                for result in list(self._unconfirmed.values()):
                    await self._send_receipt(result.ask)
        finally:
            self._detach()
        body = {"reason": reason, "saved": saved, "failure": failure}
        return cast(Session, await self._transport.send("POST", path("/v1/sessions/{}/end", self.id), body))

    async def _leave(self, error: BaseException | None) -> None:
        """Ends the session as its `with` block did, unless it is over already."""
        if self.ended:
            return
        if error is None or (isinstance(error, SystemExit) and not error.code):
            try:
                await self.end()
            except HoldpointError as refusal:
                if refusal.code != "session_ended":
                    raise
            return
        self._detach()
        failed = isinstance(error, Exception | SystemExit)
        body = {"reason": "failed", "failure": describe(error)} if failed else {"reason": "cancelled"}
        await self._transport.io.shield(self._give_up(body))

    async def _give_up(self, body: Mapping[str, str]) -> None:
        # The caller's own error matters more, and the lease ends the session anyway.
        with suppress(HoldpointError):
            await self._transport.send(
                "POST", path("/v1/sessions/{}/end", self.id), body, within=CLEAN_UP_SECONDS
            )

    def _detach(self) -> None:
        self.ended = True
        self._stop_renewing()

    def _told(self, result: Answered | Closed) -> None:
        self._unconfirmed[result.id] = result

    async def _renew(self, within: float) -> None:
        try:
            session = await self._transport.send("GET", path("/v1/sessions/{}", self.id), within=within)
            over = cast(Session, session)["endReason"] is not None
        except HoldpointError as error:
            over = error.code in ("session_ended", "unauthenticated", "not_found")
        if over:
            self._detach()
