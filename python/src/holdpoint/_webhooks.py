import base64
import hmac
import json
import re
import time
from collections.abc import Iterable, Sequence
from typing import Protocol, cast

from ._errors import HoldpointError
from .resources import WebhookEvent


class Headers(Protocol):
    """A dict, or the headers of Flask, Django, Starlette, aiohttp or http.server."""

    def items(self) -> Iterable[tuple[str, str]]: ...


def _refusal(message: str) -> HoldpointError:
    return HoldpointError("bad_webhook", message)


def _header(headers: Headers, name: str) -> str:
    value = " ".join(value for given, value in headers.items() if given.lower() == name)
    if not value:
        raise _refusal(f"The {name} header is missing.")
    return value


def _key(secret: str) -> bytes:
    # A double click, or `cut -d=`, loses the final `=`.
    text = secret.strip().removeprefix("whsec_").rstrip("=")
    if not re.fullmatch("[A-Za-z0-9+/]+", text) or len(text) % 4 == 1:
        message = "The webhook's secret must be the `whsec_…` value that the server gave."
        raise HoldpointError("not_configured", message)
    return base64.b64decode(text + "==")


def verify_webhook(
    body: bytes | str, headers: Headers, secret: str | Sequence[str], *, tolerance_seconds: float = 300
) -> WebhookEvent:
    """The event, if Holdpoint signed it recently (Standard Webhooks). Otherwise it raises `bad_webhook`."""
    if not isinstance(body, bytes | bytearray | str):
        raise TypeError("Pass the raw body. Once it is parsed, its signature cannot be checked.")
    keys = [_key(each) for each in ([secret] if isinstance(secret, str) else secret or [""])]
    event_id, timestamp = _header(headers, "webhook-id"), _header(headers, "webhook-timestamp")
    if (
        not re.fullmatch("[0-9]{1,15}", timestamp)
        or not abs(time.time() - int(timestamp)) <= tolerance_seconds
    ):
        raise _refusal(f"The timestamp is not within {tolerance_seconds} seconds of this machine's clock.")
    payload = body.encode(errors="replace") if isinstance(body, str) else body
    signed = f"{event_id}.{timestamp}.".encode(errors="replace") + payload
    given = re.findall("(?:^| )v1,([A-Za-z0-9+/=]+)", _header(headers, "webhook-signature"))
    for key in keys:
        expected = base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
        if any(hmac.compare_digest(expected, signature) for signature in given):
            return cast(WebhookEvent, json.loads(payload) | {"id": event_id})
    raise _refusal("No signature matches. Check the secret, and that the body is exactly as it arrived.")
