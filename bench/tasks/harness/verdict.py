"""How a checker fails, and how the harness waits."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
POLL_SECONDS = 0.1


class Failed(Exception):
    """The task is not done."""


class Broken(Exception):
    """The benchmark cannot run, which says nothing of the agent."""


def expect(holds: object, cause: str) -> None:
    if not holds:
        raise Failed(cause)


def expect_equal(what: str, found: object, wanted: object) -> None:
    """Of two lists, only the first difference is told."""
    if found == wanted:
        return
    if isinstance(found, list) and isinstance(wanted, list):
        for number, (one, other) in enumerate(zip(found, wanted), 1):
            expect_equal(f"{what}, item {number}", one, other)
        shared = min(len(found), len(wanted))
        if len(found) > shared:
            raise Failed(f"{what}: {found[shared:][:3]!r} should not be there")
        raise Failed(f"{what}: {wanted[shared:][:3]!r} is missing")
    raise Failed(f"{what}: found {found!r}, wanted {wanted!r}")


def only(what: str, items: list[T]) -> T:
    expect(len(items) == 1, f"{what}: found {len(items)}, wanted one")
    return items[0]


def eventually(check: Callable[[], None], seconds: float = 4) -> None:
    """Repeats a check of something that the app writes with a delay."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return check()
        except Failed:
            if time.monotonic() > deadline:
                raise
        time.sleep(POLL_SECONDS)


def wait_for(what: str, probe: Callable[[], T | None], seconds: float = 100) -> T:
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise Broken(f"waited {seconds} s in vain for {what}")
        time.sleep(POLL_SECONDS)
    return found
