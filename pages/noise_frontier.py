import streamlit as st

from core.answers import frontier, noise
from core.answers.words import STAGES
from core.data.catalogue import DATASETS
from core.figures import diagrams, photos
from core.figures import noise as figures
from pages.widgets import controls, evidence
from pages.widgets.frame import close_page, open_page

METHOD = """
The network is trained anew behind each defence, which stays on at test time. The attacker knows the defence, and
trains a new decoder or probe against it. **PSNR** is how close a rebuilt image is, pixel by pixel: each 6 dB halves the
error.

**For images.** *Noise* adds Gaussian noise of deviation sigma to the activations, as in the paper. *Clipped noise*
first limits their size. *NoPeek* adds a penalty, in training, on the distance correlation between images and
activations.

**For labels,** a second setting, in which the server keeps the labels secret and the client attacks. *Gradient noise*
is the same in every direction. *max_norm* adds noise along each gradient until all are equally long on average.
*Marvell* finds the noise that best hides which of two groups a gradient belongs to; it makes no claim for ten classes.

The **best trade-offs** are the runs that no other beats on both accuracy and leak. They are picked by their test
scores, so neighbours whose intervals overlap may be in either order.
"""
LEAKS = {"images": "Images", "labels": "Labels", "groups": "Two groups"}


def by_sigma() -> None:
    for metric, column in zip(("accuracy", "psnr"), st.columns(2, gap="large"), strict=True):
        with column:
            controls.chart(figures.sigma_chart(result, metric), metric, f"{metric} by sigma")


def image_defences() -> None:
    st.html(figures.image_defence_table(result))
    st.caption(
        "Unclipped noise has no epsilon: the network can grow its activations until they outshout it, as their size "
        "(root mean square) shows. An epsilon here has delta = 0.00001, and covers one release of one image's "
        "activations. It does not cover training, repeated releases or the label. Above about 10 it promises little."
    )


def label_defences() -> None:
    st.info(
        "**A second setting, with a different attacker.** Here the server keeps the labels secret, and the party that "
        "holds the images reads them from the gradients.",
        icon=":material/swap_horiz:",
    )
    st.html(figures.label_defence_table(result, controls.switch("Gradients", STAGES, "stage", frontier.STAGE)))
    st.caption(f"AUC is for two groups, {DATASETS[result.spec.dataset].groups}. Higher is worse, and 0.5 is chance.")


result = open_page("noise")
diagram = st.empty()
control, answer = controls.slider_and_answer()
with control:
    about = "The standard deviation of the Gaussian noise that the client adds to every activation."
    sigmas, start = noise.sigmas(result), noise.usual_sigma(result)
    sigma = controls.slider("Noise (sigma)", sigmas, start, "sigma", about, "{:g}".format)
diagram.html(diagrams.noise(result, sigma))
answer.markdown(noise.answer(result, sigma))

left, right = st.columns(2)
with left.card("What the server sees", icon=":material/image_search:") as card:
    size = controls.header_switch(card, "Size", {side: f"{side} px" for side in photos.sizes(result)}, "size")
    st.html(photos.gallery(result, f"noise-{sigma:g}", size))
with right.card("Accuracy against leak", icon=":material/scatter_plot:") as card:
    leak = controls.header_switch(card, "Leak", LEAKS, "leak")
    picture = st.empty()

with st.container(border=True):
    control, advice = st.columns([3, 7], gap="large", vertical_alignment="center")
    least, most, start = frontier.accuracy_range(result)
    label = "The lowest accuracy I accept"
    lowest = control.slider(label, least, most, start, format="%d%%", key="lowest", bind="query-params") / 100
    advice.markdown(frontier.advice(result, leak, lowest))
with picture:
    figure = figures.frontier_chart(result, leak, sigma, lowest)
    controls.chart(figure, "main", "Accuracy against leak, for every defence")

controls.tabs(
    {
        "By sigma": by_sigma,
        "Image defences": image_defences,
        "Label defences": label_defences,
        "Paper and ours": lambda: evidence.paper_and_ours(result, noise.claims(result)),
        "Method and data": lambda: evidence.method_and_data(result, METHOD),
    }
)
close_page(result)
