"""One daemon a vault. The kernel holds the lock, so a killed daemon leaves nothing to clear."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wikitend import places
from wikitend.errors import Refused


@contextmanager
def sole_daemon(root: Path) -> Iterator[None]:
    # Not in the cache, which may be deleted while a daemon runs.
    with open(places.private_folder(places.vault_data(root)) / "daemon.lock", "a+") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.seek(0)
            raise Refused(
                f"A daemon (process {file.read() or 'starting'}) is already running for {root}; "
                "stop it first, or leave the work to it."
            ) from None
        file.truncate(0)
        file.write(str(os.getpid()))
        file.flush()
        yield
