"""Takes secrets, account numbers and addresses out of text that is to be shown to strangers."""

import ipaddress
import json
import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote

HIDDEN = "(hidden)"
#: A shorter value of `env` would be found in all sorts of text, so it is hidden only after its variable's name.
_SHORTEST_VALUE = 6
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(-----END [A-Z ]+-----|(?=\n\n)|\Z)", re.DOTALL)
_UNIT = r"(?:service|socket|slice|scope|timer|target|mount|device)\b(?!\.\w)"
_SECRET_NAME = r"(?:token|secret|passw(?:or)?d|passphrase|credentials?|signature|(?:api|access|account|secret)[_-]?key)"
#: Each pattern hides what it matches, except for its group `kept`. `run` imports this, so none is compiled here.
_PATTERNS = [
    # In a URL: the user and password, the query, and the token of a conda channel.
    r"(?P<kept>://)[^\s/]+(?=@)",
    r"(?P<kept>://[^\s?]+\?)[^\s'\"<>]+",
    r"(?P<kept>://[^\s/]+/t/)[^\s/]+",
    r"(?P<kept>\b(?:s3|gs)://)[^\s/'\"]+",
    r"(?<![\w-])[\w-]+(?=\.s3[.-][\w.-]*amazonaws\.com|\.(?:blob|dfs)\.core\.windows\.net)",
    r"(?P<kept>\bauthorization[\"']?: *[\"']?(?:\w+ )?|\bbearer )[^\s'\"]+",
    rf"(?P<kept>{_SECRET_NAME}(?:[\"']?=|[\"']: *|: +(?=\S*\d))|[?&]sig=|--(?:token|password)[ =])"
    r"(?!\$\w|\(hidden\))(?:\"[^\"\n]*\"|'[^'\n]*'|[^\s'\",;&]+)",
    r"\b(?:hf_|gh[pousr]_|github_pat_|glpat-|pypi-A|pul-|sk-|xox[a-z]-|eyJ)[\w.-]{16,}",
    r"(?-i:\bA[KS]IA[A-Z0-9]{16}\b|\bAAAA[A-Za-z0-9+/=]{20,})",
    r"\barn:aws[\w-]*:[^\s'\",]+",
    # Azure's subscriptions and tenants, and GPUs.
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32,}",
    # AWS's accounts have 12 digits, and a GPU's serial number has 13.
    r"(?<![0-9a-z])(?<!\d\.)(?:\d{12,13}|\d{4}-\d{4}-\d{4})(?![0-9a-z])",
    r"(?P<kept>\b(?:serial(?: number)?|pdi) *[:=] *)\S+",
    r"\b(?:ip|ec2)(?:-\d{1,3}){4}(?:\.[a-z][\w-]*)*",
    r"(?<![\w.-])[\w.-]+\.(?:cloudapp\.(?:net|azure\.com)|onmicrosoft\.com)",
    rf"(?<![\w.+%-])[\w.+%-]+@(?![\w.-]+\.{_UNIT})[\w-]+(?:\.[\w-]+)*\.[a-z]{{2,}}\b",
    r"(?<![\w:])[0-9a-f]{2}(?::[0-9a-f]{2}){5}(?![\w:])",
]
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IPV4 = re.compile(rf"(?<!\d)(?<!\d\.){_OCTET}(?:\.{_OCTET}){{3}}(?!\.?\d)")
_IPV6 = re.compile(r"(?<!\w)[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,8}(?:(?:\.\d{1,3}){3})?(?!\w)", re.IGNORECASE)
#: What only a version comes after: a comparison, the word, or the name of one of NVIDIA's packages.
_BEFORE_VERSION = re.compile(
    r"(?:[\w\]] ?[=<>~!]=|\((?:>=|<=|=|<<|>>)|\bversions?[\"':]*"
    r"|(?<![\w.@-])(?:nvidia[-_]|(?:lib)?(?:cu(?:da|dnn|blas|fft|file|rand|solver|sparse)|nccl|npp|nv)|tensorrt|opencv)"
    r"[\w+-]*(?::amd64)?[\"']?:?) *[\"'(=v]?$",
    re.IGNORECASE,
)
_AFTER_VERSION = re.compile(r"-(?:py[23]|cp3|\d+(?:ubuntu|[_+~]))|\.(?:dist-info|tar)\b|_cuda")
_WORD = re.compile(r"[A-Za-z0-9+/_-]{20,}={0,2}")
_NUMBER_OR_PATH = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|(~|\.{1,2})?(/[\w.@ -]+)+/?"
#: A user may forget --secret.
_SECRET_VARIABLE = r"(?i)(.*_)?((API)?KEY|TOKEN|SECRET|\w*PASSWORD|PASSWD|PWD|PASS|PASSPHRASE|PIN|AUTH|CREDENTIALS)"
_SECRET_WORD = r"(?i)(^|_)((API)?KEY|TOKEN|SECRET|PASSWORD|PASSPHRASE)(_|\d|$)"
#: Such as bfloat16, Offline, DEBUG, my-project or expandable_segments:True. A token mixes its cases and its digits.
_PLAIN_WORD = r"([a-z]{1,15}|[A-Z]{1,15}|[A-Z][a-z]{1,14})\d{0,3}|\d{1,4}[a-zA-Z]?"
_PLAIN_WORDS = rf"({_PLAIN_WORD})([-_.,:=/ ]({_PLAIN_WORD})){{0,5}}"
#: Many services begin their tokens with such a word.
_TOKEN_START = r"(hf|sk|pk|gh[pousr]|glpat|xox[a-z]|pypi|npm|tok|token|key|secret)[-_]"


