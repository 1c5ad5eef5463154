"""This module describes the study `cut` to the rest of Leaklab."""

from functools import partial

from ...contract.auditing import Form, OwnAudit, Question
from ...contract.study import Story, Study
from ..parts import FROZEN_CHECK, METHODS, PREPARE_AUDIT, SHOWN, TITLES
from ..spec import CHECK
from ..weights import INPUTS
from .spec import CutSpec
from .variants import TRAINED
from .view.claims import claims


def _ask(form: Form, _folder: object) -> Question:
    return Question(CutSpec.study, settings={"records": form.records(SHOWN)})


def _given_by_audit(spec: CutSpec) -> dict[str, object]:
    return {"network": spec.network, "layers": spec.layers} if spec.layers else {}


def _describe(spec: CutSpec, _bundled: bool) -> list[str]:
    run = "the authors' optimiser" if "sflv1_reset" in spec.methods else f"{spec.preset} run"
    return [spec.variant.describe(spec), run]


STUDY = Study(
    title="Cut layer",
    question="We send activations, not images. What does the other side see?",
    path="cut-layer",
    icon=":material/content_cut:",
    **TRAINED.as_usual(),
    choose=lambda spec: spec.variant,
    inputs=INPUTS,
    paper="split",
    claims=claims,
    checks=[CHECK | {"methods": tuple(METHODS), "sflv2_cuts": (2,), "clients": 2, "simulator_steps": 2}],
    audit_checks=[partial(FROZEN_CHECK, CutSpec, {"gradients": 100, "labelled": (40,)})],
    story=Story(
        promise="The photo never leaves your device.",
        finding="The server can rebuild the photo that it never got",
        invitation="Drag the slider to make your device do more before it sends.",
        advice="Treat what is sent as the photo itself. A later cut or a secret half only blurs it, so process "
        "sensitive photos wholly on the device.",
        result={"network": "resnet18-imagenet"},
    ),
    audit=OwnAudit("Split learning", "images", partial(PREPARE_AUDIT, CutSpec, {}), _ask, _given_by_audit),
    titles=TITLES,
    describe=_describe,
)
