from apps import office
from formats import ods
from harness.home import DOCUMENTS
from harness.verdict import expect, expect_equal

PROMPT = (
    'Rename Sheet1 to Hours, then add a sheet called Summary with "Total hours" in A1 '
    "and a formula in B1 that adds up all the hours. Save the file."
)
FILE = DOCUMENTS / "timesheet.ods"
CLIENTS = ["Example Paper", "Example Couriers", "Example Furniture"]
WORK = [(f"Week {n // 3 + 1}", CLIENTS[n % 3], n * 5 % 13 + 2.5) for n in range(24)]
ROWS: ods.Rows = [("Week", "Client", "Hours"), *WORK]


def set_up() -> None:
    ods.write(FILE, {"Sheet1": ROWS})
    office.start(FILE)


def check() -> None:
    book = ods.saved(FILE)
    expect_equal("the sheets", sorted(book.sheets), ["Hours", "Summary"])
    book["Hours"].expect_values(ROWS)
    book["Summary"].expect_values([("Total hours", sum(row[2] for row in WORK))])
    expect("Hours" in book["Summary"]["B1"].formula, "B1 does not refer to the hours")
