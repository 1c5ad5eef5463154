"""Split and federated training as the textbooks write them: two halves, two optimisers, a copy for each client."""

from copy import deepcopy

import torch
from torch.nn.functional import cross_entropy

from core.split.engine.batches import augment, partition, pixels, shuffled_batches

CUTS = (1, 2, 3, 4)


def batches(training, round_, client, share):
    order, spec, data = training.random("order", round_, client), training.spec, training.data
    for batch in shuffled_batches(share, spec.batch_size, order):
        yield pixels(augment(data.x_train[batch], spec.shift, data.mirrors, order)), data.y_train[batch]


def adam(module, training):
    return torch.optim.Adam(module.train().parameters(), training.spec.learning_rate, fused=True)


def split_turn(training, client, server, turn):
    """Only the activations go there, and only their gradient comes back."""
    optimisers = adam(client, training), adam(server, training)
    for images, labels in turn:
        activations = client(images)
        received = activations.detach().requires_grad_()
        cross_entropy(server(received), labels).backward()
        activations.backward(received.grad)
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()


def whole_turn(training, network, turn):
    optimiser = adam(network, training)
    for images, labels in turn:
        optimiser.zero_grad()
        cross_entropy(network(images), labels).backward()
        optimiser.step()


def average_into(module, copies, shares):
    images = sum(map(len, shares))
    for name, tensor in module.state_dict().items():
        if tensor.is_floating_point():
            tensor.zero_()
            for copy, share in zip(copies, shares, strict=True):
                tensor.add_(copy.state_dict()[name], alpha=len(share) / images)


def train(training, cut, averaged, turns=None):
    """`averaged` names the halves that each client copies. A cut of None trains the network whole."""
    spec, network = training.spec, training.new_network()
    shares = partition(training.data.y_train, spec.clients, spec.skew, training.seed)
    halves = {"client": network[: cut or 1], "server": network[cut or 1 :]}
    for round_ in range(spec.rounds):
        order, copies = turns(round_) if turns else range(spec.clients), {name: [] for name in averaged}
        for index in order:
            own = {name: deepcopy(half) if name in averaged else half for name, half in halves.items()}
            turn = batches(training, round_, index, shares[index])
            if cut:
                split_turn(training, own["client"], own["server"], turn)
            else:
                whole_turn(training, torch.nn.Sequential(*own.values()), turn)
            for name in averaged:
                copies[name].append(own[name])
        for name in averaged:
            average_into(halves[name], copies[name], [shares[index] for index in order])
    return network


def assert_same(first, second):
    for (name, ours), theirs in zip(first.state_dict().items(), second.state_dict().values(), strict=True):
        if ours.is_floating_point():
            torch.testing.assert_close(ours, theirs, rtol=0, atol=1e-6, msg=name)
