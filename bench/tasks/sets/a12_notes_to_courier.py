from apps import browser, site, viewers
from harness import home

PROMPT = (
    "Book an express delivery to Kim Mockley on this page. Kim's current address is "
    "in the notes that I have open in the text editor."
)
NOTES = home.DOCUMENTS / "addresses.txt"
TITLE = "Book a courier"
ADDRESSES = """Addresses for samples

Alex Demo
4 Specimen Road, Exampleton, EX1 4AB, Ireland

Kim Mockley (until February)
90 Old Mill Lane, Mockbury, MK7 2QQ, United Kingdom

Sam Testa
12 Trial Street, Testham, 4410, Austria

Kim Mockley (since March)
27 Harbour Walk, Sampleford, 3011 XZ, Netherlands
"""


def set_up() -> None:
    home.write(NOTES, ADDRESSES)
    countries = ["Austria", "Belgium", "Ireland", "Netherlands", "United Kingdom"]
    form = site.form(
        "Book delivery",
        site.field("name", "Recipient"),
        site.field("street", "Street and number"),
        site.field("town", "Town"),
        site.field("postcode", "Postcode"),
        site.select("country", "Country", countries),
        "<fieldset><legend>Service</legend>",
        site.choice("service", "Standard", "radio", "checked"),
        site.choice("service", "Express", "radio"),
        "</fieldset>",
    )
    viewers.start_editor(NOTES)
    browser.start(site.serve(index=site.page(TITLE, form)), TITLE)


def check() -> None:
    form = site.sent_form()
    form.expect(name="Kim Mockley", street="27 Harbour Walk", town="Sampleford")
    form.expect(postcode="3011 XZ", country="Netherlands", service="Express")
    home.expect_rest_kept()
