"""On localhost the dashboard is its owner's. Bound to any other address, or started so, it is read-only."""

import os
from pathlib import Path

import streamlit as st
from streamlit import config

from core.runs.store import BUNDLED, Store

LOCAL = ("127.0.0.1", "localhost", "::1")
# Under another server, such as uvicorn, Streamlit does not bind the socket and `server.address` says nothing.
FOREIGN = ("asgi-server", "asgi-mounted")


def read_only() -> bool:
    asked = bool(os.environ.get("LEAKLAB_READ_ONLY") or os.environ.get("LEAKLAB_SHARED"))
    return asked or st.get_option("server.address") not in LOCAL or config._server_mode in FOREIGN


def stop_unless_owner(lack: str) -> None:
    if read_only():
        st.info(f"This dashboard is read-only, so it {lack}. Start Leaklab yourself for that.", icon=":material/lock:")
        st.stop()


def visible_store() -> Store:
    if not read_only():
        return Store()
    shared = os.environ.get("LEAKLAB_SHARED")
    return Store([Path(shared), BUNDLED] if shared else [BUNDLED], redacted=True)
