from apps import office
from formats import odt
from harness.home import DOCUMENTS
from harness.verdict import expect_equal

PROMPT = (
    "This rota is going up on the wall. Switch the page to landscape, underline the "
    "line about swapping shifts so that people notice it, and save."
)
FILE = DOCUMENTS / "front-desk-rota.odt"
ROTA = [
    ["Shift", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday"],
    ["Morning", "Alex", "Kim", "Sam", "Jo", "Pat"],
    ["Afternoon", "Jo", "Pat", "Alex", "Kim", "Sam"],
]
RULE = "Tell the office manager before you swap a shift"


def set_up() -> None:
    closing = "The desk is closed on public holidays."
    odt.write(FILE, "# Front desk rota", ROTA, f"{RULE}.", closing)
    office.start(FILE)


def orientation(document: odt.Text) -> str:
    """That of the page style which the first paragraph asks for, or of the default."""
    style = document.body[0].lookup("style:master-page-name") or "Standard"
    masters = document.styles.iter("style:master-page")
    master = next(page for page in masters if page.get("style:name") == style)
    for layout in document.styles.iter("style:page-layout"):
        if layout.get("style:name") == master.get("style:page-layout-name"):
            return layout[0].get("style:print-orientation", "portrait")
    return "portrait"


def check() -> None:
    old, new = odt.saved(FILE)
    expect_equal("the page's orientation", orientation(new), "landscape")
    odt.expect_text(old, new)
    expect_equal("the table", new.table(), ROTA)
    rule = new.paragraph(RULE)
    underlined = [run.rstrip(".") for run in rule.underlined]
    expect_equal("the underlined text", underlined, [RULE])
    odt.expect_looks_kept(old, new, but=[rule.text])
