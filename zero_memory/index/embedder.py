"""Turns text into a vector, with an ONNX sentence model from Hugging Face or from a folder."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from zero_memory.model.record import Record, digest

Vector = NDArray[np.float32]

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_TOKENS = 256
_CHARACTERS = 2000


class Embedder:
    def __init__(self, model: str, *, may_download: bool) -> None:
        """Raises whatever the hub or the runtime raises for a model that cannot be had."""
        weights, vocabulary = _files(model, may_download)
        status = weights.stat()
        self.name = model
        self.identity = digest(
            f"{weights.resolve()} {status.st_size} {status.st_mtime_ns}".encode()
        )
        tokenizer = Tokenizer.from_file(str(vocabulary))
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = {needed.name for needed in self._session.get_inputs()}
        self.dimensions = len(self.embed("text"))

    def embed(self, text: str) -> Vector:
        """One text at a time: in a quantised model, a batch would change its members' vectors."""
        tokens = list(
            self._tokenizer.encode(text[:_CHARACTERS].encode(errors="replace").decode()).ids
        )
        ids = np.array(
            [tokens if len(tokens) <= _TOKENS else tokens[: _TOKENS - 1] + tokens[-1:]], np.int64
        )
        offered = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
        output = self._session.run(None, {name: offered[name] for name in self._inputs})[0][0]
        return _unit(output.mean(axis=0) if output.ndim == 2 else output)

    def of_record(self, record: Record) -> Vector:
        findings = (record.text("root_cause"), record.text("fix_summary"))
        unsaid = [text for text in findings if text not in record.content[:_CHARACTERS]]
        return self.embed("\n".join([record.title, *unsaid, record.content]))

    def of_query(self, title: str, text: str) -> Vector:
        """The title counts by itself too, so that a long log does not drown it."""
        alone = self.embed(title)
        return _unit(alone + self.embed(f"{title}\n{text}")) if text else alone


def _unit(vector: Vector) -> Vector:
    return (vector / (np.linalg.norm(vector) or 1)).astype(np.float32)


def _files(model: str, may_download: bool) -> tuple[Path, Path]:
    folder = Path(model).expanduser()
    if folder.is_absolute() or model.startswith("."):
        return _first_set(lambda name: (folder / name).resolve(strict=True))
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    # Once the model is here, the network is left alone.
    with suppress(FileNotFoundError):
        return _first_set(lambda name: Path(hf_hub_download(model, name, local_files_only=True)))
    if not may_download:
        raise FileNotFoundError("it is not downloaded")
    vocabulary = Path(hf_hub_download(model, _TOKENIZER))
    for name in _WEIGHTS:
        with suppress(RemoteEntryNotFoundError):
            return Path(hf_hub_download(model, name)), vocabulary
    raise FileNotFoundError(f"it has none of {', '.join(_WEIGHTS)}")


def _first_set(find: Callable[[str], Path]) -> tuple[Path, Path]:
    for name in _WEIGHTS:
        with suppress(FileNotFoundError):
            return find(name), find(_TOKENIZER)
    raise FileNotFoundError(f"it needs {_TOKENIZER} and {_WEIGHTS[-1]}")
