"""The kinds of value that a setting takes, each with its check."""

import ipaddress
import re
from collections.abc import Callable
from typing import Annotated, Any

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_ssh_public_key
from packaging.requirements import InvalidRequirement, Requirement
from pydantic import AfterValidator, BeforeValidator, Field

MAX_ITEMS = 200
MAX_TEXT = 1024


def _number_as_text(value: Any) -> Any:
    return f"{value:g}" if type(value) in (int, float) else value


def _items(value: Any) -> Any:
    """`pulumi config set packages "a, b"` can only give a list as text. A comma inside a version stays."""
    if isinstance(value, str):
        return [item for item in re.split(r",(?!\s*[<>=!~])(?![^\[]*\])", value) if item.strip()]
    return [value] if type(value) is int else value


def _requirement(text: str) -> str:
    try:
        name = Requirement(text).name
    except InvalidRequirement:
        raise ValueError(f"'{text}' is not a pip requirement, such as scipy or scipy>=1.11") from None
    if "\n" in text:
        raise ValueError(f"{text!r} has more than one line")
    if name.lower() == "sklearn":
        raise ValueError("pip refuses the name sklearn. Write scikit-learn")
    return text


def _network(text: str) -> str:
    try:
        return str(ipaddress.IPv4Network(text, strict=False))
    except ValueError:
        raise ValueError(f"'{text}' is not an IPv4 address or range, such as 203.0.113.7/32") from None


def _public_key(text: str) -> str:
    line = " ".join(text.split()[:2])
    try:
        load_ssh_public_key(line.encode())
    except (ValueError, UnsupportedAlgorithm):
        raise ValueError("this is not a public key. Paste the one line of a .pub file") from None
    return line


def _matching(pattern: str, what: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"{text!r} is not {what}")
        return text

    return check


lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
items = BeforeValidator(_items)
bounded = Field(max_length=MAX_ITEMS)

Text = Annotated[str, Field(max_length=MAX_TEXT)]
Word = Annotated[Text, BeforeValidator(_number_as_text), lower]
PipRequirement = Annotated[Text, AfterValidator(_requirement)]
SystemPackage = Annotated[
    Text, AfterValidator(_matching(r"[A-Za-z0-9][\w+.:~=-]*(?<!-)", "the name of a system package"))
]
Network = Annotated[Text, AfterValidator(_network)]
PublicKey = Annotated[str, Field(max_length=4096), AfterValidator(_public_key)]
Address = Annotated[Text, AfterValidator(_matching(r"[A-Za-z0-9:][\w.:-]*", "a host name or an IP address"))]
Login = Annotated[Text, AfterValidator(_matching(r"\w[\w.@-]*", "a user name"))]
Port = Annotated[int, Field(ge=1, le=65535)]
TagName = Annotated[str, AfterValidator(_matching(r"[\w .:=+@-]{1,128}", "a tag name that both clouds take"))]
TagValue = Annotated[str, Field(max_length=256, coerce_numbers_to_str=True)]
