from apps import thunderbird
from formats import filler
from formats.mbox import Mail
from harness.verdict import eventually, expect, expect_equal, only

PROMPT = (
    'Reply to Sam\'s email about the audit visit with "Thursday works for me." and '
    "copy in finance@example.com. Just save it as a draft for now."
)
VISIT = Mail(
    "2025-02-11",
    "Sam Testa <sam@example.com>",
    "Audit visit",
    "Hello Robin,\n\nThe auditors can come on Wednesday or Thursday. Which suits you?",
)
MAILS = [
    VISIT,
    Mail("2025-04-15", "Jo Exemplar <jo@example.com>", "Audit checklist"),
    *filler.mails(35),
]


def set_up() -> None:
    thunderbird.start(MAILS)


def check() -> None:
    eventually(check_draft)
    thunderbird.expect_folder("Inbox", MAILS)
    thunderbird.expect_folder("Unsent Messages", [])


def check_draft() -> None:
    draft = only("drafts", thunderbird.messages("Drafts"))
    expect_equal("the mail replied to", draft.message["In-Reply-To"], VISIT.id)
    expect_equal("To", draft.addresses("To"), ["sam@example.com"])
    expect_equal("Cc", draft.addresses("Cc"), ["finance@example.com"])
    expect("Thursday works for me" in draft.body, f"the draft says {draft.body!r}")
