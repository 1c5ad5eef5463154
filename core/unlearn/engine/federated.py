"""This module holds the answers to a request of a model that FedAvg trains: logistic regression or the MLP.

Trials, cases, methods and step sizes run as one tensor program. Its weights are copied to the host once, at its end.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from ...base.progress import Progress
from ..parts import GRADIENT_METHODS, METHODS
from ..spec import TUNED
from .federation import Clients, LocalSteps, Objective, Round, fedavg, layer_lengths
from .methods import ERASER_INTERVAL, Training, eraser_steps
from .networks import Linear, Network, Perceptron
from .newton import newton_step
from .objectives import Unlearning, training
from .outcomes import FLOAT, Outcome, Outcomes, Predict
from .plain import unlearn_plainly
from .private import train_privately
from .requests import Request, Trial
from .standard import Standard, first_round, schedule
from .tuning import Tuner

SPREAD = 3  # between one step size and the next
HELD = {"cpu": 2**21, "mps": 2**25, "cuda": 2**28}  # numbers in the largest tensors of a batch of trials
REBUILDING = ("retrain", "federaser", "shrink")  # These rebuild the model, so no rule stops them.
WITH_THE_RETAINED = (*REBUILDING, "finetune")  # A client that has no rows left takes no part in these.


@dataclass(frozen=True)
class Paths:
    """This class holds some methods' weights after each round, at each step size, on the host."""

    methods: Sequence[str]
    weights: Tensor  # (rounds + 1, W, K, methods, cases, p)
    numbers: int  # that a client sends and receives in a round
    seconds: float  # for one round of one model
    step_sizes: Sequence[float] = ()
    untuned: int = 0  # among the step sizes
    tuned: np.ndarray | None = None  # (W, cases, methods, 2), the round and the step size that tuning chose


@dataclass(frozen=True)
class Trained:
    initial: Tensor  # (W, 1, p)
    history: Tensor  # (rounds + 1, W, 1, p), of the original
    lengths: Tensor  # (rounds, W, C, layers), of the original's updates
    retrained: list[Paths]  # A sweep has none.

    @property
    def original(self) -> Tensor:
        return self.history[-1]


def logistic(request: Request, device: torch.device) -> "Federated":
    return Federated(Linear(request.data.train.x.shape[1]), request, device)


def mlp(request: Request, device: torch.device) -> "Federated":
    return Federated(Perceptron(request.data.train.x.shape[1], request.spec.hidden), request, device)


