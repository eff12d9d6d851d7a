"""Downloads and runs the search models. Only child processes call these functions.

They are not in `catalog/`, since a child would take longer to import that than to load its model.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from wikitend.core.caches import cached

if TYPE_CHECKING:
    from model2vec_rs import StaticModel

_EMBEDDED_TOKENS = 2048
_TRANSFORMER_TOKENS = 256
_MOST_THREADS = 8


class ModelFiles(NamedTuple):
    """Where a model is. `version` changes with its files, so that a new one is loaded anew."""

    folder: Path
    names: tuple[str, ...]
    version: str


def download(name: str, files: Sequence[str], link: Path) -> None:
    """Brings a model into the hub's own cache, and makes `link` lead to its folder there."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    for file in files:
        cached = try_to_load_from_cache(name, file)
        path = cached if isinstance(cached, str) else hf_hub_download(name, file)
    link.unlink(missing_ok=True)
    link.symlink_to(Path(path.removesuffix(file)).absolute())
    Path(f"{link}.tried").unlink(missing_ok=True)


@cached(1)
def _static_model(files: ModelFiles) -> "StaticModel":
    """Loads a model2vec folder with model2vec's own engine, without its tools for training."""
    from model2vec_rs import StaticModel

    return StaticModel.from_pretrained(files.folder, normalize=True, max_length=_EMBEDDED_TOKENS)


def load_static_model(files: ModelFiles) -> None:
    _static_model(files).encode(["ready"])


def embed(files: ModelFiles, texts: list[str]) -> list[bytes]:
    """Returns a vector for each text, with one signed byte a number."""
    vectors = _static_model(files).encode(texts)
    peaks = abs(vectors).max(axis=1, keepdims=True).clip(min=1e-9)
    return [row.tobytes() for row in (vectors * (127 / peaks)).round().astype("int8")]


def embed_query(files: ModelFiles, query: str) -> tuple[bytes, int]:
    """Returns the query's vector, and the number of tokens that the model cuts it into."""
    return embed(files, [query])[0], len(_static_model(files).tokenizer.tokenize(query)[0])


def static_cosines(files: ModelFiles, query: str, texts: list[str]) -> list[float]:
    vectors = _static_model(files).encode([query, *texts])
    return [float(cosine) for cosine in vectors[1:] @ vectors[0]]


class _Transformer:
    """An ONNX model with its tokenizer. It reads each input by itself, so nothing is padded."""

    def __init__(self, files: ModelFiles) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Read when the library loads.
        import onnxruntime
        from tokenizers import Tokenizer

        tokenizer, model = (files.folder / name for name in files.names)
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_TRANSFORMER_TOKENS)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # An input is too short to share, so each core takes one.
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def run(self, inputs: Sequence[str | tuple[str, str]]) -> list[Any]:
        """Returns the model's output for each text, or pair of texts."""
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            return list(pool.map(self._run_one, inputs))

    def _run_one(self, texts: str | tuple[str, str]) -> Any:
        tokens = self._tokenizer.encode(*((texts,) if isinstance(texts, str) else texts))
        given = {
            "input_ids": [tokens.ids],
            "attention_mask": [tokens.attention_mask],
            "token_type_ids": [tokens.type_ids],
        }
        inputs = {wanted.name: given[wanted.name] for wanted in self._session.get_inputs()}
        return self._session.run(None, inputs)[0][0]


_transformer = cached(2)(_Transformer)


def load_transformer(files: ModelFiles) -> None:
    _transformer(files)


def relevances(files: ModelFiles, question: str, texts: list[str]) -> list[float]:
    """Returns a cross-encoder's score of how well each text answers the question."""
    return [score.item() for score in _transformer(files).run([(question, t) for t in texts])]


def transformer_cosines(files: ModelFiles, query: str, texts: list[str]) -> list[float]:
    """Returns how near each text is to the query, by a sentence-embedding transformer."""
    means = [tokens.mean(axis=0) for tokens in _transformer(files).run([query, *texts])]
    asked, *others = (mean / (mean @ mean) ** 0.5 for mean in means)
    return [float(other @ asked) for other in others]
