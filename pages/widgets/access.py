"""On localhost the dashboard is its owner's. Bound to any other address, or started so, it is read-only."""

import os
from pathlib import Path

import streamlit as st

from core.results import store
from core.results.store import Store
from core.studies import open_store

LOCAL = ("127.0.0.1", "localhost", "::1")


def read_only() -> bool:
    asked = bool(os.environ.get("LEAKLAB_READ_ONLY") or os.environ.get("LEAKLAB_SHARED"))
    return asked or st.get_option("server.address") not in LOCAL


def stop_unless_owner(lack: str) -> None:
    if read_only():
        st.info(f"This dashboard is read-only, so it {lack}. Start Leaklab yourself for that.", icon=":material/lock:")
        st.stop()


def visible_store() -> Store:
    if not read_only():
        return open_store()
    shared = os.environ.get("LEAKLAB_SHARED")
    return open_store([Path(shared), store.BUNDLED] if shared else [store.BUNDLED], redacted=True)
