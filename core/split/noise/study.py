"""This module describes the study `noise` to the rest of Leaklab."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ...contract.auditing import Form, OwnAudit, Question
from ...contract.study import Inputs, Story, Study
from ...results import Result
from ...results.schema import Place, Schema, for_each_seed
from .. import cost, schema, weights
from ..parts import DEFENCES, FROZEN_CHECK, IMAGE_DEFENCES, PREPARE_AUDIT, TITLES, study_engine
from ..photos import SHOWN
from ..spec import CHECK, given_by_audit
from ..text import describe
from .claims import claims
from .frozen_scene import FrozenNoiseScene
from .scene import NoiseScene
from .spec import NoiseSpec, spec_of

AUDITED = {"clipped_noise": (4,), "nopeek": (1,), "gradient_noise": (1,), "max_norm": (1,), "marvell": (1,)}


def _rows(result: Result) -> Iterator[Place]:
    spec = spec_of(result)
    yield from ((metric, {"cut": spec.cut, "attack": "mean_image"}) for metric in schema.QUALITY)
    if spec.frozen:
        for each in {0, *spec.sigmas}:
            place = {"cut": spec.cut, "defence": "noise", "strength": each, "sigma": each}
            yield from [("agreement", place), *schema.frozen_rows(result, place)]
        return
    for name, strength in [(None, None), ("noise", 0), *spec.defences()]:
        sigma = strength if name and DEFENCES[name].acts_on == "activations" else None
        at: dict[str, Any] = {"cut": spec.cut, "defence": name, "strength": strength, "sigma": sigma}
        yield "accuracy", at
        if name in (None, *IMAGE_DEFENCES):
            yield "activation_rms", at
            yield from schema.inversion_rows(result, at)
        if name in (None, "noise"):
            yield from schema.other_images_rows(result, at)
        if name not in IMAGE_DEFENCES:
            yield from schema.label_rows(result, at)


def _pictures(result: Result) -> list[str]:
    labels = ["noise", "sent"] if result.provenance.revision > 1 else ["noise"]
    return schema.pictures(result, [f"{label}-{sigma:g}" for label in labels for sigma in (0, *spec_of(result).sigmas)])


def _seconds(spec: NoiseSpec) -> float:
    if spec.frozen:
        return len({0, *spec.sigmas}) * cost.frozen_seconds(spec)
    inverting, probing = len(spec.chosen_decoders) * cost.decoder_seconds(spec), cost.probe_seconds(spec)
    attacks = [inverting if name in IMAGE_DEFENCES else probing for name, _ in spec.defences()]
    other_images = len({0, *spec.sigmas}) * cost.decoder_seconds(spec)
    return other_images + (len(attacks) + 1) * 1.2 * cost.training_seconds(spec) + sum(attacks) + inverting + probing


def _ask(form: Form, _folder: object) -> Question:
    return Question(NoiseSpec.study, defences=form.defences(), settings={"records": form.records(SHOWN)})


STUDY = Study(
    title="Noise frontier",
    question="What does noise buy, and what does it cost?",
    path="noise-frontier",
    icon=":material/blur_on:",
    schema=Schema(NoiseSpec, lambda result: for_each_seed(result, _rows(result)), schema.Details, _pictures),
    scene=lambda result: FrozenNoiseScene(result) if spec_of(result).frozen else NoiseScene(result),
    compute=partial(study_engine, "compute"),
    inputs=Inputs(hash_model=weights.hash_weights, downloads=weights.downloads),
    seconds=_seconds,
    paper="split",
    claims=claims,
    checks=[CHECK | {defence.setting or name: (1,) for name, defence in DEFENCES.items()}],
    audit_checks=[partial(FROZEN_CHECK, NoiseSpec, {"cut": 1, "sigmas": (1,)})],
    story=Story(
        promise="We add noise before anything is sent.",
        finding="Noise spoils the answers before it hides the photo",
        invitation="Drag the slider to add more random noise to what the device sends.",
        advice="Do not take noise on trust. Ask for a test in which the attacker knows about the noise, and for "
        "the share of answers that it changes.",
        result={"network": "resnet18-imagenet"},
    ),
    audit=OwnAudit("Noise", "images", partial(PREPARE_AUDIT, NoiseSpec, AUDITED), _ask, given_by_audit),
    titles=TITLES,
    describe=describe,
)
