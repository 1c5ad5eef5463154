"""A chart on a page, with its downloads."""

import streamlit as st

from core.answers import provenance
from core.figures.chart import Chart

from .scripts import mount


def draw_chart(chart: Chart, key: str, about: str) -> None:
    """`about` is its text alternative, and its title in a saved picture."""
    with st.container(key=f"chart-{key}", gap=None):
        st.plotly_chart(chart.figure(), key=key, alt=about, config={"displayModeBar": False})
        menu = st.popover("Save", type="tertiary", icon=":material/download:", key=f"menu-{key}", on_change="rerun")
        if menu.open:
            with menu:
                _downloads(chart, key, about)


def _downloads(chart: Chart, key: str, about: str) -> None:
    name = f"{chart.sources[0].key if chart.sources else 'leaklab'}-{key}"
    sources = [provenance.line(result).replace("`", "") for result in chart.sources]
    mount("save", key, chart=key, name=name, title=about, provenance=sources)
    st.download_button(
        "Numbers (CSV)", chart.to_csv, f"{name}.csv", key=f"csv-{key}", on_click="ignore", width="stretch"
    )
