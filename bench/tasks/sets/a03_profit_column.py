from apps import office
from formats import ods
from harness.home import DOCUMENTS

PROMPT = (
    "Add a Profit column after Cost (revenue minus cost) and sort the products by "
    "profit, highest first. Save the file."
)
FILE = DOCUMENTS / "products.ods"
HEADER = ("Product", "Revenue", "Cost")
PRODUCTS = [
    ("Binders", 4200, 2900),
    ("Chairs", 18400, 15100),
    ("Desks", 26500, 19800),
    ("Envelopes", 1900, 1150),
    ("Lamps", 7300, 3400),
    ("Markers", 2600, 980),
    ("Monitors", 31000, 28750),
    ("Notebooks", 5100, 2300),
    ("Printers", 12800, 13400),
    ("Shelves", 9900, 5600),
    ("Staplers", 1400, 860),
    ("Whiteboards", 6700, 4750),
]


def set_up() -> None:
    ods.write(FILE, {"Products": [HEADER, *PRODUCTS]})
    office.start(FILE)


def check() -> None:
    rows = [(name, sold, cost, sold - cost) for name, sold, cost in PRODUCTS]
    rows.sort(key=lambda row: -row[3])
    ods.saved(FILE)["Products"].expect_values([(*HEADER, "Profit"), *rows])
