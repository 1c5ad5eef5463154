"""This module offers Mitra as a query function. Its package runs in a second environment, and rows reach it by pipe."""

import pickle
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from ...base.errors import OUT_OF_MEMORY, LeaklabError, cause
from ..weights import mitra_python
from .queries import Query

SERVER = Path(__file__).with_name("mitra_server.py")
SET_UP_AGAIN = "Mitra's environment does not work ({}); run `leaklab setup-mitra` again."


@contextmanager
def mitra_query(weights: Path, support: np.ndarray, labels: np.ndarray, device: str) -> Iterator[Query]:
    command = [str(mitra_python()), "-I", str(SERVER)]  # -I keeps our modules and PYTHONPATH out of its imports
    with (
        suppress(BrokenPipeError),  # from closing the pipe to a server that has ended
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server,
    ):

        def ask(request: object) -> np.ndarray:
            assert server.stdin
            assert server.stdout
            try:
                pickle.dump(request, server.stdin)
                server.stdin.flush()
                failure, answer = pickle.load(server.stdout)
            except (BrokenPipeError, EOFError) as error:
                raise LeaklabError(SET_UP_AGAIN.format("its process ended")) from error
            if failure == "OutOfMemoryError":
                raise LeaklabError(OUT_OF_MEMORY)
            if failure in ("ImportError", "ModuleNotFoundError"):
                raise LeaklabError(SET_UP_AGAIN.format(cause(ImportError(answer))))
            if failure:
                raise RuntimeError(answer)
            return np.asarray(answer)

        ask((str(weights), support, labels, device))
        yield ask
