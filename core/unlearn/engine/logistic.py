"""This module holds logistic regression's answers to a request.

Trials, cases, methods and step sizes run as one tensor program.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ...work import Progress
from ..parts import GRADIENT_METHODS, METHODS
from ..spec import UNTUNED
from . import tuning
from .federation import Clients, Objective, fedavg
from .newton import newton_step
from .objectives import Unlearning, training
from .outcomes import FLOAT, Outcome, Outcomes
from .plain import unlearn_plainly
from .requests import Request, Trial

SPREAD = 3  # between one step size and the next
CELLS = {"cpu": 2**21, "mps": 2**25, "cuda": 2**28}  # logits held at once. A CPU is fastest with them in its cache.


@dataclass(frozen=True)
class Paths:
    """This class holds some methods' weights after each round, at each step size."""

    methods: Sequence[str]
    weights: Tensor  # (rounds + 1, W, K, methods, cases, d)
    step_sizes: Sequence[float]
    untuned: int  # among the step sizes
    numbers: int  # that a client sends and receives in a round
    seconds: float  # for one round of one model


class Logistic:
    def __init__(self, request: Request, device: torch.device) -> None:
        self.request, self.spec, self.device = request, request.spec, device
        train, validation = request.data.train, request.data.validation
        self.x, self.y = self._tensor(train.x), self._tensor(train.y)
        self.features = self._tensor(np.stack([case.features for case in request.cases]))  # (cases, d)
        self.methods = [name for name in GRADIENT_METHODS if name in self.spec.chosen_methods]
        self.tries = self.spec.step_sizes if self.spec.tune else 1
        self.train = tuning.Sample.of(self.x, self.y)
        self.validation = tuning.Sample.of(self._tensor(validation.x), self._tensor(validation.y))
        peers = request.group.holds(validation) if request.group else None
        usable = peers is not None and len(np.unique(validation.y[peers])) == 2
        self.unseen = self.validation[torch.tensor(peers, device=device)] if usable else self.validation

    @property
    def batch(self) -> int:
        models = self.tries * len(self.methods) * len(self.features)
        return max(1, CELLS[self.device.type] // (len(self.x) * max(models, self.x.shape[1])))

    def retrain(self, trials: Sequence[Trial]) -> list[list[Outcome]]:
        paths = self._train(self._clients(trials), trials, Progress())[1]
        return [
            [self._retrained(paths, w, trial, q) for q in range(len(self.features))] for w, trial in enumerate(trials)
        ]

    def unlearn(self, trials: Sequence[Trial], progress: Progress) -> list[list[Outcomes]]:
        clients, (training_part, unlearning_part) = self._clients(trials), progress.split(1, 2 * self.tries)
        original, retrained = self._train(clients, trials, training_part)
        present = clients.hold(np.stack([trial.present[None] for trial in trials]))
        forgotten = clients.hold(np.stack([trial.forgotten for trial in trials]))
        unlearning = Unlearning(clients, present, forgotten, original, self.spec.l2)
        families = [self._descend(unlearning, unlearning_part)] if self.methods else []
        if "newton" in self.spec.chosen_methods:
            families.append(self._newton(unlearning))
        others = [name for name in self.spec.chosen_methods if name not in (*GRADIENT_METHODS, "newton")]

        def outcomes(w: int, trial: Trial, q: int) -> Outcomes:
            nothing = Outcome(original[w, 0].cpu().numpy().__rmatmul__)
            found = {("", "original"): nothing, ("", "retrain"): self._retrained(retrained, w, trial, q)}
            for paths in families:
                found |= self._stop(paths, w, trial, q)
            for name in others:
                if function := METHODS[name].function:
                    found["", name] = unlearn_plainly(function, as_module(original[w, 0]), self.request, trial, q)
            return found

        return [[outcomes(w, trial, q) for q in range(len(self.features))] for w, trial in enumerate(trials)]

    def _tensor(self, array: object) -> Tensor:
        return torch.tensor(array, dtype=torch.float32, device=self.device)

    def _clients(self, trials: Sequence[Trial]) -> Clients:
        return Clients.partition(self.x, self.y, [trial.owners for trial in trials], self.spec.clients)

    def _history(
        self, clients: Clients, objective: Objective, start: Tensor, step_sizes: Tensor, rounds: int, progress: Progress
    ) -> tuple[Tensor, float]:
        """Return the weights (rounds + 1, W, K, V, d), and the seconds for one round of one model."""
        started = time.perf_counter()
        steps = fedavg(clients, objective, start, step_sizes, rounds, self.spec.local_steps)
        after = [next(steps) for _ in progress.each(range(rounds))]
        history = torch.stack([start[:, None].expand_as(after[0]), *after])
        return history, _since(started, history) / history[1:, ..., 0].numel()

    def _train(self, clients: Clients, trials: Sequence[Trial], progress: Progress) -> tuple[Tensor, Paths]:
        """Return the original model (W, 1, d), and each case's retraining."""
        spec, d = self.spec, self.x.shape[1]
        rows = clients.hold(np.stack([np.vstack([trial.present, trial.retained]) for trial in trials]))
        step_sizes = spec.learning_rate * torch.cat([self.features.new_ones(1, d), self.features])[None]
        blank = self.x.new_zeros(len(trials), rows.shape[2], d)
        objective = training(clients, rows, spec.l2)
        history, seconds = self._history(clients, objective, blank, step_sizes, spec.rounds, progress)
        retrained = Paths(["retrain"], history[:, :, :, None, 1:], [spec.learning_rate], 0, 2 * d, seconds)
        return history[-1, :, 0, :1], retrained

    def _descend(self, unlearning: Unlearning, progress: Progress) -> Paths:
        spec, middle = self.spec, (self.tries - 1) // 2
        sizes = [spec.unlearning_step * SPREAD ** (index - middle) for index in range(self.tries)]
        objective = Objective.side_by_side([getattr(unlearning, method)() for method in self.methods])
        features = self.features.repeat(len(self.methods), 1)
        start, step_sizes = unlearning.original * features, self._tensor(sizes)[:, None, None] * features
        history, seconds = self._history(
            unlearning.clients, objective, start, step_sizes, spec.unlearning_rounds, progress
        )
        weights = history.unflatten(3, (len(self.methods), -1))
        return Paths(self.methods, weights, sizes, middle, 2 * self.x.shape[1], seconds)

    def _newton(self, unlearning: Unlearning) -> Paths:
        """Its step sizes are even parts of the whole step. A client gets the weights, and sends a triangle too."""
        spec, d, started = self.spec, self.x.shape[1], time.perf_counter()
        step = newton_step(unlearning, 1 / (spec.learning_rate * spec.rounds * spec.local_steps))
        seconds, sizes = _since(started, step) / step[..., 0].numel(), [(k + 1) / self.tries for k in range(self.tries)]
        moves = self._tensor(sizes)[:, None, None, None] * step[:, None, None]
        weights = unlearning.original[:, None, None] + torch.stack([torch.zeros_like(moves), moves])
        return Paths(["newton"], weights, sizes, self.tries - 1, 2 * d + d * (d + 1) // 2, seconds)

    def _retrained(self, paths: Paths, w: int, trial: Trial, q: int) -> Outcome:
        return _outcome(paths, paths.weights[:, w, 0, 0, q], np.unique(trial.owners[trial.retained[q]]).size, {})

    def _stop(self, paths: Paths, w: int, trial: Trial, q: int) -> Outcomes:
        """Stop each method at its set step size and rounds and, if the run tunes, also where tuning stops it."""
        weights, found = paths.weights[:, w, :, :, q], {}  # (rounds + 1, K, methods, d)
        stops = self._tune(weights, trial.forgotten[q]) if self.spec.tune else []
        for m, method in enumerate(paths.methods):
            rows = trial.retained[q] if method == "finetune" else trial.present
            clients = int(np.count_nonzero(np.bincount(trial.owners[rows])))
            found[UNTUNED if self.spec.tune else "", method] = _outcome(
                paths, weights[:, paths.untuned, m], clients, {}
            )
            if stops:
                last, k = stops[m]
                facts = {"did_nothing": float(last == 0), "step_size": paths.step_sizes[k] if last else 0.0}
                found["", method] = _outcome(paths, weights[: last + 1, k, m], clients, facts)
        return found

    def _tune(self, weights: Tensor, forgotten: np.ndarray) -> list[tuple[int, int]]:
        if self.spec.forget == "columns":
            return tuning.choose(tuning.validation_loss(weights, self.validation), tuning.TIE)
        gone = self.train[torch.from_numpy(np.flatnonzero(forgotten)).to(self.device)]
        gaps = tuning.loss_gap(weights, gone, self.unseen, self.validation)
        return tuning.choose(gaps, tuning.gap_error(weights[0, 0, 0], gone, self.unseen))


def as_module(weights: Tensor) -> nn.Module:
    """Return the model with those weights as a torch module, which maps rows (n, d) to logits (n,)."""
    layer = nn.utils.skip_init(nn.Linear, len(weights), 1, bias=False, device=weights.device)
    layer.weight.data.copy_(weights)
    return nn.Sequential(layer, nn.Flatten(0))


def _outcome(paths: Paths, path: Tensor, clients: int, facts: dict[str, float]) -> Outcome:
    """A path that ends early stays at its end."""
    weights, rounds = path.cpu().numpy().copy(), np.arange(len(paths.weights)).clip(max=len(path) - 1)
    return Outcome(
        weights[-1].__rmatmul__,
        lambda x: (weights @ x.T)[rounds],
        FLOAT * paths.numbers * clients,
        paths.seconds,
        facts,
    )


def _since(started: float, last: Tensor) -> float:
    last.flatten()[-1].item()  # waits for the device
    return time.perf_counter() - started
