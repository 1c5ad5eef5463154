"""This benchmark times `audit` and `protect` on files of embeddings, from launch to exit, with their peak memory.

The embeddings are Gaussian noise, in which three secrets and a task each have a random direction of their own.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from core.base import paths

from .measure import in_own_process
from .server import LEAKLAB

SECRETS, PIECE = ("illness", "party", "pay"), 10_000


def write_files(folder: Path, rows: int, width: int) -> None:
    random = np.random.default_rng(0)
    illness, party, task = random.random(rows) < 0.3, random.integers(3, size=rows), random.random(rows) < 0.5
    pay, names = random.normal(size=rows), np.array(["red", "green", "blue"])
    columns = {"illness": np.where(illness, "yes", "no"), "party": names[party], "pay": (50 + 10 * pay).round(1)}
    pd.DataFrame(columns | {"task": np.where(task, "yes", "no")}).to_csv(folder / "table.csv", index=False)
    planted = np.column_stack([3 * illness, 1.5 * party, 1.5 * pay, 3 * task]).astype(np.float32)
    directions = np.linalg.qr(random.normal(size=(width, 4)))[0].T.astype(np.float32)

    with (folder / "embeddings.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (rows, width)})
        for piece in np.array_split(planted, -(-rows // PIECE)):
            file.write((random.standard_normal((len(piece), width), np.float32) + piece @ directions).data)


def timed(title: str, command: list[str | Path], folder: Path) -> None:
    started, environment = time.perf_counter(), os.environ | {"LEAKLAB_HOME": tempfile.mkdtemp(dir=folder)}
    child = subprocess.Popen(
        command, cwd=paths.ROOT, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    gigabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    seconds, code = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
    print(f"{title:>32}{seconds:8.1f} s{gigabytes:7.2f} GB   exit status {code}", flush=True)


def compare(rows: int, width: int, plainly: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, size = Path(name), f"{rows:,} x {width}"
        table, embeddings = folder / "table.csv", folder / "embeddings.npy"
        in_own_process(write_files, folder, rows, width)
        asked: list[str | Path] = [table, "--embeddings", embeddings, "--target", "task"]
        asked += [f"--sensitive={secret}" for secret in SECRETS]
        if plainly:
            script: list[str | Path] = [sys.executable, "-m", "benchmarks.plain_probes", table, embeddings, *SECRETS]
            timed(f"scikit-learn, {size}", script, folder)
        timed(f"audit, {size}", [*LEAKLAB, "audit", *asked], folder)
        protecting: list[str | Path] = ["--max-advantage", "0.4", "-o", folder / "protected.npy"]
        timed(f"protect, {size}", [*LEAKLAB, "protect", *asked, *protecting], folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="time 1,000,000 x 768, which needs 6 GB of disk")
    if parser.parse_args().large:
        compare(1_000_000, 768, plainly=False)
    else:
        compare(2000, 384, plainly=True)


if __name__ == "__main__":
    main()
