"""This module prepares an audit of a user's own images."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..auditing import AuditJob, Question
from ..data.own.pictures import ImageFolder, draw_images
from ..data.own.uploads import OwnData
from ..errors import LeaklabError
from ..results import Origin
from ..work import Progress
from .spec import SplitSpec

MOST_PASSES = 4  # An audit makes at most this many times the preset's passes.


def prepare(
    kind: type[SplitSpec], defences: Mapping[str, Any], folder: ImageFolder, question: Question, progress: Progress
) -> AuditJob:
    """`defences` are the settings that are added if the user asks to try defences."""
    settings = dict(question.settings)
    shown = settings.pop("records", 0)
    if not isinstance(shown, int) or not 0 <= shown <= 100:
        raise LeaklabError("The setting 'records' must be a whole number from 0 to 100.")
    spec = replace(question, settings=settings).spec(kind, defences if question.defences else {})
    reading = progress.named("Reading the images")
    images, notes = draw_images(folder, spec.train_images, spec.test_images, spec.seed, shown, reading)
    count, used = len(folder.pictures), len(images.y_train) + len(images.y_test)
    origin = Origin(
        name=folder.name,
        rows=count,
        usable=count,
        used=used,
        classes=folder.classes,
        shown=shown,
        arguments={"classes": folder.level} if folder.level else {},
        notes=tuple(notes),
    )
    return AuditJob.of(_with_passes(spec, len(images.y_train), settings), OwnData(images, origin))


def _with_passes(spec: SplitSpec, images: int, given: Mapping[str, Any]) -> SplitSpec:
    """Pass over few images more often, since the networks would otherwise get too few steps to learn anything."""
    planned = {"rounds": spec.train_images, "decoder_epochs": spec.decoder_images}
    more = {name: getattr(spec, name) * min(max(count // images, 1), MOST_PASSES) for name, count in planned.items()}
    return spec.model_copy(update={name: passes for name, passes in more.items() if name not in given})
