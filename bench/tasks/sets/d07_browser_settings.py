from apps import browser, site
from harness.verdict import eventually, expect, expect_equal

PROMPT = (
    "Make the browser open https://intranet.example.com/ whenever it starts, and have "
    "it ask me where to save each download."
)
TITLE = "Canteen menu"
OPEN_GIVEN_PAGES = 4


def set_up() -> None:
    body = "<ul><li>Monday: lentil soup<li>Tuesday: baked potatoes</ul>"
    browser.start(site.serve(index=site.page(TITLE, body)), TITLE)


def check() -> None:
    eventually(check_settings, browser.WRITE_SECONDS)


def check_settings() -> None:
    at_start = browser.preference("session.restore_on_startup")
    expect(at_start == OPEN_GIVEN_PAGES, "the browser opens no given page at its start")
    pages = browser.preference("session.startup_urls")
    expect_equal("the pages at the start", pages, ["https://intranet.example.com/"])
    asks = browser.preference("download.prompt_for_download")
    expect(asks, "the browser does not ask where to save")
