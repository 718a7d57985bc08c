from apps import office
from formats import filler, odt
from harness.home import DOCUMENTS
from harness.verdict import expect, expect_equal

PROMPT = (
    'Turn the four steps under "Locking up" into a numbered list, and delete the '
    "paragraph about the fax machine. Then save."
)
FILE = DOCUMENTS / "office-guide.odt"
STEPS = [
    "Close all the windows.",
    "Switch off the kitchen appliances.",
    "Set the alarm.",
    "Lock the front door.",
]
FAX = "The fax machine is in the post room. Dial 9 first, and keep the printed receipt."


def set_up() -> None:
    odt.write(
        FILE,
        "# Equipment",
        filler.paragraph(1, 3),
        FAX,
        filler.paragraph(2, 3),
        "# Locking up",
        "The last person to leave does the following.",
        *STEPS,
        "# Visitors",
        filler.paragraph(3, 3),
    )
    office.start(FILE)


def check() -> None:
    old, new = odt.saved(FILE)
    odt.expect_text(old, new, lambda text: text.replace(FAX, ""))
    odt.expect_looks_kept(old, new)
    lists = list(new.content.iter("text:list"))
    listed = [item.text for each in lists for item in new.paragraphs(each)]
    expect_equal("the list's items", listed, STEPS)
    numbered = [
        style.get("style:name")
        for root in (new.content, new.styles)
        for style in root.iter("text:list-style")
        if style[0].tag == "text:list-level-style-number"
    ]
    expect(lists[0].get("text:style-name") in numbered, "the list is not numbered")
