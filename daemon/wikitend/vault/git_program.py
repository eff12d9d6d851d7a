"""Runs the git program, for what libgit2 lacks or does in time that grows with the vault."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from wikitend.core.background import Finished, run_program
from wikitend.errors import Paused

# A service's PATH lacks these, and git looks there for git-crypt and git-lfs.
_USUAL_FOLDERS = ("/usr/bin", "/bin", "/usr/local/bin", "/opt/homebrew/bin")
_TIMEOUT_SECONDS = 900


def run_git(*arguments: str, cwd: Path, stdin: bytes = b"", **variables: str) -> Finished:
    """Runs git without hooks or prompts. `variables` are added to its environment."""
    # Under a git hook or alias, inherited variables would point git at another repository.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(("GIT_CONFIG_", "GIT_EXEC_"))
    }
    environment = inherited | {
        "PATH": os.pathsep.join([*os.get_exec_path(), *_USUAL_FOLDERS]),
        "GIT_LITERAL_PATHSPECS": "1",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_TERMINAL_PROMPT": "0",
    }
    command = ["git", "-c", f"core.hooksPath={os.devnull}", *arguments]
    try:
        return run_program(
            command, stdin=stdin, cwd=cwd, env=environment | variables, seconds=_TIMEOUT_SECONDS
        )
    except TimeoutError as error:
        raise Paused(f"git does not answer in {cwd}; try `git status` there.") from error
    except FileNotFoundError as error:
        if error.filename != "git":
            raise
        raise Paused("The git program was not found; install git.") from error


def fields(output: bytes) -> list[str]:
    """Splits what git prints under `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def merge(base: bytes, ours: bytes, theirs: bytes, keep_both: bool = False) -> bytes | None:
    """Returns both sets of changes, or None if they collide. `keep_both` then takes both sides."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    # libgit2 merges only stored objects, which would put an encrypted vault's text in the clear.
    with TemporaryDirectory() as folder:
        sides = {"ours": ours, "base": base, "theirs": theirs}
        for name, content in sides.items():
            Path(folder, name).write_bytes(content)
        options = ["--stdout", "--union"] if keep_both else ["--stdout"]
        merged = run_git("merge-file", *options, *sides, cwd=Path(folder))
    return None if merged.returncode else merged.stdout
