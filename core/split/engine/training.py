"""This module holds the ways to train the network.

Cutting a network changes no number in its training, so the halves run as one and the defences act on the tensors
between them. The methods then differ only in which stages are averaged over the clients after a round, and which are
handed on from client to client. Adam's state lasts one client's turn, for both halves alike. This is what makes SFLV1
equal to FedAvg, and one undefended training good for all four cuts. Only the method `sflv1_reset` departs from it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ...base import stats
from ...base.errors import LeaklabError
from ...base.progress import Progress
from ...engine.tensors import generator
from ...results import Findings, Row
from ...results.checkpoints import Checkpoints
from ..parts import METHODS
from ..spec import SplitSpec
from .batches import DeviceImages, augment, inference_batch, partition, pixels, shuffled_batches
from .defences import Defence
from .network import build_network, export_weights, import_weights, in_bfloat16, initialise

WARM_UP = 0.15  # share of a one-cycle schedule spent rising


@dataclass(frozen=True)
class Training:
    """This class holds one training run: whose images, by which method, behind which defence."""

    spec: SplitSpec
    data: DeviceImages
    seed: int
    method: str
    cut: int = 1  # matters only to a defence, and to a method that depends on the cut
    defence: Defence = field(default_factory=Defence)

    @property
    def name(self) -> str:
        return f"{self.seed}-{self.method}-cut{self.cut}-{self.defence.name}-{self.defence.strength}"

    def mixed_precision(self) -> torch.autocast:
        return torch.autocast(self.data.device.type, torch.bfloat16, enabled=in_bfloat16(self.spec, self.data.device))

    def random(self, *labels: object) -> torch.Generator:
        return generator(self.seed, *labels, device=self.data.device)

    def new_network(self) -> nn.Sequential:
        def build() -> nn.Sequential:
            return self.defence.built_in(build_network(self.spec, self.data.classes), self.cut)

        return initialise(build, self.data.device, self.seed, "network")


@dataclass(frozen=True)
class Trained:
    network: nn.Sequential
    midway: nn.Sequential  # as it entered the middle round
    rows: list[Row]  # test accuracy by round, and at the end


def step_size(done: float, peak: float, schedule: str) -> float:
    """Return the step size when the share `done` of the run is over."""
    return peak if schedule == "constant" else peak * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))


Tap = Callable[[int, Tensor], None]  # It gets a cut and the gradients sent back across it, or 0 and the images.


def backward(
    training: Training, network: nn.Sequential, images: Tensor, labels: Tensor, noise: torch.Generator, tap: Tap | None
) -> Tensor:
    """Pass one batch there and back. Leave the gradients on the weights that ask for them, and return the loss."""
    defence, x = training.defence, images
    penalty: Tensor | float = 0.0
    if tap:
        tap(0, images.detach())
    with training.mixed_precision():
        for cut, stage in enumerate(network[:-1], start=1):
            x = stage(x)
            if cut == training.cut and defence.strength:
                penalty = defence.penalty(images, x)
                x = defence.send(x, noise).view_as(x)  # a node of its own: the penalty's gradient is not sent
                x.register_hook(partial(defence.reply, in_group=training.data.in_group[labels], random=noise))
            if tap:
                x.register_hook(partial(tap, cut))
        loss = cross_entropy(network[-1](x), labels) + penalty
    loss.backward()
    return loss.detach()


def take_turn(
    training: Training, network: nn.Sequential, round_: int, client: int, share: Tensor, span: Progress, tap: Tap | None
) -> Iterator[Tensor]:
    """Make one client's pass over its images, yielding each batch's labels.

    `span` is the turn's place in the schedule.
    """
    spec, data = training.spec, training.data
    order, noise = training.random("order", round_, client), training.random("noise", round_, client)
    optimiser = torch.optim.Adam(network.train().parameters(), fused=True)
    for batch, step in span.each(shuffled_batches(share, spec.batch_size, order)):
        optimiser.param_groups[0]["lr"] = step_size(step.start + step.length / 2, spec.learning_rate, spec.schedule)
        images, labels = pixels(augment(data.x_train[batch], spec.shift, data.mirrors, order)), data.y_train[batch]
        optimiser.zero_grad()
        backward(training, network, images, labels, noise, tap)
        optimiser.step()
        if METHODS[training.method].resets:
            for parameter in network[training.cut :].parameters():
                del optimiser.state[parameter]
        yield labels


def play_round(training: Training, network: nn.Sequential, round_: int, tap: Tap | None = None) -> Iterator[Tensor]:
    """Train for one round (counted from 0), yielding each batch's labels. The same round always plays the same way."""
    spec, method = training.spec, training.method
    holders = 1 if method == "centralized" else spec.clients
    shares = partition(training.data.y_train, holders, spec.skew, training.seed, training.data.classes)
    averaged = METHODS[method].averaged
    stages = {"nothing": 0, "the client's half": training.cut, "everything": len(network)}[averaged]
    state = [tensor for tensor in network[:stages].state_dict().values() if tensor.is_floating_point()]
    start, mean = [tensor.clone() for tensor in state], [torch.zeros_like(tensor) for tensor in state]
    clients = list(range(len(shares)))
    if averaged == "the client's half":  # The one server half meets the clients in a new order each round.
        clients = torch.randperm(len(shares), generator=generator(training.seed, "turns", round_)).tolist()
    whole = Progress(start=round_ / spec.rounds, length=1 / spec.rounds)
    in_parallel = averaged == "everything"
    spans = [whole] * len(clients) if in_parallel else whole.split(*(len(shares[client]) for client in clients))
    for client, span in zip(clients, spans, strict=True):
        _assign(state, start)
        yield from take_turn(training, network, round_, client, shares[client], span, tap)
        for total, tensor in zip(mean, state, strict=True):
            total.add_(tensor, alpha=len(shares[client]) / len(training.data.y_train))
    _assign(state, mean)


