"""This module shows a message that may quote a user's file, and so must not be read as Markdown."""

import streamlit as st


def failure(what: str, reason: object) -> None:
    with st.container(border=True, gap="xsmall"):
        st.markdown(f":red[:material/error:] **{what}**")
        st.text(str(reason))
