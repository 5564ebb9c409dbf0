"""Turns JSON into typed values and back, for the agent's messages and the files of a box's folder.

Every daily command needs this, so it uses msgspec. pydantic would take longer to import than they take to run.
"""

from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

_T = TypeVar("_T")

if TYPE_CHECKING:
    from typing_extensions import Self

    BoxPath = str
else:

    class BoxPath(str):
        """A file's name need not be UTF-8, so the agent sends one character for each of its bytes."""


class Message(msgspec.Struct, rename="camel", frozen=True, dict=True):
    """Keys that are not declared are kept, since the commands' JSON shows all that the agent sent."""

    @classmethod
    def parse(cls, fields: Any) -> "Self":
        return parse(cls, fields)

    @classmethod
    def upgraded(cls, fields: Any) -> Any:
        """Brings the fields up to date before they are checked, unless this message is inside another."""
        return fields

    def changed(self, **changes: Any) -> "Self":
        copy, keys = msgspec.structs.replace(self, **changes), _keys(type(self))
        vars(copy)["sent"] = self._sent | {keys[name]: None for name in changes}
        return copy

    def as_json(self) -> dict[str, Any]:
        """The keys that it was read from, and those that have been set."""
        sent = self._sent
        return sent | self._declared(sent)

    def _declared(self, wanted: "dict[str, Any] | set[str]") -> dict[str, Any]:
        """The fields with these keys, and all that differ from their defaults."""
        fields = zip(_defaults(type(self)), msgspec.structs.astuple(self), strict=True)
        return {key: _plain(value) for (key, default), value in fields if key in wanted or value != default}

    @property
    def _sent(self) -> dict[str, Any]:
        sent: dict[str, Any] = vars(self).get("sent", {})
        return sent


def parse(model: type[_T], fields: Any) -> _T:
    """Raises ValueError, which names the field that does not fit."""
    if isinstance(model, type(Message)) and issubclass(model, Message):
        fields = model.upgraded(fields)
    value = msgspec.convert(fields, model, strict=False, str_keys=True, dec_hook=_box_path)
    _keep(value, fields)
    return value


def as_json(value: object) -> dict[str, Any]:
    """`value` is a message or a dataclass."""
    if isinstance(value, Message):
        return value.as_json()
    # The hook takes a BoxPath, and raises TypeError for any other type that JSON lacks.
    return dict(msgspec.to_builtins(value, enc_hook=str.__str__))


def _box_path(model: type[Any], name: Any) -> Any:
    if model is not BoxPath or not isinstance(name, str):
        raise TypeError(f"Expected {model.__name__}, got {type(name).__name__}")
    return BoxPath(name.encode("latin-1").decode(errors="surrogateescape"))


def _keep(value: object, fields: Any) -> None:
    """Gives each message in `value` the fields that it was read from."""
    if isinstance(value, Message):
        vars(value)["sent"] = fields
        for key, part in zip(value.__struct_encode_fields__, msgspec.structs.astuple(value), strict=True):
            if part and isinstance(part, Message | list | dict):
                _keep(part, fields[key])
    elif isinstance(value, list | dict) and isinstance(fields, list | dict):
        parts, sources = (one.values() if isinstance(one, dict) else one for one in (value, fields))
        for part, source in zip(parts, sources, strict=False):
            if isinstance(part, Message):
                _keep(part, source)


def _plain(value: object) -> object:
    if isinstance(value, Message):
        return value.as_json()
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value


@cache
def _keys(model: type[Message]) -> dict[str, str]:
    return dict(zip(model.__struct_fields__, model.__struct_encode_fields__, strict=True))


@cache
def _defaults(model: type[Message]) -> list[tuple[str, object]]:
    return [
        (field.encode_name, field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory())
        for field in msgspec.structs.fields(model)
    ]
