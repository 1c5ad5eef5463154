import streamlit as st

from core.results.collection import ResultCollection
from core.split.cut import charts
from core.split.cut.claims import claims_of
from core.split.parts import STAGES
from core.split.spec import spec_of
from core.split.text import classes
from core.views import provenance
from pages.widgets import controls, evidence
from pages.widgets.charts import draw_chart
from pages.widgets.frame import close_page, open_page
from pages.widgets.photo_tab import photo_tab
from pages.widgets.picker import available

METHOD = """
In **split learning** a client runs a network's first layers and a server the rest. The client sends **activations**,
the output of its last layer, and gets **gradients** back. Here five ways of training are compared, and the network
that SFLV1 trains is attacked.

**Image leak.** The server holds the client's half of the network. It trains a decoder from activations to pixels, and
is scored on test images. One attacker learns from the client's own training images, and another only from other images.
The paper's decoder is a plain convolutional network; ours solves a linear filter exactly and learns only what that
misses. The photos on show are free ones that no network here trained on. Each is scored by itself, and the answer's
words follow how well its edges come back.

**Label leak.** In a second setting the server keeps the labels secret, and the client attacks. The norm and direction
attacks tell two groups of classes apart. A probe learns from gradients whose label is known, and names the class. The
paper's probe is logistic regression; ours is kernel ridge regression on the gradients' directions. The client holds
the images, so it can guess many labels anyway: the baseline is our probe on its own activations, with no gradient.
"""
FROZEN_METHOD = """
This network is **already trained**, and is only run. A device runs its first layers and sends their output, the
**activations**, to a server, which runs the rest.

The server also holds the device's half, as anyone does who can download the network. It sends photos of its own through
that half, and trains a small **decoder** from activations back to pixels. The decoder is scored on photos that it has
never seen, beside the mean image. Each photo on show is scored by itself, and the answer's words follow how well its
edges come back.

A deeper cut leaves more of the work on the device. That is the price of what it hides.
"""


def image_leak() -> None:
    untrained = (
        "The untrained network has random weights: where it leaks as much, the leak comes from the architecture and "
        "not from what was learned."
    )
    st.caption(f"The mean image is what a server that sees nothing would answer. {'' if frozen else untrained}")
    for metric, column in zip(("psnr", "ssim"), st.columns(2, gap="large"), strict=True):
        with column:
            draw_chart(charts.image_chart(result, metric), metric, f"{metric.upper()} by cut and attacker")


def label_leak() -> None:
    st.info(
        "**A second setting, with a different attacker.** Here the server holds the labels and keeps them secret. The "
        "attacker is the party that holds the images, and it reads the labels from the gradients that come back.",
        icon=":material/swap_horiz:",
    )
    stages = {name: title for name, title in STAGES.items() if result.select("label_accuracy", stage=name)}
    cut, when = stage.at["cut"], controls.switch("Gradients", stages, "stage")
    exact, groups = st.columns(2, gap="large")
    about = "Share of labels that a probe names exactly"
    with exact.card(f"All {classes(result)} classes, at cut {cut}", caption=about, border=False):
        draw_chart(charts.probe_chart(result, cut, when), "probe", "Labels read, by labels known beforehand")
    about = "AUC: 0.5 is chance, and 1 tells the groups apart every time"
    with groups.card(f"Two groups: {provenance.dataset(result).groups}", caption=about, border=False):
        st.html(charts.group_table(result, when))


def training_methods() -> None:
    cut = stage.at["cut"]
    curves, costs = st.columns([2, 3], gap="large")
    with curves:
        draw_chart(charts.training_chart(result, cut), "training", "Test accuracy by round and method")
    costs.html(charts.method_table(result, cut))
    costs.caption("Bytes are counted over all clients and rounds, in both directions, at 32 bits a number.")


def paper_and_ours() -> None:
    if frozen:
        evidence.paper_and_ours(result, evidence.claims_at_hand("cut"), "a network that we trained as the paper does")
    else:
        evidence.paper_and_ours(result, claims_of(result, ResultCollection(available("cut"))))


def costs() -> None:
    st.html(charts.cost_table(result))
    st.caption("The work is counted in multiplications. What is sent is counted at 32 bits a number, uncompressed.")


stage = open_page("cut")
result = stage.result
frozen = spec_of(result).frozen
controls.tabs(
    {
        "Image leak": image_leak,
        **({"Label leak": label_leak} if result.select("label_accuracy") else {}),
        **({"Work and bytes": costs} if frozen else {"Training methods": training_methods}),
        "Try your own photo": lambda: photo_tab(stage),
    }
    | evidence.last_tabs(result, FROZEN_METHOD if frozen else METHOD, paper_and_ours)
)
close_page(stage)
