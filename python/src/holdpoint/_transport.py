import email.utils
import itertools
import logging
import math
import os
import random
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast
from urllib.parse import quote

import httpx

from ._errors import HoldpointError
from ._io import IO
from ._json import encode
from .options import Settings
from .resources import Problem

log = logging.getLogger("holdpoint")

FIRST_DELAY = 0.2
LONGEST_DELAY = 5
LONGEST_RETRY_AFTER = 300
NEEDS_NO_CREDENTIAL = re.compile(r"/(health|openapi\.json|\.well-known/jwks\.json|v1/(setup|sign-in))")
ADVICE = "Check the URL, and that the server runs."

# Each waiting ask holds a connection, and one that queued for the pool would hold up claims and leases.
LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=20)


def from_environment(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def path(template: str, *values: str) -> str:
    return template.format(*(quote(value, safe="") for value in values))


def _base_url(given: str | None) -> str:
    if not given:
        raise HoldpointError("not_configured", "No server is set. Set HOLDPOINT_URL, or pass `url`.")
    try:
        url = httpx.URL(given.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo:
        message = "The server's URL must look like http://127.0.0.1:8787 or https://hp.example.com."
        raise HoldpointError("not_configured", f"{message} Check HOLDPOINT_URL.")
    return str(url.copy_with(query=None, fragment=None)).rstrip("/")


def _credential(settings: Settings) -> str:
    given = (settings.get("key"), settings.get("token"))
    inherited = (from_environment("HOLDPOINT_KEY"), from_environment("HOLDPOINT_TOKEN"))
    credential = next((value for value in given + inherited if value is not None), "").strip()
    # httpx would refuse such a header with an error that quotes it.
    if re.search("[^!-~]", credential):
        message = "The key or token holds a space or a stray character. Copy it again."
        raise HoldpointError("not_configured", message)
    return credential


def _as_header(key: str) -> str:
    """A header carries only ASCII, and loses the spaces around it."""
    return re.sub(r"[^ -~]+|\A | \Z", lambda match: quote(match[0]), key)


@dataclass
class Failure:
    error: HoldpointError
    status: int | None = None
    """None if no reply came."""
    retry_after: float = 0


def _retry_after(header: str) -> float:
    if header.isdecimal():
        return float(header)
    date = email.utils.parsedate_tz(header)
    return email.utils.mktime_tz(date) - time.time() if date else 0


def _read(response: httpx.Response, url: str) -> object:
    """The value or a `Failure`. Tells Holdpoint's replies from those of a proxy or a portal in its place."""
    status, headers = response.status_code, response.headers
    if status == 204:
        return None
    if response.is_success and re.match(
        "text/(markdown|csv)|application/jsonl", headers.get("content-type", "")
    ):
        return response.text
    try:
        body = response.json()
    except ValueError:
        body = None
    if response.is_success and isinstance(body, dict):
        return body
    if isinstance(body, dict) and isinstance(body.get("code"), str) and isinstance(body.get("detail"), str):
        error = HoldpointError(body["code"], body["detail"], cast(Problem, body))
    elif headers.get("server") == "cloudflare" and re.search(
        r"(?i)(error|code)\D{0,40}\b1027\b", response.text
    ):
        message = f"{url} has spent the daily requests of Cloudflare's free plan. They reset at 00:00 UTC."
        error = HoldpointError("quota_exceeded", message)
    elif "location" in headers:
        error = HoldpointError("unreachable", f"{url} redirects to {headers['location']}. {ADVICE}")
    else:
        error = HoldpointError("unreachable", f"{url} replied {status}, and not as Holdpoint does. {ADVICE}")
    return Failure(error, status, _retry_after(headers.get("retry-after", "")))


class Transport:
    """Sends requests, and sends them again when that is safe and may help."""

    def __init__(self, io: IO, settings: Settings) -> None:
        # A misspelt `key` would otherwise fall back to whichever key the environment holds.
        if unknown := settings.keys() - Settings.__optional_keys__:
            raise TypeError(f"The client takes no {', '.join(sorted(unknown))}.")
        self.io = io
        self.url = _base_url(settings.get("url") or from_environment("HOLDPOINT_URL"))
        self.poll_seconds = settings.get("poll_seconds", 25)
        self._credential = _credential(settings)
        self._settings = settings
        self._reached = False

    async def send(
        self,
        method: str,
        route: str,
        body: object = None,
        *,
        query: Mapping[str, str | float | bool | None] | None = None,
        key: str | None = None,
        wait: float = 0,
        patient: bool = False,
        once: bool = False,
        within: float = math.inf,
    ) -> object:
        """
        `wait` is how long the server may hold the request. `patient` retries for as long as it takes, once
        the server is known to exist. `once` retries only what the server turned away. `within` caps all.
        """
        headers = {}
        if self._credential:
            headers["authorization"] = f"Bearer {self._credential}"
        elif not NEEDS_NO_CREDENTIAL.fullmatch(route):
            message = "No credential is set. Set HOLDPOINT_KEY (an agent) or HOLDPOINT_TOKEN, or pass one."
            raise HoldpointError("not_configured", message)
        if key is not None:
            headers["idempotency-key"] = _as_header(key)
        if body is not None:
            headers["content-type"] = "application/json"
        params = {"wait": wait or None, **(query or {})}
        # Built once, so that every retry sends the same bytes.
        request = self.io.http.build_request(
            method,
            httpx.URL(self.url + route).copy_merge_params({k: v for k, v in params.items() if v is not None}),
            headers=headers,
            content=None if body is None else encode(body),
            timeout=min(within, wait + self._settings.get("timeout_seconds", 15)),
        )
        started = time.monotonic()
        for attempt in itertools.count():
            reply = await self._attempt(request)
            if not isinstance(reply, Failure):
                break
            self._reached |= reply.error.problem is not None
            backoff = min(LONGEST_DELAY, FIRST_DELAY * 2 ** min(attempt, 10)) * random.uniform(0.5, 1)
            delay = max(backoff, min(reply.retry_after, LONGEST_RETRY_AFTER))
            allowed = min(within, self._retry_seconds(reply, method, patient=patient, once=once))
            if time.monotonic() + delay - started > allowed:
                raise reply.error
            log.info("Trying again in %.1f s: %s", delay, reply.error)
            await self.io.sleep(delay)
        self._reached = True
        if isinstance(reply, dict) and ("items" in reply or route == "/v1/asks"):
            for warning in reply.get("warnings", []):
                log.warning("holdpoint: %s", warning)
        return reply

    def _retry_seconds(self, failure: Failure, method: str, *, patient: bool, once: bool) -> float:
        """For how long a failure of this kind is worth retrying."""
        status, refused = failure.status, failure.error.problem is not None
        may_pass = status is None or status in (408, 429) or status >= 500
        if once and not (refused and status in (429, 503)):
            return 0
        if not self._reached:
            return self._settings.get("connect_seconds", 10) if may_pass else 0
        if status == 413 or (refused and not may_pass):
            return 0
        # A write that crashes the server is likely to do so every time.
        if patient and (status != 500 or method == "GET"):
            return math.inf
        return self._settings.get("retry_seconds", 60)

    async def _attempt(self, request: httpx.Request) -> object:
        try:
            return _read(await self.io.send(request), self.url)
        except httpx.RequestError as cause:
            reason = str(cause) or type(cause).__name__
            error = HoldpointError(
                "unreachable", f"Cannot reach Holdpoint at {self.url} ({reason}). {ADVICE}"
            )
            error.__cause__ = cause
            return Failure(error)
