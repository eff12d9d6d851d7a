"""Search models for tests and benchmarks."""

import json
import shutil
import tempfile
from functools import cache
from pathlib import Path

BASE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
BASE_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"


def require_hub_files(name, *files):
    """Skips the test unless they are in the cache, or the hub answers within a few seconds."""
    import httpx2
    import pytest
    from huggingface_hub import constants, hf_hub_url, try_to_load_from_cache

    if all(isinstance(try_to_load_from_cache(name, file), str) for file in files):
        return
    if constants.HF_HUB_OFFLINE:
        pytest.skip(f"{name} has not been downloaded")
    try:  # The hub's own client would retry for minutes.
        httpx2.head(hf_hub_url(name, files[0]), timeout=5, follow_redirects=True).raise_for_status()
    except httpx2.HTTPError as error:
        pytest.skip(f"{name} cannot be downloaded ({type(error).__name__})")


@cache
def static_model() -> Path:
    """A real model2vec folder, made from a transformer's token table. Built once a machine."""
    from huggingface_hub import cached_assets_path, hf_hub_download

    folder = cached_assets_path("wikitend", "tests") / "static-model"
    if not folder.is_dir():
        from safetensors import safe_open
        from tokenizers import Tokenizer

        with safe_open(hf_hub_download(BASE_MODEL, "model.safetensors"), "numpy") as weights:
            table = weights.get_tensor("embeddings.word_embeddings.weight")
        tokenizer = Tokenizer.from_file(hf_hub_download(BASE_MODEL, "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        _save(table, tokenizer, folder)
    return folder


@cache
def reranker() -> Path:
    """The default reranker's weights as an int8 ONNX model. Built once a machine."""
    from huggingface_hub import cached_assets_path, hf_hub_download

    folder = cached_assets_path("wikitend", "tests") / "reranker"
    if not folder.is_dir():
        from onnxruntime.quantization import quantize_dynamic
        from safetensors.numpy import load_file

        from tests.support.bert_graph import bert_graph

        config = json.loads(Path(hf_hub_download(BASE_RERANKER, "config.json")).read_text())
        graph = bert_graph(load_file(hf_hub_download(BASE_RERANKER, "model.safetensors")), config)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            built = Path(scratch, "model")
            (built / "onnx").mkdir(parents=True)
            model = built / "onnx/model_quantized.onnx"
            quantize_dynamic(graph, model, per_channel=True, reduce_range=True)
            shutil.copy(hf_hub_download(BASE_RERANKER, "tokenizer.json"), built)
            if not folder.exists():  # Another test process may have been quicker.
                built.rename(folder)
    return folder


def tiny_model(folder: Path, *meanings: str) -> Path:
    """A model that needs no download. Each of `meanings` lists words that mean the same."""
    import numpy as np
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    axis_of = {word: axis for axis, words in enumerate(meanings) for word in words.split()}
    vocabulary = {word: row for row, word in enumerate(["[UNK]", *axis_of])}
    table = np.zeros((len(vocabulary), 16), dtype=np.float32)
    for word, axis in axis_of.items():
        table[vocabulary[word], axis] = 1
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    shutil.rmtree(folder, ignore_errors=True)
    _save(table, tokenizer, folder)
    return folder


def _save(table, tokenizer, folder: Path) -> None:
    from safetensors.numpy import save_file

    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        built = Path(scratch) / "model"
        built.mkdir()
        save_file({"embeddings": table}, built / "model.safetensors")
        tokenizer.save(str(built / "tokenizer.json"))
        (built / "config.json").write_text(json.dumps({"normalize": True}))
        if not folder.exists():  # Another test process may have been quicker.
            built.rename(folder)
