"""This module prepares an audit of a user's own images."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..base.errors import LeaklabError
from ..base.progress import Progress
from ..contract.auditing import AuditJob, Question
from ..data.images import PHOTO_SIZE, ImageSet
from ..data.own.limits import file_sha256
from ..data.own.pictures import ImageFolder, draw_images, shorter_side
from ..data.own.uploads import OwnData
from ..results import Origin
from .parts import NETWORKS, OWN_NETWORK, PRETRAINED, engine
from .spec import SMALLEST_IMAGE, SplitSpec

MOST_PASSES = 4  # An audit makes at most this many times the preset's passes.
EXAMPLES = 4  # A user's network is checked on this many images.


@dataclass(frozen=True)
class OwnNetwork:
    """A user's network is a torch module, or a library's name for one together with a file of weights."""

    given: Any
    weights: Path | None
    cuts: list[str]

    @classmethod
    def taken_from(cls, settings: dict[str, Any]) -> "OwnNetwork | None":
        """Remove it from the settings, unless they name one of Leaklab's own networks."""
        given, weights, cuts = settings.get("network"), settings.pop("weights", None), settings.pop("cuts", ())
        if given is None or (isinstance(given, str) and given in NETWORKS | PRETRAINED and not weights):
            if weights or cuts:
                raise LeaklabError(
                    "Cuts and weights are for a network of your own; give its module, or its name and weights."
                )
            return None
        if isinstance(given, str) != bool(weights):
            raise LeaklabError(
                f"Give a torch module, a timm or torchvision name with its weights, or one of {', '.join(PRETRAINED)}."
            )
        settings["network"] = OWN_NETWORK.name
        listed = cuts if isinstance(cuts, list | tuple) else [cuts]
        return cls(given, weights and Path(weights), [str(cut) for cut in listed])

    @property
    def arguments(self) -> dict[str, str | list[str]]:
        named = {"network": self.given, "weights": self.weights.name} if self.weights else {}
        return named | {"cuts": self.cuts}

    def settings(self, folder: ImageFolder, kind: type[SplitSpec]) -> dict[str, Any]:
        """Return the settings that follow from the network. A module gets images at their own size, up to 224 px."""
        side = PHOTO_SIZE if self.weights else max(shorter_side(folder, PHOTO_SIZE), SMALLEST_IMAGE)
        return {"image_size": side, "layers": self.cuts} | ({"cut": 1} if "cut" in kind.model_fields else {})

    def attached(self, spec: SplitSpec, images: ImageSet) -> tuple[SplitSpec, ImageSet]:
        module = engine("pretrained:load_named")(self.given, self.weights) if self.weights else self.given
        network = OWN_NETWORK.function(module, self.cuts, spec, images.x_test[:EXAMPLES])
        return spec.model_copy(update={"layers": network.cuts}), replace(images, encoder=lambda: network)


def records_asked_for(settings: dict[str, Any]) -> int:
    """Remove the setting `records`, which is no part of a spec, and return it."""
    shown = settings.pop("records", 0)
    if not isinstance(shown, int) or not 0 <= shown <= 100:
        raise LeaklabError("The setting 'records' must be a whole number from 0 to 100.")
    return shown


def prepare(
    kind: type[SplitSpec], defences: Mapping[str, Any], folder: ImageFolder, question: Question, progress: Progress
) -> AuditJob:
    """Read the images, and make the spec of their audit. `defences` are added to it if the user asks to try them."""
    settings = dict(question.settings)
    shown, network = records_asked_for(settings), OwnNetwork.taken_from(settings)
    usual = (network.settings(folder, kind) if network else {}) | dict(defences if question.defences else {})
    spec = replace(question, settings=settings).spec(kind, usual, ["layers"])
    if folder.classes < spec.variant.fewest_classes:
        raise LeaklabError(f"{folder.name} needs two or more subfolders, one for each class, to train a network on.")
    reading = progress.named("Reading the images")
    images, notes = draw_images(folder, spec.train_images, spec.test_images, spec.seed, shown, reading, spec.image_size)
    if network:
        spec, images = network.attached(spec, images)
    arguments: dict[str, Any] = {"classes": folder.level} if folder.level else {}
    origin = Origin(
        name=folder.name,
        rows=len(folder.pictures),
        usable=len(folder.pictures),
        used=len(images.y_train) + len(images.y_test),
        classes=folder.classes,
        shown=shown,
        arguments=arguments | (network.arguments if network else {}),
        in_python=bool(network and not network.weights),
        notes=tuple(notes),
        weights_sha256=file_sha256(network.weights) if network and network.weights else "",
        **folder.hashes(),
    )
    return AuditJob.of(_with_passes(spec, len(images.y_train), settings), OwnData(images, origin))


def _with_passes(spec: SplitSpec, images: int, given: Mapping[str, Any]) -> SplitSpec:
    """Pass over few images more often, since the networks would otherwise get too few steps to learn anything."""
    planned = {name: getattr(spec, count) for name, count in spec.variant.passes.items()}
    more = {name: getattr(spec, name) * min(max(count // images, 1), MOST_PASSES) for name, count in planned.items()}
    return spec.model_copy(update={name: passes for name, passes in more.items() if name not in given})
