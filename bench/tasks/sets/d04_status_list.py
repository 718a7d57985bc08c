import re

from apps import office
from formats import ods
from harness.home import DOCUMENTS
from harness.verdict import expect_equal

PROMPT = (
    "Give the Status cells of all ten jobs a drop-down list with the choices Open, "
    "Waiting and Done. Set the roof job to Waiting and save."
)
FILE = DOCUMENTS / "repairs.ods"
PARTS = "boiler blinds carpet door fence lift roof sink stairs window"


def jobs(roof: str | None) -> ods.Rows:
    rows = [
        (
            f"Repair the {part}",
            f"Building {n % 3 + 1}",
            roof if part == "roof" else None,
        )
        for n, part in enumerate(PARTS.split())
    ]
    return [("Job", "Place", "Status"), *rows]


def set_up() -> None:
    ods.write(FILE, {"Repairs": jobs(None)})
    office.start(FILE)


def check() -> None:
    book = ods.saved(FILE)
    sheet = book["Repairs"]
    sheet.expect_values(jobs("Waiting"))
    choices = {
        rule.get("table:name"): re.findall(r'"(.+?)"', rule.get("table:condition", ""))
        for rule in book.content.iter("table:content-validation")
        if rule.get("table:display-list") != "none"
    }
    for row in range(2, 12):
        found = sorted(choices.get(sheet[f"C{row}"].validation, []))
        expect_equal(f"the choices in C{row}", found, ["Done", "Open", "Waiting"])
        expect_equal(f"a rule on B{row}", sheet[f"B{row}"].validation, "")
