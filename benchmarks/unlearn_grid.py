"""This benchmark times ten seeds, eight rates and seven methods of logistic regression: batched, beside a plain loop
over the same grid.
"""

import argparse
import time

import numpy as np
import torch

from core import UnlearnSpec
from core.data.tables import load_table
from core.tensors import choose_device
from core.unlearn.engine.data import prepare
from core.unlearn.engine.logistic import Logistic
from core.unlearn.engine.requests import read_request
from core.unlearn.parts import GRADIENT_METHODS
from core.work import Progress

from .measure import Timing, in_own_process, peak_gigabytes
from .plain_unlearn import Plain


def grid(spec: UnlearnSpec, batched: bool) -> Timing[np.ndarray]:
    """Return each model's probabilities on the test rows. The plain loop runs on the CPU."""
    request, device = read_request(spec, prepare(spec, load_table(spec.dataset))), choose_device(spec.device)
    torch.optim.SGD([torch.zeros(1)])  # the first optimiser imports torch's compiler, which takes seconds
    trials, x, started = [request.trial(seed) for seed in spec.seeds], request.data.test.x, time.perf_counter()
    if batched:
        engine = Logistic(request, device)
        batches = (trials[start : start + engine.batch] for start in range(0, len(trials), engine.batch))
        cases = [case for batch in batches for trial in engine.unlearn(batch, Progress()) for case in trial]
        logits = [[outcome.predict(x) for outcome in case.values()] for case in cases]
    else:
        weights = [case for trial in trials for case in Plain(request, trial).every_method(GRADIENT_METHODS)]
        logits = [[x @ each.numpy() for each in case.values()] for case in weights]
    seconds, answers = time.perf_counter() - started, torch.tensor(np.array(logits)).sigmoid().numpy()
    return Timing({"grid": seconds}, {"answers": answers}, peak_gigabytes(device if batched else torch.device("cpu")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", default=["german", "adult"])
    print(f"{'table':10}{'loop, s':>9}{'batched, s':>12}{'ratio':>7}{'peak, GB':>10}{'largest difference':>20}")
    for dataset in parser.parse_args().datasets:
        spec = UnlearnSpec.model_validate({"preset": "paper", "dataset": dataset, "tune": False})
        plain, ours = (in_own_process(grid, spec, batched) for batched in (False, True))
        slow, fast = plain.seconds["grid"], ours.seconds["grid"]
        difference = np.abs(plain.scores["answers"] - ours.scores["answers"]).max()
        print(f"{dataset:10}{slow:9.1f}{fast:12.1f}{slow / fast:7.1f}{ours.gigabytes:10.2f}{difference:20.1e}")


if __name__ == "__main__":
    main()
