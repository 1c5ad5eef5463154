"""This module draws controls whose value lives in the URL."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")


def switch(label: str, options: Mapping[T, str], key: str, start: T | None = None, **look: Any) -> T:
    """Draw a row of buttons, of which one is down. With one option there is nothing to choose, and nothing is drawn."""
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


def tabs(drawers: Mapping[str, Callable[[], None]]) -> None:
    """Only the open tab is drawn."""
    for tab, draw in zip(st.tabs(list(drawers), key="tab", bind="query-params"), drawers.values(), strict=True):
        if tab.open:
            with tab:
                draw()
