import inspect
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Unpack, cast

from ._errors import HoldpointError
from ._json import camel_case
from ._results import Answered, Approved, Closed, Provided, Result, random_key, result_of
from ._transport import Transport, path
from .options import AskOptions, NoteOptions, Option, Question, QuestionOptions, TriedCommand
from .resources import Ask

SHORTEST_POLL = 0.25
"""Keeps a loop of long-polls from spinning if something answers them all at once."""
CLEAN_UP_SECONDS = 5
"""How long a caller is kept from its own error or output, for the sake of telling the server."""


async def announce(ask: Ask, on_ask: Callable[[Ask], object] | None) -> None:
    if on_ask and inspect.isawaitable(called := on_ask(ask)):
        await called


class Asks:
    """Questions, notes, assists and secrets."""

    def __init__(self, transport: Transport, session: str | None, task: str | None) -> None:
        self._transport = transport
        self._session = session
        self._task = task

    async def ask(
        self,
        question: str | Sequence[Question],
        options: Sequence[str | Option] | None = None,
        **more: Unpack[QuestionOptions],
    ) -> Answered | Closed:
        """Asks one question or several, and waits for as long as it takes. It sends no receipt."""
        return cast(Answered | Closed, await self._outcome(await self.submit(question, options, **more)))

    async def submit(
        self,
        question: str | Sequence[Question],
        options: Sequence[str | Option] | None = None,
        **more: Unpack[QuestionOptions],
    ) -> Ask:
        """Asks without waiting. `wait` takes it up later, perhaps in another process."""
        if isinstance(question, str):
            return await self._create({"question": question, "options": options, **more})
        if options is not None:
            raise TypeError("With several questions, each has its own `options`.")
        return await self._create({"questions": [camel_case(each) for each in question], **more})

    async def wait(self, ask_id: str) -> Result:
        """Waits for an ask of any kind. Interrupting it leaves the ask open."""
        # The first read does not park, so a server that is not there is noticed soon.
        return await self._outcome(await self._read(ask_id, wait=0))

    async def get(self, ask_id: str) -> Ask:
        return cast(Ask, await self._transport.send("GET", path("/v1/asks/{}", ask_id)))

    async def withdraw(self, ask_id: str) -> Ask:
        return cast(Ask, await self._transport.send("POST", path("/v1/asks/{}/cancel", ask_id)))

    async def confirm(self, result: Answered | Closed) -> None:
        """Sends the receipt. Call it once the outcome has reached the model or a checkpoint."""
        await self._send_receipt(result.ask)

    async def note(self, text: str, **more: Unpack[NoteOptions]) -> Ask:
        """Tells people something without waiting. It replaces the agent's last note."""
        return await self._create({"kind": "note", "text": text, **more}, patient=False)

    async def assist(
        self, *, tried: Sequence[TriedCommand], needs: str, unblocks: str, **more: Unpack[AskOptions]
    ) -> Ask:
        """Reports that the run is stuck, and blocks its task. A later run gets the answer in its brief."""
        fields = {"tried": [camel_case(each) for each in tried], "needs": needs, "unblocks": unblocks}
        return await self._create({"kind": "assist", **fields, **more})

    async def secret(self, name: str, *, needs: str, **more: Unpack[AskOptions]) -> Provided | Closed:
        """Asks for a secret, waits, takes its value, and has the server erase it."""
        result = await self._outcome(
            await self._create({"kind": "secret", "name": name, "needs": needs, **more})
        )
        if isinstance(result, Closed):
            return result
        body = {"sessionId": result.ask["session"]["id"]}
        released = await self._transport.send("POST", path("/v1/asks/{}/release", result.id), body)
        # The value is ours alone now, so a receipt that fails must not lose it.
        with suppress(HoldpointError):
            await self._send_receipt(result.ask)
        return Provided(value=cast(dict[str, str], released)["value"], summary=result.summary, ask=result.ask)

    def _told(self, result: Answered | Closed) -> None:
        """Called with each result that leaves without a receipt."""

    async def _create(self, fields: Mapping[str, object], *, patient: bool = True) -> Ask:
        given = {name: value for name, value in fields.items() if value is not None}
        key = cast(str, given.pop("key", None) or random_key())
        on_ask = cast(Callable[[Ask], object] | None, given.pop("on_ask", None))
        placement = {
            name: value for name, value in [("session", self._session), ("task", self._task)] if value
        }
        body = placement | camel_case(given)
        ask = cast(Ask, await self._transport.send("POST", "/v1/asks", body, key=key, patient=patient))
        await announce(ask, on_ask)
        return ask

    async def _read(self, ask_id: str, wait: float) -> Ask:
        return cast(
            Ask, await self._transport.send("GET", path("/v1/asks/{}", ask_id), wait=wait, patient=True)
        )

    async def _settled(self, ask: Ask) -> Ask:
        while ask["status"] == "pending":
            sent = time.monotonic()
            ask = await self._read(ask["id"], self._transport.poll_seconds)
            if ask["status"] == "pending":
                await self._transport.io.sleep(sent + SHORTEST_POLL - time.monotonic())
        return ask

    async def _outcome(self, ask: Ask) -> Result:
        result = result_of(await self._settled(ask))
        if not isinstance(result, Approved):
            self._told(result)
        return result

    async def _send_receipt(self, ask: Ask, claim: str | None = None) -> Ask:
        body = {"digest": ask["outcome"] and ask["outcome"]["digest"]} | ({"claim": claim} if claim else {})
        return cast(Ask, await self._transport.send("POST", path("/v1/asks/{}/consumed", ask["id"]), body))
