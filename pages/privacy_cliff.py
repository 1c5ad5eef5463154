import streamlit as st

from core.answers import cliff
from core.figures import cliff as figures
from core.figures import diagrams
from pages.widgets import controls, evidence
from pages.widgets.frame import close_page, open_page

METHOD = """
An **embedding** is the list of numbers that a model computes from one row. The attacker holds a person's embedding,
can embed any row of their own, and has whole rows of other people to learn from. They never see the model's weights or
the rows in its private context.

**Cascade Probing** embeds what it knows of the person, with the other cells masked, and reads one hidden attribute from
the difference between the two embeddings. It fills that value in and asks again, easiest attribute first.
**Joint Probing** reads all of them at once. Two baselines go without the embedding: the **commonest value**, and the
same decoder given the **known attributes alone**.

The headline is the mean accuracy over the hidden attributes that are categories. The embeddings come from the `tabpfn`
package loaded with **our own small checkpoint**, not the official model, which may leak more or less.
"""


def by_attribute() -> None:
    st.caption(
        f"At K = {k}, in the order in which the cascade recovers them. Advantage is the share of the better "
        "baseline's error that the attack removes."
    )
    st.html(figures.attribute_table(result, k))


result = open_page("cliff")
diagram = st.empty()
control, answer = controls.slider_and_answer()
with control:
    about = "How many of a person's ordinary attributes, such as age, the attacker knows beforehand."
    k = controls.slider("Known attributes (K)", result.positions("k", "accuracy"), 0, "k", about)
diagram.html(diagrams.cliff(result, k))
answer.markdown(cliff.answer(result, k))

left, right = st.columns([5, 6])
with left.card("One person's record", icon=":material/person:", help="The first people attacked, not chosen.") as card:
    people = {index: str(index + 1) for index in range(min(6, len(result.details["records"])))}
    st.html(figures.record(result, controls.header_switch(card, "Person", people, "person"), k))
with right.card("Hidden attributes recovered", icon=":material/show_chart:") as card:
    card.header_extras.caption(cliff.first_step(result))
    controls.chart(figures.recovery_chart(result, k), "main", "Share of hidden attributes recovered, by attack and K")

controls.tabs(
    {
        "By attribute": by_attribute,
        "Paper and ours": lambda: evidence.paper_and_ours(result, cliff.claims(result)),
        "Method and data": lambda: evidence.method_and_data(result, METHOD),
    }
)
close_page(result)
