"""Thunderbird, offline, with one account whose folders are mbox files."""

import json
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from formats import mbox
from formats.mbox import Mail
from harness import home, processes, windows
from harness.verdict import expect_equal

PROFILE = home.HOME / ".thunderbird/tasks"
ACCOUNT = PROFILE / "Mail/account"
ACCOUNT_URI = "mailbox://robin@mail.example.invalid"
ALWAYS_OFFLINE = 3
SETTINGS = {
    "mail.accountmanager.accounts": "account1,account2",
    "mail.accountmanager.defaultaccount": "account1",
    "mail.accountmanager.localfoldersserver": "server2",
    "mail.account.account1.server": "server1",
    "mail.account.account1.identities": "id1",
    "mail.account.account2.server": "server2",
    "mail.identity.id1.fullName": "Robin Sample",
    "mail.identity.id1.useremail": "robin@example.com",
    "mail.identity.id1.valid": True,
    "mail.identity.id1.draft_folder": f"{ACCOUNT_URI}/Drafts",
    "mail.server.server1.type": "pop3",
    "mail.server.server1.hostname": "mail.example.invalid",
    "mail.server.server1.userName": "robin",
    "mail.server.server1.name": "robin@example.com",
    "mail.server.server1.directory-rel": "[ProfD]Mail/account",
    "mail.server.server1.check_new_mail": False,
    "mail.server.server1.login_at_startup": False,
    "mail.server.server2.type": "none",
    "mail.server.server2.hostname": "Local Folders",
    "mail.server.server2.userName": "nobody",
    "mail.server.server2.name": "Local Folders",
    "mail.server.server2.directory-rel": "[ProfD]Mail/local",
    "mail.provider.suppress_dialog_on_startup": True,
    "mail.shell.checkDefaultClient": False,
    "mail.rights.version": 1,
    "mail.inappnotifications.enabled": False,
    "mailnews.start_page.enabled": False,
    "mailnews.start_page_override.mstone": "ignore",
    "datareporting.policy.dataSubmissionEnabled": False,
    "app.update.enabled": False,
    "extensions.update.enabled": False,
    "network.dns.disabled": True,
    "offline.autoDetect": False,
    "offline.startup_state": ALWAYS_OFFLINE,
}
INBOX_TAB = {
    "mode": "mail3PaneTab",
    "state": {
        "firstTab": True,
        "folderPaneVisible": True,
        "messagePaneVisible": True,
        "folderURI": f"{ACCOUNT_URI}/Inbox",
    },
}
OPEN_WINDOWS = {
    "rev": 0,
    "windows": [
        {"type": "3pane", "tabs": {"rev": 0, "selectedIndex": 0, "tabs": [INBOX_TAB]}}
    ],
}


def start(inbox: list[Mail], empty_folders: tuple[str, ...] = ()) -> None:
    home.remove(PROFILE)
    lines = [
        f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
        for name, value in SETTINGS.items()
    ]
    home.write(PROFILE / "prefs.js", "".join(lines))
    home.write(PROFILE / "session.json", json.dumps(OPEN_WINDOWS))
    home.write(ACCOUNT / "Inbox", mbox.folder(inbox))
    for name in ("Drafts", "Sent", "Trash", *empty_folders):
        home.write(ACCOUNT / name, "")
    processes.start("thunderbird", "--offline", "--profile", PROFILE)
    newest = max(inbox, key=lambda mail: mail.date)
    windows.await_ready("Inbox", f'~"{newest.subject}"')


def messages(folder: str) -> list[mbox.Stored]:
    """What a folder of that name holds, in either account."""
    files = [path for path in PROFILE.glob(f"Mail/**/{folder}") if path.is_file()]
    return [message for file in files for message in mbox.read(file)]


def expect_folder(folder: str, mails: list[Mail]) -> None:
    found = sorted(message.subject for message in messages(folder))
    expect_equal(folder, found, sorted(mail.subject for mail in mails))


def preference(name: str) -> object:
    pattern = rf'^user_pref\("{re.escape(name)}", (.*)\);$'
    found = re.search(pattern, (PROFILE / "prefs.js").read_text(), re.MULTILINE)
    return json.loads(found[1]) if found else None


def filters() -> list[list[tuple[str, str]]]:
    """The account's filters, each as its keys and values."""
    # The list is written when its window closes.
    windows.close("Message Filters")
    file = ACCOUNT / "msgFilterRules.dat"
    text = file.read_text() if file.exists() else ""
    return [
        re.findall(r'^(\w+)="(.*)"$', rule, re.MULTILINE)
        for rule in re.split(r"^(?=name=)", text, flags=re.MULTILINE)[1:]
    ]


def contacts() -> list[str]:
    """The vCards of the personal address book."""
    # Thunderbird keeps the database locked.
    with tempfile.TemporaryDirectory() as folder:
        copies = [shutil.copy(file, folder) for file in PROFILE.glob("abook.sqlite*")]
        if not copies:
            return []
        with closing(sqlite3.connect(Path(folder, "abook.sqlite"))) as book:
            rows = book.execute("SELECT value FROM properties WHERE name = '_vCard'")
            return [card for (card,) in rows]
