from functools import partial
from urllib.parse import urlencode

import streamlit as st

from core.results.collection import ResultCollection
from core.studies import STUDIES
from core.views.claims import KINDS, Claim, kind, published, tally
from core.views.html import claims_table
from pages.widgets import controls
from pages.widgets.picker import available


def address(path: str, claim: Claim) -> str:
    return f"{path}?{urlencode({'tab': claim.tab} | ({'result': claim.key} if claim.key else {}))}"


studies = {name: study for name, study in STUDIES.items() if study.paper}
claims = {name: study.claims(ResultCollection(available(name))) for name, study in studies.items()}
st.title("What held up?", anchor=False)
st.container(key="lead").markdown(
    f"Of the three papers' claims, {tally([claim for each in claims.values() for claim in each])}. Each verdict is "
    "computed from our runs. Most are smaller than the papers', so *different* does not mean that a paper is wrong."
)
wanted = controls.switch("Verdicts", {name: name for name in ("All", *KINDS)}, "verdict", label_visibility="collapsed")
for name, study in studies.items():
    paper, shown = published(study.paper), [claim for claim in claims[name] if wanted in ("All", kind(claim))]
    with st.container(border=True):
        st.header(study.title, anchor=False)
        st.caption(f"*{paper['title']}* ({paper['source']}): {tally(claims[name])}.")
        if shown:
            st.html(claims_table(shown, partial(address, study.path)))
        else:
            st.markdown("No claim has this verdict." if claims[name] else "There is no result to judge by yet.")
