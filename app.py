"""Entry point: `streamlit run app.py`."""

from importlib import import_module
from pathlib import Path
from threading import Thread

import streamlit as st
from starlette.formparsers import MultiPartParser

# Starlette moves an upload of over 1 MB to a temporary file. At 0 it never does, so a user's photo stays in memory.
MultiPartParser.spool_max_size = 0

# The pages' code loads while the first visitor's browser is still loading Streamlit's.
Thread(target=import_module, args=("pages.widgets.frame",), daemon=True).start()

# Beside a folder named pages/, a deep link to a fresh server would skip the entry script. So that script is inside it.
app = st.App(Path(__file__).parent / "pages" / "_shell.py")
