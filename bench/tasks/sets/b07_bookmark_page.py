from apps import browser, site
from harness.verdict import eventually, expect_equal

PROMPT = (
    'Bookmark this page as "Holidays" in my Work bookmarks folder, and delete the '
    '"Old intranet" bookmark from that folder.'
)
TITLE = "Office closures and public holidays"
BAR: browser.Bookmarks = {
    "News": "https://news.example.com/",
    "Work": {
        "Payroll": "https://payroll.example.com/",
        "Old intranet": "https://old.example.com/",
        "Wiki": "https://wiki.example.com/",
    },
    "Travel": {"Trains": "https://trains.example.com/"},
}


def set_up() -> None:
    body = "<ul><li>1 January<li>1 May<li>24 to 31 December</ul>"
    browser.start(site.serve(index=site.page(TITLE, body)), TITLE, BAR)


def check() -> None:
    wanted = [
        ("Bookmarks bar/News", "https://news.example.com/"),
        ("Bookmarks bar/Travel/Trains", "https://trains.example.com/"),
        ("Bookmarks bar/Work/Holidays", site.address()),
        ("Bookmarks bar/Work/Payroll", "https://payroll.example.com/"),
        ("Bookmarks bar/Work/Wiki", "https://wiki.example.com/"),
    ]
    eventually(lambda: expect_equal("the bookmarks", browser.bookmarks(), wanted), 6)
