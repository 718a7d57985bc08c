"""Usage: run list [SET] | run setup ID | run check ID | run stop

ID is a task's whole id, or its start, such as a01. `check` exits with 0 if the task
is done, and with 1 and the cause if it is not. Any other failure exits with 2.
"""

import sys
import traceback

from harness import catalogue, home, processes
from harness.verdict import Broken, Failed


def set_up(task: catalogue.Task) -> None:
    processes.stop_all()
    home.reset()
    task.set_up()
    home.remember(task.id)
    print(task.prompt)


def check(task: catalogue.Task) -> int:
    if home.current_task() != task.id:
        raise Broken(f"{task.id} is not the task that was set up last")
    try:
        task.check()
    except Failed as cause:
        print(f"fail: {cause}")
        return 1
    print("pass")
    return 0


def main(arguments: list[str]) -> int:
    match arguments:
        case ["list"] | ["list", _]:
            print("\n".join(catalogue.ids(*arguments[1:])))
        case ["setup", name]:
            home.require_private_desktop()
            set_up(catalogue.load(name))
        case ["check", name]:
            home.require_private_desktop()
            return check(catalogue.load(name))
        case ["stop"]:
            home.require_private_desktop()
            processes.stop_all()
        case _:
            print(__doc__, end="", file=sys.stderr)
            return 2
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except Broken as error:
        print(f"run: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception:  # noqa: BLE001 - Python's own status, 1, would read as a verdict.
        traceback.print_exc()
        sys.exit(2)
