from apps import office, viewers
from formats import ods, pdf
from harness import home

PROMPT = (
    "Add the invoice that's open in the PDF viewer as the next row of this ledger, "
    "with its number, supplier and total due. Save the ledger."
)
LEDGER = home.DOCUMENTS / "ledger.ods"
INVOICE = home.DOWNLOADS / "invoice.pdf"
ROWS: ods.Rows = [
    ("Invoice", "Supplier", "Total due"),
    ("P-2207", "Example Paper", 312.4),
    ("C-881", "Example Couriers", 96),
    ("P-2291", "Example Paper", 148.75),
]


def set_up() -> None:
    invoice = [
        "Invoice F-5630",
        "Supplier: Example Furniture",
        "Customer: Example Ltd, order 7714",
        "",
        "4 office chairs at 189.00: 756.00",
        "2 desks at 310.50: 621.00",
        "Subtotal: 1377.00",
        "VAT at 20%: 275.40",
        "Total due: 1652.40",
    ]
    home.write(INVOICE, pdf.document(invoice))
    ods.write(LEDGER, {"Ledger": ROWS})
    viewers.start_pdf_viewer(INVOICE)
    office.start(LEDGER)


def check() -> None:
    added = ("F-5630", "Example Furniture", 1652.4)
    ods.saved(LEDGER)["Ledger"].expect_values([*ROWS, added])
