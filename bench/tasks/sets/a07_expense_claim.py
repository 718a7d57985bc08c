from apps import browser, site
from formats import pdf
from harness import home
from harness.verdict import expect

PROMPT = (
    "Submit an expense claim for my train ticket: 86.40 euros on 12 May 2025, under "
    "Travel, paid with my own card. The receipt is train-may.pdf in Documents/Receipts."
)
RECEIPTS = home.DOCUMENTS / "Receipts"
TITLE = "Expense claim"


def set_up() -> None:
    for name in ("hotel-may", "taxi-april", "train-april", "train-may"):
        home.write(RECEIPTS / f"{name}.pdf", pdf.document(["Receipt", name]))
    form = site.form(
        "Submit claim",
        site.field("employee", "Employee", attributes='value="Robin Sample"'),
        site.field("date", "Date of expense", "date", "required"),
        site.select(
            "category", "Category", ["Meals", "Supplies", "Training", "Travel"]
        ),
        site.field("amount", "Amount", "number", 'step="0.01" required'),
        site.select("currency", "Currency", ["GBP", "EUR", "USD"]),
        "<fieldset><legend>Paid with</legend>",
        site.choice("paid", "Company card", "radio", "checked"),
        site.choice("paid", "Personal card", "radio"),
        site.choice("paid", "Cash", "radio"),
        "</fieldset>",
        site.field("receipt", "Receipt", "file"),
    )
    browser.start(site.serve(index=site.page(TITLE, form)), TITLE)


def check() -> None:
    form = site.sent_form()
    form.expect(employee="Robin Sample", date="2025-05-12", category="Travel")
    form.expect(currency="EUR", paid="Personal card")
    amount = form.text("amount")
    expect(float(amount) == 86.4, f"the amount is {amount}")
    receipt = home.before(RECEIPTS / "train-may.pdf")
    form.expect_upload("receipt", receipt.name, receipt.read_bytes())
    home.expect_rest_kept()
