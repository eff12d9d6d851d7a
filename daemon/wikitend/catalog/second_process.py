"""Runs a generator on another core.

Not multiprocessing: forking is unsafe beside threads, and spawning reruns a caller's script.
"""

import gc
import pickle
import subprocess
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


def in_second_process(
    produce: Callable[[*Arguments], Iterator[T]], *arguments: *Arguments
) -> Generator[T, None, None]:
    """It stays a pipe's length ahead. If it fails it just ends, and the caller does the rest."""
    with (
        suppress(OSError, EOFError, pickle.UnpicklingError),
        subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process,
    ):
        assert process.stdin and process.stdout
        try:
            pickle.dump((produce, arguments), process.stdin)
            process.stdin.close()
            while True:
                yield pickle.load(process.stdout)
        finally:
            process.kill()


def serve() -> None:
    gc.set_threshold(50_000)
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    produce, arguments = pickle.load(sys.stdin.buffer)
    for item in produce(*arguments):
        # Pickled whole before it is written, so that this work too overlaps with the caller's.
        output.write(pickle.dumps(item))
        output.flush()
