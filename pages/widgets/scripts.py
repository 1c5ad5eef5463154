"""A few things happen in the browser, and each has a JavaScript file beside this one."""

from pathlib import Path

import streamlit as st


def mount(name: str, key: str, /, **data: object) -> None:
    source = Path(__file__).with_name(f"{name}.js").read_text(encoding="utf-8")
    st.components.v2.component(f"leaklab_{name}", js=source, isolate_styles=False)(data=data, key=f"{name}-{key}")
