"""Decides from the two runs of a rehearsal whether the job has resumed.

That takes two proofs: the second run has read what the first one saved, and it has counted on from there. Either alone
is common in a job that starts over.
"""

from __future__ import annotations

import math
import os
import re
from dataclasses import dataclass, field, replace
from typing import Callable, NamedTuple

from step_counters import Counter, Output, Reading

#: The rehearsal's exit statuses.
RESUMED, NOT_RESUMED, CANNOT_TELL = 0, 1, 3
_OPENINGS = {RESUMED: "The job resumed", NOT_RESUMED: "The job did not resume", CANNOT_TELL: "Cannot tell"}
_LOG = re.compile(
    r"(?i)(\.(log|out|err|csv|tsv|jsonl|wandb|lock|pid|pyc)|logs?\.\w+)$|tfevents|/__pycache__/|/git/gpubox-"
)
WEIGHTS = re.compile(r"\.(pt|pth|tar|ckpt|safetensors|bin|distcp|h5|keras|np[yz]|pkl|pickle|msgpack|data-[\w-]+)$")
CHECKPOINT_NAME = re.compile(r"(?i)ckpt|checkpoint|snapshot|(state|model|last|latest|resume|step|epoch)[^/]*$")
#: Hugging Face's Trainer reads both only when it resumes.
_TRAINER_FILES = {"trainer_state.json", "optimizer.pt"}
_PRINT_STEPS = "Have it print its step as it trains, as in 'step 120'."
_IN_A_COPY = "It ran in a copy of your code and its inputs, so any other file of ~/project is only in $GPUBOX_PROJECT."


class File(NamedTuple):
    size: int
    written: float
    #: It is in a place that an interruption empties.
    is_lost: bool = False
    #: The box has a file of the user's at that path.
    hides_another: bool = False
    #: Its contents are those of a log, whatever its name.
    is_log: bool = False


@dataclass
class Run:
    began: float
    output: Output = field(default_factory=Output)
    #: When it got the notice, unless it had ended by then.
    noticed: float = math.inf
    handles_notice_since: float | None = None
    ended: float = math.inf
    status: int | None = None
    #: It had not ended when its time was up.
    was_killed: bool = False

    @property
    def handles_notice(self) -> bool:
        return self.handles_notice_since is not None


@dataclass
class Evidence:
    grace: int
    first: Run
    second: Run | None = None
    #: What the first run wrote, by its path.
    files: dict[str, File] = field(default_factory=dict)
    #: Those that were not yet whole on the disk when the grace ended.
    unfinished: set[str] = field(default_factory=set)
    #: Those that the second run opened for reading, before it wrote to them.
    read: set[str] = field(default_factory=set)

    def renamed(self, name: Callable[[str], str]) -> Evidence:
        files = {name(path): file for path, file in self.files.items()}
        return replace(self, files=files, unfinished=set(map(name, self.unfinished)), read=set(map(name, self.read)))


class Verdict(NamedTuple):
    status: int
    reason: str

    def __str__(self) -> str:
        return f"{_OPENINGS[self.status]}: {self.reason}"


def checkpoints(files: dict[str, File], run: Run) -> dict[str, File]:
    """The files that may hold progress. A configuration or a cache of the data is written before the training."""
    counting = moving(run)
    starts = [readings[0].at + 0.5 for readings in (counting or run.output.until(run.noticed)).values()]
    since = min(run.noticed, min(starts, default=run.began))
    # A job that prints seldom may have saved before its first line.
    named = set() if counting else {path for path in files if CHECKPOINT_NAME.search(path) and "cache" not in path}
    later = {path: file for path, file in files.items() if file.written >= since or path in named}
    return {path: file for path, file in later.items() if not file.is_log and not _LOG.search(path)}


