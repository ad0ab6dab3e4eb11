import json
import math
import random
import struct
import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from support import Listener, until

from holdpoint import Holdpoint, HoldpointError, verify_approval, verify_webhook
from holdpoint._json import canonical


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (-0.0, "0"),
        (100.0, "100"),
        (5e-324, "5e-324"),
        (1e-7, "1e-7"),
        (1e-6, "0.000001"),
        (-1.5e-5, "-0.000015"),
        (1e16, "10000000000000000"),
        (2.0**68, "295147905179352830000"),
        (1e21, "1e+21"),
        (10**23, "1e+23"),
        (1.7976931348623157e308, "1.7976931348623157e+308"),
    ],
)
def test_numbers_are_written_as_rfc_8785_says(number, text):
    assert canonical(number).decode() == text


def test_a_proof_matches_the_servers_hash_for_any_number_key_and_text(hp, connect, server, agent):
    draw = random.Random(8785)
    doubles = [number for (number,) in struct.iter_unpack("d", draw.randbytes(4000)) if math.isfinite(number)]
    arguments = {
        "doubles": doubles
        + [round(draw.random(), digits) * 10.0**power for power in range(-9, 24) for digits in (1, 17)],
        # By code point the emoji would sort last, and by UTF-16 it does not.
        "keys": dict.fromkeys(["\ufb33", "😀", "€", "ö", "\r", "10", "9", "", "a", "B", "__proto__"], True),
        "text": ['"\\/\b\f\n\r\t\x00\x1f\x7f\u2028 日本語', "cut \ud83d", None, [], {}, 2**53],
    }
    verdict = hp.authorize("transfer", arguments, on_ask=lambda ask: server.decide(ask, "approve"))
    proof = hp.proof(verdict.ask["id"])
    service = connect(key="")
    for same in (arguments, verdict.ask["outcome"]["arguments"]):
        claims = service.verify_approval(proof, tool="transfer", arguments=same, agent=agent["id"])
        assert claims["sub"] == verdict.ask["id"]


def test_a_proof_is_good_for_its_own_call_alone(server, agent):
    with Holdpoint(url=server.url, key=agent["key"]) as hp:
        verdict = hp.authorize("pay", {"to": 2**53, "rush": True}, on_ask=server.will("approve"))
        proof = hp.proof(verdict.ask["id"])
    jwks = server.api("GET", "/.well-known/jwks.json")
    call = {"jws": proof, "jwks": jwks, "tool": "pay", "arguments": verdict.arguments}
    claims, header = verify_approval(**call), {"kid": jwks["keys"][0]["kid"]}
    other_key = ec.generate_private_key(ec.SECP256R1())
    other_jwks = {"keys": [jwt.algorithms.ECAlgorithm.to_jwk(other_key.public_key(), as_dict=True) | header]}
    changes = [
        ("another tool", {"tool": "refund"}),
        ("other arguments", {"arguments": {"to": 2**53, "rush": 1}}),
        ("No approval is for these", {"arguments": {"to": 2**53 + 1, "rush": True}}),
        ("another agent", {"agent": "agt_other"}),
        ("needs 2 approvers", {"quorum": 2}),
        ("not a proof", {"jws": "nonsense"}),
        ("not a proof", {"jws": None}),
        ("not a proof", {"jws": jwt.encode(claims, other_key, "ES256", header)}),
        ("not a proof", {"jws": jwt.encode(claims, None, "none", header)}),
        (
            "an hour old",
            {"jws": jwt.encode(claims | {"exp": 1}, other_key, "ES256", header), "jwks": other_jwks},
        ),
    ]
    for says, change in changes:
        with pytest.raises(HoldpointError, match=says) as raised:
            verify_approval(**call | change)
        assert raised.value.code == "bad_proof"


def test_a_webhook_is_checked_as_it_arrived(server, agent, monkeypatch):
    with Listener() as receiver, Holdpoint(url=server.url, key=agent["key"]) as hp:
        hook = {"url": receiver.url, "agentId": agent["id"], "events": ["ask.created"]}
        made = server.api("POST", "/v1/webhooks", hook)
        rotated = server.api("POST", f"/v1/webhooks/{made['webhook']['id']}/rotate", {})
        ask = hp.submit("Où ça? 🙂")
        [delivery] = until(lambda: receiver.requests)
    body, headers, secret = delivery.body, delivery.headers, made["secret"]
    other = "whsec_" + "A" * 32

    event = verify_webhook(body, headers, secret)
    assert (event["type"], event["data"]["id"], event["id"]) == (
        "ask.created",
        ask["id"],
        headers["webhook-id"],
    )
    shouted = {name.upper(): value for name, value in headers.items()}
    assert verify_webhook(body.decode(), shouted, [other, rotated["secret"].rstrip("=")]) == event

    bad = [
        ("No signature matches", body + b" ", headers, secret),
        ("No signature matches", body, headers, other),
        ("No signature matches", body, shouted | {"WEBHOOK-ID": "evt_é"}, secret),
        ("No signature matches", body, shouted | {"WEBHOOK-SIGNATURE": "v1,é"}, secret),
        ("not within 300", body, shouted | {"WEBHOOK-TIMESTAMP": "9" * 5000}, secret),
        ("header is missing", body, {}, secret),
        ("must be the `whsec_", body, headers, ""),
    ]
    for says, *arguments in bad:
        with pytest.raises(HoldpointError, match=says):
            verify_webhook(*arguments)
    with pytest.raises(TypeError, match="raw body"):
        verify_webhook(json.loads(body), headers, secret)
    for skew in (301, -301):
        monkeypatch.setattr(time, "time", lambda skew=skew: int(headers["webhook-timestamp"]) + skew)
        with pytest.raises(HoldpointError, match="not within 300"):
            verify_webhook(body, headers, secret)
