import hashlib
from collections.abc import Mapping
from typing import cast

from ._errors import HoldpointError
from ._json import canonical, snapshot
from .resources import Json, ProofClaims


def _refusal(message: str) -> HoldpointError:
    return HoldpointError("bad_proof", message)


def _signed_claims(jws: str, jwks: Mapping[str, Json]) -> ProofClaims:
    try:
        import cryptography  # noqa: F401
        import jwt
    except ImportError as cause:
        raise ImportError("Checking a proof needs the extra: install holdpoint[proofs].") from cause
    try:
        keys = jwt.PyJWKSet.from_dict(dict(jwks))
    except jwt.PyJWTError as cause:
        raise HoldpointError("not_configured", "`jwks` must be what /.well-known/jwks.json holds.") from cause
    try:
        key = keys[jwt.get_unverified_header(jws)["kid"]]
        # A proof may be checked the moment that it is made, by a clock that is a little behind.
        claims = jwt.decode(
            jws, key, algorithms=["ES256"], options={"require": ["sub", "exp"], "verify_iat": False}
        )
    except jwt.ExpiredSignatureError as cause:
        raise _refusal("The approval is more than an hour old.") from cause
    except (jwt.PyJWTError, KeyError, UnicodeError) as cause:
        raise _refusal("This is not a proof that Holdpoint signed.") from cause
    return cast(ProofClaims, claims)


def verify_approval(
    jws: str,
    *,
    jwks: Mapping[str, Json],
    tool: str,
    arguments: object,
    agent: str | None = None,
    quorum: int = 1,
) -> ProofClaims:
    """
    The proof's claims, if people approved exactly this call within the last hour. Otherwise it raises
    `bad_proof`. A proof can be shown twice, so run each `sub` only once.
    """
    claims = _signed_claims(jws, jwks)
    if claims["tool"] != tool:
        raise _refusal("The approval is for another tool.")
    try:
        digest = hashlib.sha256(canonical(snapshot(arguments))).hexdigest()
    except TypeError as cause:
        raise _refusal(f"No approval is for these arguments. {cause}") from cause
    if claims["argumentsSha256"] != digest:
        raise _refusal("The approval is for other arguments.")
    if agent is not None and claims["agent"] != agent:
        raise _refusal("The approval is for another agent.")
    if len(claims["approvers"]) < quorum:
        raise _refusal(f"It needs {quorum} approvers, and has {len(claims['approvers'])}.")
    return claims
