"""This module describes the study `cut` to the rest of Leaklab."""

from collections.abc import Iterator
from functools import partial

from ...contract.auditing import Form, OwnAudit, Question
from ...contract.study import Inputs, Story, Study
from ...results import Result
from ...results.schema import Place, Schema, for_each_seed
from .. import cost, schema, weights
from ..parts import FROZEN_CHECK, METHODS, OTHER_IMAGES, PREPARE_AUDIT, TITLES, study_engine
from ..photos import SHOWN
from ..spec import CHECK, given_by_audit
from ..text import describe
from .claims import claims
from .frozen_scene import FrozenCutScene
from .scene import CutScene
from .spec import CutSpec, spec_of


def _frozen_rows(result: Result) -> Iterator[Place]:
    for at in ({"cut": cut} for cut in spec_of(result).cuts):
        yield from schema.frozen_rows(result, at)
        yield from ((metric, at | {"attack": "mean_image"}) for metric in schema.QUALITY)
        yield from ((metric, at) for metric in ("bytes", "client_share"))
        if result.select("label_accuracy"):
            yield from schema.label_rows(result, at, ["finished"])


def _rows(result: Result) -> Iterator[Place]:
    spec = spec_of(result)
    if spec.frozen:
        yield from _frozen_rows(result)
        return
    for cut in spec.cuts:
        yield from schema.inversion_rows(result, {"cut": cut})
        yield from schema.other_images_rows(result, {"cut": cut})
        yield from schema.label_rows(result, {"cut": cut})
        for metric in schema.QUALITY:
            yield metric, {"cut": cut, "attack": "mean_image"}
            yield metric, {"cut": cut, "attack": "untrained", "attacker": spec.best_decoder}
    for method in spec.methods:
        for at in ({"method": method, "cut": cut} for cuts in spec.trainings(method) for cut in cuts):
            yield from ((metric, at) for metric in ("accuracy", "bytes", "client_share"))
            yield from (("accuracy", at | {"round": round_ + 1}) for round_ in range(spec.rounds))


def _pictures(result: Result) -> list[str]:
    spec = spec_of(result)
    labels = list(spec.chosen_decoders)
    if result.provenance.revision > 1:
        labels += ["sent"] if spec.frozen else ["sent", OTHER_IMAGES.name]
    return schema.pictures(result, [f"{label}-{cut}" for label in labels for cut in spec.cuts])


def _seconds(spec: CutSpec) -> float:
    if spec.frozen:
        return len(spec.cuts) * cost.frozen_seconds(spec)
    trainings = sum(len(spec.trainings(method)) for method in spec.methods if method != "fl")
    attacks = (len(spec.chosen_decoders) + 2) * cost.decoder_seconds(spec) + cost.probe_seconds(spec)
    return trainings * cost.training_seconds(spec) + len(spec.cuts) * attacks


def _ask(form: Form, _folder: object) -> Question:
    return Question(CutSpec.study, settings={"records": form.records(SHOWN)})


STUDY = Study(
    title="Cut layer",
    question="We send activations, not images. What does the other side see?",
    path="cut-layer",
    icon=":material/content_cut:",
    schema=Schema(CutSpec, lambda result: for_each_seed(result, _rows(result)), schema.Details, _pictures),
    scene=lambda result: FrozenCutScene(result) if spec_of(result).frozen else CutScene(result),
    compute=partial(study_engine, "compute"),
    inputs=Inputs(hash_model=weights.hash_weights, downloads=weights.downloads),
    seconds=_seconds,
    paper="split",
    claims=claims,
    checks=[CHECK | {"methods": tuple(METHODS), "sflv2_cuts": (2,), "clients": 2}],
    audit_checks=[partial(FROZEN_CHECK, CutSpec, {"gradients": 100, "labelled": (40,)})],
    story=Story(
        promise="The photo never leaves your device.",
        finding="The server can rebuild the photo that it never got",
        invitation="Drag the slider to make your device do more before it sends.",
        advice="Treat what is sent as the photo itself. A later cut only blurs it, so process sensitive photos "
        "wholly on the device.",
        result={"network": "resnet18-imagenet"},
    ),
    audit=OwnAudit("Split learning", "images", partial(PREPARE_AUDIT, CutSpec, {}), _ask, given_by_audit),
    titles=TITLES,
    describe=describe,
)
