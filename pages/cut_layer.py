import streamlit as st

from core import LeaklabError, Result
from core.data.photos import MOST_MEGABYTES, MOST_PIXELS
from core.split import photos
from core.split.cut import charts
from core.split.cut.claims import claims_of
from core.split.own_photo import with_photo
from core.split.parts import STAGES
from core.split.spec import spec_of
from core.split.text import classes
from core.views import provenance
from pages.widgets import controls, evidence
from pages.widgets.access import read_only
from pages.widgets.charts import draw_chart
from pages.widgets.frame import close_page, open_page
from pages.widgets.picker import available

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
            draw_chart(charts.image_chart(result, metric), metric, f"{metric.upper()} by cut and attacker")


def label_leak() -> None:
    st.info(
        "**A second setting, with a different attacker.** Here the server holds the labels and keeps them secret. The "
        "attacker is the party that holds the images, and it reads the labels from the gradients that come back.",
        icon=":material/swap_horiz:",
    )
    cut, when = stage.settled()["cut"], controls.switch("Gradients", STAGES, "stage")
    exact, groups = st.columns(2, gap="large")
    about = "Share of labels that a probe names exactly"
    with exact.card(f"All {classes(result)} classes, at cut {cut}", caption=about, border=False):
        draw_chart(charts.probe_chart(result, cut, when), "probe", "Labels read, by labels known beforehand")
    about = "AUC: 0.5 is chance, and 1 tells the groups apart every time"
    with groups.card(f"Two groups: {provenance.dataset(result).groups}", caption=about, border=False):
        st.html(charts.group_table(result, when))


def training_methods() -> None:
    cut = stage.settled()["cut"]
    curves, costs = st.columns([2, 3], gap="large")
    with curves:
        draw_chart(charts.training_chart(result, cut), "training", "Test accuracy by round and method")
    costs.html(charts.method_table(result, cut))
    costs.caption("Bytes are counted over all clients and rounds, in both directions, at 32 bits a number.")


def own_photo(result: Result, cut: int) -> None:
    if read_only():
        st.info("This dashboard is read-only, so it takes no uploads.", icon=":material/lock:")
        return
    entries = available("cut")
    # A network that has seen only digits says little about a photo, so CIFAR-10's stands in for it.
    entry = next((each for each in entries if each.key == result.key and each.spec.dataset == "cifar10"), entries[0])
    left, right = st.columns([3, 7], gap="large")
    upload = left.file_uploader("A photo of yours", max_upload_size=MOST_MEGABYTES)
    left.caption(
        f"Up to {MOST_PIXELS // 10**6} million pixels. It stays on this machine and is never written to disk. Its "
        f"centre square goes through the network and decoders of result `{entry.key}`, which learned at 32 pixels."
    )
    if upload is None:
        right.caption("Choose a photo to see what a server would rebuild from it at each cut.")
        st.session_state.pop("photo", None)
        return
    if st.session_state.get("photo", (None,))[0] != (upload.file_id, entry.key):
        try:
            with right, st.spinner("Sending it through the network"):
                st.session_state["photo"] = (upload.file_id, entry.key), with_photo(entry.load(), upload.getvalue())
        except LeaklabError as error:
            right.error(str(error), icon=":material/hide_image:")
            return
    _, recovered = st.session_state["photo"]
    right.html(photos.strip(recovered, f"{spec_of(recovered).best_decoder}-{cut}"))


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
    | evidence.last_tabs(result, METHOD, lambda: evidence.paper_and_ours(result, claims_of(result)))
)
close_page(stage)
