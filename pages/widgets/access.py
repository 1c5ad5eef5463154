"""On localhost the dashboard is its owner's. Bound to any other address it is read-only."""

import streamlit as st

from core.runs.store import BUNDLED, Store

LOCAL = ("127.0.0.1", "localhost", "::1")


def read_only() -> bool:
    return st.get_option("server.address") not in LOCAL


def visible_store() -> Store:
    return Store([BUNDLED]) if read_only() else Store()
