"""Finds the tasks by their files' names."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness.verdict import Broken

SETS = Path(__file__).parent.parent / "sets"


@dataclass(frozen=True)
class Task:
    id: str
    prompt: str
    set_up: Callable[[], None]
    check: Callable[[], None]


def ids(start: str = "") -> list[str]:
    every = sorted(file.stem.replace("_", "-") for file in SETS.glob("[a-z]*.py"))
    found = [name for name in every if name.startswith(start)]
    if not found:
        raise Broken(f"no task starts with {start!r}")
    return found


def load(start: str) -> Task:
    name, *others = ids(start)
    if others:
        raise Broken(f"several tasks start with {start!r}")
    module = importlib.import_module("sets." + name.replace("-", "_"))
    return Task(name, module.PROMPT, module.set_up, module.check)
