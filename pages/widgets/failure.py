"""This module shows a message that may quote a user's file, and so must not be read as Markdown."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator


def failure(what: str, reason: object) -> DeltaGenerator:
    """Return the box, which a remedy may be added to."""
    box = st.container(border=True, gap="xsmall")
    box.markdown(f":red[:material/error:] **{what}**")
    box.text(str(reason))
    return box
