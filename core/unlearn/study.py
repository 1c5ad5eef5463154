"""This module describes the study `unlearn` to the rest of Leaklab."""

from functools import partial

from ..base.parts import Deferred
from ..contract.auditing import OwnAudit
from ..contract.study import Story, Study
from . import cost, repeating
from .check.conditions import tested
from .claims import STAND_IN, claims
from .own_methods import check_methods
from .parts import MODELS, OWN_MODEL, TITLES, engine
from .scene import UnlearnScene
from .schema import SCHEMA
from .spec import UnlearnSpec

own = partial(Deferred, __package__)  # That module imports pandas.
CHECK = {"dataset": "german", "rows": 400, "repeats": 1, "clients": 2, "rates": (0.2,), "hidden": 8}
CHECK |= {"rounds": 4, "unlearning_rounds": 2, "step_sizes": 2, "trees": 1}


def _describe(spec: UnlearnSpec, bundled: bool) -> list[str]:
    size = "smaller run" if bundled else f"{spec.preset} run"
    is_sized = spec.preset != "paper" if bundled else spec.model != OWN_MODEL
    notes = {"stand-in": spec.dataset == STAND_IN, "skewed": spec.skew > 0, size: is_sized}
    return [note for note, holds in notes.items() if holds]


STUDY = Study(
    title="Unlearning",
    question="Someone withdrew consent. Did the model forget?",
    path="unlearning",
    icon=":material/person_remove:",
    schema=SCHEMA,
    scene=UnlearnScene,
    compute=engine("compute:compute"),
    seconds=cost.seconds,
    paper="unlearn",
    claims=claims,
    checks=[CHECK | {"model": model} for model in MODELS],
    story=Story(
        promise="We deleted your data.",
        finding="Deleting people's data does not make a model forget them",
        invitation="Drag the slider to change how many people ask to be forgotten.",
        advice="Train the model again without those people. Most shortcuts leave them in, and some wreck the "
        "model, so test any that you are offered.",
        result={"dataset": "german", "model": "mlp", "forget": "rows"},
    ),
    audit=OwnAudit(
        "Unlearning",
        "table",
        own("own:prepare"),
        own("own:ask"),
        lambda spec: {"columns": spec.columns},
        tested=tested,
        takes_limit=lambda spec: spec.model == OWN_MODEL,
    ),
    titles=TITLES,
    menus={"model": "Model", "forget": "Request"},
    describe=_describe,
    check_methods=check_methods,
    repeat=repeating.call,
)