def _assign(targets: list[Tensor], sources: list[Tensor]) -> None:
    for target, source in zip(targets, sources, strict=True):
        target.copy_(source)


@torch.no_grad()
def classify(training: Training, network: nn.Sequential) -> Tensor:
    """Return the network's answer for each test image, with the defence still on."""
    data, noise = training.data, training.random("test noise")
    client, server = network.eval()[: training.cut], network[training.cut :]
    with training.mixed_precision():
        scores = [
            server(training.defence.send(client(pixels(batch)), noise))
            for batch in data.x_test.split(inference_batch(data.device))
        ]
    logits = torch.cat(scores)
    if not logits.isfinite().all():
        raise LeaklabError("Training diverged; lower 'learning_rate' or the defence's strength.")
    return logits.argmax(dim=1)


def train(training: Training, checkpoints: Checkpoints, progress: Progress) -> Trained:
    """Train to the end, from the last round that was kept."""
    rounds, name = training.spec.rounds, f"training-{training.name}"
    network = training.new_network()
    kept = checkpoints.load(name) or Findings(weights=export_weights(network) | export_weights(network, "midway."))
    import_weights(network, kept.weights)
    for round_, part in list(progress.each(range(rounds)))[len(kept.rows) :]:
        seen = 0
        for labels in play_round(training, network, round_):
            seen += len(labels)
            part.reach(seen / len(training.data.y_train))
        weights = export_weights(network) | (export_weights(network, "midway.") if round_ + 1 == rounds // 2 else {})
        accuracy = stats.share("accuracy", (classify(training, network) == training.data.y_test).cpu())
        kept += Findings([accuracy.placed(round=round_ + 1)], weights=weights)
        checkpoints.save(name, kept)
    midway = import_weights(training.new_network(), kept.weights, "midway.")
    return Trained(network.eval(), midway, [*kept.rows, kept.rows[-1].placed(round=None)])
