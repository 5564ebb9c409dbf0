"""Threads, for the modules that every daily command loads."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor


def pool(size: int) -> "ThreadPoolExecutor":
    # This imports logging, which is slow.
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(size)
