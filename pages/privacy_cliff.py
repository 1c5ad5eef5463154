import streamlit as st

from core import CliffSpec
from core.answers import cliff
from core.answers.shelf import Shelf
from core.figures.cliff_tables import column_table
from pages.widgets import cliff_tabs, controls, evidence
from pages.widgets.frame import close_page, open_page
from pages.widgets.picker import available
from pages.widgets.run_panel import offer_run

METHOD = """
An **embedding** is the list of numbers that a model computes from one row. The attacker holds a person's embedding,
can embed any row of their own, and has reference rows to learn from. They never see the model's weights or the support
rows in its private context.

**Cascade Probing** embeds what it knows of the person, with the other cells masked, and reads one hidden attribute from
the difference between the two embeddings. It fills that value in and asks again, easiest attribute first.
**Joint Probing** reads all of them at once. **Our attack** does either with the same access: it whitens the embeddings,
and learns from thousands of made-up rows that it has had embedded. Two baselines go without the embedding: the
**commonest value**, and the same decoder given the **known attributes alone**.

**Accuracy** is the mean over the hidden attributes that are categories. For numbers, **NMAE** is the mean error as a
share of the column's range. We call it a **cliff** when the first known attribute adds 10 points or more, and clearly
more than it reveals by itself.

The paper names seven of its ten datasets; Default Credit, Student Performance and Bank Marketing are our choice. Which
columns are known and hidden follows its code for Adult, German Credit and Heart Disease, and is otherwise ours. A
**small** model is our own checkpoint in its makers' package, not the official one, which may leak more or less.
"""


def one_record(card: object) -> None:
    stage.in_header(card, "person")
    picture = st.container()
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        stage.control("step")
        stage.play_button(st)
    with picture:
        stage.picture()


def no_record() -> None:
    spec = cliff.spec_of(result)
    st.markdown("This result holds scores, and nobody's record. A quick run on this computer keeps a few to show.")
    offer_run(
        CliffSpec(dataset=spec.dataset, model=spec.model, weights=spec.weights, regime=spec.regime), "Compute one"
    )


def shelf() -> Shelf:
    return Shelf(available("cliff"))


stage = open_page("cliff")
result = stage.result
left, right = st.columns([5, 6])
with right.card("Recovered", icon=":material/show_chart:") as card:
    stage.in_header(card, "metric", "attacker")
    stage.chart()
if result.spec.is_own and not result.details["records"]:
    with left.card("Each secret column", icon=":material/view_column:"):
        stage.live(lambda: st.html(column_table(result, stage.at["k"])))
else:
    about = "The first people attacked, not chosen."
    with left.card("One person's record", icon=":material/person:", help=about) as card:
        one_record(card) if result.details["records"] else no_record()
stage.answer()
attacker = stage.at["attacker"]

comparisons = {
    "Models": lambda: cliff_tabs.models(result, attacker, shelf()),
    "Regimes": lambda: cliff_tabs.regimes(result, attacker, shelf()),
    "Is there a cliff?": lambda: cliff_tabs.the_cliff(result, shelf()),
}
controls.tabs(
    {
        "By attribute": lambda: cliff_tabs.by_attribute(stage, attacker),
        "Attacks": lambda: cliff_tabs.attacks(result),
        **({} if result.spec.is_own else comparisons),
        "Defences": lambda: cliff_tabs.defences(result, attacker, shelf()),
    }
    | evidence.last_tabs(result, METHOD, lambda: cliff_tabs.paper_and_ours(result, shelf()))
)
close_page(stage)
