"""Controls whose value lives in the URL, and the pieces that every page draws the same way."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

T = TypeVar("T")


def slider(label: str, positions: Sequence[T], start: T, key: str, about: str, name: Callable[[T], str] = str) -> T:
    """A slider over the measured positions."""
    if len(positions) == 1:
        st.metric(label, name(positions[0]), help="This run measured one position only.")
        return positions[0]
    start = start if start in positions else positions[len(positions) // 2]
    return st.select_slider(label, positions, start, name, key, about, bind="query-params")


def switch(label: str, options: Mapping[T, str], key: str, start: T | None = None, **look: Any) -> T:
    """A row of buttons, of which one is down. With one option there is nothing to choose, and nothing is drawn."""
    start = start if start is not None and start in options else next(iter(options))
    if len(options) == 1:
        return start
    return st.segmented_control(
        label,
        list(options),
        default=start,
        required=True,
        format_func=options.__getitem__,
        key=key,
        bind="query-params",
        **look,
    )


def header_switch(card: Any, label: str, options: Mapping[T, str], key: str, start: T | None = None) -> T:
    with card.header_extras:
        return switch(label, options, key, start, label_visibility="collapsed")


def slider_and_answer() -> tuple[DeltaGenerator, DeltaGenerator]:
    left, right = st.columns([3, 7], gap="large", vertical_alignment="center")
    return left, right.container(key="answer")


def chart(figure: go.Figure, key: str, alt: str) -> None:
    st.plotly_chart(figure, key=key, alt=alt, config={"displayModeBar": False})


def tabs(drawers: Mapping[str, Callable[[], None]]) -> None:
    """Only the open tab is drawn."""
    for tab, draw in zip(st.tabs(list(drawers), key="tab", bind="query-params"), drawers.values(), strict=True):
        if tab.open:
            with tab:
                draw()
