"""A measurement, and the targets that it is held to."""

from collections.abc import Mapping
from dataclasses import dataclass, field

#: Each key, the key that it is divided by, and the most that this may give.
TARGETS = (
    ("prebuilt_s", "floor_s", 1.15),
    ("prebuilt_s", "by_hand_prebuilt_s", 0.45),
    ("dkms_s", "by_hand_s", 0.85),
    ("baked_s", "boot_and_proof_s", 1.6),
    ("noop_s", "empty_s", 1.8),
)
PROGRAM_LIMIT_MB = 400


@dataclass(frozen=True)
class Figure:
    key: str
    seconds: float
    #: Seconds by stage, or along the critical path.
    parts: Mapping[str, float] = field(default_factory=dict)
    #: The peak memory of the Pulumi program, where one ran.
    program_mb: float | None = None


@dataclass(frozen=True)
class Verdict:
    what: str
    value: float
    limit: float
    holds: bool


def verdicts(figures: list[Figure]) -> list[Verdict]:
    """One for each target whose figures were measured."""
    seconds = {figure.key: figure.seconds for figure in figures}
    found = [
        (f"{key} / {base}", seconds[key] / seconds[base], limit)
        for key, base, limit in TARGETS
        if key in seconds and base in seconds
    ]
    if peaks := [figure.program_mb for figure in figures if figure.program_mb]:
        found.append(("program_mb", max(peaks), PROGRAM_LIMIT_MB))
    return [Verdict(what, round(value, 3), limit, value <= limit) for what, value, limit in found]
