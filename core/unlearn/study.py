"""The study `unlearn`: train, take a request at each rate, and answer it by each method."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from .. import stats
from ..data.tables import Table, load_table, one_hot
from ..specs import Findings, Row, UnlearnSpec
from ..tensors import derive_seed
from ..work import Checkpoints, Progress
from . import objectives
from .federation import Clients, Objective, fedavg
from .scoring import Request

TEST_SHARE = 0.2


@dataclass(frozen=True)
class Rows:
    x_train: np.ndarray  # (rows, d), with a last column of ones
    y_train: np.ndarray  # bool
    x_test: np.ndarray
    y_test: np.ndarray


def prepare(spec: UnlearnSpec, table: Table) -> Rows:
    """One split for all seeds. Numeric columns are standardised on the training rows, and that scale is kept."""
    order = np.random.default_rng(derive_seed(spec.seed, "test rows")).permutation(len(table.labels))[: spec.rows]
    test, train = np.split(order, [round(TEST_SHARE * len(order))])
    numeric = [not column.categories for column in table.columns]
    centre, deviation = table.values[train].mean(axis=0), table.values[train].std(axis=0)
    values = np.where(numeric, (table.values - centre) / np.where(deviation > 0, deviation, 1), table.values)
    x = np.pad(one_hot(table.columns, values), ((0, 0), (0, 1)), constant_values=1)
    return Rows(x[train], table.labels[train] > 0, x[test], table.labels[test] > 0)


def draw_requests(spec: UnlearnSpec, count: int) -> np.ndarray:
    """(S, rows, rates), true for a row to forget. A larger request holds the smaller ones."""
    ranks = np.stack([np.random.default_rng(derive_seed(seed, "request")).permutation(count) for seed in spec.seeds])
    return ranks[:, :, None] < np.array([max(1, round(rate * count)) for rate in spec.rates])


def run_methods(
    spec: UnlearnSpec, rows: Rows, requests: np.ndarray, device: torch.device, progress: Progress
) -> dict[str, np.ndarray]:
    """For each method, the weights (S, rates, rounds + 1, d) from round 0. `original` has that one round only."""
    x, y = (torch.tensor(array, dtype=torch.float32, device=device) for array in (rows.x_train, rows.y_train))
    clients = Clients.deal(x, y, spec.clients, spec.seeds)
    seeds = torch.arange(spec.repeats, device=device)[:, None, None]
    forgotten = torch.tensor(requests, device=device)[seeds, clients.rows] & clients.present

    def history(objective: Objective, start: Tensor, rounds: int, step_size: float, part: Progress) -> Tensor:
        steps = fedavg(clients, objective, start, rounds=rounds, local_steps=spec.local_steps, step_size=step_size)
        return torch.stack([start, *(next(steps) for _ in part.each(range(rounds)))])

    training, unlearning = progress.split(spec.rounds, len(objectives.METHODS) * spec.unlearning_rounds)
    # The original, then one retraining a rate.
    kept = torch.cat([clients.present, clients.present & ~forgotten], dim=-1)
    blank = torch.zeros(spec.repeats, x.shape[1], kept.shape[-1], device=device)
    objective = objectives.training(clients, kept, spec.l2)
    trained = history(objective, blank, spec.rounds, spec.learning_rate, training.named("Training and retraining"))
    original = trained[-1, :, :, :1].expand(-1, -1, len(spec.rates))
    histories = {"original": original[None], "retrain": trained[..., 1:]}
    for (name, method), part in unlearning.named("Unlearning").each(list(objectives.METHODS.items())):
        objective = method(clients, forgotten, original)
        histories[name] = history(objective, original, spec.unlearning_rounds, spec.unlearning_step, part)
    return {name: weights.permute(1, 3, 0, 2).contiguous().cpu().numpy() for name, weights in histories.items()}


def compute(spec: UnlearnSpec, device: torch.device, _checkpoints: Checkpoints, progress: Progress) -> Findings:
    data, (running, scoring) = prepare(spec, load_table(spec.dataset)), progress.split(3, 1)
    requests = draw_requests(spec, len(data.y_train))
    histories = run_methods(spec, data, requests, device, running)
    rows = []
    for (r, rate), _ in scoring.named("Scoring").each(list(enumerate(spec.rates))):
        at_rate = {name: weights[:, r] for name, weights in histories.items()}
        rows += [row.placed(rate=rate) for row in _score_rate(spec, data, requests[:, :, r], at_rate)]
    people = requests[0].sum(axis=0).tolist()
    return Findings(rows, {"train_rows": len(data.y_train), "forgotten_rows": people})


def _score_rate(spec: UnlearnSpec, data: Rows, forgotten: np.ndarray, histories: dict[str, np.ndarray]) -> list[Row]:
    """Each seed's outcome, and the outcome and curve of all seeds together."""
    outcomes, curves = [], []
    for s, seed in enumerate(spec.seeds):
        request = Request(data.x_test, data.y_test, data.x_train[forgotten[s]], histories["retrain"][s, -1])
        outcomes += [row.placed(method="constant", seed=seed) for row in request.fidelity(np.ones(len(data.y_test)))]
        for method, weights in histories.items():
            outcomes += [row.placed(method=method, seed=seed) for row in request.outcome(weights[s, -1])]
            if method != "original":
                curves += [row.placed(method=method) for row in request.curve(weights[s])]
    distinct = int(forgotten.any(axis=0).sum())
    pooled = [replace(row, n=distinct) if row.metric == "residual" else row for row in stats.pool(outcomes + curves)]
    return pooled + outcomes
