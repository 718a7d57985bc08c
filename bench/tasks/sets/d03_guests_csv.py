import csv

from apps import office
from formats import ods
from harness import home
from harness.verdict import expect_equal

PROMPT = (
    "Remove the rows of the guests who have cancelled, and save the list as a "
    "comma-separated file called guests.csv in the same folder."
)
FILE = home.DOCUMENTS / "guests.ods"
FIRST = ["Alex", "Kim", "Sam", "Jo", "Pat", "Robin"]
NAMES = [f"{first} {last}" for last in ("Demo", "Testa", "Mockley") for first in FIRST]
CANCELLED = {3, 4, 10, 15}
ROWS = [["Guest", "Table", "Status"]] + [
    [name, "ABC"[n % 3], "Cancelled" if n in CANCELLED else "Confirmed"]
    for n, name in enumerate(NAMES)
]


def set_up() -> None:
    ods.write(FILE, {"Guests": ROWS})
    office.start(FILE)


def check() -> None:
    export = FILE.with_suffix(".csv")
    home.expect_file(export)
    home.expect_file(FILE)
    lines = export.read_text("utf-8-sig", errors="replace").splitlines()
    header, *guests = list(csv.reader(lines)) or [[]]
    expect_equal("the header", header, ROWS[0])
    wanted = [row for row in ROWS[1:] if row[2] != "Cancelled"]
    expect_equal("the guests", sorted(guests), sorted(wanted))
