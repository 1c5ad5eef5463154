from pathlib import Path

import streamlit as st

from core.reports import tour
from core.views.html import tag
from pages.widgets.component import load_plotly, mount
from pages.widgets.stage import explore, forget_choices

slides = tour.slides()


def place() -> int:
    numbers = {str(index + 1): index for index in range(len(slides))}
    return numbers.get(st.query_params.get("slide", ""), 0)


def go(steps: int) -> None:
    st.query_params["slide"] = str(min(max(place() + steps, 0), len(slides) - 1) + 1)
    forget_choices()


st.html(Path(__file__).with_name("tour.css"))
load_plotly()
slide, last = slides[place()], place() == len(slides) - 1
with st.container(horizontal=True, vertical_alignment="center", key="tour-bar"):
    st.html(tag("p", "ll-kicker", slide.kicker))
    st.caption(f"{place() + 1} of {len(slides)}", width="content")
    st.page_link("home.py", label="Finish" if last else "Leave")
    st.button("Back", key="tour-back", disabled=not place(), on_click=go, args=(-1,))
    st.button("Next", key="tour-next", disabled=last, on_click=go, args=(1,), type="primary")
    mount("clicker", "clicker")
st.title(slide.title, anchor=False)
st.html(slide.above)
if slide.scene:
    explore(slide.scene, slide.scene.featured)
    st.html(slide.below)
