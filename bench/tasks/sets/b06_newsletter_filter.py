from apps import thunderbird
from formats import filler
from formats.mbox import Mail
from harness.verdict import eventually, expect, expect_equal, only

PROMPT = (
    'Set up a filter called "Weekly digest" that moves new mail from '
    "digest@news.example.com to my Newsletters folder."
)
SENDER = "digest@news.example.com"
DIGESTS = [Mail(f"2025-05-0{n}", SENDER, f"Digest {n}") for n in (1, 8)]
OTHERS = filler.mails(10)
ON_NEW_MAIL = 0x1 | 0x20


def set_up() -> None:
    thunderbird.start(DIGESTS + OTHERS, ("Newsletters", "Projects"))


def check() -> None:
    eventually(check_filter)
    inbox = {message.subject for message in thunderbird.messages("Inbox")}
    expect(all(mail.subject in inbox for mail in OTHERS), "other mail left the inbox")


def check_filter() -> None:
    entries = only("filters", thunderbird.filters())
    rule = dict(entries)
    expect_equal("the filter's name", rule["name"], "Weekly digest")
    expect(rule["enabled"] == "yes", "the filter is off")
    expect(int(rule["type"]) & ON_NEW_MAIL, "the filter does not run on new mail")
    actions = [value for key, value in entries if key == "action"]
    expect_equal("the actions", actions, ["Move to folder"])
    target = f"{thunderbird.ACCOUNT_URI}/Newsletters"
    expect_equal("the folder", rule.get("actionValue"), target)
    accepted = [
        f"{joint} (from,{test},{SENDER})"
        for joint in ("AND", "OR")
        for test in ("is", "contains", "begins with", "ends with")
    ]
    expect(rule["condition"] in accepted, f"the condition is {rule['condition']}")
