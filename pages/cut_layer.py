import streamlit as st

from core.answers import cut as answers
from core.answers import provenance
from core.answers.words import STAGES
from core.figures import cut as figures
from pages.widgets import controls, evidence
from pages.widgets.charts import draw_chart
from pages.widgets.frame import close_page, open_page
from pages.widgets.own_photo import own_photo

METHOD = """
In **split learning** a client runs a network's first layers and a server the rest. The client sends **activations**,
the output of its last layer, and gets **gradients** back. Here five ways of training are compared, and the network
that SFLV1 trains is attacked.

**Image leak.** The server trains a decoder from activations to pixels on training images, and is scored on test
images. **PSNR** is closeness pixel by pixel: each 6 dB halves the error. **SSIM** is likeness of structure, where 1 is
identical. The paper's decoder is a plain convolutional network; ours solves a linear filter exactly and learns only
what that misses. The pictures are free photos that no network here trained on.

**Label leak.** A different setting: the server keeps the labels secret, and the client attacks. The norm and direction
attacks tell two groups of classes apart. A probe learns from gradients whose label is known, and names the class. The
paper's probe is logistic regression; ours is kernel ridge regression on the gradients' directions.
"""


def image_leak() -> None:
    st.caption(
        "The mean image is what a server that sees nothing would answer. The untrained network has random weights: "
        "where it leaks as much, the leak comes from the architecture and not from what was learned."
    )
    for metric, column in zip(("psnr", "ssim"), st.columns(2, gap="large"), strict=True):
        with column:
            draw_chart(figures.image_chart(result, metric), metric, f"{metric.upper()} by cut and attacker")


def label_leak() -> None:
    st.info(
        "**A second setting, with a different attacker.** Here the server holds the labels and keeps them secret. The "
        "attacker is the party that holds the images, and it reads the labels from the gradients that come back.",
        icon=":material/swap_horiz:",
    )
    cut, when = stage.settled()["cut"], controls.switch("Gradients", STAGES, "stage")
    classes, groups = st.columns(2, gap="large")
    about = "Share of labels that a probe names exactly"
    with classes.card(f"All {provenance.classes(result)} classes, at cut {cut}", caption=about, border=False):
        draw_chart(figures.probe_chart(result, cut, when), "probe", "Labels read, by labels known beforehand")
    about = "AUC: 0.5 is chance, and 1 tells the groups apart every time"
    with groups.card(f"Two groups: {provenance.dataset(result).groups}", caption=about, border=False):
        st.html(figures.group_table(result, when))


def training_methods() -> None:
    cut = stage.settled()["cut"]
    curves, costs = st.columns([2, 3], gap="large")
    with curves:
        draw_chart(figures.training_chart(result, cut), "training", "Test accuracy by round and method")
    costs.html(figures.method_table(result, cut))
    costs.caption("Bytes are counted over all clients and rounds, in both directions, at 32 bits a number.")


stage = open_page("cut")
result = stage.result
left, right = st.columns(2)
with left.card("The server sees", icon=":material/image_search:") as seen:
    stage.in_header(seen, "attacker", "size")
    stage.picture()
with right.card("Both leaks", icon=":material/show_chart:") as card:
    card.header_extras.caption("Labels known")
    stage.in_header(card, "labelled")
    stage.chart()
stage.play_button(seen.container(horizontal_alignment="right"))
stage.answer()

controls.tabs(
    {
        "Image leak": image_leak,
        "Label leak": label_leak,
        "Training methods": training_methods,
        "Try your own photo": lambda: own_photo(result, stage.settled()["cut"]),
    }
    | evidence.last_tabs(result, METHOD, lambda: evidence.paper_and_ours(result, answers.claims(result)))
)
close_page(stage)
