"""The text editor and the PDF viewer, in which tasks show their sources."""

from pathlib import Path

from harness import processes, windows


def start_editor(file: Path) -> None:
    processes.start("mousepad", "--disable-server", file)
    windows.await_ready(file.name, "textbox")


def start_pdf_viewer(file: Path) -> None:
    processes.start("evince", file)
    windows.await_ready(file.name, "document")
