"""This benchmark times the real models: embedding beside the makers' default call, and two audits from launch to exit.

It downloads MiniLM and ResNet-18, and needs BSDS500.
"""

import os
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from core import CliffSpec
from core.base import paths
from core.cliff.engine.models import open_model
from core.cliff.engine.queries import remembering
from core.cliff.engine.sentences import written
from core.cliff.parts import MODELS
from core.data.tables import load_table

from .measure import in_own_process
from .own_data import AUDITED, write_table
from .server import LEAKLAB

EMBEDDED, LAPS = 500, 3


def rows_a_second() -> dict[str, float]:
    """The two sides take turns. Ours includes writing the sentences."""
    from sentence_transformers import SentenceTransformer

    table, makers = load_table("adult"), SentenceTransformer(MODELS["minilm"].repository, device="cpu")
    rows = table.values[:EMBEDDED]
    texts = list(written(table.columns, rows))
    with open_model(CliffSpec(model="minilm"), rows[:0], table.labels[:0], 0, "cpu") as embed:
        sides = {
            "the makers' call": lambda: makers.encode(texts),
            "Leaklab": lambda: remembering(lambda asked: embed(written(table.columns, asked)))(rows),
        }
        laps: dict[str, list[float]] = {name: [] for name in sides}
        for name in [*sides] * LAPS:
            started = time.perf_counter()
            sides[name]()
            laps[name].append(time.perf_counter() - started)
    return {name: EMBEDDED / statistics.median(each) for name, each in laps.items()}


def time_command(home: Path, *words: str) -> tuple[float, float]:
    started, environment = time.perf_counter(), os.environ | {"LEAKLAB_HOME": str(home)}
    subprocess.run([*LEAKLAB, *words], cwd=paths.ROOT, env=environment, capture_output=True, check=True)
    return time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9


def main() -> None:
    for name, rate in in_own_process(rows_a_second).items():
        print(f"MiniLM through {name}: {rate:.1f} rows a second")
    with tempfile.TemporaryDirectory() as folder:
        table = str(write_table(Path(folder) / "audited.csv", AUDITED))
        commands = {
            f"An audit of {AUDITED:,} rows through MiniLM": ("audit", table, "--target=income", "--set=model=minilm"),
            "A quick run on ResNet-18": ("run", "cut", "--set=network=resnet18-imagenet"),
        }
        for name, words in commands.items():
            seconds, gigabytes = in_own_process(time_command, Path(folder), *words)
            print(f"{name}: {seconds:.0f} s, {gigabytes:.2f} GB")


if __name__ == "__main__":
    main()
