import streamlit as st

from core.answers import unlearn
from core.answers.words import percent
from core.figures import diagrams
from core.figures import unlearn as figures
from pages.widgets import controls, evidence
from pages.widgets.frame import close_page, open_page

METHOD = """
Several organisations train one logistic regression by **FedAvg**: each takes a few steps on its own rows, and the
server averages the weights. Then a random share of the people withdraw.

**Retraining** starts over without them, so it has truly forgotten. Three cheaper methods adjust the trained model.
**Gradient ascent** raises the loss on the withdrawn rows. **Gradient difference** also lowers it on the others.
**KL minimisation** also keeps the answers on the others near what they were.

The **gap to retraining** (the paper's residual) is the root mean square difference between a model's probabilities and
the retrained model's, on the withdrawn people, in percentage points. **Doing nothing** is on every chart, because a
method that ends further from retraining than that has not helped. A small gap is no proof of forgetting.

The paper states no step size or number of rounds. Ours are not tuned, and tuned methods may do better.
"""


def quality() -> None:
    st.caption(
        f"On test rows, after {percent(rate)} withdraw. Higher is better. A good score says nothing of forgetting."
    )
    st.html(figures.quality_table(result, rate))


def by_round() -> None:
    st.caption("Retraining starts from nothing, and the other methods from the trained model.")
    for metric, column in zip(("f1", "test_residual"), st.columns(2, gap="large"), strict=True):
        with column:
            controls.chart(figures.round_chart(result, rate, metric), metric, f"{metric} by round and method")


result = open_page("unlearn")
diagram = st.empty()
control, answer = controls.slider_and_answer()
with control:
    about = "The share of the people in the training data who ask to be forgotten."
    rates, start = unlearn.rates(result), unlearn.nearest_rate(result)
    rate = controls.slider("Unlearning rate", rates, start, "rate", about, percent)
diagram.html(diagrams.unlearn(result, rate))
answer.markdown(unlearn.answer(result, rate))

left, right = st.columns(2)
about = "The gap is how far a model's probabilities for the withdrawn people are from a retrained model's."
with left.card("Five responses to the request", icon=":material/person_remove:", help=about) as card:
    card.header_extras.caption(f"{percent(rate)} of people withdraw")
    st.html(figures.crowd(rate))
    st.html(figures.scorecard(result, rate))
with right.card("Gap to retraining, at every rate", icon=":material/show_chart:"):
    controls.chart(figures.residual_chart(result, rate), "main", "Gap to retraining, by method and rate")

controls.tabs(
    {
        "Model quality": quality,
        "By round": by_round,
        "Paper and ours": lambda: evidence.paper_and_ours(result, unlearn.claims(result)),
        "Method and data": lambda: evidence.method_and_data(result, METHOD),
    }
)
close_page(result)
