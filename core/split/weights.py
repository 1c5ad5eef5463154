"""This module fetches a pretrained network's files from the Hugging Face Hub, the first time that they are needed."""

from pathlib import Path

from ..base.errors import LeaklabError, cause
from ..contract.study import Inputs
from ..data.catalogue import downloads
from ..data.downloads import Announce, silent
from ..data.own.limits import file_sha256
from .parts import PRETRAINED, Pretrained
from .spec import SplitSpec

FILES = ("config.json", "model.safetensors")


def missing(spec: SplitSpec) -> list[str]:
    """Name the network's weights, if they have to be downloaded."""
    from huggingface_hub import try_to_load_from_cache

    if not (network := PRETRAINED.get(spec.network)):
        return []
    cached = (try_to_load_from_cache(network.repository, file, revision=network.commit) for file in FILES)
    whole = all(isinstance(path, str) for path in cached)
    return [] if whole else [f"the weights of {network.title} ({network.megabytes} MB)"]


def fetch(network: Pretrained) -> Path:
    """Return the file of weights. Its configuration lies beside it."""
    from huggingface_hub import hf_hub_download

    try:
        return Path([hf_hub_download(network.repository, file, revision=network.commit) for file in FILES][-1])
    except OSError as error:
        raise LeaklabError(
            f"The weights of {network.title} could not be downloaded from {network.repository} on Hugging Face "
            f"({cause(error)}); check the connection, and try again."
        ) from error


def hash_weights(spec: SplitSpec, announce: Announce = silent) -> str | None:
    """Return the SHA-256 of a spec's pretrained weights, if it has any, and download them first if necessary."""
    for name in missing(spec):
        announce(f"Downloading {name}")
    return file_sha256(fetch(PRETRAINED[spec.network])) if spec.network in PRETRAINED else None


INPUTS = Inputs(hash_model=hash_weights, downloads=lambda spec: [*downloads(spec.dataset), *missing(spec)])
