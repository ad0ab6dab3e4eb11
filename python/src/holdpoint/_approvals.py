from collections.abc import Mapping
from contextlib import suppress
from typing import Unpack, cast

from ._asks import CLEAN_UP_SECONDS, Asks, announce
from ._errors import HoldpointError
from ._json import canonical, encode, snapshot
from ._results import Allowed, Refused, random_key
from ._transport import log, path
from .options import ApprovalOptions
from .resources import Ask, Json, ToolClassification

# The server's limits. A title or a schema that is past them is left off, since a call needs neither.
TITLE_CHARS = 512
SCHEMA_BYTES = 64 * 1024
SCHEMA_DEPTH = 62

SUMMARY_CHARS = 20_000
"""The server keeps far less, but must see past its cut to mask a credential that spans it."""


def check_options(options: Mapping[str, object]) -> None:
    """A misspelt `always_ask` would otherwise let the policy run the call, with no warning."""
    if unknown := options.keys() - ApprovalOptions.__optional_keys__:
        raise TypeError(f"An approval has no option {', '.join(sorted(unknown))}.")


def _depth(value: Json) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


def _details(options: ApprovalOptions) -> dict[str, Json]:
    details: dict[str, Json] = {}
    if (title := options.get("title")) and len(title) <= TITLE_CHARS:
        details["title"] = title
    if (
        (schema := options.get("schema"))
        and len(encode(schema)) <= SCHEMA_BYTES
        and _depth(schema) <= SCHEMA_DEPTH
    ):
        details["schema"] = schema
    return details


def _keeping_floats(approved: Json, sent: Json) -> Json:
    """The server writes 2.0 as 2. Wherever a value is still the one that was sent, the tool gets that."""
    if isinstance(approved, dict) and isinstance(sent, dict):
        return {name: _keeping_floats(value, sent.get(name)) for name, value in approved.items()}
    return sent if canonical(approved) == canonical(sent) else approved


class Approvals(Asks):
    """Decides whether a tool call may run. If a method raises, it may not."""

    async def authorize(
        self, name: str, arguments: Mapping[str, object], **options: Unpack[ApprovalOptions]
    ) -> Allowed | Refused:
        """Applies the policy, asks if it must, waits, and claims. If the call is allowed, run it at once."""
        sent = cast(dict[str, Json], snapshot(arguments))
        on_ask = options.pop("on_ask", None)
        requested = await self.request_approval(name, sent, **options)
        if isinstance(requested, Allowed | Refused):
            return requested
        try:
            await announce(requested, on_ask)
            ask = await self._settled(requested)
        except BaseException as error:
            # Ctrl-C or a cancellation: nobody is left to run the call, unless a later run is meant to.
            if not isinstance(error, Exception | GeneratorExit) and not options.get("blocks_task"):
                await self._transport.io.shield(self._abandon(requested))
            raise
        return await self._claim(ask, options.get("claim"), sent)

    async def request_approval(
        self, name: str, arguments: Mapping[str, object], **options: Unpack[ApprovalOptions]
    ) -> Allowed | Refused | Ask:
        """The first half of `authorize`, which does not wait: the policy's verdict, or else the ask."""
        check_options(options)
        call = {"name": name, "arguments": snapshot(arguments)}
        session, always_ask = options.get("session") or self._session, options.get("always_ask")
        # A call that is asked about whatever the policy allows must not be recorded as allowed.
        if not always_ask or (await self._classify(call, session, record=False))["verdict"] == "deny":
            judged = await self._classify(call, session, record=True)
            if judged["verdict"] == "allow" and not always_ask:
                return Allowed(name=name, arguments=call["arguments"])
            if judged["verdict"] == "deny":
                message = f"The operator's policy forbids this call to {name}."
                message += " It did not run. Do not send it again."
                reason = judged["rule"] and judged["rule"].get("reason")
                return Refused(reason="denied", message=f"{message} Reason: {reason}" if reason else message)
        fields = {k: v for k, v in options.items() if k not in ("title", "schema", "always_ask", "claim")}
        if always_ask:
            fields["allow_remember"] = False
        return await self._create({**fields, "kind": "approval", "tool": call | _details(options)})

    async def claim(self, ask_id: str, *, claim: str | None = None) -> Allowed | Refused:
        """The second half: waits for an approval and takes it, which only one caller ever can."""
        ask = await self._read(ask_id, wait=0)
        if ask["kind"] != "approval":
            raise TypeError(f"{ask_id} is a {ask['kind']}, and only an approval permits a call.")
        return await self._claim(await self._settled(ask), claim, None)

    async def report(self, allowed: Allowed, *, ok: bool, summary: str | None = None) -> None:
        """Says on the card how a claimed call went. The call has run, so a failure here is only logged."""
        if allowed.ask is None:
            return
        route = path("/v1/asks/{}/result", allowed.ask["id"])
        body = {"claim": allowed.claim, "ok": ok} | ({"summary": summary[:SUMMARY_CHARS]} if summary else {})
        try:
            await self._transport.send("POST", route, body, within=CLEAN_UP_SECONDS)
        except HoldpointError as error:
            log.warning("holdpoint: The result of %s was not recorded. %s", allowed.name, error)

    async def proof(self, ask_id: str) -> str:
        """A signed proof of an approved call. The service that runs it calls `verify_approval`."""
        return cast(dict[str, str], await self._transport.send("GET", path("/v1/asks/{}/proof", ask_id)))[
            "jws"
        ]

    async def _classify(
        self, call: dict[str, Json], session: str | None, *, record: bool
    ) -> ToolClassification:
        body = call | {"record": record} | ({"session": session} if session else {})
        return cast(ToolClassification, await self._transport.send("POST", "/v1/tools/classify", body))

    async def _abandon(self, ask: Ask) -> None:
        with suppress(HoldpointError):
            await self._transport.send("POST", path("/v1/asks/{}/cancel", ask["id"]), within=CLEAN_UP_SECONDS)

    async def _claim(self, ask: Ask, claim: str | None, sent: Json) -> Allowed | Refused:
        status, outcome = ask["status"], ask["outcome"]
        if outcome and status == "rejected":
            return Refused(
                reason="denied" if "rule" in outcome else "rejected", message=outcome["summary"], ask=ask
            )
        if outcome and status != "approved":
            return Refused(reason="undecided", message=outcome["summary"], ask=ask)
        if not outcome or "arguments" not in outcome:
            return Refused(
                reason="undecided", message="Nobody has approved this call. It did not run.", ask=ask
            )
        claim = claim or random_key()
        try:
            await self._send_receipt(ask, claim)
        except HoldpointError as error:
            if error.code == "approval_revoked":
                return Refused(reason="revoked", message=f"{error} The call did not run.", ask=ask)
            if error.code == "already_consumed":
                went = "may have run"
                if "result" in ask:
                    went = "has already run, and " + ("succeeded" if ask["result"]["ok"] else "failed")
                message = f"This approval was already used, so the call {went}. It did not run again."
                return Refused(reason="claimed", message=message, ask=ask)
            raise
        edited = outcome.get("edited", False)
        return Allowed(
            name=ask["tool"]["name"],
            arguments=_keeping_floats(outcome["arguments"], sent),
            edited=edited,
            message=outcome["summary"] if edited or outcome.get("comment") else None,
            ask=ask,
            claim=claim,
        )
