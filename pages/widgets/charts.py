"""This module draws a chart on a page, with its downloads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from core.studies import scene_of
from core.views.chart import Chart

from .scripts import mount


def draw_chart(chart: Chart, key: str, about: str) -> None:
    with chart_frame(key, lambda: (chart, about)):
        plot(chart, about, key)


def plot(chart: Chart, about: str, key: str) -> None:
    """`about` is its text alternative, and its title in a saved picture."""
    st.plotly_chart(chart.figure(every_mark=True), key=key, alt=about, config={"displayModeBar": False})
    if hidden := ", ".join(f'[data-index="{index}"]' for index in chart.other_marks()):
        st.html(f"<style>.st-key-{key} .shape-group:is({hidden}) {{ visibility: hidden; }}</style>")


@contextmanager
def chart_frame(key: str, made: Callable[[], tuple[Chart, str]]) -> Iterator[None]:
    """Draw a place for one plot, and below it the menu that saves it."""
    with st.container(key=f"chart-{key}", gap=None):
        yield
        menu = st.popover("Save", type="tertiary", icon=":material/download:", key=f"menu-{key}", on_change="rerun")
        if menu.open:
            with menu:
                _downloads(*made(), key)


def _downloads(chart: Chart, about: str, key: str) -> None:
    name = f"{chart.sources[0].key if chart.sources else 'leaklab'}-{key}"
    sources = [scene_of(result).provenance_line().replace("`", "") for result in chart.sources]
    mount("save", key, chart=key, name=name, title=about, provenance=sources, shapes=chart.shapes())
    st.download_button(
        "Numbers (CSV)", chart.to_csv, f"{name}.csv", key=f"csv-{key}", on_click="ignore", width="stretch"
    )
