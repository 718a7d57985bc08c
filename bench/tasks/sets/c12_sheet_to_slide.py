from apps import office
from formats import odp, ods
from harness import home
from harness.verdict import expect_equal

PROMPT = (
    "The number of new customers on the Highlights slide is out of date. Replace it "
    "with the Q3 total from the open customers spreadsheet, and save the presentation."
)
DECK = home.DOCUMENTS / "board-update.odp"
BOOK = home.DOCUMENTS / "customers.ods"
QUARTERS = {"Q1": (41, 37, 52), "Q2": (48, 55, 39), "Q3": (63, 58, 66)}


def slides(customers: int) -> list[odp.Slide]:
    return [
        ["Board update", "Third quarter"],
        ["People", "Two new starters", "One vacancy"],
        [
            "Highlights",
            "Costs are on plan",
            f"New customers: {customers}",
            "No outages",
        ],
        ["Risks", "Paper prices", "The lease ends in May"],
    ]


def sheet(counts: tuple[int, ...]) -> ods.Rows:
    regions = zip(["North", "South", "West"], counts)
    return [("Region", "New customers"), *regions, ("Total", sum(counts))]


def set_up() -> None:
    ods.write(BOOK, {name: sheet(counts) for name, counts in QUARTERS.items()})
    odp.write(DECK, slides(142))
    office.start(BOOK, DECK)


def check() -> None:
    expect_equal("the slides", odp.Deck(DECK).slides(), slides(sum(QUARTERS["Q3"])))
    book = ods.Workbook(BOOK)
    for name, counts in QUARTERS.items():
        book[name].expect_values(sheet(counts))