def judge(seen: Evidence) -> Verdict:
    first, second = seen.first, seen.second
    if not second:
        remedy = f"Its output above says why. {_IN_A_COPY}" if first.status else "Give it more steps."
        return Verdict(CANNOT_TELL, f"it ended with status {first.status} before the notice. {remedy}")
    saved = checkpoints(seen.files, first)
    used, cut = set(saved) & seen.read, set(saved) & seen.unfinished
    is_new = {path for path in saved if saved[path].written >= first.noticed}
    # It may have been killed between two files of one checkpoint.
    if first.was_killed and used and not used & is_new:
        cut |= {path for path in is_new if WEIGHTS.search(path)}
    if cut and (used & cut or not used & is_new):
        return Verdict(NOT_RESUMED, f"it was still writing {_name(cut, saved)} when the {seen.grace} s were up.")
    if second.noticed == math.inf and second.status:
        after = f" after it read {_name(used, saved)}, which may be torn" if used else ""
        return Verdict(NOT_RESUMED, f"the second run failed with status {second.status}{after}. Its output is above.")
    count = _compare_counters(first, second)
    if not used:
        return _without_reading(seen, saved, count)
    read = f"the second run read {_name(used, saved)}"
    if count and count.status != RESUMED:
        return Verdict(count.status, f"{read}, but {count.reason}")
    weights = {path for path in saved if WEIGHTS.search(path) and not saved[path].is_lost}
    if weights and 10 * max(saved[path].size for path in used) < max(saved[path].size for path in weights):
        return Verdict(CANNOT_TELL, f"{read}, but not {_name(weights, saved)}, so its weights may be new.")
    if setback := _loss_setback(first.output.losses, second.output.losses):
        return Verdict(CANNOT_TELL, f"{read}, but {setback}, so its weights may be new.")
    has_only_bars = {counter.is_unnamed for counter in moving(first)} == {True} and not first.output.losses
    if count and has_only_bars and not any(map(CHECKPOINT_NAME.search, used)):
        return Verdict(CANNOT_TELL, f"{read}, but what went on may be the preparing of its data. {_PRINT_STEPS}")
    if count:
        return Verdict(RESUMED, f"{read}, and {count.reason}")
    if second.output.has_restored or set(map(os.path.basename, used)) >= _TRAINER_FILES:
        return Verdict(RESUMED, f"{read}, and restored its trainer's whole state.")
    return Verdict(CANNOT_TELL, f"{read}, but nothing shows at which step it went on. {_PRINT_STEPS}")


def _without_reading(seen: Evidence, saved: dict[str, File], count: Verdict | None) -> Verdict:
    first = seen.first
    if count and count.status == RESUMED:
        return Verdict(CANNOT_TELL, f"the second run read no checkpoint that the first wrote, yet {count.reason}")
    likely = {path for path, file in saved.items() if file.written >= first.noticed or WEIGHTS.search(path)}
    kept = {path for path in likely if not saved[path].is_lost}
    # Programs leave all sorts of files in /tmp.
    lost = {path for path in likely - kept if WEIGHTS.search(path) or CHECKPOINT_NAME.search(path)}
    if lost and not any(map(WEIGHTS.search, kept)):
        where = _name(lost, saved)
        return Verdict(NOT_RESUMED, f"it saved {where}, which an interruption deletes. Save in its folder or in /data.")
    has_answered = first.handles_notice and not first.was_killed
    if not kept and not has_answered and first.output.first_counted is None:
        return Verdict(CANNOT_TELL, f"it saved nothing, but may not have begun to train. {_PRINT_STEPS}")
    if not kept:
        if first.was_killed:
            return Verdict(NOT_RESUMED, f"it had saved no checkpoint when the {seen.grace} s were up.")
        why = "it saved no checkpoint" if first.handles_notice else "it does not handle SIGTERM, and had saved nothing"
        return Verdict(NOT_RESUMED, f"{why}. If it saves only now and then, rehearse with a shorter interval.")
    rest = f", and {count.reason}" if count else "."
    return Verdict(NOT_RESUMED, f"the second run never read {_name(kept, saved)}{rest}")


