"""This benchmark times the unlearning grid, with eight rates and every repair: batched, beside a plain loop over the
same grid.
"""

import argparse
import time

import numpy as np
import torch
from scipy.special import expit

from core import UnlearnSpec
from core.base.progress import Progress
from core.data.tables import load_table
from core.engine.tensors import choose_device
from core.unlearn.engine.data import prepare
from core.unlearn.engine.outcomes import Predict
from core.unlearn.engine.requests import Request, Trial, read_request
from core.unlearn.parts import GRADIENT_METHODS, METHODS, MODELS

from . import plain_mlp
from .measure import Timing, in_own_process, peak_gigabytes
from .plain_unlearn import Plain


def plain_models(request: Request, trial: Trial) -> list[dict[str, Predict]]:
    if request.spec.model == "mlp":
        return plain_mlp.every_method(request, trial)
    cases = Plain(request, trial).every_method(GRADIENT_METHODS)
    return [{name: weights.numpy().__rmatmul__ for name, weights in case.items()} for case in cases]


def grid(spec: UnlearnSpec, batched: bool) -> Timing[np.ndarray]:
    """Return each model's probabilities on the test rows. The plain loop runs on the CPU."""
    request, device = read_request(spec, prepare(spec, load_table(spec.dataset))), choose_device(spec.device)
    torch.optim.SGD([torch.zeros(1)])  # the first optimiser imports torch's compiler, which takes seconds
    trials, started, processor = [request.trial(seed) for seed in spec.seeds], time.perf_counter(), time.process_time()
    if batched:
        engine = MODELS[spec.model].function(request, device)
        batches = (trials[start : start + engine.batch] for start in range(0, len(trials), engine.batch))
        found = (case for batch in batches for trial in engine.unlearn(batch, Progress()) for case in trial)
        cases = ({name: outcome.predict for (_, name), outcome in case.items()} for case in found)
    else:
        cases = (case for trial in trials for case in plain_models(request, trial))
    answers = expit([[case[name](request.data.test.x) for name in sorted(case)] for case in cases])
    seconds = {"grid": time.perf_counter() - started, "processor": time.process_time() - processor}
    return Timing(seconds, {"answers": answers}, peak_gigabytes(device if batched else torch.device("cpu")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", default=["german", "adult"])
    parser.add_argument("--model", choices=["logistic", "mlp"], default="logistic")
    parser.add_argument("--seeds", type=int, default=10)
    given = parser.parse_args()
    settings = {"preset": "paper", "tune": False, "model": given.model, "repeats": given.seeds}
    settings["methods"] = [name for name in MODELS[given.model].methods if METHODS[name].function]
    print("table       loop, s  batched, s  ratio  in CPU time  peak, GB    mean difference  largest")
    for dataset in given.datasets:
        spec = UnlearnSpec.model_validate(settings | {"dataset": dataset})
        plain, ours = (in_own_process(grid, spec, batched) for batched in (False, True))
        slow, fast = plain.seconds, ours.seconds
        differences = np.abs(plain.scores["answers"] - ours.scores["answers"])
        print(
            f"{dataset:10}{slow['grid']:9.1f}{fast['grid']:12.1f}{slow['grid'] / fast['grid']:7.1f}"
            f"{slow['processor'] / fast['processor']:13.1f}{ours.gigabytes:10.2f}"
            f"{differences.mean():19.1e}{differences.max():9.1e}"
        )


if __name__ == "__main__":
    main()
