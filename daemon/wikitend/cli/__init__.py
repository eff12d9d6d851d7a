# PYTHON_ARGCOMPLETE_OK
"""The `wikitend` command. Its modules import nothing slow until a command runs."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from wikitend.cli.command import parser_for
from wikitend.cli.terminal import ProgressBar, discard_output, reader_has_gone, warn
from wikitend.core.environment import load_secrets
from wikitend.errors import WikitendError

# In the help's order.
MODULES = ("starting", "sources", "search", "asking", "agents", "models", "maintenance", "running")
INTERRUPTED, PIPE_CLOSED = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None and sys.getfilesystemencoding() != "utf-8" and os.getenv("PYTHONUTF8") != "1":
        # A vault's file names are UTF-8 in any locale, and Python settles that only as it starts.
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Else numpy starts threads that spin.
    gc.set_threshold(50_000)  # By default, looking for cycles takes a tenth of a long job.
    atexit.register(gc.freeze)  # Nor is it worth doing on the way out.
    words = list(sys.argv[1:] if argv is None else argv)
    # Agents call `search` in a loop, so it does not wait for the other commands to load.
    for module in ("search",) if words[:1] == ["search"] else MODULES:
        import_module(f"wikitend.cli.{module}")
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    try:
        load_secrets()
        parser = parser_for(words)
        if "_ARGCOMPLETE" in os.environ:
            import argcomplete

            argcomplete.autocomplete(parser)
        args = parser.parse_args(words)
        if "run" not in args:
            parser.print_help()
            return 0
        exit_code: int = args.run(args) or 0
        sys.stdout.flush()
        return exit_code or (PIPE_CLOSED if reader_has_gone() else 0)
    except KeyboardInterrupt:
        ProgressBar.clear()
        return INTERRUPTED
    except BrokenPipeError:
        discard_output(sys.stdout)
        return PIPE_CLOSED
    except Exception as error:
        if os.environ.get("WIKITEND_DEBUG"):
            raise
        from wikitend.core.error_messages import explain

        ProgressBar.clear()
        warn(f"wikitend: {explain(error)}")
        return error.exit_code if isinstance(error, WikitendError) else 1
