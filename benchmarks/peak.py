"""This benchmark gives each engine's main loop as a share of what one large matrix product reaches on the same cores.

It also counts the bytes that the loop's operations read and write. At the speed of one large addition, moving them
takes the stated share of the loop's time. The profiler gives the share that is spent inside the libraries' own matrix
products and convolutions, which no tuning of the code around them can shorten.
"""

import math
import re
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from torch.profiler import ProfilerActivity, profile
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from torch.utils.flop_counter import FlopCounterMode

from core import CliffSpec, CutSpec, UnlearnSpec
from core.base.progress import Progress
from core.cliff.engine import decoders, strong
from core.cliff.engine.queries import Ledger
from core.cliff.engine.threat import Attacker
from core.data.images import load_images
from core.data.tables import load_table
from core.results.checkpoints import Checkpoints
from core.split.engine.batches import DeviceImages
from core.split.engine.inversion import Encoder, fit_decoders
from core.split.engine.photo_decoder import fit_decoder
from core.split.engine.training import Training, play_round
from core.unlearn.engine.data import prepare
from core.unlearn.engine.requests import read_request
from core.unlearn.parts import MODELS

CPU, SIDE, ADDED, EMBEDDING = torch.device("cpu"), 2048, 50_000_000, 64
Loop = Callable[[], object]


class Traffic(TorchDispatchMode):
    """This mode adds up the bytes of each operation's inputs and outputs. A view moves none."""

    bytes = 0

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        outcome = func(*args, **kwargs or {})
        if not func.is_view and not any(word in func.__name__ for word in ("view", "empty", "split")):
            touched = [outcome] * 2 if "index" in func.__name__ else [args, outcome]
            tensors = (each for each in tree_leaves(touched) if isinstance(each, torch.Tensor))
            passes = 2 if "_fused_adam" in func.__name__ else 1  # It writes what it reads, and returns nothing.
            self.bytes += passes * sum(min(each.nbytes, each.untyped_storage().nbytes()) for each in tensors)
        return outcome


def fastest(loop: Loop, laps: int = 2) -> float:
    def lap() -> float:
        started = time.perf_counter()
        loop()
        return time.perf_counter() - started

    return min(lap() for _ in range(laps))


def share_in_products(loop: Loop) -> float:
    with profile(activities=[ProfilerActivity.CPU]) as profiler:
        loop()
    times = {event.key: event.self_cpu_time_total for event in profiler.key_averages()}
    return float(
        sum(each for name, each in times.items() if re.search("mm$|convolution|mkldnn_linear", name))
        / sum(times.values())
    )


def cliff_loops() -> dict[str, Loop]:
    table, random, spec = load_table("adult"), np.random.default_rng(0), CliffSpec(preset="paper", joint_epochs=1)
    rows = table.values[:3000]
    embeddings = random.normal(size=(len(rows), EMBEDDING)).astype(np.float32)
    roles = table.columns, table.known, table.sensitive
    attacker = Attacker(spec, 0, CPU, *roles, Ledger(lambda asked: asked), rows, embeddings)
    inputs, learns = np.tile(embeddings, (6, 1, 2)), np.ones((6, len(table.sensitive)))
    longer = replace(attacker, spec=spec.model_copy(update={"strong_epochs": 15}))
    return {
        "The paper's decoders": lambda: decoders.fit(attacker, inputs, learns, Progress(), validate=False),
        "Our embedding attack": lambda: strong.fit_reader(longer, rows, embeddings, Progress()),
    }


def split_loops() -> dict[str, Loop]:
    sizes = {"clients": 1, "decoder_epochs": 1, "decoder_images": 256, "batch_size": 128, "decoder_batch_size": 128}
    spec = CutSpec.model_validate({"preset": "paper", "precision": "float32", **sizes})
    training = Training(spec, DeviceImages.of(load_images("digits").first(256, 50), CPU), 0, "sflv1")
    network, encoder = training.new_network(), Encoder(training, training.new_network().eval())
    frozen = CutSpec(preset="standard", network="resnet18-imagenet", precision="float32", decoder_images=50)
    sent, photos = torch.rand(50, 128, 28, 28), torch.zeros(50, 224, 224, 3, dtype=torch.uint8)
    once = frozen.model_copy(update={"decoder_epochs": 1})
    return {
        "SFLV1 at width 64": lambda: list(play_round(training, network, 0)),
        "The paper's inversion": lambda: fit_decoders(encoder, "published", (2,), Checkpoints(), Progress()),
        "The photo decoder": lambda: fit_decoder(sent, photos, lambda same: same, once, 0, Progress()),
    }


def unlearning_loop(model: str, dataset: str) -> Loop:
    spec = UnlearnSpec.model_validate({"preset": "paper", "tune": False, "model": model, "dataset": dataset})
    request = read_request(spec, prepare(spec, load_table(dataset)))
    engine, trial = MODELS[model].function(request, CPU), request.trial(0)
    return lambda: engine.unlearn([trial], Progress())


def main() -> None:
    square, long = torch.rand(SIDE, SIDE), torch.rand(3, ADDED)
    peak = 2 * SIDE**3 / fastest(lambda: square @ square, 10)
    bandwidth = long.nbytes / fastest(lambda: torch.add(long[0], long[1], out=long[2]), 10)
    print(f"{torch.get_num_threads()} threads reach {peak / 1e9:.0f} GFLOPS in float32, and {bandwidth / 1e9:.0f} GB/s")
    loops = cliff_loops() | split_loops()
    loops["Logistic regressions on Adult"] = unlearning_loop("logistic", "adult")
    loops["MLPs on German Credit"] = unlearning_loop("mlp", "german")
    print(f"{'loop':32}{'seconds':>8}{'GFLOPS':>8}{'of the peak':>13}{'moving bytes':>14}{'in products':>13}")
    for name, loop in loops.items():
        with (
            patch("core.engine.products.LARGE", math.inf),  # Neither counter can look into oneDNN's tensors.
            FlopCounterMode(display=False) as counter,
            Traffic() as traffic,  # type: ignore[no-untyped-call]
        ):
            loop()
        seconds = fastest(loop)
        rate, moving = counter.get_total_flops() / seconds, traffic.bytes / bandwidth / seconds
        shares = f"{rate / peak:13.0%}{moving:14.0%}{share_in_products(loop):13.0%}"
        print(f"{name:32}{seconds:8.2f}{rate / 1e9:8.1f}{shares}", flush=True)


if __name__ == "__main__":
    main()
