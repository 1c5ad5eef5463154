"""This module tells the owner, who comes straight to localhost, from a visitor, to whom the dashboard is read-only."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

import streamlit as st
from streamlit import config
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.results import store
from core.results.store import Store
from core.studies import open_store

LOCAL = ("127.0.0.1", "localhost", "::1")
LOCAL_NAME = re.compile(r"(https?://)?(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
# Proxies and tunnels add these headers, and a browser sends none of them.
FORWARDING = re.compile(r".*(forwarded|real-ip|client-ip|connecting-ip).*|via|x-original-.*", re.IGNORECASE)


def read_only() -> bool:
    asked = bool(os.environ.get("LEAKLAB_READ_ONLY") or os.environ.get("LEAKLAB_SHARED"))
    return asked or st.get_option("server.address") not in LOCAL or _comes_from_afar()


def is_direct(headers: Mapping[str, str]) -> bool:
    """Return whether a request names only this machine, and shows no sign of a proxy or a tunnel."""
    names = (headers.get("Host", ""), headers.get("Origin", "localhost"))
    return all(map(LOCAL_NAME.fullmatch, names)) and not any(map(FORWARDING.fullmatch, headers))


def _comes_from_afar() -> bool:
    """Return whether this session is a visitor's. One whose connection is gone has no headers, and counts as such."""
    is_served = get_script_run_ctx(suppress_warning=True) is not None and not config.get_option("global.appTest")
    return is_served and not is_direct(st.context.headers)


def stop_unless_owner(lack: str) -> None:
    if read_only():
        st.info(f"This dashboard is read-only, so it {lack}. Start Leaklab yourself for that.", icon=":material/lock:")
        st.stop()


def visible_store() -> Store:
    if not read_only():
        return open_store()
    shared = os.environ.get("LEAKLAB_SHARED")
    return open_store([Path(shared), store.BUNDLED] if shared else [store.BUNDLED], redacted=True)
