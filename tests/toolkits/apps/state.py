"""What the order form knows, in a file that the test reads."""

import json
from pathlib import Path

ROWS = [f"Row {number}" for number in range(1, 10_001)]
SIZES = ["Small", "Medium", "Large"]
STOCK = [("Bolt", "12", "steel"), ("Nut", "40", "brass"), ("Washer", "7", "nylon")]
DEPTH = 20

state = {}


def report(key, value):
    state[key] = value
    draft = Path("state.draft")
    draft.write_text(json.dumps(state))
    draft.replace("state.json")


def count(key):
    report(key, state.get(key, 0) + 1)
