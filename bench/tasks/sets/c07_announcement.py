import re

from apps import browser, site
from harness.verdict import expect_equal

PROMPT = (
    'Post a new announcement (it\'s under Publish) with the headline "Lift repairs" and '
    'the text "The lift is closed on Friday.", with the word Friday in bold. It should '
    "go to the Finance and Sales teams only."
)
TITLE = "Intranet"
TEAMS = ["Engineering", "Finance", "Legal", "Marketing", "Sales", "Support"]
MENU = """<style>
nav, nav div { display: inline-block; position: relative; margin-left: 24px }
nav ul { display: none; position: absolute; margin: 0; padding: 8px 16px 8px 0;
  list-style: none; background: #24466b; white-space: nowrap; line-height: 2 }
nav div:hover ul { display: block }
</style><nav><a href="/">Home</a>
<div><span>Publish</span><ul><li><a href="announcement.html">New announcement</a>
<li><a href="event.html">New event</a></ul></div></nav>"""
EDITOR = """<p id="caption">Text</p><div role="toolbar" onmousedown="return false">
<button type="button" title="Bold" onclick="document.execCommand('bold')"><b>B</b></button>
<button type="button" title="Italic" onclick="document.execCommand('italic')"><i>I</i></button>
</div><div contenteditable role="textbox" aria-multiline="true" aria-labelledby="caption"
style="border: 1px solid #888; min-height: 120px; padding: 8px"
oninput="document.forms[0].html.value = this.innerHTML"></div>
<input type="hidden" name="html">"""


def set_up() -> None:
    headline = site.field("headline", "Headline")
    teams = site.select("teams", "Teams", TEAMS, 'multiple size="6"')
    url = site.serve(
        index=site.page(TITLE, "<p>There are no announcements this week.", MENU),
        announcement=site.page(
            "New announcement", site.form("Post", headline, EDITOR, teams), MENU
        ),
        event=site.page("New event", "<p>Events are booked at the front desk.", MENU),
    )
    browser.start(url, TITLE)


def check() -> None:
    form = site.sent_form()
    form.expect(headline="Lift repairs", teams="Finance Sales")
    html = form.text("html").replace("&nbsp;", " ")
    text = re.sub(r"<[^>]*>", "", html).strip()
    expect_equal("the text", text, "The lift is closed on Friday.")
    bold = "".join(re.findall(r"<b>(.*?)</b>", html)).strip(" .")
    expect_equal("the bold text", bold, "Friday")
