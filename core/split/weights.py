"""This module fetches a pretrained network's files, the first time that they are needed."""

from pathlib import Path

from ..contract.study import Inputs
from ..data.catalogue import downloads
from ..data.downloads import Announce, silent
from ..data.hub import Source
from .parts import DOWNLOADED, Downloaded
from .spec import SplitSpec


def _source(spec: SplitSpec) -> Source | None:
    return DOWNLOADED[spec.network].source if spec.network in DOWNLOADED else spec.source


def missing(spec: SplitSpec) -> list[str]:
    """Name the network's weights, if they have to be downloaded."""
    if not (source := _source(spec)) or source.folder or source.has_weights:
        return []
    network = DOWNLOADED.get(spec.network)
    return [f"the weights of {network.title} ({network.megabytes} MB)" if network else "your language model"]


def fetch(network: Downloaded) -> Path:
    """Return the file of weights. Its configuration lies beside it."""
    network.source.fetch("config.json")
    return network.source.weights()[0]


def hash_weights(spec: SplitSpec, announce: Announce = silent) -> str | None:
    """Return the SHA-256 of a spec's pretrained weights, if it has any, and download them first if necessary."""
    for name in missing(spec):
        announce(f"Downloading {name}")
    return source.hash_weights(announce) if (source := _source(spec)) else None


INPUTS = Inputs(hash_model=hash_weights, downloads=lambda spec: [*downloads(spec.dataset), *missing(spec)])
