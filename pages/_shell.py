"""Runs before every page."""

from pathlib import Path

import streamlit as st

from core import paths
from core.figures.html import STYLE
from pages.widgets.studies import STUDIES

st.set_page_config(page_icon=":material/water_drop:", layout="wide")
st.logo(str(paths.ASSETS / "logo.svg"), size="large")
st.html(STYLE)
st.html(Path(__file__).with_name("style.css"))
st.navigation(
    [
        st.Page("home.py", title="Overview", icon=":material/home:", default=True),
        *(st.Page(study.file, title=study.title, icon=study.icon, url_path=study.path) for study in STUDIES.values()),
    ],
    position="top",
).run()
