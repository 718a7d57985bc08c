"""Starts a task's programs, each in a process group, and ends those groups alone."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

from harness.home import HOME, STATE
from harness.verdict import Broken, wait_for

STARTED = STATE / "started"
# The groups that scripts/private-desktop ends with the desktop.
GROUPS = HOME.parent / "groups"
STATE_FIELD, GROUP_FIELD, START_TIME_FIELD = 0, 2, 19


def start(*command: str | Path, **environment: str) -> None:
    try:
        with (STATE / "log").open("a") as log:
            process = subprocess.Popen(
                command,
                cwd=HOME,
                env=os.environ | environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
    except FileNotFoundError:
        raise Broken(
            f"{command[0]} is missing: install scripts/packages/long/tasks.txt"
        ) from None
    with STARTED.open("a") as started:
        print(process.pid, _status(process.pid)[START_TIME_FIELD], file=started)
    with GROUPS.open("a") as groups:
        print(process.pid, file=groups)


def stop_all() -> None:
    if not STARTED.exists():
        return
    started = dict(line.split() for line in STARTED.read_text().splitlines())
    for group, start_time in started.items():
        leader = _status(int(group))
        # A leader that started at another time has only been given the same number.
        if not leader or leader[START_TIME_FIELD] == start_time:
            _end(int(group))
    others = [group for group in GROUPS.read_text().split() if group not in started]
    GROUPS.write_text("".join(f"{group}\n" for group in others))
    STARTED.unlink()


def _end(group: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)
    wait_for(f"process group {group} to end", lambda: not _is_alive(group))


def _is_alive(group: int) -> bool:
    every = (_status(int(path.name)) for path in Path("/proc").glob("[0-9]*"))
    return any(
        status and int(status[GROUP_FIELD]) == group and status[STATE_FIELD] != "Z"
        for status in every
    )


def _status(pid: int) -> list[str]:
    """The fields of /proc/PID/stat after the name, or none if the process is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []
