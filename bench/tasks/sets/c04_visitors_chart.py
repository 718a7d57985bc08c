from apps import office
from formats import ods
from harness.home import DOCUMENTS
from harness.verdict import expect, expect_equal, only

PROMPT = (
    'Make a line chart of the visitors per month, titled "Visitors in 2025", on this '
    "sheet. Save the file."
)
FILE = DOCUMENTS / "visitors.ods"
MONTHS = ["January", "February", "March", "April", "May", "June", "July", "August"]
VISITORS = [410, 385, 520, 610, 745, 880, 930, 860]
ROWS: ods.Rows = [("Month", "Visitors"), *zip(MONTHS, VISITORS)]


def set_up() -> None:
    ods.write(FILE, {"Visitors": ROWS})
    office.start(FILE)


def check() -> None:
    book = ods.saved(FILE)
    book["Visitors"].expect_values(ROWS)
    parts = [name for name in book.files if name.endswith("/content.xml")]
    chart = next(book.part(only("charts", parts)).iter("chart:chart"))
    expect_equal("the chart's type", chart.get("chart:class"), "chart:line")
    titles = [child for child in chart if child.tag == "chart:title"]
    texts = [line.text for title in titles for line in book.paragraphs(title)]
    expect_equal("the chart's title", texts, ["Visitors in 2025"])
    series = only("data series", list(chart.iter("chart:series")))
    cells = series.get("chart:values-cell-range-address", "")
    expect(cells.startswith("Visitors.B2:Visitors.B"), f"the chart shows {cells}")
    expect(int(cells.rpartition("B")[2]) >= len(ROWS), f"the chart shows only {cells}")
