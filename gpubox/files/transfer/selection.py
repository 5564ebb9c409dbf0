"""Decides where each source goes, as rsync would, and which files at the destination are kept."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field

from gpubox.core.errors import UserError
from gpubox.files.transfer import names
from gpubox.files.transfer.sides import EXCLUDED, FILE, FOLDER, LINK, Entry, LocalSide, Side, SourceSide, Tree

_FEW = 1000


@dataclass
class Copy:
    """The copy of one source. Names are relative to the source, which is itself named ""."""

    source: str
    target: str
    tree: Tree
    due: Tree = field(default_factory=dict)
    #: What the target has once the copy is done: all that is due, and all that it had already.
    delivered: Tree = field(default_factory=dict)
    #: What stays as it is at the target, and why.
    kept: dict[str, str] = field(default_factory=dict)
    #: Files and links at the target that give way to a folder.
    in_the_way: list[str] = field(default_factory=list)
    #: Whether `folder` was seen at the destination.
    has_folder: bool = False
    #: The names that this computer's disk cannot hold, and what they become.
    renamed: dict[str, str] = field(default_factory=dict)

    @property
    def is_folder(self) -> bool:
        return self.tree[""].kind == FOLDER

    @property
    def excluded(self) -> list[str]:
        return [name for name, entry in self.tree.items() if entry.kind == EXCLUDED]

    @property
    def folder(self) -> str:
        """The folder that must exist at the destination."""
        return self.target if self.is_folder else posixpath.dirname(self.target)

    def source_of(self, name: str) -> str:
        return f"{self.source}/{name}" if name else self.source

    def target_of(self, name: str) -> str:
        return f"{self.target}/{self.renamed.get(name, name)}" if name else self.target


def select(
    sender: SourceSide, receiver: Side, sources: Sequence[str], destination: str, force: bool
) -> tuple[list[Copy], str]:
    """Plans the copies, and changes nothing. Also returns the error, if a source cannot be read in full."""
    paths = list(dict.fromkeys(map(sender.safe_path, sources)))
    trees, read_error = sender.trees([_trimmed(source) for source in paths])
    for source in map(_trimmed, paths):
        top, shown = trees.get(source, {}).get(""), source.removeprefix("./")
        if not top:
            raise UserError(f"There is no {shown} {sender.where}.", f"Check the name. {sender.path_hint}")
        if top.kind not in (FILE, FOLDER, EXCLUDED):
            what = f"a link to {top.link}, which does not exist" if top.kind == LINK else "not a file or a folder"
            raise UserError(f"{shown} {sender.where} is {what}.", "Name a file or a folder.")
    place, is_here = _trimmed(receiver.safe_path(destination)), isinstance(receiver, LocalSide)
    # One listing serves either way: a source goes into the destination, or it becomes the destination.
    inside = [_placed(source, trees[_trimmed(source)], place, is_here, into=True) for source in paths]
    found = _at_destination(receiver, place, inside)
    present = found.get(place)
    is_folder = receiver.safe_path(destination).endswith("/") or bool(present and present.leads_to == FOLDER)
    into = is_folder or len(paths) > 1
    is_placed = into or inside[0].target == place
    copies = inside if is_placed else [_placed(paths[0], inside[0].tree, place, is_here, into=False)]
    if not is_folder and not force:
        _refuse_if_meant_as_source(sender, receiver, copies, destination, present)
    if present and present.leads_to == FILE and any(copy.target != place for copy in copies):
        raise UserError(
            f"{destination} {receiver.where} is a file, so nothing can be copied into it.", "Name a folder."
        )
    copies = [copy for copy in copies if copy.tree[""].kind != EXCLUDED]
    _refuse_overlaps(copies, place if is_here else "")
    for copy in copies:
        _compare(copy, found, force)
        folder = found.get(_trimmed(copy.folder))
        copy.has_folder = bool(folder and folder.leads_to == FOLDER)
    return copies, read_error


def _at_destination(receiver: Side, place: str, copies: list[Copy]) -> dict[str, Entry]:
    """Many files are looked for only if their folder is there. For a few, that is not worth another call."""
    found: dict[str, Entry] = {}
    if sum(len(copy.tree) for copy in copies) > _FEW:
        found = receiver.stat([place, *(copy.target for copy in copies)])
        if not (copies := [copy for copy in copies if copy.target in found]):
            return found
    return found | receiver.stat([place, *(copy.target_of(name) for copy in copies for name in copy.tree)])


def _trimmed(path: str) -> str:
    rest = path.rstrip("/")
    return rest if "/" in rest else f"{rest}/."


def _placed(source: str, tree: Tree, place: str, is_here: bool, into: bool) -> Copy:
    name = posixpath.basename(_trimmed(source))
    # A folder's name with a slash after it stands for its contents.
    as_place = (source.endswith("/") or name in (".", "..")) if tree[""].kind == FOLDER else not into
    target = place if as_place else f"{place.removesuffix('/.')}/{names.legal(name) if is_here else name}"
    return Copy(_trimmed(source), target, tree, renamed=names.renamed(target, tree) if is_here else {})


def _refuse_if_meant_as_source(
    sender: SourceSide, receiver: Side, copies: list[Copy], destination: str, present: Entry | None
) -> None:
    """`pull a.pt b.pt` may mean both files, and would put the first in the place of the second."""
    first = copies[0]
    is_one_file = len(copies) == 1 and not first.is_folder
    if is_one_file and posixpath.basename(first.source) == posixpath.basename(first.target):
        return
    twin = sender.stat([sender.safe_path(destination)])
    if present and is_one_file and not _is_same(first.tree[""], present):
        effect = f"replace {destination} {receiver.where} with {first.source.removeprefix('./')}"
    elif any(entry.leads_to == FILE for entry in twin.values()):
        effect = f"copy to {destination}, which is also a file {sender.where}"
    else:
        return
    raise UserError(
        f"The last name is the destination, so this would {effect}. Nothing was copied.",
        "To copy every name that you gave, add '--to .'. If you do mean the last as the destination, add --force.",
    )


def _refuse_overlaps(copies: list[Copy], local_place: str) -> None:
    """`local_place` is the destination, if that is on this computer."""
    taken: dict[str, tuple[str, Entry]] = {}
    spellings: dict[str, str] = {}
    for copy in copies if len(copies) > 1 else []:
        for name, entry in copy.tree.items():
            if entry.kind == EXCLUDED:
                continue
            source, target = copy.source_of(name), copy.target_of(name)
            if local_place and (first := spellings.setdefault(names.folded(target), target)) != target:
                below = (posixpath.relpath(path, local_place) for path in (first, target))
                target = first if names.are_one(local_place, *below) else target
            other, its = taken.setdefault(target, (source, entry))
            if other != source and (entry.kind, its.kind) != (FOLDER, FOLDER):
                raise UserError(
                    f"{other} and {source} would both become {copy.target_of(name)}.", "Copy them to two folders."
                )


def _is_same(new: Entry, old: Entry) -> bool:
    """Compares as rsync does, by size and modification time."""
    if LINK in (new.kind, old.kind):
        return new.link == old.link
    return (new.kind, new.size, int(new.modified)) == (old.kind, old.size, int(old.modified))


def _compare(copy: Copy, found: dict[str, Entry], force: bool) -> None:
    closed: set[str] = set()
    emptied: set[str] = set()
    # A folder is listed before what it holds.
    for name, new in copy.tree.items():
        parent, old = name.rpartition("/")[0], found.get(copy.target_of(name))
        if new.kind not in (FOLDER, FILE, LINK) or (name and parent in closed):
            closed.add(name)
            continue
        if not old or (name and parent in emptied):
            copy.due[name] = new
            emptied.add(name)
        elif new.kind == FOLDER and (old.kind if name else old.leads_to) == FOLDER:
            continue
        elif why := _why_kept(new, old, force):
            copy.kept[name] = why
            closed.add(name)
        elif not _is_same(new, old) or (force and not name):
            copy.due[name] = new
            if new.kind == FOLDER:
                copy.in_the_way.append(name)
                emptied.add(name)
    copy.delivered = {name: entry for name, entry in copy.tree.items() if name not in closed}


def _why_kept(new: Entry, old: Entry, force: bool) -> str | None:
    if old.kind == FOLDER:
        return "a folder, which nothing replaces"
    if force or _is_same(new, old) or (old.is_dead_link and new.kind != LINK):
        return None
    if new.kind == FOLDER:
        return "not a folder, as the source is"
    return "newer" if old.modified > new.modified else None
