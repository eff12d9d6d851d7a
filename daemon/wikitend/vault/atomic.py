"""Renames that destroy nothing, and flushing to disk. Python's `os` has no call for the renames."""

import ctypes
import errno
import os
import shutil
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

_libc = ctypes.CDLL(None, use_errno=True)
_EXCHANGE = 2
_NO_REPLACE = 4 if sys.platform == "darwin" else 1
_AT_FDCWD = -100
_START_WRITING = 2
_WHOLE_FILE = (ctypes.c_int64(0), ctypes.c_int64(0))
_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP)
_FLUSHED_TOGETHER = 64


def _rename(source: Path, target: Path, flag: int) -> bool:
    """False where the system or the file system lacks that kind of rename."""
    old, new = os.fsencode(source), os.fsencode(target)
    if hasattr(_libc, "renameat2"):
        failed = _libc.renameat2(_AT_FDCWD, old, _AT_FDCWD, new, flag)
    elif hasattr(_libc, "renamex_np"):
        failed = _libc.renamex_np(old, new, flag)
    else:
        return False
    if failed and (code := ctypes.get_errno()) not in _UNSUPPORTED:
        raise OSError(code, os.strerror(code), str(target))
    return not failed


def move_new(source: Path, target: Path) -> None:
    """Rename, or raise FileExistsError."""
    if not _rename(source, target, _NO_REPLACE):
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(target))
        source.rename(target)


def exchange(ours: Path, target: Path) -> None:
    """Swap two files. `target` exists throughout, and what it held ends up at `ours`."""
    if _rename(ours, target, _EXCHANGE):
        return
    spare = ours.with_suffix(".spare")
    spare.unlink(missing_ok=True)
    try:
        os.link(target, spare)
    except OSError:
        shutil.copy2(target, spare)
    ours.replace(target)
    spare.rename(ours)


def complete_exchange(ours: Path) -> None:
    """Finish an exchange that took several renames and was cut off before the last."""
    spare = ours.with_suffix(".spare")
    if spare.exists() and not ours.exists():
        spare.rename(ours)


def flush(places: Iterable[Path]) -> None:
    """Put those of these files and folders that exist on disk."""
    waiting = list(dict.fromkeys(places))
    for start in range(0, len(waiting), _FLUSHED_TOGETHER):
        with ExitStack() as stack:
            descriptors = []
            for place in waiting[start : start + _FLUSHED_TOGETHER]:
                with suppress(FileNotFoundError):
                    descriptors.append(os.open(place, os.O_RDONLY))
                    stack.callback(os.close, descriptors[-1])
            # Starting every write first lets the file system commit them as one.
            if hasattr(_libc, "sync_file_range"):
                for descriptor in descriptors:
                    _libc.sync_file_range(descriptor, *_WHOLE_FILE, _START_WRITING)
            for descriptor in descriptors:
                try:
                    os.fsync(descriptor)
                except OSError as error:
                    if error.errno not in _UNSUPPORTED:
                        raise
