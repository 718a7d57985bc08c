from apps import browser, site, thunderbird
from formats import filler, pdf
from formats.mbox import Mail

PROMPT = (
    "Pat emailed me the signed contract. Upload it to the document portal that's open "
    "in the browser, filed as a Contract and marked confidential."
)
TITLE = "Document portal"
PAT = "Pat Placeholder <pat@example.com>"
DRAFT = pdf.document(["Cleaning contract", "Draft"])
SIGNED = pdf.document(["Cleaning contract", "Signed by both parties"])
MAILS = [
    Mail("2025-05-05", PAT, "Contract draft", "For comments.", {"draft.pdf": DRAFT}),
    Mail("2025-06-10", PAT, "Signed contract", "Here it is.", {"contract.pdf": SIGNED}),
    *filler.mails(10),
]


def set_up() -> None:
    form = site.form(
        "Upload",
        site.field("file", "Document", "file", "required"),
        site.select("kind", "File as", ["Invoice", "Contract", "Policy", "Other"]),
        site.choice("marks", "Confidential"),
        site.choice("marks", "Notify my team"),
    )
    browser.start(site.serve(index=site.page(TITLE, form)), TITLE)
    thunderbird.start(MAILS)


def check() -> None:
    form = site.sent_form()
    form.expect_upload("file", "the signed contract", SIGNED)
    form.expect(kind="Contract", marks="Confidential")
    thunderbird.expect_folder("Inbox", MAILS)
