from apps import office
from formats import filler, ods
from harness.home import DOCUMENTS
from harness.verdict import expect_equal

PROMPT = (
    "Filter this list so that it shows only the Harbour office's tickets, without "
    "deleting any of the others, and save it like that."
)
FILE = DOCUMENTS / "tickets.ods"
OFFICES = ["Centre", "Harbour", "Hillside", "Riverside"]
HEADER = ("Ticket", "Office", "Topic", "Raised by")
TICKETS = [
    (
        f"T-{301 + n}",
        OFFICES[n * 5 % 11 % 4],
        filler.TOPICS[n % 7],
        filler.COLLEAGUES[n % 5],
    )
    for n in range(45)
]


def set_up() -> None:
    ods.write(FILE, {"Tickets": [HEADER, *TICKETS]})
    office.start(FILE)


def check() -> None:
    book = ods.saved(FILE)
    book["Tickets"].expect_values([HEADER, *TICKETS])
    shown = [
        first.text
        for row in book.content.iter("table:table-row")
        if row.get("table:visibility", "visible") == "visible"
        for first in book.paragraphs(row)[:1]
    ]
    wanted = [ticket[0] for ticket in TICKETS if ticket[1] == "Harbour"]
    expect_equal("the rows that show", shown, [HEADER[0], *wanted])
