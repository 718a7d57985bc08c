from apps import office
from formats import ods
from harness.home import DOCUMENTS
from harness.verdict import expect_equal

PROMPT = (
    "Before I pass this workbook on, rename Sheet1 to Stock, delete the Scratch sheet, "
    "and take the whole Remarks column out of the stock list. Then save it."
)
FILE = DOCUMENTS / "store-room.ods"
STOCK: ods.Rows = [
    ("Item", "Shelf", "Remarks", "In stock", "Reorder at"),
    ("Copy paper", "A1", "Always late", 48, 20),
    ("Envelopes", "A2", None, 600, 250),
    ("Toner", "B1", "Too dear", 5, 3),
    ("Staples", "B3", None, 32, 10),
    ("Folders", "C2", "Nobody likes the green ones", 140, 50),
    ("Markers", "C4", None, 26, 12),
]
SUPPLIERS: ods.Rows = [
    ("Supplier", "Email"),
    ("Example Paper", "orders@paper.example.com"),
    ("Example Inks", "sales@inks.example.com"),
]


def set_up() -> None:
    scratch: ods.Rows = [("Counted on Friday", 46)]
    ods.write(FILE, {"Sheet1": STOCK, "Scratch": scratch, "Suppliers": SUPPLIERS})
    office.start(FILE)


def check() -> None:
    book = ods.saved(FILE)
    expect_equal("the sheets", list(book.sheets), ["Stock", "Suppliers"])
    book["Stock"].expect_values([(*row[:2], *row[3:]) for row in STOCK])
    book["Suppliers"].expect_values(SUPPLIERS)
