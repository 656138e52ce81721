"""The sentence model: installing it, and the processes that run it. Needs the `semantic` extra."""

import hashlib
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from ...core import dirs, files
from ...core.errors import HooklineError
from ...core.sqlite import Lock
from ..store import FOLDER, Store, store_path
from ..store.vectors import Vectors
from .semantic import SCALE, installed_model, model_path

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 256
_BATCH = 64
_SCAN_ROWS = 512
_NEAREST = 20


class Model:
    def __init__(self, folder: str, *, for_many: bool = False) -> None:
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Or numpy starts a busy thread for each core.
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(os.path.join(folder, _TOKENIZER)).compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Optimising the graph takes longer than one text does.
        if not for_many:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            os.path.join(folder, "model.onnx"), options, providers=["CPUExecutionProvider"]
        )

    def embed(self, text: str) -> Any:
        """The mean of the tokens' vectors, with length 1."""
        import numpy

        *tokens, end = self._tokenizer.encode(text, padding=None, truncation=None).ids
        ids = numpy.array([[*tokens[: _MAX_TOKENS - 1], end]], dtype=numpy.int64)
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        inputs = {each.name: given[each.name] for each in self._session.get_inputs()}
        output = self._session.run(None, inputs)[0][0]
        vector = output.mean(axis=0) if output.ndim > 1 else output
        return vector / numpy.linalg.norm(vector)


def install_model(source: str) -> None:
    """Take a model from a folder or from huggingface.co. The old one stays unless it works."""
    parent = dirs.make_private(dirs.data_dir(FOLDER))
    with tempfile.TemporaryDirectory(dir=parent) as scratch:
        folder = Path(source).expanduser()
        if not folder.is_dir():
            folder = _download(source, Path(scratch, "download"))
        weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
        if weights is None or not (folder / _TOKENIZER).is_file():
            raise HooklineError(f"{source} must hold {_TOKENIZER} and model.onnx.")
        new = Path(dirs.make_private(os.path.join(scratch, "model")))
        shutil.copyfile(weights, new / "model.onnx")
        shutil.copyfile(folder / _TOKENIZER, new / _TOKENIZER)
        try:
            Model(str(new)).embed("A trial.")
        except Exception as error:  # The libraries' errors have no common class.
            raise HooklineError(f"The model in {source} does not run ({error}).") from error
        with weights.open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256").hexdigest()[:8]
        files.write_json(
            str(new / "model.json"), {"format": 1, "source": source, "checksum": checksum}
        )
        remove_model()
        new.rename(Path(model_path()))


def remove_model() -> None:
    shutil.rmtree(model_path(), ignore_errors=True)


def embed_project(project: str) -> None:
    """The job that embeds a project's new records, the latest first."""
    model = installed_model().get("checksum", "")
    lock = Lock(os.path.join(dirs.data_dir(FOLDER), "locks", files.fingerprint(f"embed {project}")))
    if model and lock.acquire(0):
        try:
            _embed_missing(Model(model_path(), for_many=True), project, model)
        finally:
            lock.release()


def answer_query() -> None:
    """The process that a prompt starts, with the project as its argument."""
    print(look_up(Model(model_path()), sys.argv[1], sys.stdin.buffer.read().decode()), flush=True)
    os._exit(0)  # The prompt waits, and unloading the libraries takes a while.


def look_up(model: Model, project: str, text: str) -> str:
    """The text's vector and the rowids of the nearest records, as JSON."""
    import numpy

    query, scored = model.embed(text), []
    with Store(read_only=True) as store:
        for batch in Vectors(store, project, installed_model()["checksum"]).batches(_SCAN_ROWS):
            matrix = numpy.frombuffer(b"".join([vector for _, vector in batch]), numpy.int8)
            scores = matrix.reshape(len(batch), -1) @ query
            scored += [(scores.item(row), batch[row][0]) for row in scores.argsort()[-_NEAREST:]]
    nearest = [rowid for _, rowid in sorted(scored, reverse=True)[:_NEAREST]]
    return json.dumps([query.tolist(), nearest])


def _embed_missing(model: Model, project: str, checksum: str) -> None:
    before = top = 2**62
    # The user may purge the store or change the model in the meantime.
    while os.path.exists(store_path()) and installed_model().get("checksum") == checksum:
        with Store(timeout=60) as store:
            vectors = Vectors(store, project, checksum)
            if texts := vectors.missing(_BATCH, before):
                scaled = ((model.embed(text) * SCALE).round() for text in texts.values())
                vectors.save(texts, [v.clip(-127, 127).astype("int8").tobytes() for v in scaled])
            elif before == top:
                return
        before = min(texts, default=top)


def _download(name: str, folder: Path) -> Path:
    from huggingface_hub import hf_hub_download, list_repo_files

    try:
        available = list_repo_files(name)
        for wanted in (_TOKENIZER, *[each for each in _WEIGHTS if each in available][:1]):
            hf_hub_download(name, wanted, local_dir=folder)
    except Exception as error:  # The client passes on the errors of several libraries.
        cause = str(error).strip().partition("\n")[0]
        raise HooklineError(
            f"{name} is no folder, and could not be downloaded from huggingface.co ({cause})."
        ) from error
    return folder
