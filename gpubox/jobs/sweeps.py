"""The command, the name and the kept files of each job of a `run`. A value of --each is only ever text."""

import math
import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from itertools import pairwise, product

from gpubox.box.protocol import Order
from gpubox.core.errors import UserError
from gpubox.core.ssh import script_of
from gpubox.jobs import variables
from gpubox.jobs.log_names import STEPS, UNITS

MAX_JOBS = 1000
MAX_NAME = 100
_KEY = r"[A-Za-z_][\w.-]*"
_NOT_IN_A_NAME = r"[^A-Za-z0-9_.=,+-]"
Values = Mapping[str, str]


def orders(common: Order, command: Sequence[str], each: Sequence[str], name: str, keep: Sequence[str]) -> list[Order]:
    """A copy of `common` for each combination of the values of --each, which also go into its variables."""
    axes = _axes(each)
    if (count := math.prod(map(len, axes.values()))) > MAX_JOBS:
        raise UserError(f"That makes {count:,} jobs, and one run may queue {MAX_JOBS:,}.", "Give fewer values.")
    for key in axes:
        if not any(re.search(_placeholder([key]), word) for word in (*command, *common.env.values())):
            raise UserError(
                f"The command has no {{{key}}}, so every value of {key} would run the same command.",
                f"Put {{{key}}} where the value goes, as in: python train.py --{key} {{{key}}}",
            )
    _check_name(name, list(axes))
    if lists := [glob for glob in keep if re.search(r",\s*\*|\{[^}]*,", glob)]:
        raise UserError(f"--keep {lists[0]} is a list.", "Give --keep once for each pattern.")
    combinations = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    return [_with_variables(common.changed(**_fields(command, name, keep, values))) for values in combinations]


def _with_variables(order: Order) -> Order:
    filled = {name: _filled(value, order.values) for name, value in order.env.items()}
    return order.changed(**variables.fields(order, filled)) if filled else order


def _fields(command: Sequence[str], name: str, keep: Sequence[str], values: Values) -> dict[str, object]:
    patterns = [pattern(_filled(glob, values)) for glob in keep]
    return {"script": _script(command, values), "name": _name(name, values), "keep": patterns, "values": dict(values)}


def _axes(each: Sequence[str]) -> dict[str, list[str]]:
    axes: dict[str, list[str]] = {}
    for entry in each:
        if not (found := re.fullmatch(rf"(?s)\s*-*({_KEY})\s*=(.*)", entry)):
            raise UserError(f"--each has '{entry}'.", "Give a key and its values, as in --each lr=1e-3,1e-4")
        key, values = found[1], _split(found[2])
        if key in axes:
            raise UserError(
                f"--each has {key} twice.", f"Give all its values at once, with no braces: --each {key}=A,B"
            )
        if "" in values:
            raise UserError(f"--each {entry} has an empty value.", "Put commas between the values, and no spaces.")
        if len(set(values)) < len(values):
            raise UserError(f"--each {key} has a value twice.", "To repeat a job, add --each seed=1,2 and use {seed}.")
        axes[key] = values
    return axes


def _split(text: str) -> list[str]:
    """Splits at the commas that are outside brackets and have no backslash before them, so a list is one value."""
    commas, opened = [], list[int]()
    # Only inside brackets do double quotes make a string, as in JSON.
    is_in_string = False
    for found in re.finditer(r'\\[,"]|[][(){},"]', text):
        mark = found[0]
        if mark == '"' and opened:
            is_in_string = not is_in_string
        elif mark == ",":
            commas.append(found.start())
        elif mark in "([{" and not is_in_string:
            opened.append(found.start())
        elif mark in ")]}" and opened and not is_in_string:
            start = opened.pop()
            commas = [comma for comma in commas if comma < start]
    if opened and any(comma > opened[0] for comma in commas):
        raise UserError(
            f"--each has a {text[opened[0]]} that is never closed, so its values are unclear: {text}",
            "Close it, and put the whole of KEY=VALUES in quotes. Write \\, for a comma inside a value.",
        )
    edges = pairwise([-1, *commas, len(text)])
    return [text[start + 1 : end].strip().replace("\\,", ",") for start, end in edges]


def _placeholder(keys: Sequence[str]) -> str:
    """Matches {KEY}, but not ${KEY}, which is a shell variable."""
    return rf"(?<!\$)\{{(?P<key>{'|'.join(map(re.escape, keys)) or '(?!)'})\}}"


def _filled(text: str, values: Values) -> str:
    return re.sub(_placeholder(list(values)), lambda found: values[found["key"]], text)


def _script(command: Sequence[str], values: Values) -> str:
    if len(command) > 1:
        return script_of([_filled(word, values) for word in command])
    # A value with special characters goes into a shell variable, so that the shell never runs any of it.
    odd = {key: f"each_{n}" for n, (key, value) in enumerate(values.items()) if shlex.quote(value) != value}
    quote = ""

    def replaced(found: re.Match[str]) -> str:
        nonlocal quote
        if key := found["key"]:
            forms = {"": '"${%s}"', '"': "${%s}", "'": "'\"${%s}\"'"}
            return forms[quote] % odd[key] if key in odd else values[key]
        if found[0][-1] in "'\"" and (len(found[0]) == 1 or quote == "'") and quote in ("", found[0][-1]):
            quote = "" if quote else found[0][-1]
        return found[0]

    line = re.sub(rf"""{_placeholder(list(values))}|\\['"\\]|['"]""", replaced, command[0])
    return "".join(f"{variable}={shlex.quote(values[key])}; " for key, variable in odd.items()) + line


def _check_name(name: str, keys: list[str]) -> None:
    plain = re.sub(_placeholder(keys), "x", name)
    if re.search(_NOT_IN_A_NAME, plain) or plain.startswith(("-", ".")) or len(name) > MAX_NAME:
        raise UserError(
            f"'{name}' cannot be a job's name, which also names its folder.",
            f"Use up to {MAX_NAME} letters, digits and _ . = , + -, and begin with a letter or a digit.",
        )
    if not keys and _is_reserved(name):
        raise UserError(f"'gpubox logs {name}' means something else.", f"Choose another name, such as run-{name}.")


def _is_reserved(name: str) -> bool:
    return bool(re.fullmatch(r"(job-|sweep-)?\d+|\d+-\d+", name)) or name in (*UNITS, *STEPS)


def _name(name: str, values: Values) -> str:
    """Adds KEY=VALUE for every key that --name does not mention."""
    rest = ",".join(f"{key}={value}" for key, value in values.items() if f"{{{key}}}" not in name)
    whole = re.sub(_NOT_IN_A_NAME, "_", "-".join(filter(None, [_filled(name, values), rest])))[:MAX_NAME]
    return f"run-{whole}" if _is_reserved(whole) or whole.startswith(("-", ".")) else whole


def pattern(glob: str) -> str:
    pattern = posixpath.normpath(glob)
    if pattern.startswith(("/", "~")) or ".." in pattern.split("/"):
        raise UserError(
            f"--keep {glob} is outside the folder that the job runs in.",
            "Name files below it, in quotes. To keep others, have the job link their folder there.",
        )
    return "*" if pattern == "." else pattern
