"""The tabs of the Unlearning page."""

from collections.abc import Callable

import streamlit as st

from core import Result
from core.answers import unlearn
from core.answers.shelf import Shelf
from core.answers.unlearn import View
from core.answers.unlearn_claims import claims
from core.answers.words import NAMES
from core.figures import unlearn as charts
from core.figures import unlearn_tables as tables
from core.figures.scenes import Choices

from . import controls, evidence
from .charts import draw_chart
from .picker import available
from .run_panel import offer_run
from .stage import Stage

TALL = 420  # pixels, to stand beside a table
RUNS = "Small dots are single runs; the large mark is their mean, with its interval."


def quality(stage: Stage, view: Callable[[Choices], View]) -> None:
    stage.live(lambda: st.html(tables.quality_table(view(stage.at))))
    st.caption(
        "On test rows; higher is better. Each dot is one run, and the bar their mean. A run has **collapsed** when it "
        "loses half of the retrained model's lead over a constant answer. A good score says nothing of forgetting."
    )


def forgetting(view: View) -> None:
    attacked = view.find("canary_auc", "original")
    chart, table = st.columns([5, 6], gap="large")
    with chart:
        metric = "canary_auc" if attacked else "residual"
        draw_chart(charts.runs_chart(view, metric, TALL), "forgetting", f"{charts.subject(metric)}, for every run")
    table.html(tables.forgetting_table(view))
    st.caption(f"{RUNS} {unlearn.band_note(view)} {unlearn.attack_note(view)}")
    if view.spec.forget == "columns":
        st.markdown("**What the remaining columns give away.** No method can take this back, retraining included.")
        st.html(tables.proxy_table(view.result))
    elif not attacked and not view.spec.shadows:
        _offer_in_full(view, "This run has no membership attack.")


def cost(view: View) -> None:
    if not view.find("rounds", "retrain"):
        _offer_in_full(view, "This result is from before Leaklab counted rounds and bytes.")
        return
    st.html(tables.cost_table(view))
    st.caption(
        "A method has settled once it has gone 95% of its way. Bytes count every client. Computing is one model's "
        "share of a batched run, without the network. "
        + (
            "Only trees that held a forgotten row or column are grown again, so a large request touches them all."
            if view.spec.model == "forest"
            else f"A gradient method is stopped at round {view.spec.unlearning_rounds}, so one that nearly fills them "
            "was still moving. The search for a step size is not counted. No method here earns a certificate."
        )
    )


def by_round(view: View) -> None:
    if view.spec.model == "forest":
        st.info("A forest is grown and sent in one round, so it has no curve. The tab Cost shows what is refitted.")
        return
    with st.container(horizontal=True):
        metric = controls.switch("Curves of", {"f1": "F1", "test_residual": "Gap to retraining"}, "curve")
        methods = {method: NAMES[method] for method in view.methods[::-1] if view.detail("f1_curves", method)}
        single = controls.switch("Single runs of", methods, "single") if methods and metric == "f1" else None
    draw_chart(charts.round_chart(view, metric, single), "rounds", f"{charts.subject(metric)}, by round and method")
    st.caption(
        "Retraining starts from nothing, and the other methods from the trained model. A tuned method stays where "
        "tuning stopped it; choose Untuned above to see where it would have gone."
    )


def paper_and_ours(result: Result) -> None:
    shelf = Shelf(available("unlearn"))
    evidence.paper_and_ours(result, claims(shelf), "the untuned runs on the paper's tables")
    metric = controls.switch("Measure in Tables 1, 3 and 4", {"f1": "F1", "tpr": "Recall", "ppv": "Precision"}, "table")
    titles = (
        "quality after the first column is forgotten",
        "fine-tuning's gap to retraining, on a scale of 0 to 1",
        "quality after 5% of the rows are forgotten",
        "quality at three rates",
    )
    for number, title in enumerate(titles, start=1):
        st.markdown(f"**Table {number}:** {title}")
        st.html(tables.paper_table(shelf, number, metric))
    st.caption(
        "Ours carry their 95% interval, and published figures their standard deviation. Default Credit stands in for "
        "the paper's private table, so those two are not comparable. The paper does not say which class is positive."
    )


def _offer_in_full(view: View, lack: str) -> None:
    st.markdown(lack)
    spec = view.spec
    if not spec.is_own:
        offer_run(type(spec)(dataset=spec.dataset, model=spec.model, forget=spec.forget), "Compute one")
