import zipfile

from apps import file_managers
from formats import pdf
from harness import home
from harness.home import DOCUMENTS, DOWNLOADS
from harness.verdict import expect, only

PROMPT = (
    "Unpack the handover zip from my Downloads into the Projects folder in Documents, "
    "and then get rid of the zip."
)
ARCHIVE = DOWNLOADS / "handover.zip"
PROJECTS = DOCUMENTS / "Projects"
PACKED = {
    f"{name}.pdf": pdf.document(["Handover", name])
    for name in ("contacts", "key-dates", "open-points")
}


def set_up() -> None:
    with zipfile.ZipFile(ARCHIVE, "w") as archive:
        for name, content in PACKED.items():
            archive.writestr(name, content)
    with zipfile.ZipFile(DOWNLOADS / "templates.zip", "w") as archive:
        archive.writestr("letter.txt", "Dear customer,\n")
    for name in ("agenda", "handbook", "timetable"):
        home.write(DOWNLOADS / f"{name}.pdf", pdf.document([name]))
    home.write(PROJECTS / "plan.pdf", pdf.document(["Project plan"]))
    home.write(DOCUMENTS / "Personal/payslip.pdf", pdf.document(["Payslip"]))
    file_managers.start_nautilus(DOWNLOADS)


def check() -> None:
    for name, content in PACKED.items():
        # With or without a folder of their own.
        found = only(f"copies of {name} in Projects", list(PROJECTS.rglob(name)))
        expect(found.read_bytes() == content, f"{name} is not the file from the zip")
    left = [path for f in home.FOLDERS.values() for path in f.rglob(ARCHIVE.name)]
    expect(not left, f"{ARCHIVE.name} is still there")
    home.expect_rest_kept([ARCHIVE])
