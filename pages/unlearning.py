import streamlit as st

from core import Result
from core.results.collection import ResultCollection
from core.unlearn import charts, tables, text
from core.unlearn.claims import claims
from core.unlearn.parts import TITLES
from core.unlearn.scene import UnlearnScene
from core.unlearn.text import View
from pages.widgets import controls, evidence
from pages.widgets.charts import draw_chart
from pages.widgets.frame import close_page, open_page
from pages.widgets.picker import available
from pages.widgets.run_panel import offer_run

METHOD = """
Several organisations (**clients**) train one model without pooling their rows. For logistic regression they use
**FedAvg**: each takes a few steps on its own rows, and the server averages the weights. Then comes a request to forget.

**Retraining** starts over without those rows, so it has truly forgotten. **Fine-tuning** trains on from where it was.
**Gradient ascent** raises the loss on the withdrawn rows; **gradient difference** also lowers it on the others, and
**KL minimisation** keeps the answers on the others near what they were. The **Newton step** works out where the weights
would have been, and jumps there. A random forest is grown in **shards**, and only those touched are refitted.

**Tuning** never sees the retrained model. It stops a method as soon as the withdrawn rows' loss equals that of unseen
rows, within its standard error; for a column it takes the best validation loss. Where the losses are equal from the
start, the method **does nothing**. **Untuned**, each runs all of its rounds at one step size, and the Newton step is
whole.

The **gap to retraining** (the paper's residual) is the root mean square difference from the retrained model's
probabilities, in percentage points. The **retraining variance** is that gap for a second retraining, on another client
partition. A small gap is no proof, so a **membership attack** tries to tell people who withdrew from people who
never took part: ordinary ones, and odd made-up ones that we **plant** (canaries). Its **AUC** is 0.5 at chance and 1
when it is always right.

The paper has no code. Its datasets, models and three gradient methods are followed; all other choices are ours.
"""
TALL = 420  # pixels, to stand beside a table
RUNS = "Small dots are single runs; the large mark is their mean, with its interval."


def quality(view: View) -> None:
    st.html(tables.quality_table(view))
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
    st.caption(f"{RUNS} {text.variance_note(view)} {text.attack_note(view)}")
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
        methods = {method: TITLES[method] for method in view.methods[::-1] if view.detail("f1_curves", method)}
        single = controls.switch("Single runs of", methods, "single") if methods and metric == "f1" else None
    draw_chart(charts.round_chart(view, metric, single), "rounds", f"{charts.subject(metric)}, by round and method")
    st.caption(
        "Retraining starts from nothing, and the other methods from the trained model. A tuned method stays where "
        "tuning stopped it; choose Untuned under Options to see where it would have gone."
    )


def paper_and_ours(result: Result) -> None:
    results = ResultCollection(available("unlearn"))
    evidence.paper_and_ours(result, claims(results), "the untuned runs on the paper's tables")
    metric = controls.switch("Measure in Tables 1, 3 and 4", {"f1": "F1", "tpr": "Recall", "ppv": "Precision"}, "table")
    titles = (
        "quality after the first column is forgotten",
        "fine-tuning's gap to retraining, on a scale of 0 to 1",
        "quality after 5% of the rows are forgotten",
        "quality at three rates",
    )
    for number, title in enumerate(titles, start=1):
        st.markdown(f"**Table {number}:** {title}")
        st.html(tables.paper_table(results, number, metric))
    st.caption(
        "Ours carry their 95% interval, and published figures their standard deviation. Default Credit stands in for "
        "the paper's private table, so those two are not comparable. The paper does not say which class is positive."
    )


def _offer_in_full(view: View, lack: str) -> None:
    st.markdown(lack)
    spec = view.spec
    if not spec.is_own:
        offer_run(type(spec)(dataset=spec.dataset, model=spec.model, forget=spec.forget), "Compute one")


stage = open_page("unlearn")
view = UnlearnScene(stage.result).view(stage.at)
controls.tabs(
    {
        "Model quality": lambda: quality(view),
        "Forgetting": lambda: forgetting(view),
        "Cost": lambda: cost(view),
        "By round": lambda: by_round(view),
    }
    | evidence.last_tabs(stage.result, METHOD, lambda: paper_and_ours(stage.result))
)
close_page(stage)
