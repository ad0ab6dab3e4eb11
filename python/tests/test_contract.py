"""Holds what the client says of the API to the server's OpenAPI document."""

import inspect
from typing import get_args, get_type_hints

import pytest

from holdpoint import AsyncHoldpoint, AsyncRun, Holdpoint, Run, _approvals, options, resources
from holdpoint._json import camel_case

HANDLED_BY_THE_CLIENT = {"key", "claim", "onAsk", "alwaysAsk", "title", "schema"}


@pytest.fixture(scope="module")
def document(server):
    return server.api("GET", "/openapi.json")


def fields(document, schema):
    """The properties of a schema, in any of its branches."""
    if "$ref" in schema:
        return fields(document, document["components"]["schemas"][schema["$ref"].split("/")[-1]])
    branches = [*schema.get("oneOf", []), *schema.get("anyOf", []), *schema.get("allOf", [])]
    found = {name: value for branch in branches for name, value in fields(document, branch).items()}
    return found | schema.get("properties", {})


@pytest.mark.parametrize("name", ["Ask", "Outcome", "Author", "DueResume", "StartedSession", "Task", "News"])
def test_a_resource_has_only_fields_that_the_server_sends(document, name):
    declared = get_type_hints(getattr(resources, name))
    assert declared.keys() - fields(document, {"$ref": name}).keys() == set()


@pytest.mark.parametrize(
    ("name", "route"),
    [
        ("QuestionOptions", "/v1/asks"),
        ("ApprovalOptions", "/v1/asks"),
        ("NoteOptions", "/v1/asks"),
        ("SessionOptions", "/v1/sessions"),
    ],
)
def test_each_option_is_a_field_that_the_server_takes(document, name, route):
    taken = fields(
        document, document["paths"][route]["post"]["requestBody"]["content"]["application/json"]["schema"]
    )
    assert camel_case(getattr(options, name).__annotations__).keys() - taken.keys() <= HANDLED_BY_THE_CLIENT


def test_the_webhook_types_and_the_longest_title_are_the_servers(document):
    types = [get_args(event.__annotations__["type"]) for event in get_args(resources.WebhookEvent)]
    assert {name for names in types for name in names} == document["webhooks"].keys()
    tool = fields(document, fields(document, {"$ref": "AskInput"})["tool"])
    assert tool["title"]["maxLength"] == _approvals.TITLE_CHARS


@pytest.mark.parametrize(("blocking", "awaiting"), [(Holdpoint, AsyncHoldpoint), (Run, AsyncRun)])
def test_the_blocking_client_has_each_method_with_the_same_parameters(blocking, awaiting):
    def methods(client):
        found = inspect.getmembers(client, inspect.isfunction)
        return {name: list(inspect.signature(method).parameters) for name, method in found if name[0] != "_"}

    assert methods(blocking) == {
        name.replace("aclose", "close"): value for name, value in methods(awaiting).items()
    }