def is_named_secret(name: str, value: str) -> bool:
    """Whether a variable's name says that it holds a secret. HF_TOKEN_PATH with a path for its value does not."""
    if re.fullmatch(_NUMBER_OR_PATH, value, re.ASCII):
        return bool(re.fullmatch(_SECRET_VARIABLE, name)) and not (name.endswith("CREDENTIALS") and "/" in value)
    return bool(re.fullmatch(_SECRET_VARIABLE, name) or re.search(_SECRET_WORD, name))


def is_ordinary(name: str, value: str) -> bool:
    """Whether a variable that was not set as a secret does not look like one either."""
    is_words = re.fullmatch(_PLAIN_WORDS, value, re.ASCII) and not re.match(_TOKEN_START, value)
    return bool(is_words or re.fullmatch(_NUMBER_OR_PATH, value, re.ASCII)) and not is_named_secret(name, value)


def without_logins(text: str) -> str:
    """Hides only the user and password in each URL."""
    return re.sub(_PATTERNS[0], rf"\g<kept>{HIDDEN}", text)


def redact(text: str, names: Iterable[str] = (), variables: Iterable[tuple[str, str]] = ()) -> str:
    """`names` are hidden where they stand as words. The value of each of `variables` gives way to its name."""
    text = _KEY.sub(HIDDEN, _ESCAPES.sub("", text))
    text = _hide_known(text, names, list(variables))
    for pattern in _PATTERNS:
        text = re.sub(pattern, lambda found: found.groupdict().get("kept", "") + HIDDEN, text, flags=re.IGNORECASE)
    return _WORD.sub(_hide_random, _IPV4.sub(_hide_ipv4, _IPV6.sub(_hide_ipv6, text)))


def _hide_known(text: str, names: Iterable[str], variables: list[tuple[str, str]]) -> str:
    # Line by line, since a program may print a key's lines apart.
    lines = [(name, line.strip()) for name, value in variables for line in value.splitlines() if line.strip()]
    values = {form: f"${name}" for name, line in lines if len(line) >= _SHORTEST_VALUE for form in _forms(line)}
    text = _replace(text, values, "{}")
    for name, line in lines:
        after_name = rf"\b({re.escape(name)}[\"']?(?:=|: *)[\"']?){re.escape(line)}(?!\w)"
        text = re.sub(after_name, rf"\g<1>{HIDDEN}", text)
    home = Path.home()
    homes = {form: "~" for path in (str(home), home.as_posix()) for form in _forms(path) if home.name}
    text = _replace(text, homes, r"(?<![\w-])(?:{})(?![\w-])")
    words = {form: HIDDEN for name in names if name for form in (name, name.lower())}
    return _replace(text, words, r"(?<![\w-])(?:{})(?![\w-])")


def _forms(value: str) -> set[str]:
    return {value, quote(value, safe=""), json.dumps(value)[1:-1]}


def _replace(text: str, table: Mapping[str, str], frame: str) -> str:
    choices = "|".join(re.escape(word) for word in sorted(table, key=len, reverse=True))
    return re.sub(frame.format(choices), lambda found: table[found[0]], text) if table else text


def _hide_ipv4(found: re.Match[str]) -> str:
    text, start = found.string, found.start()
    is_version = _BEFORE_VERSION.search(text[max(0, start - 80) : start].rpartition("\n")[2])
    return found[0] if is_version or _AFTER_VERSION.match(text, found.end()) else HIDDEN


def _hide_ipv6(found: re.Match[str]) -> str:
    # A port or a sentence's colon may follow it.
    for candidate in (found[0], found[0].rpartition(":")[0]):
        try:
            ipaddress.IPv6Address(candidate)
        except ValueError:
            continue
        if re.search(r"\d", candidate):
            return HIDDEN + found[0][len(candidate) :]
    return found[0]


def _hide_random(found: re.Match[str]) -> str:
    if _looks_random(found[0]):
        return HIDDEN
    return re.sub(r"[A-Za-z0-9]{20,}", lambda part: HIDDEN if _looks_random(part[0], 0.25) else part[0], found[0])


def _looks_random(word: str, share: float = 0.36) -> bool:
    """Random text changes between capitals, small letters and digits at about every other place. A name does not."""
    kinds = [(letter.isupper(), letter.isdigit()) if letter.isalnum() else None for letter in word]
    changes = sum(1 for one, other in pairwise(kinds) if one and other and one != other)
    # In a long one, it is enough that it has many capitals and many small letters.
    if len(word) >= 32 and min(sum(map(str.isupper, word)), sum(map(str.islower, word))) >= len(word) / 4:
        share = min(share, 0.22)
    return changes >= len(word) * (share if re.search(r"\d", word) else 0.45)
