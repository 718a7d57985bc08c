from apps import office
from formats import filler, odt
from harness.home import DOCUMENTS
from harness.verdict import expect, expect_equal, only

PROMPT = (
    "The sentence about cycling to work needs a source. Put a footnote at the end of "
    'it that says "Staff survey, April 2025", and save the report.'
)
FILE = DOCUMENTS / "commuting-report.odt"
CLAIM = "One in four of our staff now cycles to work."


def set_up() -> None:
    odt.write(
        FILE,
        "# How we get to the office",
        *map(filler.paragraph, range(2)),
        "# Findings",
        "Most people still come by bus or train.",
        CLAIM,
        filler.paragraph(2),
    )
    office.start(FILE)


def check() -> None:
    old, new = odt.saved(FILE)
    note = only("notes", list(new.content.iter("text:note")))
    expect_equal("the kind of note", note.get("text:note-class"), "footnote")
    words = " ".join(paragraph.text for paragraph in new.paragraphs(note))
    expect_equal("the footnote", words.rstrip("."), "Staff survey, April 2025")
    odt.expect_text(old, new)
    sentence = new.paragraph(CLAIM).element
    expect(note in sentence.iter(), "the footnote is on another paragraph")
    ahead = "".join(sentence.itertext()).partition("".join(note.itertext()))[0]
    expect(CLAIM.rstrip(".") in ahead, "the footnote is not at the sentence's end")
    odt.expect_looks_kept(old, new)
