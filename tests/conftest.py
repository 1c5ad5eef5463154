import os
import shlex
import sys
import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import torch
from filelock import FileLock
from hypothesis import settings

from core import cli, run
from core.data.images import load_images
from core.data.texts import public_texts, random_names
from core.runs import jobs
from core.runs.live import WORKER
from core.runs.worker import Worker, computing
from core.split.engine.batches import DeviceImages
from core.studies import make_spec, open_store

from .sizes import TINY

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's results or datasets."""
    monkeypatch.setenv("LEAKLAB_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LEAKLAB_DATA", str(tmp_path / "data"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def warmed(monkeypatch):
    """The results that pages asked the worker to open ahead of time. Here it starts only for a question."""
    monkeypatch.setattr(WORKER, "prepare", (results := []).append)
    return results


@pytest.fixture
def leaklab(monkeypatch, capsys):
    """A function from a command line to its exit status, output and errors."""

    def call(line):
        monkeypatch.setattr(sys, "argv", ["leaklab", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return call


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def published_at(tmp_path, monkeypatch):
    """The address at which a server on this machine offers the test's folder."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietFiles, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="session")
def digits():
    return DeviceImages.of(load_images("digits").first(120, 60), torch.device("cpu"))


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A function from a study to a small result of it, computed once for all of pytest's processes."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "tiny"

    def result(study):
        with FileLock(folder / f"{study}.lock"):
            return run(make_spec(study, TINY[study]), store=open_store([folder]))

    return result


@pytest.fixture
def worker_here(monkeypatch):
    """A function from a spec to its job's last status. The worker is this process, which has the engine loaded."""

    def finish(spec, origin=None):
        with monkeypatch.context() as patch:
            patch.setattr(jobs.Job, "_spawn", lambda *_: None)
            job = jobs.submit(spec, origin)
        Worker(job, computing(job)).work()
        return job.status()

    return finish


@pytest.fixture(scope="session")
def language_folder():
    """A folder with a tiny untrained language model."""
    from core.split.engine.tiny_language import saved

    return saved().name


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory):
    """A function from a seed to the folder of a sentence encoder that averages random vectors of a text's words."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import BertWordPieceTokenizer, Tokenizer

    trained = BertWordPieceTokenizer()
    texts = [
        *public_texts("train").texts[:1500],
        *random_names(1500, np.random.default_rng(0)),
        "diabetes [NAME] 我的卡",
    ]
    trained.train_from_iterator(texts, 1500, 1, show_progress=False)

    @cache
    def folder(seed=0):
        weights = np.random.default_rng(seed).normal(size=(trained.get_vocab_size(), 96)).astype(np.float32)
        made = tmp_path_factory.mktemp("encoder")
        SentenceTransformer(modules=[StaticEmbedding(Tokenizer.from_str(trained.to_str()), weights)]).save(str(made))
        return str(made)

    return folder
