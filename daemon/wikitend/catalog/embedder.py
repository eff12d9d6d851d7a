"""The embedding model: fetched once in the background, then mapped from the cache.

Loaded as published, the default model takes 130 MB in each process. Our copy has one byte a number
and is memory-mapped, so it opens at once and only the rows in use are resident.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from wikitend import places

if TYPE_CHECKING:
    import numpy as np
    from model2vec_rs import StaticModel
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]

_RETRY_SECONDS = 3600
_BYTES_A_TOKEN = 3.5
_MODEL_FILES = ["config.json", "model.safetensors", "tokenizer.json"]


class Embedder:
    def __init__(self, name: str, report: Callable[[str], None]) -> None:
        self._name = name
        self._report = report
        self._lock = threading.Lock()
        self._loaded: tuple[str, StaticModel] | None = None
        self._rejected = ""
        self._warned = False

    @property
    def loaded(self) -> bool:
        return self._loaded is not None

    def identity(self) -> str:
        """Names the model as it is now, or is empty while there is none. Never waits for a hub."""
        if not self._name:
            return ""
        with self._lock:
            if is_hub_name(self._name):
                key = _key(self._name)
                if (_models() / key).is_dir():
                    return key
                _fetch_in_background(self._name, key)
                return self._missing("has not been downloaded yet")
            folder = Path(self._name).expanduser().absolute()
            key = _key(str(folder), *(_version(folder / name) for name in _MODEL_FILES))
            if key != self._rejected and not (_models() / key).is_dir():
                try:
                    _prepare(folder, key)
                except Exception:  # Three libraries read those files, each with its own errors.
                    self._rejected = key
            return self._missing("is not a model2vec folder") if key == self._rejected else key

    def encode(self, identity: str, texts: Sequence[str]) -> "Vectors | None":
        """Vectors of length one, or zero for a text without a known word."""
        with self._lock:
            if not self._loaded or self._loaded[0] != identity:
                try:
                    self._loaded = identity, _load(_models() / identity)
                except (OSError, ValueError, EOFError, RuntimeError):
                    shutil.rmtree(_models() / identity, ignore_errors=True)  # It is made again.
                    return None
            model = self._loaded[1]
        return model.encode(texts)

    def knows_words_of(self, text: str) -> bool:
        """Text that the model must spell out in scraps is near to all other such text."""
        if not self._loaded:
            return False
        tokens, _ = self._loaded[1].tokenizer.tokenize(text)
        return len(text.encode()) + 1 >= _BYTES_A_TOKEN * len(tokens)

    def _missing(self, reason: str) -> str:
        if not self._warned:
            self._warned = True
            self._report(
                f"The embedding model {self._name} {reason}; "
                "search uses keywords and links until it is there."
            )
        return ""


def is_hub_name(name: str) -> bool:
    return name.count("/") == 1 and name[0] not in "/.~" and not os.path.isdir(name)


def _models() -> Path:
    return places.cache() / "models"


def _key(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _version(file: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = file.stat()
        return status.st_size, status.st_mtime_ns
    return None


def _load(folder: Path) -> "StaticModel":
    import numpy as np
    from model2vec_rs import StaticModel

    return StaticModel.from_arrays(
        (folder / "tokenizer.json").read_text(encoding="utf-8"),
        np.load(folder / "table.npy", mmap_mode="r"),
        normalize=True,
        weights=np.load(folder / "weights.npy"),
        max_length=None,
    )


def _prepare(source: Path, key: str) -> None:
    import numpy as np
    from model2vec import StaticModel

    if not source.is_dir():  # model2vec would take it for a name on the hub.
        raise FileNotFoundError(source)
    model = StaticModel.from_pretrained(source)
    table = model.embedding
    # Each row has its own scale, which the model applies as the token's weight.
    scales = np.maximum(table.max(axis=1), -table.min(axis=1).astype(np.float32)) / np.float32(127)
    small = np.empty(table.shape, np.int8)
    for start in range(0, len(table), 4096):
        rows = slice(start, start + 4096)
        small[rows] = np.rint(table[rows] / np.maximum(scales[rows, None], 1e-30))
    if model.token_mapping is not None:
        small, scales = small[model.token_mapping], scales[model.token_mapping]
    weights = scales if model.weights is None else scales * model.weights
    with tempfile.TemporaryDirectory(dir=places.private_folder(_models())) as scratch:
        made = places.private_folder(Path(scratch) / key)
        np.save(made / "table.npy", small)
        np.save(made / "weights.npy", weights.astype(np.float32))
        (made / "tokenizer.json").write_text(model.tokenizer.to_str(), encoding="utf-8")
        for file in made.iterdir():
            file.chmod(0o600)
        if not (_models() / key).is_dir():  # Another process may have been quicker.
            with suppress(OSError):
                made.rename(_models() / key)


def _fetch_in_background(name: str, key: str) -> None:
    """In a process of its own, which outlives a short command and takes its memory with it."""
    marker = _models() / f"{key}.tried"
    with suppress(FileNotFoundError):
        if abs(time.time() - marker.stat().st_mtime) < _RETRY_SECONDS:
            return
    places.private_folder(_models())
    marker.touch(mode=0o600)
    code = f"import sys; from {__name__} import fetch; fetch(sys.argv[1])"
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", code, name],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()


def fetch(name: str) -> None:
    _prepare(downloaded(name, _MODEL_FILES), _key(name))
    (_models() / f"{_key(name)}.tried").unlink(missing_ok=True)


def downloaded(name: str, files: list[str]) -> Path:
    """The folder with those files of a model on the hub. Only missing ones need the network."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    for file in files:
        found = try_to_load_from_cache(name, file)
        path = found if isinstance(found, str) else hf_hub_download(name, file)
    return Path(path.removesuffix(file))
