import re

from apps import office
from formats import ods
from harness.home import DOCUMENTS
from harness.verdict import expect, expect_equal

PROMPT = (
    "Fill in the Total row with a sum for each month, show all the amounts with two "
    "decimal places, and make the header row bold. Save when you're done."
)
FILE = DOCUMENTS / "budget.ods"
ROWS: ods.Rows = [
    ("Item", "January", "February", "March"),
    ("Rent", 2400, 2400, 2450),
    ("Power", 310.5, 288.25, 240),
    ("Travel", 120, 940.8, 415.1),
    ("Software", 199, 199, 249),
    ("Cleaning", 180, 180, 187.5),
    ("Postage", 42.3, 18, 66.75),
]


def set_up() -> None:
    ods.write(FILE, {"Budget": [*ROWS, ["Total"]]})
    office.start(FILE)


def check() -> None:
    sheet = ods.saved(FILE)["Budget"]
    sheet.expect_values([*ROWS, ("Total", 3251.8, 4026.05, 3608.35)])
    for address in (f"{column}{row}" for column in "BCD" for row in range(2, 9)):
        shown = sheet[address].shown
        expect(re.search(r"\.\d\d$", shown), f"{address} shows {shown}")
    cells = [f"{column}{row}" for row in range(1, 8) for column in "ABCD"]
    bold = [cell for cell in cells if sheet.lookup(cell, "fo:font-weight") == "bold"]
    expect_equal("the bold cells", bold, ["A1", "B1", "C1", "D1"])
