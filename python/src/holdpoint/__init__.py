"""Where an AI agent stops and a person decides."""

from ._client import AsyncHoldpoint
from ._errors import HoldpointError
from ._proofs import verify_approval
from ._results import Allowed, Answered, Approved, Closed, Provided, Ran, Refused, Result
from ._run import AsyncRun
from ._sync import Holdpoint, Run
from ._webhooks import verify_webhook

__all__ = [
    "Allowed",
    "Answered",
    "Approved",
    "AsyncHoldpoint",
    "AsyncRun",
    "Closed",
    "Holdpoint",
    "HoldpointError",
    "Provided",
    "Ran",
    "Refused",
    "Result",
    "Run",
    "verify_approval",
    "verify_webhook",
]
