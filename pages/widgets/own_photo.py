"""Try your own photo."""

import streamlit as st

from core import LeaklabError, Result
from core.data.photos import MOST_MEGABYTES, MOST_PIXELS
from core.figures import photos
from core.runs.own_photo import send_photo

from .access import read_only
from .picker import available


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
                st.session_state["photo"] = (upload.file_id, entry.key), send_photo(entry.path, upload.getvalue())
        except LeaklabError as error:
            right.error(str(error), icon=":material/hide_image:")
            return
    _, recovered = st.session_state["photo"]
    right.html(photos.own_photo(recovered.images, recovered.psnr, cut))
