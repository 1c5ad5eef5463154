import streamlit as st

from core.studies import STUDIES
from core.views.claims import KINDS, kind, published, tally
from core.views.html import claims_table
from pages.widgets import controls
from pages.widgets.evidence import claims_at_hand

studies = {name: study for name, study in STUDIES.items() if study.paper}
claims = {name: claims_at_hand(name) for name in studies}
st.title("What held up?", anchor=False)
st.container(key="lead").markdown(
    f"Of the three papers' claims, {tally([claim for each in claims.values() for claim in each])}. Each verdict is "
    "computed from our runs. Most are smaller than the papers', so *different* does not mean that a paper is wrong. "
    "A claim about a model that we do not have is *not tested*, and we say what our stand-in did."
)
wanted = controls.switch("Verdicts", {name: name for name in ("All", *KINDS)}, "verdict", label_visibility="collapsed")
for name, study in studies.items():
    paper, shown = published(study.paper), [claim for claim in claims[name] if wanted in ("All", kind(claim))]
    with st.container(border=True):
        st.header(study.title, anchor=False)
        st.caption(f"*{paper['title']}* ({paper['source']}): {tally(claims[name])}.")
        if shown:
            st.html(claims_table(shown, study.path))
        else:
            st.markdown("No claim has this verdict." if claims[name] else "There is no result to judge by yet.")