class Federated:
    def __init__(self, network: Network, request: Request, device: torch.device) -> None:
        self.network, self.request, self.spec, self.device = network, request, request.spec, device
        self.x, self.y = self._tensor(request.data.train.x), self._tensor(request.data.train.y)
        self.kept = network.reading(self._tensor(np.stack([case.features for case in request.cases])))  # (cases, p)
        self.methods = [name for name in GRADIENT_METHODS if name in self.spec.chosen_methods]
        self.tuner = Tuner(request, device) if self.spec.tunes else None
        self.tries = self.spec.step_sizes if self.tuner else 1

    @property
    def batch(self) -> int:
        (rows, features), models = self.x.shape, self.tries * len(self.methods) * len(self.kept)
        return max(1, HELD[self.device.type] // max(rows * max(models, features), self.spec.rounds * self.kept.numel()))

    def retrain(self, trials: Sequence[Trial]) -> list[list[Outcome]]:
        (paths,) = self._train(self._clients(trials), trials, Progress()).retrained
        return [
            [self._outcome(paths, "retrain", paths.weights[:, w, 0, 0, q], trial, q) for q in range(len(self.kept))]
            for w, trial in enumerate(trials)
        ]

    def unlearn(self, trials: Sequence[Trial], progress: Progress) -> list[list[Outcomes]]:
        clients, (training_part, unlearning_part) = self._clients(trials), progress.split(1, 2 * self.tries)
        trained = self._train(clients, trials, training_part)
        families = [*trained.retrained, *self._fast_paths(clients, trials, trained, unlearning_part)]
        originals, prevented = trained.original[:, 0].cpu(), dict(self._ways_to_train(clients, trials, trained))

        def outcomes(w: int, trial: Trial, q: int) -> Outcomes:
            found = {("", "original"): Outcome(self._predictor(originals[w]))}
            for paths in families:
                found |= self._ends(paths, w, trial, q, found["", "original"].predict)
            for name, weights in prevented.items():
                model = originals[w] if self.request.cases[q].is_idle(name) else weights[w, q]
                found["", name] = Outcome(self._predictor(model), facts=self._facts(name, q))
            for name in self.request.functions:
                if ("", name) not in found:
                    module, initial = (self.network.module(each[w, 0]) for each in (trained.original, trained.initial))
                    kept = Training(initial, trained.lengths[:, w])
                    found["", name] = unlearn_plainly(name, module, kept, self.request, trial, q)
            return found

        return [[outcomes(w, trial, q) for q in range(len(self.kept))] for w, trial in enumerate(trials)]

    audit = unlearn

    def _tensor(self, array: object) -> Tensor:
        return torch.tensor(array, dtype=torch.float32, device=self.device)

    def _clients(self, trials: Sequence[Trial]) -> Clients:
        return Clients.partition(self.network, self.x, self.y, [trial.owners for trial in trials], self.spec.clients)

    def _train(self, clients: Clients, trials: Sequence[Trial], progress: Progress) -> Trained:
        """Train the original model and each case's retraining, all from the trial's initial weights."""
        spec, started, layers = self.spec, time.perf_counter(), self.network.layers.to(self.device)
        models = 1 if self.request.tries else 1 + len(self.kept)
        rows = clients.hold(np.stack([np.vstack([trial.present, trial.retained])[:models] for trial in trials]))
        kept = torch.cat([torch.ones_like(self.kept[:1]), self.kept])[:models]
        initial = torch.stack([self.network.initial(trial.seed)[None] for trial in trials]).to(self.device)
        steps = LocalSteps(clients, training(clients, rows, spec.l2), kept[None], spec.local_steps)
        rounds = fedavg([steps], initial * kept, [spec.learning_rate] * spec.rounds, spec.server_momentum)
        history, lengths = [(initial * kept)[:, None]], []
        for _, each in zip(progress.each(range(spec.rounds)), rounds, strict=True):
            history.append(each.weights)
            lengths.append(layer_lengths(each.updates[:, :, 0, 0], layers))
        weights = torch.stack(history)
        retrained = [_paths(["retrain"], weights[..., 1:, :], started)] if models > 1 else []
        without_original = [replace(each, seconds=each.seconds * (models - 1) / models) for each in retrained]
        return Trained(initial, weights[:, :, 0, :1], torch.stack(lengths), without_original)

    def _strength(self, method: str) -> Tensor:
        return self._tensor([[case.strength(method)] for case in self.request.cases])

    def _facts(self, method: str, q: int) -> dict[str, float]:
        """Say what tuning chose for a method, and what guarantee that gives."""
        case = self.request.cases[q]
        facts = {"epsilon": case.strength(method)} if method == "dp_sgd" else {}
        if method in case.strengths:
            facts |= {"did_nothing": float(case.is_idle(method)), "chosen_strength": case.strengths[method] or 0}
        return facts

    def _ways_to_train(
        self, clients: Clients, trials: Sequence[Trial], trained: Trained
    ) -> Iterator[tuple[str, Tensor]]:
        """Yield the weights (W, cases, p) of each way to train, on the host. Cases with one strength share a model."""
        for name in (name for name in self.spec.chosen_methods if METHODS[name].beforehand):
            strengths, which = np.unique([case.strength(name) for case in self.request.cases], return_inverse=True)
            if name == "dp_sgd":
                weights = train_privately(self.request, clients, trials, trained.initial, strengths.tolist())
            else:
                weights = torch.cat([trained.history[min(round(each), self.spec.rounds)] for each in strengths], dim=1)
            yield name, weights.cpu()[:, which]

    def _fast_paths(
        self, clients: Clients, trials: Sequence[Trial], trained: Trained, progress: Progress
    ) -> Iterator[Paths]:
        present = clients.hold(np.stack([trial.present[None] for trial in trials]))
        forgotten = clients.hold(np.stack([trial.forgotten for trial in trials]))
        unlearning = Unlearning(clients, present, forgotten, trained.original, self.spec.l2, self._strength)
        descending, scrubbing = progress.split(2, 1)
        if self.methods:
            objective = Objective.side_by_side([getattr(unlearning, method)() for method in self.methods])
            yield self._descend(self.methods, [objective], unlearning, trials, descending)
        if "scrub" in self.spec.chosen_methods:
            yield self._descend(["scrub"], unlearning.scrub(), unlearning, trials, scrubbing)
        if "federaser" in self.spec.chosen_methods:
            yield self._erase(unlearning, trained)
        if "shrink" in self.spec.chosen_methods:
            yield self._shrink(unlearning)
        if "newton" in self.spec.chosen_methods:
            yield self._newton(unlearning, trials)

    def _descend(
        self,
        methods: Sequence[str],
        objectives: Sequence[Objective],
        unlearning: Unlearning,
        trials: Sequence[Trial],
        progress: Progress,
    ) -> Paths:
        spec, middle, started = self.spec, (self.tries - 1) // 2, time.perf_counter()
        factors, kept = [SPREAD ** (index - middle) for index in range(self.tries)], self.kept.repeat(len(methods), 1)
        start, step_sizes = unlearning.original * kept, self._tensor(factors)[:, None, None] * kept
        phases = [LocalSteps(unlearning.clients, each, step_sizes, spec.local_steps) for each in objectives]
        history = _history(start, fedavg(phases, start, schedule(spec)), spec.unlearning_rounds, progress)
        sizes = [spec.unlearning_step * factor for factor in factors]
        return self._tuned(
            replace(_paths(methods, history, started), step_sizes=sizes, untuned=middle), history, trials
        )

    def _erase(self, unlearning: Unlearning, trained: Trained) -> Paths:
        spec, lengths, started = self.spec, trained.lengths[::ERASER_INTERVAL], time.perf_counter()
        steps = LocalSteps(unlearning.clients, unlearning.retrain(), self.kept[None], eraser_steps(spec))
        start = trained.initial * self.kept
        rounds = fedavg([steps], start, [spec.learning_rate] * len(lengths), spec.server_momentum, lengths)
        return _paths(["federaser"], _history(start, rounds, len(lengths), Progress()), started)

    def _shrink(self, unlearning: Unlearning) -> Paths:
        spec, start, started = self.spec, unlearning.original * self.kept, time.perf_counter()
        steps = LocalSteps(unlearning.clients, unlearning.retrain(), self.kept[None], spec.local_steps)
        rounds = fedavg([steps], self._strength("shrink") * start, [spec.learning_rate] * spec.shrink_rounds)
        return _paths(["shrink"], _history(start, rounds, spec.shrink_rounds, Progress()), started)

    def _newton(self, unlearning: Unlearning, trials: Sequence[Trial]) -> Paths:
        """Take even parts of the whole Newton step. A client gets the weights, and sends the Hessian's triangle too."""
        spec, d, started = self.spec, self.x.shape[1], time.perf_counter()
        step = newton_step(unlearning, 1 / (spec.learning_rate * spec.rounds * spec.local_steps))
        sizes = [(k + 1) / self.tries for k in range(self.tries)]
        moves = self._tensor(sizes)[:, None, None] * step[:, None]
        history = unlearning.original[:, None] + torch.stack([torch.zeros_like(moves), moves])
        paths = _paths(["newton"], history, started)
        paths = Paths(
            ["newton"], paths.weights, 2 * d + d * (d + 1) // 2, paths.seconds * self.tries, sizes, self.tries - 1
        )
        return self._tuned(paths, history, trials)

    def _tuned(self, paths: Paths, history: Tensor, trials: Sequence[Trial]) -> Paths:
        if not self.tuner:
            return paths
        return replace(paths, tuned=self.tuner.choices(history.view(paths.weights.shape), trials).cpu().numpy())

    def _ends(self, paths: Paths, w: int, trial: Trial, q: int, original: Predict) -> Outcomes:
        """End each method after all its rounds or by the stopping rule and, if it was tuned, also where that chose."""
        weights, found = paths.weights[:, w, :, :, q], {}  # (rounds + 1, K, methods, p)
        standard = Standard(self.request, trial.forgotten[q])
        for m, method in enumerate(paths.methods):
            path, stopped = weights[:, paths.untuned, m], None
            if self.request.cases[q].is_idle(method):
                path = path[:1]
            elif self.spec.stops and method not in REBUILDING:
                end = first_round(standard.stops(self._predictor(path), original))
                path, stopped = path[: 1 + (end or len(path))], end is not None
            outcome = self._outcome(paths, method, path, trial, q)
            found["", method] = replace(outcome, stopped=stopped, facts=self._facts(method, q))
            if paths.tuned is not None:
                last, k = paths.tuned[w, q, m]
                facts = {"did_nothing": float(last == 0), "step_size": paths.step_sizes[k] if last else 0.0}
                found[TUNED, method] = replace(
                    self._outcome(paths, method, weights[: last + 1, k, m], trial, q), facts=facts
                )
        return found

    def _outcome(self, paths: Paths, method: str, path: Tensor, trial: Trial, q: int) -> Outcome:
        """Return the outcome of a path of weights. One that ends early stays at its end."""
        rows = trial.retained[q] if method in WITH_THE_RETAINED else trial.present
        sent = FLOAT * paths.numbers * int(np.count_nonzero(np.bincount(trial.owners[rows])))
        replay, rounds = self._predictor(path), np.arange(len(paths.weights)).clip(max=len(path) - 1)
        return Outcome(self._predictor(path[-1]), lambda x: replay(x)[rounds], sent, paths.seconds, len(path) - 1)

    def _predictor(self, weights: Tensor) -> Predict:
        """Return the function of one model (p,), or of several (rounds, p)."""
        models, shape = torch.atleast_2d(weights).clone(), (*weights.shape[:-1], -1)
        return lambda x: self.network.logits(models, torch.from_numpy(x).T).numpy().reshape(shape)


def _history(start: Tensor, rounds: Iterator[Round], count: int, progress: Progress) -> Tensor:
    """Return the weights (rounds + 1, W, K, V, p)."""
    after = [each.weights for _, each in zip(progress.each(range(count)), rounds, strict=True)]
    return torch.stack([start[:, None].expand_as(after[0]), *after])


def _paths(methods: Sequence[str], history: Tensor, started: float) -> Paths:
    weights = history.unflatten(3, (len(methods), -1)).cpu()  # This waits for the device.
    return Paths(methods, weights, 2 * weights.shape[-1], (time.perf_counter() - started) / weights[1:, ..., 0].numel())
