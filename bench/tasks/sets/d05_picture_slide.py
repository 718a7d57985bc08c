from apps import office
from formats import odp, pictures
from harness import home
from harness.verdict import expect, expect_equal, only

PROMPT = (
    'Put the picture new-site.png from my Pictures folder on the "Location" slide, and '
    'hide the "Costs" slide from the show without deleting it. Save.'
)
FILE = home.DOCUMENTS / "relocation.odp"
PICTURE = home.PICTURES / "new-site.png"
SLIDES = [
    ["Relocation", "Staff briefing"],
    ["Why we move", "More room", "Better trains"],
    ["Location", "Harbour Walk"],
    ["Costs", "Fitting out: 80,000", "Removal: 12,000"],
    ["Dates", "Packing in May", "Moving in June"],
]


def set_up() -> None:
    for seed, file in enumerate([PICTURE, PICTURE.with_name("old-site.png")]):
        home.write(file, pictures.encode(pictures.scene(400, 300, seed)))
    odp.write(FILE, SLIDES)
    office.start(FILE)


def check() -> None:
    deck = odp.saved(FILE)
    expect_equal("the slides", deck.slides(), SLIDES)
    expect_equal("the hidden slides", deck.hidden(), [4])
    only("pictures", list(deck.content.iter("draw:image")))
    image = only("pictures on slide 3", list(deck.pages[2].iter("draw:image")))
    source = image.get("xlink:href", "")
    embedded = deck.files.get(source) == PICTURE.read_bytes()
    expect(embedded or source.endswith(PICTURE.name), "the picture is another one")
