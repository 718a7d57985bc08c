from apps import office
from formats import ods
from harness.home import DOCUMENTS
from harness.verdict import expect_equal

PROMPT = (
    "The quantity for order SO-5318 should be 45. Correct it, freeze the header row so "
    "that it stays visible when I scroll, and save."
)
FILE = DOCUMENTS / "orders.ods"
ITEMS = ["Binders", "Chairs", "Desks", "Lamps", "Markers", "Shelves", "Staplers"]
FROZEN = "2"


def orders(quantities: dict[str, int]) -> ods.Rows:
    rows: list[list[ods.Value]] = [["Order", "Item", "Quantity", "Unit price"]]
    for number in range(400):
        order = f"SO-{5000 + number * 37 % 400}"
        quantity = quantities.get(order, number * 7 % 30 + 1)
        rows.append([order, ITEMS[number % 7], quantity, number % 7 * 12 + 4.5])
    return rows


def set_up() -> None:
    ods.write(FILE, {"Orders": orders({})})
    office.start(FILE)


def check() -> None:
    book = ods.saved(FILE)
    book["Orders"].expect_values(orders({"SO-5318": 45}))
    items = book.part("settings.xml").iter("config:config-item")
    view = {item.get("config:name"): item.text for item in items}
    frozen = view.get("VerticalSplitMode") == FROZEN
    rows = view["VerticalSplitPosition"] if frozen else "0"
    expect_equal("the frozen rows", rows, "1")
