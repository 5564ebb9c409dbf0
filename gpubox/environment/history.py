"""When a project's authors last worked on it, by its git history or else by the times of its files."""

import posixpath
import re
import shutil
import statistics
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from itertools import pairwise
from pathlib import Path

from packaging.utils import canonicalize_name

from gpubox.core.git import run_git
from gpubox.environment.model import Dependency

_CODE = ("*.py", "*.pyx", "*.ipynb", "*.cu", "*.cpp", ":(exclude)docs", ":(exclude).github")
_MAX_COMMITS, _MAX_FILES = 300, 1000
#: After a pause of this length, a commit is no sign that anyone has run the project with newer packages.
_PAUSE = timedelta(days=120)
#: Work has begun again once it has taken this many days, put this many words into the dependency files, or added this
#: many files of code.
_DAYS_OF_WORK, _WORDS_OF_WORK, _FILES_OF_WORK = 8, 12, 10
#: Tools that make reproducible archives give every file a time before this.
_EARLIEST = date(2015, 1, 1)
#: The subject of a commit that adapts the code to its packages, which may then be too new for an earlier date.
_ABOUT_PACKAGES = r"(?i)deprecat|compatib|\b((py)?torch|torchvision|numpy|jax|tensorflow|transformers|diffusers)\b"
_ABOUT_DOCS = r"(?i)readme|\bdocs?\b|licen[cs]e|citation|bibtex|typo|\.md\b|notice|badge|codeowners"


@dataclass(frozen=True)
class LastWork:
    day: date
    reason: str
    #: The words of the dependency files as they were then, normalized like package names. Empty if not known.
    words: frozenset[str] = frozenset()
    #: Whether the work is known to be older than `day`, by an unknown time.
    is_too_late: bool = False
    #: When the authors added a few packages, if that was after `day`.
    added_on: date | None = None
    #: The words of the dependency files as the authors left them, if that was months ago.
    old_words: frozenset[str] = frozenset()

    def has_long_had(self, found: Dependency) -> bool:
        """Whether the line has stood for months."""
        words = [found.name, *(canonicalize_name(clause.version.removesuffix(".*")) for clause in found.specifier)]
        return self.old_words.issuperset(words)


@dataclass(frozen=True)
class _Commit:
    day: date
    id: str
    author: str
    subject: str


def last_work(folder: Path, files: Sequence[str], with_code: bool) -> LastWork | None:
    """`files` are the dependency files, from `folder`. The code in the folder counts too if `with_code`."""
    paths = [*(f":(literal){file}" for file in files), *(_CODE if with_code else ())]
    # To commit the files that gpubox has written is no work on the code.
    paths += [f":(exclude,literal){wheel.parents[1].name}" for wheel in folder.glob("*/vendor/gpubox-*.whl")]
    former = _former_names(folder, files)
    if former:
        files = [*files, *former]
        homes = {posixpath.dirname(name) for name in former if with_code}
        paths += [f":(literal){name}" for name in former] + [posixpath.join(home, "*.py") for home in homes]
    commits = _of_authors(folder, paths)
    if commits and with_code and (archive := _before_git(folder, files, paths)):
        return archive
    if commits:
        commit = _end_of_work(folder, files, commits)
        reason = f"the authors' last commit to the code or the dependencies, {commit.id[:7]}"
        is_cut = commit == commits[0] and _git(folder, "rev-parse", "--is-shallow-repository") == "true"
        if is_cut:
            reason = f"commit {commit.id[:7]}, where this shallow clone's history ends"
        is_too_late = is_cut and bool(re.search(_ABOUT_DOCS, commit.subject))
        words = _words(folder, files, commit)
        later = commits[commits.index(commit) + 1 :]
        final = _words(folder, files, later[-1]) if later else words
        added_on = next(each.day for each in later if _words(folder, files, each) == final) if final != words else None
        is_old = (added_on or commit.day) < date.today() - _PAUSE
        return LastWork(commit.day, reason, words, is_too_late, added_on, final if is_old else frozenset())
    return _by_file_times(folder) if with_code else None


def _former_names(folder: Path, files: Sequence[str]) -> list[str]:
    """Where the dependency files were, from `folder`, if the commit that brought them here only moved them."""
    literal = [f":(literal){file}" for file in files]
    first = _git(folder, "rev-list", "HEAD", "--", *literal).rpartition("\n")[2] if files else ""
    if not first:
        return []
    moves = _git(folder, "diff-tree", "-r", "-z", "-M100%", "--diff-filter=R", "--name-status", f"{first}^", first)
    if not (words := moves.split("\0")[:-1]):
        return []
    prefix = _git(folder, "rev-parse", "--show-prefix")
    here = {prefix + file for file in files}
    pairs = zip(words[1::3], words[2::3], strict=True)
    return [posixpath.relpath(f"/{old}", f"/{prefix}") for old, new in pairs if new in here]


