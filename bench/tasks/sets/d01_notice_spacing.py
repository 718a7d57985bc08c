from apps import office
from formats import filler, odt
from harness.home import DOCUMENTS
from harness.verdict import expect_equal

PROMPT = (
    'Set the two paragraphs under "Terms" to 1.5 line spacing, and underline the words '
    '"within thirty days" in the second one. Save the document.'
)
FILE = DOCUMENTS / "agreement.odt"
TERMS = [
    filler.paragraph(11, 4),
    (
        "Invoices are issued monthly and must be paid within thirty days of their date. "
        "Late payments may lead to a pause in deliveries until the account is settled."
    ),
]


def set_up() -> None:
    opening = ["# Supply agreement", filler.paragraph(1)]
    odt.write(FILE, *opening, "# Terms", *TERMS, "# Notice", filler.paragraph(2))
    office.start(FILE)


def check() -> None:
    old, new = odt.saved(FILE)
    odt.expect_text(old, new)
    spacings = [new.paragraph(text).lookup("fo:line-height") for text in TERMS]
    expect_equal("the line spacing of the terms", spacings, ["150%"] * 2)
    underlined = [run for paragraph in new.body for run in paragraph.underlined]
    expect_equal("the underlined text", underlined, ["within thirty days"])
    odt.expect_looks_kept(old, new, but=TERMS)
