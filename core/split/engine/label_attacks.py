"""In label leakage the attacker holds the images, and reads the labels from the gradients that come back.

`label_accuracy` is over all classes. `label_auc` is over two groups of them, such as vehicle and animal.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from ... import stats
from ...results import Findings, Row
from ...work import Progress
from ..parts import GROUP_ATTACKS, PROBES
from ..spec import PROBE_SHARE
from .gradients import collect
from .probes import TINY
from .training import Trained, Training


def attack_labels(
    training: Training, trained: Trained, stage: str, cuts: tuple[int, ...], progress: Progress
) -> Findings:
    collecting, attacking = progress.split(1, 4)
    gradients = collect(training, trained, stage, cuts, collecting)
    order = torch.randperm(len(gradients.labels), generator=training.random("probe split"), device=training.data.device)
    spec, labels, rows = training.spec, gradients.labels[order], []
    for cut, _ in attacking.each(cuts):
        found = read_labels(
            gradients.at.pop(cut)[order], labels, training.data.in_group, spec.chosen_probes, spec.labelled
        )
        rows += [row.placed(cut=cut, stage=stage) for row in found]
    return Findings(rows)


def read_labels(
    gradients: Tensor, labels: Tensor, in_group: Tensor, attackers: Sequence[str], labelled: Sequence[int]
) -> list[Row]:
    """Score every attack on the last 30% of the gradients. The labels of those reach no attack."""
    pool = round(PROBE_SHARE * len(labels))
    known, truth, group = labels[:pool], labels[pool:].cpu(), in_group.cpu()
    guesses = _label_rows(torch.bincount(known.cpu(), minlength=len(group)).expand(len(truth), -1), truth, group)
    rows = [row.placed(attack="guess") for row in guesses]
    if len(in_group[known].unique()) == 2:
        flat = gradients.flatten(1)
        for name, attack in GROUP_ATTACKS.items():
            found = _group_rows(attack.function(flat, in_group[known])[pool:], group[truth])
            rows += [row.placed(attack=name) for row in found]
    counts = sorted({min(count, pool) for count in labelled})
    for attacker in attackers:
        for count, scores in PROBES[attacker].function(gradients, known, len(truth), counts, len(group)).items():
            found = _label_rows(scores.cpu(), truth, group)
            rows += [row.placed(attack="probe", attacker=attacker, labelled=count) for row in found]
    return rows


def norm_attack(gradients: Tensor, known_in_group: Tensor) -> Tensor:
    """Score a gradient by its length. The known gradients say only which group has the longer ones.

    The authors fold the AUC at 0.5 after scoring, which would find a little leak in pure noise.
    """
    lengths: Tensor = gradients.norm(dim=1)
    longer = stats.auc("label_auc", lengths[: len(known_in_group)].cpu(), known_in_group.cpu()).value >= 0.5
    return lengths if longer else -lengths


def direction_attack(gradients: Tensor, known_in_group: Tensor) -> Tensor:
    """Score a gradient by its cosine with one gradient known to be of the group."""
    anchor = gradients[known_in_group.nonzero()[0, 0]]
    return gradients @ anchor / (gradients.norm(dim=1) * anchor.norm()).clamp(min=TINY)


def _label_rows(scores: Tensor, truth: Tensor, group: Tensor) -> list[Row]:
    accuracy = stats.share("label_accuracy", scores.argmax(dim=1) == truth)
    # Each group's best class, since a sum lets the group's wrong classes cancel its right one.
    margins = scores[:, group].amax(dim=1) - scores[:, ~group].amax(dim=1)
    return [accuracy, *_group_rows(margins, group[truth])]


def _group_rows(scores: Tensor, in_group: Tensor) -> list[Row]:
    """Return the AUC, or no row if only one group was scored, as can happen on a skewed client."""
    return [stats.auc("label_auc", scores.cpu(), in_group)] if len(in_group.unique()) == 2 else []
