"""From Pulumi's configuration to Settings, with errors that name the key."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails

from gpubox.errors import UserError, nearest
from gpubox.settings.model import ONLY_ON, Choice, Settings

KEYS = [to_camel(name) for name in Settings.model_fields]
_CHOICE_KEYS = [to_camel(name) for name in Choice.model_fields]
_STRUCTURED = ("fallback", "tags", "packages", "systemPackages", "allowFrom", "openPorts")
REGION_KEYS = {"aws": "aws:region", "azure": "azure-native:location"}


def from_config(config: Mapping[str, str], project: str) -> Settings:
    """`config` is as the engine hands it over: namespaced keys, and JSON for lists and maps."""
    values: dict[str, Any] = {}
    for full_key, text in config.items():
        namespace, _, key = full_key.partition(":")
        if namespace == project:
            structured = key in _STRUCTURED and text.lstrip().startswith(("[", "{"))
            values[key] = _json(key, text) if structured else text
        elif key in KEYS and nearest(namespace, [project, "gpubox"]):
            raise UserError(f"'{full_key}' is not a setting of project {project}.", f"Write it as '{key}'.")
    return parse(values)


def parse(values: Mapping[str, Any]) -> Settings:
    try:
        settings = Settings.model_validate({key: value for key, value in values.items() if value != ""})
    except ValidationError as error:
        causes = dict.fromkeys(_cause(detail) for detail in error.errors() if not _is_echo(detail, error))
        raise UserError("\n".join(causes), "Correct the stack file; docs/settings.md lists every key.") from None
    for name, clouds in ONLY_ON.items():
        if settings.cloud not in clouds and getattr(settings, name) != Settings.model_fields[name].default:
            raise UserError(
                f"{to_camel(name)} has no meaning with cloud: {settings.cloud}.",
                f"Leave it out. It is for cloud: {' or '.join(clouds)}.",
            )
    return settings


def region_of(config: Mapping[str, str], cloud: str) -> str | None:
    """The provider's region setting as the cloud's API spells it: "East US" is eastus."""
    return "".join(config.get(REGION_KEYS.get(cloud, ""), "").lower().split()) or None


def _json(key: str, text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        raise UserError(f"{key} is not a well-formed list or map.", "Write it as YAML in the stack file.") from None


def _is_echo(detail: ErrorDetails, error: ValidationError) -> bool:
    """A missing `cloud` is no news beside a misspelling of it."""
    return detail["type"] == "missing" and any(
        nearest(str(e["loc"][0]), KEYS) == "cloud" for e in error.errors() if e["type"] == "extra_forbidden"
    )


def _cause(detail: ErrorDetails) -> str:
    where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in detail["loc"]).lstrip(".")
    key = str(detail["loc"][-1])
    if detail["type"] == "missing":
        return f"{where} is not set. It is one of aws, azure, host and local."
    if detail["type"] != "extra_forbidden":
        got = "" if detail["type"] == "value_error" else f" (it is {str(detail['input'])[:60]!r})"
        return f"{where}: {detail['msg'].removeprefix('Value error, ')}{got}."
    if key in KEYS:
        return f"{where}: a fallback cannot change {key}."
    if key in ("region", "location"):
        return f"Unknown setting '{where}'. The region is {' or '.join(REGION_KEYS.values())}."
    guess = nearest(key, _CHOICE_KEYS if len(detail["loc"]) > 1 else KEYS)
    return f"Unknown setting '{where}'." + (f" Did you mean '{guess}'?" if guess else "")
