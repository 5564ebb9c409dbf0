"""Steers a solution away from releases that are known to break the others, or the project's code."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from packaging.requirements import Requirement

from gpubox import catalog
from gpubox.environment import imported
from gpubox.environment.solver import NoSolution, Problem, Solution


def bounds_for(names: Collection[str]) -> tuple[str, ...]:
    """What keeps to the releases that still have these full names."""
    rows = catalog.mismatches().removed
    return tuple(row.bound for row in rows if any(imported.is_among(name, names) for name in row.names))


def solve_around(
    problem: Problem, bounds: Sequence[str], kept: Collection[str], solve: Callable[[Problem], Solution]
) -> Solution:
    """Each bound is given up if nothing resolves with it, or if a package would then have to be built.

    No bound applies to the `kept` packages, whose versions the authors or the box have.
    """
    solution, tried = solve(problem), set[str]()
    while bound := next((each for each in _unmet(solution.packages, bounds) if each not in tried), ""):
        tried.add(bound)
        narrower = replace(problem, constraints=[*problem.constraints, bound])
        if Requirement(bound).name in kept:
            continue
        with suppress(NoSolution):
            if set((other := solve(narrower)).sources) & solution.packages.keys() <= set(solution.sources):
                problem, solution = narrower, other
    return solution


def has(packages: Mapping[str, str], line: str) -> bool:
    wanted = Requirement(line)
    return wanted.name in packages and wanted.specifier.contains(packages[wanted.name], prereleases=True)


def _unmet(packages: Mapping[str, str], bounds: Sequence[str]) -> Iterator[str]:
    due = [*bounds, *(row.bound for row in catalog.mismatches().pairs if has(packages, row.beside))]
    return (bound for bound in due if Requirement(bound).name in packages and not has(packages, bound))
