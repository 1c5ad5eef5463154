"""One Streamlit component draws the explorer and every chart, with the scripts that the static site uses too."""

import json
from pathlib import Path
from typing import Any

import streamlit as st

from core.views.static import PLOTLY, scripts

SOURCE = scripts() + Path(__file__).with_name("component.js").read_text(encoding="utf-8")
PLOTLY_ROUTE = f"leaklab/{PLOTLY}"  # app.py serves it, and a page's address is one level deep.


def as_text(data: dict[str, Any]) -> str:
    """Data goes as text, since Streamlit would search a dictionary for DataFrames, and import pandas to do so."""
    return json.dumps(data | {"plotly": PLOTLY_ROUTE})


def mount(kind: str, key: str, text: str = "{}", **callbacks: Any) -> Any:
    component = st.components.v2.component("leaklab", js=SOURCE, isolate_styles=False)
    return component(data={"kind": kind, "text": text}, key=key, **callbacks)


def load_plotly() -> None:
    """Have the browser load Plotly while the server is still computing what it will draw."""
    mount("plotly", "plotly", as_text({}))
