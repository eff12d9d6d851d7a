"""Defines the commands `run`, `init`, `deinit` and `demo`."""

import re
import shlex
import sys
import time
from argparse import SUPPRESS, ArgumentTypeError, BooleanOptionalAction, Namespace
from contextlib import closing, suppress
from pathlib import Path

from wikitend.api.vaults import Vaults, find_vault, folder_for
from wikitend.cli.command import argument, command, open_wiki
from wikitend.cli.terminal import ProgressBar, say, say_json, warn
from wikitend.core.config import LANGUAGE_CODE, change_vault_settings
from wikitend.core.finding import awaiting
from wikitend.core.places import MARKER, canonical, is_vault, vault_around
from wikitend.core.wording import counted
from wikitend.errors import ConfigError, Refused, UsageError

FOLDER = argument("folder", metavar="VAULT", nargs="?", help="a folder, or a vault's name")


@command(
    "run",
    FOLDER,
    argument("--once", action="store_true", help="catch up, apply ticks, lint and exit"),
    argument("--under", choices=("systemd", "launchd"), help=SUPPRESS),
    example="wikitend run ~/Notes\nwikitend run ~/Notes --once",
)
def run(args: Namespace) -> int:
    """Tend a vault until stopped

    A new folder or an existing Obsidian vault is set up first. Nothing in it is overwritten.
    """
    from wikitend.service.daemon import Process

    def echo(line: str) -> None:
        with suppress(OSError):  # The terminal has gone; the log still has it.
            clock = time.strftime("%T ") if not (args.once or args.under) else ""
            say(clock + " ".join(line.splitlines()), to=sys.stderr if args.json else sys.stdout)

    root = _folder(args)
    process = Process(root, echo, ProgressBar("Indexing"), ProgressBar("Ingesting"))
    try:
        if not args.once:
            process.serve()
            return 0
        findings = process.once()
    except (ConfigError, Refused, UsageError) as error:
        if args.under != "launchd":
            raise
        warn(f"wikitend: {error}")
        return 0  # launchd would start it again after any other code.
    if args.json:
        say_json({"vault": str(root), "findings": findings})
    else:
        say(f"Done. {awaiting(findings)}")
    return 0


def language_code(text: str) -> str:
    if not re.fullmatch(LANGUAGE_CODE, text):
        raise ArgumentTypeError(f"{text!r} is not a language's code, such as en, zh or pt-BR")
    return text


@command(
    "init",
    FOLDER,
    argument("--offline", action=BooleanOptionalAction, help="keep this vault from every model"),
    argument("--language", type=language_code, metavar="CODE", help="of the pages, such as zh"),
    argument("--file-names", choices=("title", "kebab-case", "snake_case"), help="of new pages"),
    example="wikitend init ~/Notes\nwikitend init ~/Diary --offline --language de",
)
def init(args: Namespace) -> None:
    """Set a vault up, overwriting nothing

    Run it again with an option to change that setting of a vault.
    """
    from wikitend.app.vault_setup import begin, renew_page_types
    from wikitend.app.workspace import Workspace
    from wikitend.editors.model import WITHOUT_A_MODEL
    from wikitend.service.control import answers
    from wikitend.vault.setup import set_up

    editor = {True: "offline", False: "auto"}.get(args.offline)
    given = {"editor": editor, "language": args.language, "file_names": args.file_names}
    settings = {name: value for name, value in given.items() if value is not None}
    if args.folder is None and args.vault is None and not (settings and vault_around(Path.cwd())):
        raise UsageError("Name the folder to set up, such as `wikitend init .` for this one.")
    root = _folder(args)
    made = set_up(root, afresh=True)
    if settings:
        change_vault_settings(root, **settings)
    name = Vaults().add(root)
    with closing(Workspace(root, warn)) as ws:
        ws.catalog.refresh(progress=ProgressBar("Indexing"))
        if settings and not ws.blocked():
            ws.vault.commit_edits([MARKER])
        made += commit.paths if (commit := begin(ws)) else ()
        if "language" in settings:
            renew_page_types(ws)
        lacks_model = ws.config.editor != "offline" and not ws.model
    if args.json:
        say_json({"vault": str(root), "name": name, "made": made})
        return
    say(f"Set up {root} as the vault {name}." if made else f"{root} is already the vault {name}.")
    for setting, value in settings.items():
        say(f'Its setting {setting} is now "{value}".')
    if answers(root):
        say("wikitend is already tending it, and reads the clips that you drop in raw/.")
    else:
        say(f"Drop clips in raw/, and start the daemon: wikitend run {shlex.quote(str(root))}")
    if made and lacks_model:
        say(WITHOUT_A_MODEL, "dim")


@command(
    "deinit",
    argument("--yes", action="store_true", help="do it; without this, only say what would go"),
    example="wikitend deinit\nwikitend deinit --yes --vault ~/Notes",
)
def deinit(args: Namespace) -> None:
    """Take out everything that wikitend added to a vault

    Your sources, your memories and all that you wrote stay, and so does the git history.
    """
    with open_wiki(args) as wiki:
        removal = wiki.deinit(dry_run=not args.yes)
    if args.yes:
        vaults = Vaults()
        for name in [name for name, folder in vaults.folders.items() if folder == wiki.root]:
            vaults.remove(name)
    if args.json:
        say_json(removal)
        return
    files, notes = counted(len(removal.removed), "file"), counted(len(removal.edited), "note")
    kept = f", and {'left' if args.yes else 'leave'} only your words in {notes}"
    action = "Removed" if args.yes else "This would remove"
    say(f"{action} {files} from {wiki.root}{kept if removal.edited else ''}.")
    for path in removal.edited:
        say(f"  {path}", "dim")
    if removal.linking:
        say("These notes of yours are left as they are, with links to removed pages:")
        say("\n".join(f"  {path}" for path in removal.linking), "dim")
    if not args.yes:
        say("Nothing has changed. To go ahead, add --yes.")
    elif removal.commit:
        say(f"To bring it all back: git revert {removal.commit.id[:8]}")
        say("If wikitend runs for this vault, stop it, or use `wikitend service uninstall`.")


def _folder(args: Namespace) -> Path:
    if (wanted := args.vault if args.folder is None else args.folder) is None:
        return find_vault()
    root = folder_for(wanted)
    # A service waits for a disk that is not mounted yet. Anyone else has more likely mistyped.
    if not (is_vault(root) or root.parent.exists() or getattr(args, "under", None)):
        raise UsageError(f"{root.parent} does not exist; check the path, or make that folder.")
    return root


@command(
    "demo",
    argument("folder", metavar="DIR", help="a new or empty folder"),
    example="wikitend demo ~/demo-wiki",
)
def demo(args: Namespace) -> None:
    """Make a small vault from sample clips, and show the result

    It needs no key and no network, and does not become your default vault.
    """
    from wikitend.app.demo import build_demo
    from wikitend.cli.tour import show_demo
    from wikitend.service.routine import catch_up

    made = build_demo(
        canonical(args.folder), warn if args.json else lambda line: say(line, "dim"), catch_up
    )
    if args.json:
        say_json(made)
    else:
        show_demo(made)
