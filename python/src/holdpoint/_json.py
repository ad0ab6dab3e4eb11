"""JSON as the server reads and writes it, where every number is a double and text is UTF-16."""

import json
import math
from collections.abc import Mapping
from decimal import Decimal

from .resources import Json


def encode(value: object) -> bytes:
    # Half a surrogate pair, which a model's cut-off text may hold, becomes its JSON escape.
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode("utf-8", "backslashreplace")


def camel_case(fields: Mapping[str, object]) -> dict[str, object]:
    """Renames the top level only, since `metadata` and a tool's arguments are the caller's own."""

    def renamed(name: str) -> str:
        first, *rest = name.split("_")
        return first + "".join(word.title() for word in rest)

    return {renamed(name): value for name, value in fields.items()}


def _fits_a_double(number: float) -> bool:
    if isinstance(number, float):
        return math.isfinite(number)
    return abs(number) < 1e308 and Decimal(repr(float(number))) == number


def snapshot(value: object, where: str = "arguments") -> Json:
    """A private copy. What JSON would change is refused: a person would approve one thing and another run."""
    if value is None or type(value) is str or type(value) is bool:
        return value
    if (type(value) is int or type(value) is float) and _fits_a_double(value):
        return value
    if type(value) is list:
        return [snapshot(item, f"{where}[{index}]") for index, item in enumerate(value)]
    if isinstance(value, Mapping) and all(type(key) is str for key in value):
        return {key: snapshot(item, f"{where}[{key!r}]") for key, item in value.items()}
    raise TypeError(
        f"JSON would change {where} ({type(value).__name__}), so nobody could be shown what would run."
        " Use str, bool, None, list, dict with str keys, and numbers that a double holds."
    )


def _number(number: float) -> str:
    """As ECMAScript prints it. `repr` has the same digits, but other rules for the exponent."""
    if number == 0:
        return "0"
    digits = Decimal(repr(float(number)).removesuffix(".0"))
    return format(digits, "f" if 1e-6 <= abs(number) < 1e21 else "e")


def _utf16(text: str) -> bytes:
    return text.encode("utf-16-be", "surrogatepass")


def canonical(value: Json) -> bytes:
    """RFC 8785's form."""
    if isinstance(value, str):
        return encode(_utf16(value).decode("utf-16-be", "surrogatepass"))
    if value is None or isinstance(value, bool):
        return encode(value)
    if isinstance(value, int | float):
        return _number(value).encode()
    if isinstance(value, Mapping):
        members = (canonical(key) + b":" + canonical(value[key]) for key in sorted(value, key=_utf16))
        return b"{" + b",".join(members) + b"}"
    return b"[" + b",".join(map(canonical, value)) + b"]"