def _before_git(folder: Path, files: Sequence[str], paths: Sequence[str]) -> LastWork | None:
    """A checkout makes files newer than their commits. Much older ones are an archive's, which was then committed."""
    commits = _log(folder, "HEAD", paths)
    if not 0 < len(commits) < _MAX_COMMITS:
        return None
    tracked = _git(folder, "ls-files", "-z", "--", *paths).split("\0")[:_MAX_FILES]
    if day := _median_day((folder / name for name in tracked), commits[0].day):
        reason = "the time of the project's files, which are older than their git history"
        return LastWork(day, reason, _words(folder, files, commits[0]))
    return None


def _of_authors(folder: Path, paths: Sequence[str]) -> list[_Commit]:
    """The commits to these paths, oldest first, without those of bots and of a user who cloned the project."""
    remotes = _git(folder, "for-each-ref", "--format=%(refname)", "refs/remotes").split()[:_MAX_COMMITS]
    # By custom, a fork calls the repository that it was made from upstream.
    theirs = [name for name in remotes if name.startswith("refs/remotes/upstream/")] or remotes
    published = _git(folder, "merge-base", "HEAD", *theirs) if theirs else ""
    commits = (_log(folder, published, paths) if published else []) or _log(folder, "HEAD", paths)
    commits = [commit for commit in commits if "[bot]" not in commit.author] or commits
    user = _git(folder, "config", "user.email").lower()
    if commits and commits[0].author != user:
        return [commit for commit in commits if commit.author != user]
    return commits


def _log(folder: Path, start: str, paths: Sequence[str]) -> list[_Commit]:
    options = (f"--max-count={_MAX_COMMITS}", "--no-merges", "--format=%at%x00%H%x00%ae%x00%s")
    rows = (line.split("\0") for line in _git(folder, "rev-list", *options, start, "--", *paths).split("\n")[::-1])
    commits = [_Commit(_day(int(row[0])), row[1], row[2].lower(), row[3]) for row in rows if len(row) == 4 and row[0]]
    return sorted((commit for commit in commits if commit.day >= _EARLIEST), key=lambda commit: commit.day)


def _end_of_work(folder: Path, files: Sequence[str], commits: Sequence[_Commit]) -> _Commit:
    """A few commits after a long pause do not count, unless they follow the packages or do more than add a few."""
    spells = [[commits[0]]]
    for before, commit in pairwise(commits):
        if commit.day - before.day > _PAUSE:
            spells.append([])
        spells[-1].append(commit)
    for earlier, spell in reversed(list(pairwise(spells))):
        if len({commit.day for commit in spell}) >= _DAYS_OF_WORK:
            return spell[-1]
        if any(re.search(_ABOUT_PACKAGES, each.subject) and not re.search(_ABOUT_DOCS, each.subject) for each in spell):
            return spell[-1]
        added = _git(folder, "diff-tree", "-r", "--name-only", "--diff-filter=A", earlier[-1].id, spell[-1].id, "*.py")
        gone = _git(folder, "diff-tree", "-r", "--name-only", "--diff-filter=D", earlier[-1].id, spell[-1].id, "*.py")
        if len(added.splitlines()) - len(gone.splitlines()) >= _FILES_OF_WORK:
            return spell[-1]
        if _model_imports(folder, spell[-1]) - _model_imports(folder, earlier[-1]):
            return spell[-1]
        old, new = _words(folder, files, earlier[-1]), _words(folder, files, spell[-1])
        if old - new or len(new - old) >= _WORDS_OF_WORK:
            return spell[-1]
    return spells[0][-1]


def _model_imports(folder: Path, commit: _Commit) -> set[str]:
    """The names that the code imports from the packages which get a class for each new model."""
    lines = _git(folder, "grep", "-hE", "^ *from (transformers|diffusers) import ", commit.id, "--", "*.py")
    return set(re.findall(r"\b[A-Z]\w+", lines))


def _words(folder: Path, files: Sequence[str], commit: _Commit) -> frozenset[str]:
    text = "\n".join(_git(folder, "cat-file", "blob", f"{commit.id}:./{file}") for file in files)
    # The NUL characters are those of UTF-16.
    text = re.sub(r"(?m)(^|\s)#.*", "", text.replace("\0", ""))
    return frozenset(map(canonicalize_name, re.findall(r"[A-Za-z0-9][\w.-]*", text, re.ASCII)))


def _by_file_times(folder: Path) -> LastWork | None:
    day = _median_day(folder.glob("[!.]*"), date.today())
    return LastWork(day, "the time of the project's files, which have no git history") if day else None


def _median_day(files: Iterable[Path], long_before: date) -> date | None:
    """An archive of a repository gives each file the time of the commit. The median ignores a few edits."""
    with suppress(OSError, statistics.StatisticsError):
        day = _day(statistics.median_low(file.stat().st_mtime for file in files if file.is_file()))
        if _EARLIEST <= day < long_before - _PAUSE:
            return day
    return None


def _day(seconds: float) -> date:
    return datetime.fromtimestamp(min(max(seconds, 0), 2**32), timezone.utc).date()


def _git(folder: Path, *words: str) -> str:
    """What git prints, or nothing if it fails. It never fetches what a partial clone lacks."""
    if not shutil.which("git"):
        return ""
    done = run_git(folder, *words, GIT_NO_LAZY_FETCH="1")
    return "" if done.returncode else done.stdout.decode(errors="replace").strip()
