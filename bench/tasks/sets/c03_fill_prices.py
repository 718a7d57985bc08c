from apps import office
from formats import ods
from harness.home import DOCUMENTS
from harness.verdict import expect, expect_equal

PROMPT = (
    "Fill the Price in USD column for every item, with a formula that multiplies the "
    "euro price by the rate in G1. Hide the Our cost column and save."
)
FILE = DOCUMENTS / "price-list.ods"
RATE = 1.2
HEADER = ("Item", "Our cost", "Price in EUR", "Price in USD", None, "Rate", RATE)
ITEMS = [(f"Part {101 + n}", n * 7 % 23 + 3, n * 7 % 23 * 2 + 8.5) for n in range(60)]


def set_up() -> None:
    ods.write(FILE, {"Prices": [HEADER, *ITEMS]})
    office.start(FILE)


def check() -> None:
    sheet = ods.saved(FILE)["Prices"]
    sheet.expect_values([HEADER, *((*item, item[2] * RATE) for item in ITEMS)])
    formula = sheet["D2"].formula.replace("$", "")
    expect("G1" in formula, f"D2 does not use the rate in G1: {formula!r}")
    expect_equal("the hidden columns", sheet.hidden_columns(), ["B"])
