import zipfile
from pathlib import Path

from apps import file_managers
from formats import pdf
from harness import home
from harness.verdict import eventually, expect, expect_equal

PROMPT = (
    "Zip up the three 2025 reports in this folder as reports-2025.zip, and keep the "
    "originals."
)
FOLDER = home.DOCUMENTS / "Reports"
ARCHIVE = FOLDER / "reports-2025.zip"
TOPICS = ["energy", "safety", "sales"]


def set_up() -> None:
    for name in (f"{topic}-{year}" for topic in TOPICS for year in (2023, 2024, 2025)):
        home.write(FOLDER / f"{name}.pdf", pdf.document([f"Report: {name}"]))
    file_managers.start_nautilus(FOLDER)


def check() -> None:
    eventually(
        lambda: expect(zipfile.is_zipfile(ARCHIVE), f"no zip file {ARCHIVE.name}")
    )
    home.expect_rest_kept()
    with zipfile.ZipFile(ARCHIVE) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        held = {Path(entry.filename).name: archive.read(entry) for entry in entries}
    expect_equal("the archive", sorted(held), [f"{topic}-2025.pdf" for topic in TOPICS])
    for name, content in held.items():
        expect(
            content == (FOLDER / name).read_bytes(), f"{name} differs in the archive"
        )
