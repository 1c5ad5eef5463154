import streamlit as st

from core.lessons.reading import read_lessons
from core.reports import overview
from core.results.store import first_whole
from core.studies import STUDIES, scene_of
from pages.widgets.access import read_only
from pages.widgets.picker import available


def study_card(name: str) -> None:
    study = STUDIES[name]
    with st.container(border=True, height="stretch"):
        st.header(study.question, anchor=False)
        if not (entry := first_whole(available(name))):
            st.caption("There is no result to show yet. Its page can compute one.")
        else:
            scene = scene_of(entry.load())
            finding, picture = scene.teaser()
            st.markdown(finding)
            if picture:
                st.html(picture)
            st.caption(scene.heading())
        with st.container(horizontal=True, height="stretch", vertical_alignment="bottom"):
            st.page_link(study.file, label=f"**{study.title}**", icon=":material/arrow_forward:", icon_position="right")
            for lesson in [lesson for lesson in lessons if lesson.study == name][:1]:
                address = {"lesson": lesson.name}
                st.page_link(study.file, label="Take the lesson", icon=":material/school:", query_params=address)


lessons, _ = read_lessons()
st.title(overview.TITLE, anchor=False)
st.container(key="lead").markdown(overview.LEAD)
with st.container(key="overview"):
    for start in range(0, len(STUDIES), 2):
        for name, column in zip(list(STUDIES)[start:], st.columns(2), strict=False):
            with column:
                study_card(name)
with st.container(horizontal=True, gap="large"):
    judged = "**What held up:** every claim of the three papers, judged"
    st.page_link("what_held_up.py", label=judged, icon=":material/fact_check:")
    if not read_only():
        st.page_link("your_data.py", label="**Your data:** from a file to a report", icon=":material/upload_file:")
