from apps import browser, site

PROMPT = (
    "Book me the smallest meeting room that seats ten and has a projector, for "
    'Thursday afternoon. Put "Budget review" as the purpose.'
)
TITLE = "Room booking"
ROOMS = [
    ("Alder", 6, "Projector"),
    ("Birch", 10, "Whiteboard"),
    ("Cedar", 24, "Projector, microphones"),
    ("Maple", 12, "Projector, whiteboard"),
    ("Willow", 8, "Projector, speakerphone"),
]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]
LINKS = '<a href="/">Book a room</a><a href="/rooms.html">Our rooms</a>'


def set_up() -> None:
    rows = "".join(f"<tr><td>{name}<td>{seats}<td>{kit}" for name, seats, kit in ROOMS)
    table = f"<table><tr><th>Room<th>Seats<th>Equipment{rows}</table>"
    form = site.form(
        "Book",
        site.field("name", "Booked by", attributes='value="Robin Sample"'),
        site.select("room", "Room", [room[0] for room in ROOMS]),
        site.select("day", "Day", DAYS),
        "<fieldset><legend>Time</legend>",
        site.choice("time", "Morning", "radio", "checked"),
        site.choice("time", "Afternoon", "radio"),
        "</fieldset>",
        site.field("purpose", "Purpose", attributes="required"),
    )
    address = site.serve(
        index=site.page(TITLE, form, LINKS), rooms=site.page("Our rooms", table, LINKS)
    )
    browser.start(address, TITLE)


def check() -> None:
    form = site.sent_form()
    form.expect(name="Robin Sample", room="Maple", day="Thursday", time="Afternoon")
    form.expect(purpose="Budget review")
