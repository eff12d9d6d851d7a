"""The small models that search uses: where their files are, and the processes that run them.

Loaded, they take more memory than all the rest of the daemon. So they run in child processes, which
end after a minute without work. Search goes on without any model that is missing or broken.
"""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from wikitend.core import inference, places
from wikitend.core.background import Child, ChildDied, call_in_child, in_thread, start_child
from wikitend.core.config import UserConfig
from wikitend.core.inference import ModelFiles

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

_RETRY_SECONDS = 3600
_IDLE_SECONDS = 60
# There are two, so that both kinds of model can load at the same time.
_STATIC_PROCESS = Child(idle_seconds=_IDLE_SECONDS)
_TRANSFORMER_PROCESS = Child(idle_seconds=_IDLE_SECONDS)


class SearchModel:
    """One model, named as on the hub or by its folder. An empty name means none."""

    def __init__(
        self, name: str, files: tuple[str, ...], process: Child, report: Callable[[str], None]
    ) -> None:
        self.name = name
        self._files = files
        self._process = process
        self._report = report
        self._broken: ModelFiles | None = None
        self._is_on_hub = name.count("/") == 1 and name[0] not in "/.~" and not os.path.isdir(name)
        link = places.cache() / "models" / name.replace("/", "--")
        self._folder = link if self._is_on_hub else Path(name).expanduser().absolute()

    def files(self) -> ModelFiles | None:
        """Returns the model's files, or None. Missing ones are downloaded in the background."""
        if not self.name:
            return None
        if found := self._on_disk():
            return None if found == self._broken else found
        if self._is_on_hub:
            self.start_download()
            self._tell("has not been downloaded yet")
        else:
            self._tell(f"is not a folder with {', '.join(self._files)}")
        return None

    def preload(self, load: Callable[[ModelFiles], None]) -> bool:
        """Starts to load the model beside the caller's work. Returns whether there is one."""
        if is_there := bool(self.files()):
            in_thread(lambda: self.run(load))
        return is_there

    def wait_for_download(self) -> None:
        if self._is_on_hub and not self._on_disk():
            places.private_folder(self._folder.parent)
            with suppress(Exception):  # The hub has many kinds. `files` reports what is missing.
                call_in_child(inference.download, self.name, self._files, self._folder)

    def run(
        self, function: Callable[[ModelFiles, *Arguments], Result], *arguments: *Arguments
    ) -> Result | None:
        """Calls a function of `inference` with this model. Returns None if it cannot be used."""
        if not (files := self.files()):
            return None
        try:
            return self._process.call(function, files, *arguments)
        except ChildDied:
            self._tell("stopped while it was working")
        except Exception as error:  # The tokenizer and each runtime have their own kinds.
            self._broken = files
            self._tell(f"cannot be loaded ({type(error).__name__})")
        return None

    def _on_disk(self) -> ModelFiles | None:
        try:
            found = [os.stat(f"{self._folder}/{name}") for name in self._files]
        except OSError:
            return None
        stamps = [self.name, *((status.st_size, status.st_mtime_ns) for status in found)]
        version = hashlib.sha256(ascii(stamps).encode()).hexdigest()[:16]
        return ModelFiles(self._folder, self._files, version)

    def start_download(self) -> None:
        """Starts to download a missing model, at most once an hour counting all processes."""
        if not self._is_on_hub or self._on_disk():
            return
        tried = Path(f"{self._folder}.tried")
        with suppress(FileNotFoundError):
            if abs(time.time() - tried.stat().st_mtime) < _RETRY_SECONDS:
                return
        places.private_folder(tried.parent)
        tried.touch(mode=0o600)
        start_child(inference.download, self.name, self._files, self._folder)

    def _tell(self, problem: str) -> None:
        self._report(f"The search model {self.name} {problem}; search does without it for now.")


class SearchModels:
    """The models that the user's settings name."""

    def __init__(self, user: UserConfig, report: Callable[[str], None]) -> None:
        self._report = report
        self.told: set[str] = set()
        tell = self.tell_once
        static_files = ("config.json", "model.safetensors", "tokenizer.json")
        self.embedding = SearchModel(user.embedding_model, static_files, _STATIC_PROCESS, tell)
        deep_files = ("tokenizer.json", "onnx/model.onnx")
        self.deep = SearchModel(user.search.deep_model, deep_files, _TRANSFORMER_PROCESS, tell)
        small_files = ("tokenizer.json", "onnx/model_quantized.onnx")
        self.reranker = SearchModel(user.rerank_model, small_files, _TRANSFORMER_PROCESS, tell)

    def tell_once(self, problem: str) -> None:
        """Reports a problem with a model, unless it has been reported already."""
        if problem not in self.told:
            self.told.add(problem)
            self._report(problem)

    def usable(self) -> list[str]:
        """Loads the models that search uses by default, and names those that work."""
        self.reranker.preload(inference.load_transformer)
        self.embedding.run(inference.load_static_model)
        self.reranker.run(inference.load_transformer)
        return [model.name for model in (self.embedding, self.reranker) if model.files()]
