import streamlit as st

from core import CliffSpec
from core.answers import cliff
from core.answers.shelf import Shelf
from core.answers.words import NAMES
from core.figures import diagrams, record
from core.figures.cliff import recovery_chart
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
MEASURES = {"accuracy": "Accuracy", "nmae": "Error"}


def one_record(card: object) -> None:
    people = {index: str(index + 1) for index in range(min(6, len(result.details["records"])))}
    person = controls.header_switch(card, "Person", people, "person")
    st.html(record.known_attributes(result, person, k))
    table, count = st.empty(), record.step_count(result, attacker)
    steps = {0: "Before", **{step: f"Step {step}" for step in range(1, count + 1)}}
    taken = controls.switch("Steps taken", steps, "step", count, label_visibility="collapsed")
    table.html(record.hidden_attributes(result, person, k, attacker, taken))


def no_record() -> None:
    spec = cliff.spec_of(result)
    st.markdown("This result holds scores, and nobody's record. A quick run on this computer keeps a few to show.")
    offer_run(
        CliffSpec(dataset=spec.dataset, model=spec.model, weights=spec.weights, regime=spec.regime), "Compute one"
    )


result, shelf = open_page("cliff"), Shelf(available("cliff"))
diagram = st.empty()
control, answer = controls.slider_and_answer()
with control:
    about = "How many of a person's ordinary attributes, such as age, the attacker knows beforehand."
    k = controls.slider("Known attributes (K)", result.positions("k", "accuracy"), 0, "k", about)
diagram.html(diagrams.cliff(result, k))

left, right = st.columns([5, 6])
with right.card("Recovered", icon=":material/show_chart:", height="stretch") as card:
    metric = controls.header_switch(
        card, "Measure", {name: MEASURES[name] for name in cliff.measures(result)}, "metric"
    )
    attacker = controls.header_switch(
        card, "Attacker", {who: NAMES[who] for who in cliff.attackers(result)}, "attacker"
    )
    controls.chart(recovery_chart(result, k, attacker, metric), "main", "Hidden attributes recovered, by attack and K")
about = "The first people attacked, not chosen."
with left.card("One person's record", icon=":material/person:", help=about, height="stretch") as card:
    if result.details["records"]:
        one_record(card)
    else:
        no_record()
answer.markdown(f"{cliff.answer(result, k, attacker, metric)} {cliff.first_step(result, attacker)}")

controls.tabs(
    {
        "By attribute": lambda: cliff_tabs.by_attribute(result, attacker, k),
        "Attacks": lambda: cliff_tabs.attacks(result),
        "Models": lambda: cliff_tabs.models(result, attacker, shelf),
        "Regimes": lambda: cliff_tabs.regimes(result, attacker, shelf),
        "Is there a cliff?": lambda: cliff_tabs.the_cliff(result, shelf),
        "Defences": lambda: cliff_tabs.defences(result, attacker, shelf),
        "Paper and ours": lambda: cliff_tabs.paper_and_ours(result, shelf),
        "Method and data": lambda: evidence.method_and_data(result, METHOD),
    }
)
close_page(result)