def _name(paths: set[str], files: dict[str, File]) -> str:
    """The largest stands for them all."""
    return max(sorted(paths), key=lambda path: files[path].size)


def moving(run: Run) -> dict[Counter, list[Reading]]:
    """The counters that had gone up when the notice came. A bar that has filled just once was for other work."""
    return {
        counter: readings
        for counter, readings in run.output.until(run.noticed).items()
        if max(readings).values > readings[0].values
        and not (counter.is_unnamed and readings[-1].is_complete and not _goes_round(readings))
    }


def _goes_round(readings: list[Reading]) -> bool:
    return any(last.is_complete or one.values <= readings[0].values for last, one in zip(readings, readings[1:]))


def _compare_counters(first: Run, second: Run) -> Verdict | None:
    """What the counters alone say, if anything."""
    later, earlier = second.output.until(second.noticed), moving(first)
    if not earlier:
        return _compare_announcements(first, second)
    found = {counter: _compare(earlier[counter], later[counter]) for counter in earlier if counter in later}
    verdicts = {counter: verdict for counter, verdict in found.items() if verdict}
    good = {counter: verdict for counter, verdict in verdicts.items() if verdict.status == RESUMED}

    def is_inner(counter: Counter) -> bool:
        """Within a count that goes on, the place in an epoch or in an evaluation may start again."""
        outer = (one.counts_steps or earlier[one][0].at < earlier[counter][0].at for one in good)
        return counter.names[-1] in ("", "batch") and any(outer)

    if bad := [verdict for counter, verdict in verdicts.items() if counter not in good and not is_inner(counter)]:
        return Verdict(CANNOT_TELL, f"one of its counters {bad[0].reason}") if good else min(bad)
    return next(iter(good.values()), None)


def _compare(earlier: list[Reading], later: list[Reading]) -> Verdict | None:
    """A job that saves every so often goes back, but keeps at least half of its steps."""
    values = sorted({reading.values for reading in earlier})
    goes_round = _goes_round(earlier)
    # A first line may only say what it has loaded.
    start, reached = later[0] if goes_round else min(later[:3]), max(earlier).text
    if start.values >= values[len(values) // 2]:
        return Verdict(RESUMED, f"went on at {start.text}. The notice had come at {reached}.")
    if goes_round:
        return None
    status = NOT_RESUMED if start.values <= values[len(values) // 4] else CANNOT_TELL
    return Verdict(status, f"went back to {start.text}. The notice had come at {reached}.")


def _compare_announcements(first: Run, second: Run) -> Verdict | None:
    """For a program that has printed each line only once, such as "training from step 0"."""
    later, found = second.output.until(second.noticed), []
    said = {(counter.names, one.values) for counter, readings in first.output.counters.items() for one in readings}
    for counter, (before, *_) in first.output.until(first.noticed).items():
        if counter not in later or counter.is_unnamed:
            continue
        now, was_at_start = min(later[counter]), max(before.values) <= 1
        if now.values > before.values and (was_at_start or (counter.names, now.values) in said):
            found.append(Verdict(RESUMED, f"went on at {now.text}. The first had begun at {before.text}."))
        elif now.values <= before.values and was_at_start and counter.counts_steps:
            found.append(Verdict(NOT_RESUMED, f"began at {now.text} again."))
    if len({verdict.status for verdict in found}) > 1:
        return Verdict(CANNOT_TELL, f"one of its counters {max(found).reason}")
    return next(iter(found), None)


def _loss_setback(earlier: list[float], later: list[float]) -> str:
    """Only a loss that had clearly fallen counts, since one batch's is noisy."""
    if len(earlier) < 4 or not later:
        return ""
    start, lately = earlier[0], max(earlier[len(earlier) // 2 :])
    is_back = lately < start * 0.7 and later[0] > (start + lately) / 2
    return f"its loss went back from {earlier[-1]:g} to {later[0]:g}" if is_back else ""
