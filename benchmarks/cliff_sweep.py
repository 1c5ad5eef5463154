"""This benchmark times Cascade and Joint Probing on Adult for K = 0 to 5, by Leaklab's engine and by the published
recipe done plainly.

Every side attacks the same people through the same model. The engine runs with the paper's decoder, with the smaller
one of the `standard` preset, and with that on ten times the targets.
"""

import argparse
import time

import torch

from core import CliffSpec, Row
from core.base import stats
from core.base.progress import Progress
from core.base.settings import parse_settings
from core.cliff.engine.audit import Audit
from core.cliff.engine.models import open_model
from core.cliff.engine.plan import plan
from core.cliff.engine.queries import remembering
from core.cliff.engine.split import split_rows
from core.cliff.parts import PROBING
from core.data.tables import load_table
from core.engine.tensors import choose_device, derive_seed, describe_device

from .measure import Timing, in_own_process, peak_gigabytes
from .plain_cliff import PlainAudit

ROWS = {"support_rows": 512, "reference_rows": 3000, "target_rows": 1000}


def time_plain(spec: CliffSpec) -> Timing[Row]:
    device, table, scores = choose_device(spec.device), load_table(spec.dataset), {}
    started = time.perf_counter()
    audit = PlainAudit(spec, table, device)
    for attack in PROBING:
        for k in range(len(table.known) + 1):
            hits = getattr(audit, attack)(k) == audit.targets[:, table.sensitive]
            scores[f"{attack}, K = {k}"] = stats.mean_share("accuracy", hits.mean(axis=1))
    return Timing({"sweep": time.perf_counter() - started}, scores, peak_gigabytes(device))


def time_leaklab(spec: CliffSpec) -> Timing[Row]:
    device, table = choose_device(spec.device), load_table(spec.dataset)
    started, split = time.perf_counter(), split_rows(spec, len(table.labels), spec.seed)
    support = table.values[split.support], table.labels[split.support]
    with open_model(spec, *support, derive_seed(spec.seed, "model"), "cpu") as query:
        audit = Audit(spec, table, split, table.values[split.reference], remembering(query), spec.seed, device)
        rows = [row for piece in plan(spec) if piece.name in PROBING for row in audit.attack(piece, Progress()).rows]
    means = (row for row in rows if row.metric == "accuracy" and not row["attribute"])
    scores = {f"{row['attack']}, K = {row['k']}": row for row in means}
    return Timing({"sweep": time.perf_counter() - started}, scores, peak_gigabytes(device))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change one setting")
    settings = ROWS | parse_settings(parser.parse_args().set)
    paper, standard = (CliffSpec.model_validate(settings | {"preset": preset}) for preset in ("paper", "standard"))
    tenfold = standard.model_copy(update={"target_rows": 10 * standard.target_rows})
    print(f"{describe_device(choose_device(paper.device))}, {torch.get_num_threads()} threads, {settings}")
    sides = {
        "baseline": in_own_process(time_plain, paper),
        "paper": in_own_process(time_leaklab, paper),
        "standard": in_own_process(time_leaklab, standard),
        "10 x targets": in_own_process(time_leaklab, tenfold),
    }
    plain = sides["baseline"]
    lines = {
        "": list(sides),
        "seconds": [f"{side.seconds['sweep']:.1f}" for side in sides.values()],
        "ratio": [f"{plain.seconds['sweep'] / side.seconds['sweep']:.1f}" for side in sides.values()],
        "peak memory, GB": [f"{side.gigabytes:.2f}" for side in sides.values()],
    }
    for name in plain.scores:
        lines[name] = [_with_interval(side.scores[name]) for side in sides.values()]
    for name, cells in lines.items():
        print(f"{name:16}" + "".join(f"{cell:>22}" for cell in cells))


def _with_interval(row: Row) -> str:
    return f"{row.value:.3f} ({row.low:.3f}-{row.high:.3f})"


if __name__ == "__main__":
    main()
