"""Records which machine tends a vault, by an id in its user data, since host names change."""

import os
import platform
import uuid
from contextlib import suppress

from wikitend.core import places
from wikitend.core.decision import TENDER, Decisions
from wikitend.pages.decisions_note import decide
from wikitend.pages.draft import Draft


def machine_id() -> str:
    file = places.user_data() / "machine-id"
    if not file.exists():
        made = places.private_folder(file.parent) / uuid.uuid4().hex
        made.write_text(made.name[:16])
        with suppress(FileExistsError):  # Another process was first.
            os.link(made, file)
        made.unlink()
    return file.read_text().strip()


def tended_elsewhere(decisions: Decisions) -> str:
    """Says that another machine tends the vault, or returns "" if this one does."""
    tender = decisions.all(TENDER).get("machine")
    if tender is None or tender == machine_id():
        return ""
    return (
        "Another machine tends this vault (wiki/decisions.md names it), so this one only reads; "
        "to tend it here, run `wikitend takeover`."
    )


def sign(draft: Draft) -> None:
    """Records that this machine tends the vault."""
    words = f"This vault is tended from {platform.node() or 'one machine'}."
    decide(draft, TENDER, "machine", words, machine_id())
