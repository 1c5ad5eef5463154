import streamlit as st

from core.split.noise import charts, frontier
from core.split.noise.claims import claims_of
from core.split.parts import STAGES
from core.split.spec import spec_of
from core.views import provenance
from pages.widgets import controls, evidence
from pages.widgets.charts import draw_chart
from pages.widgets.frame import close_page, open_page
from pages.widgets.photo_tab import photo_tab

METHOD = """
The network is trained anew behind each defence, which stays on at test time. The attacker knows the defence, and
trains a new decoder or probe against it. **PSNR** is how close a rebuilt image is, pixel by pixel: each 6 dB halves the
error.

**For images.** *Noise* adds Gaussian noise of deviation sigma to the activations, as in the paper. *Clipped noise*
first limits their size. *NoPeek* adds a penalty, in training, on the distance correlation between images and
activations.

**For labels,** a second setting, in which the server keeps the labels secret and the client attacks. *Gradient noise*
is the same in every direction. *max_norm* adds noise along each gradient until all are equally long on average.
*Marvell* finds the noise that best hides which of two groups a gradient belongs to; it claims nothing of more classes.

The **best trade-offs** are the runs that no other beats on both accuracy and leak. They are picked by their test
scores, so neighbours whose intervals overlap may be in either order.
"""
FROZEN_METHOD = """
This network is **already trained**, and is only run, so it cannot adapt to the noise. The device adds Gaussian noise to
its activations before it sends them. At sigma 1 the noise is as large as the activations themselves.

The server knows the noise, and trains a new decoder against it at each sigma. **PSNR** is how close a rebuilt image is,
pixel by pixel: each 6 dB halves the error.

The price is the share of the network's answers that the noise changes. For a network that searches for similar photos,
it is the share of each photo's ten nearest neighbours.
"""


def by_sigma() -> None:
    names = ({"agreement": "Unchanged answers"} if frozen else {"accuracy": "Accuracy"}) | {"psnr": "The image leak"}
    for (metric, name), column in zip(names.items(), st.columns(2, gap="large"), strict=True):
        with column:
            draw_chart(charts.sigma_chart(result, metric), metric, f"{name} by sigma")
    if frozen:
        st.html(charts.sigma_table(result))


def the_frontier() -> None:
    lowest = stage.at["lowest"]
    for leak, column in zip(("images", "labels"), st.columns(2, gap="large"), strict=True):
        with column.card(f"Defences of the {leak}", border=False):
            chart = charts.frontier_chart(result, leak, stage.at["sigma"], lowest / 100)
            draw_chart(chart, f"frontier-{leak}", f"Accuracy against leak, for every defence of the {leak}")
            st.markdown(frontier.advice(result, leak, lowest))
    st.caption(f"The lowest accuracy that you accept is {lowest}%. You can change it under Options, above.")


def image_defences() -> None:
    st.html(charts.image_defence_table(result))
    st.caption(
        "Unclipped noise has no epsilon: the network can grow its activations until they outshout it, as their size "
        "(root mean square) shows. An epsilon here has delta = 0.00001, and covers one release of one image's "
        "activations. It does not cover training, repeated releases or the label. Above about 10 it promises little."
    )


def label_defences() -> None:
    st.info(
        "**A second setting, with a different attacker.** Here the server keeps the labels secret, and the party that "
        "holds the images reads them from the gradients. Our probe also uses that party's own activations.",
        icon=":material/swap_horiz:",
    )
    st.html(charts.label_defence_table(result, controls.switch("Gradients", STAGES, "stage", frontier.STAGE)))
    st.caption(f"AUC is for two groups, {provenance.dataset(result).groups}. Higher is worse, and 0.5 is chance.")


def paper_and_ours() -> None:
    if frozen:
        evidence.paper_and_ours(result, evidence.claims_at_hand("noise"), "a network that we trained as the paper does")
    else:
        evidence.paper_and_ours(result, claims_of(result))


stage = open_page("noise")
result = stage.result
frozen = spec_of(result).frozen
defences = {"The frontier": the_frontier, "Image defences": image_defences, "Label defences": label_defences}
controls.tabs(
    {"By sigma": by_sigma, **({} if frozen else defences), "Try your own photo": lambda: photo_tab(stage)}
    | evidence.last_tabs(result, FROZEN_METHOD if frozen else METHOD, paper_and_ours)
)
close_page(stage)
