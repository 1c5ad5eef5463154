import streamlit as st

from core.split.cut import charts
from core.split.cut.claims import claims_of
from core.split.parts import STAGES
from core.split.text import classes
from core.views import provenance
from pages.widgets import controls, evidence
from pages.widgets.charts import draw_chart
from pages.widgets.frame import close_page, open_page
from pages.widgets.photo_tab import photo_tab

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


def image_leak() -> None:
    st.caption(
        "The mean image is what a server that sees nothing would answer. The untrained network has random weights: "
        "where it leaks as much, the leak comes from the architecture and not from what was learned."
    )
    for metric, column in zip(("psnr", "ssim"), st.columns(2, gap="large"), strict=True):
        with column:
            draw_chart(charts.image_chart(result, metric), metric, f"{metric.upper()} by cut and attacker")


def label_leak() -> None:
    st.info(
        "**A second setting, with a different attacker.** Here the server holds the labels and keeps them secret. The "
        "attacker is the party that holds the images, and it reads the labels from the gradients that come back.",
        icon=":material/swap_horiz:",
    )
    cut, when = stage.at["cut"], controls.switch("Gradients", STAGES, "stage")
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


stage = open_page("cut")
result = stage.result
controls.tabs(
    {
        "Image leak": image_leak,
        "Label leak": label_leak,
        "Training methods": training_methods,
        "Try your own photo": lambda: photo_tab(stage),
    }
    | evidence.last_tabs(result, METHOD, lambda: evidence.paper_and_ours(result, claims_of(result)))
)
close_page(stage)
