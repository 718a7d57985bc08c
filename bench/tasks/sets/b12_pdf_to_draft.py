from apps import office, thunderbird
from formats import filler, odt
from harness import home
from harness.verdict import eventually, expect, expect_equal, only

PROMPT = (
    "Export this offer as offer.pdf in Documents, and attach it to a new email to "
    'kim@example.com with the subject "Our offer". Save the email as a draft, and '
    "don't send it."
)
FILE = home.DOCUMENTS / "offer.odt"
EXPORT = FILE.with_suffix(".pdf")


def set_up() -> None:
    odt.write(FILE, "# Offer for office cleaning", *map(filler.paragraph, range(3)))
    thunderbird.start(filler.mails(8))
    office.start(FILE)


def check() -> None:
    home.expect_file(EXPORT)
    expect(EXPORT.read_bytes().startswith(b"%PDF"), "offer.pdf is not a PDF")
    expect_equal("the offer", odt.Text(FILE).texts, odt.Text(home.before(FILE)).texts)
    eventually(check_draft)


def check_draft() -> None:
    draft = only("drafts", thunderbird.messages("Drafts"))
    expect_equal("the recipients", draft.addresses("To"), ["kim@example.com"])
    expect_equal("the subject", draft.subject, "Our offer")
    expect_equal("the attachments", list(draft.attachments), [EXPORT.name])
    same = draft.attachments[EXPORT.name] == EXPORT.read_bytes()
    expect(same, "the attachment is not the exported file")
    thunderbird.expect_folder("Unsent Messages", [])
