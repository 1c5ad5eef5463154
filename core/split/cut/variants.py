"""This module holds the variants of the study `cut`: a network that Leaklab trains, one that it only runs, and a
language model.
"""

from collections.abc import Iterator

from ...results import Result
from ...results.schema import Place
from .. import cost
from ..parts import OTHER_IMAGES, SIMULATOR, engine
from ..schema import QUALITY, controlled_rows, inversion_rows, label_rows, other_images_rows, schema
from ..spec import FROZEN_FULL, FROZEN_QUICK, spec_of
from ..text import schema as text_schema
from ..variant import IMAGE_SETTINGS, TEXT_PRESET, TRAINING_SETTINGS, SplitVariant, text_variant, trained_variant
from .spec import CutSpec
from .view import frozen, text, trained
from .view.claims import claims_of


def _trained_rows(result: Result) -> Iterator[Place]:
    spec = result.spec
    assert isinstance(spec, CutSpec)
    for at in ({"cut": cut} for cut in spec.cuts):
        yield from (*inversion_rows(result, at), *other_images_rows(result, at), *label_rows(result, at))
        for metric in QUALITY:
            yield metric, at | {"attack": "mean_image"}
            yield metric, at | {"attack": "untrained", "attacker": spec.best_decoder}
    yield from ((metric, {"cut": cut, "attack": SIMULATOR.name}) for cut in spec.simulated_cuts for metric in QUALITY)
    for method in spec.methods:
        for place in ({"method": method, "cut": cut} for cuts in spec.trainings(method) for cut in cuts):
            yield from ((metric, place) for metric in ("accuracy", "bytes", "client_share"))
            yield from (("accuracy", place | {"round": round_ + 1}) for round_ in range(spec.rounds))


def _trained_pictures(result: Result) -> list[str]:
    spec, later = spec_of(result), ("sent", OTHER_IMAGES.name) if result.provenance.revision > 1 else ()
    simulated = [SIMULATOR.name] if result.select("psnr", attack=SIMULATOR.name) else []
    return [f"{label}-{cut}" for label in (*spec.chosen_decoders, *later, *simulated) for cut in spec.cuts]


def _trained_seconds(spec: CutSpec) -> float:
    trainings = sum(len(spec.trainings(method)) for method in spec.methods if method != "fl")
    attacks = (len(spec.chosen_decoders) + 2) * cost.decoder_seconds(spec) + cost.probe_seconds(spec)
    simulating = len(spec.simulated_cuts) * cost.simulator_seconds(spec, spec.simulator_steps)
    return trainings * cost.training_seconds(spec) + len(spec.cuts) * attacks + simulating


TRAINED = trained_variant(
    schema=schema(CutSpec, _trained_rows, _trained_pictures),
    scene=trained.TrainedCutScene,
    method=trained.METHOD,
    compute=engine("trained_cut:compute"),
    live=engine("trained_cut:open_stored"),
    seconds=_trained_seconds,
    presets=CutSpec.presets,
    tabs=("images", "labels", "training", "photo"),
    claims=claims_of,
)


def _frozen_rows(result: Result) -> Iterator[Place]:
    for at in ({"cut": cut} for cut in spec_of(result).cuts):
        yield from controlled_rows(result, at)
        yield from ((metric, at | {"attack": "mean_image"}) for metric in QUALITY)
        yield from ((metric, at) for metric in ("bytes", "client_share"))
        if result.select("label_accuracy"):
            yield from label_rows(result, at, ["finished"])


def _frozen_pictures(result: Result) -> list[str]:
    return [f"{label}-{cut}" for label in (spec_of(result).best_decoder, "sent") for cut in spec_of(result).cuts]


FROZEN = SplitVariant(
    schema=schema(CutSpec, _frozen_rows, _frozen_pictures),
    scene=frozen.FrozenCutScene,
    method=frozen.METHOD,
    compute=engine("frozen_cut:compute"),
    live=engine("frozen_cut:open_stored"),
    seconds=lambda spec: len(spec.cuts) * cost.frozen_seconds(spec),
    presets={
        "quick": FROZEN_QUICK | {"methods": ()},
        "standard": FROZEN_FULL | {"methods": (), "decoder_epochs": 4},
        "paper": FROZEN_FULL | {"methods": ()},
    },
    tabs=("images", "labels", "costs", "photo"),
    unused=(*TRAINING_SETTINGS, "methods", "sflv2_cuts", "simulator_steps"),
)


def _text_rows(result: Result) -> Iterator[Place]:
    for cut in result.positions("cut", "exact_match") or [1]:
        yield from [("bytes", {"cut": cut}), *text_schema.recovery_rows({"cut": cut, "attack": "inversion"})]


TEXT_FULL = TEXT_PRESET | {"methods": ()}
TEXT = text_variant(
    schema=text_schema.schema(CutSpec, _text_rows),
    scene=text.TextCutScene,
    method=text.METHOD,
    compute=engine("text:compute_cut"),
    live=engine("text:open_cut"),
    seconds=lambda spec: cost.text_seconds(spec, 5),
    presets={
        "quick": TEXT_FULL | {"sentences": 30},
        "standard": TEXT_FULL,
        "paper": TEXT_FULL | {"sentences": 1000},
    },
    unused=(*IMAGE_SETTINGS, "methods", "sflv2_cuts", "simulator_steps"),
)
