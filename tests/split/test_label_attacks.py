import math
from copy import deepcopy
from dataclasses import replace

import pytest
import torch
from torch.nn.functional import cross_entropy, one_hot

from core.base.progress import Progress
from core.engine.tensors import generator
from core.results.checkpoints import Checkpoints
from core.split.engine.batches import pixels
from core.split.engine.gradients import collect
from core.split.engine.label_attacks import guess_rows, read_labels, read_without_gradients
from core.split.engine.probes import Evidence
from core.split.engine.training import play_round, train
from core.split.parts import PROBES

from .reference import CUTS, assert_same

COUNT = 1000
IN_GROUP = torch.arange(10) >= 5


@pytest.fixture(scope="module")
def planted():
    """Each class has a direction. The second group's gradients share one more, which also makes them longer."""
    random = generator("planted")
    labels = torch.randint(10, (COUNT,), generator=random)
    directions = torch.randn(11, 4, 8, 8, generator=random)
    noise = torch.randn(COUNT, 4, 8, 8, generator=random)
    return noise + directions[labels] + 2 * directions[10] * IN_GROUP[labels][:, None, None, None], labels


def every_attack(gradients, labels):
    rows = read_labels(Evidence(gradients), labels, IN_GROUP, ("published", "strong"), (100, 700))
    assert {row["attack"] for row in rows} == {"norm", "direction", "probe"}
    return rows


def test_every_attack_finds_a_planted_leak(planted):
    for row in every_attack(*planted):
        assert row.value > 0.9, row


def test_every_attack_falls_to_chance_on_shuffled_labels(planted):
    gradients, labels = planted
    for row in every_attack(gradients, labels[torch.randperm(COUNT, generator=generator("shuffle"))]):
        chance, deviation = (0.1, 0.3) if row.metric == "label_accuracy" else (0.5, math.sqrt(1 / 3))
        assert abs(row.value - chance) < 3.5 * deviation / math.sqrt(row.n), row


def test_a_probe_that_reads_every_class_also_reads_every_group(planted, monkeypatch):
    gradients, labels = planted
    truth = labels[700:]
    same_group = IN_GROUP[truth][:, None] == IN_GROUP
    # The right class scores highest, and the other classes of its group lowest.
    scores = 2.0 * one_hot(truth, 10) - same_group.float()
    monkeypatch.setitem(PROBES, "strong", replace(PROBES["strong"], function=lambda *_: {700: scores}))
    rows = read_labels(Evidence(gradients), labels, IN_GROUP, ("strong",), (700,))
    assert {row.metric: row.value for row in rows if row["attack"] == "probe"} == {"label_accuracy": 1, "label_auc": 1}


def test_real_gradients_leak_their_labels_and_not_shuffled_ones(training, trained):
    gradients = collect(training(), trained(), "training", (4,), Progress())

    def read(labels):
        rows = read_labels(Evidence(gradients.at[4]), labels, IN_GROUP, ("strong",), (84,))
        return next(row for row in rows if row["attack"] == "probe" and row.metric == "label_accuracy")

    assert read(gradients.labels).low > 0.5
    assert read(gradients.labels[torch.randperm(120, generator=generator("shuffle"))]).low < 0.1


def test_one_pass_collects_the_gradient_that_each_cut_would_send(training, trained, digits):
    gradients, network = collect(training(), trained(), "finished", CUTS, Progress()), deepcopy(trained().network)
    for cut in CUTS:
        received = network[:cut](pixels(digits.x_test)).detach().requires_grad_()
        cross_entropy(network[cut:](received), digits.y_test, reduction="sum").backward()
        torch.testing.assert_close(gradients.at[cut], received.grad, rtol=1e-3, atol=1e-6)


def test_a_replayed_round_is_the_round_that_was_trained(training, trained):
    replayed = deepcopy(trained("fl").midway)
    assert sum(map(len, play_round(training("fl"), replayed, 1))) == 120
    assert_same(replayed, trained("fl").network)


def accuracy(rows):
    (row,) = (row for row in rows if row.metric == "label_accuracy")
    return row


def test_the_baseline_reads_planted_activations_and_nothing_in_noise(planted):
    activations, labels = planted
    noise = torch.randn(activations.shape, generator=generator("noise"))
    assert accuracy(read_without_gradients(activations, labels, IN_GROUP, (700,))).value > 0.9
    assert accuracy(read_without_gradients(noise, labels, IN_GROUP, (700,))).low < 0.1


def test_a_probe_that_has_both_beats_one_that_has_either(planted):
    """The gradients tell the label's half, and the activations its place within that half."""
    _, labels = planted
    random = generator("both")
    gradients, activations = (
        torch.randn(5, 4, 4, 4, generator=random)[part] + torch.randn(COUNT, 4, 4, 4, generator=random)
        for part in (labels // 5, labels % 5)
    )
    alone, both = (
        accuracy(read_labels(Evidence(gradients, held), labels, IN_GROUP, ("strong",), (700,)))
        for held in (None, activations)
    )
    assert alone.high < 0.6
    assert accuracy(read_without_gradients(activations, labels, IN_GROUP, (700,))).high < 0.6
    assert both.value > 0.95


def test_the_guess_for_two_equal_classes_is_a_half_whichever_images_are_scored(digits):
    labels = torch.tensor([0] * 90 + [1] * 90)
    data = replace(digits, y_train=labels[:120], y_test=labels[120:], in_group=torch.tensor([False, True]))
    assert [row.value for row in guess_rows(data)] == [0.5, 0.5]


def test_the_attackers_images_are_those_that_its_gradients_belong_to(training, digits):
    run = training(shift=0)
    trained = train(run, Checkpoints(), Progress())
    torch.testing.assert_close(collect(run, trained, "finished", (2,), Progress()).images, pixels(digits.x_test))
    sent = collect(run, trained, "training", (2,), Progress())
    nearest = torch.cdist(sent.images.flatten(1), pixels(digits.x_train).flatten(1)).argmin(dim=1)
    assert torch.equal(digits.y_train[nearest], sent.labels)
