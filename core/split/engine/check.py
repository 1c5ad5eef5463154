"""This module gives the self-check a tiny audit of a frozen network, which needs no download.

The pretrained networks and a user's own share their engine, so an untrained network exercises all of it.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import torch
from torch import nn

from ...contract.auditing import AuditJob, Question
from ...data.images import CLASSES, SIZE, load_images
from ...data.own.uploads import OwnData
from ...results import Origin
from ..parts import OWN_NETWORK
from ..spec import SplitSpec
from .network import initialise
from .pretrained import cut_own

CUTS, IMAGES, CHANNELS = ("1",), 100, 8
SETTINGS = {
    **{"network": OWN_NETWORK.name, "layers": CUTS, "image_size": SIZE, "precision": "float32"},
    **{"decoder_images": 50, "decoder_epochs": 1, "decoder_batch_size": 8},
}


def _network() -> nn.Sequential:
    head = nn.AdaptiveAvgPool2d(4), nn.Flatten(), nn.Linear(16 * CHANNELS, CLASSES)
    return nn.Sequential(nn.Conv2d(3, CHANNELS, 4, stride=4), nn.ReLU(), *head)


def frozen_audit(kind: type[SplitSpec], settings: Mapping[str, Any]) -> AuditJob:
    spec, images = Question(kind.study, settings=settings).spec(kind, SETTINGS), load_images("digits")
    network = cut_own(initialise(_network, torch.device("cpu"), "self-check"), CUTS, spec, images.x_test[:2])
    images = replace(images.first(IMAGES, IMAGES), encoder=lambda: network)
    origin = Origin(name="digits", rows=2 * IMAGES, usable=2 * IMAGES, used=2 * IMAGES, classes=CLASSES, in_python=True)
    return AuditJob.of(spec, OwnData(images, origin))
