"""LibreOffice."""

from pathlib import Path

from harness import home, processes, windows

PROFILE = home.CONFIG / "libreoffice/4"
SETTINGS = [
    ("Office.Common/Misc", "ShowTipOfTheDay", "false"),
    ("Office.Common/Misc", "FirstRun", "false"),
    ("Office.Recovery/RecoveryInfo", "Enabled", "false"),
    ("Setup/Product", "ooSetupLastVersion", "99.0"),
]


def start(*documents: Path) -> None:
    """Opens the documents, the last in front."""
    # The rest of the profile is slow to make, and holds nothing that a task changes.
    home.remove(PROFILE / ".lock")
    items = "".join(
        f'<item oor:path="/org.openoffice.{path}">'
        f'<prop oor:name="{name}"><value>{value}</value></prop></item>'
        for path, name, value in SETTINGS
    )
    home.write(
        PROFILE / "user/registrymodifications.xcu",
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>',
    )
    for document in documents:
        command = ["soffice", "--nologo", "--norestore"]
        processes.start(*command, document, SAL_USE_VCLPLUGIN="gtk3")
        windows.await_ready(document.name, f'~"{document.name}"')
