import streamlit as st

from core import LeaklabError, Result
from core.answers import cliff, cut, noise, unlearn
from core.answers.provenance import size
from core.data.catalogue import DATASETS
from core.figures import photos, record
from core.figures import unlearn as unlearn_figures
from pages.widgets.picker import available
from pages.widgets.studies import STUDIES


def cliff_teaser(result: Result) -> tuple[str, str]:
    attacker = cliff.attackers(result)[0]
    picture = record.hidden_attributes(result, 0, 0, attacker) if result.details["records"] else "<br>"
    return cliff.answer(result, 0, attacker), picture


def cut_teaser(result: Result) -> tuple[str, str]:
    attacker = cut.attackers(result)[0]
    return cut.image_answer(result, cut.USUAL_CUT, attacker), photos.strip(result, f"{attacker}-{cut.USUAL_CUT}")


def noise_teaser(result: Result) -> tuple[str, str]:
    sigma = noise.usual_sigma(result)
    return noise.answer(result, sigma), photos.strip(result, f"noise-{sigma:g}", first=2)


def unlearn_teaser(result: Result) -> tuple[str, str]:
    rate = unlearn.nearest_rate(result)
    return unlearn.answer(result, rate), unlearn_figures.scorecard(result, rate, brief=True)


TEASERS = {"cliff": cliff_teaser, "cut": cut_teaser, "noise": noise_teaser, "unlearn": unlearn_teaser}


def study_card(name: str) -> None:
    study = STUDIES[name]
    with st.container(border=True, height="stretch"):
        st.subheader(study.question, anchor=False)
        try:
            result = available(name)[0].load()
        except (IndexError, LeaklabError):
            st.caption("There is no result to show yet.")
        else:
            finding, picture = TEASERS[name](result)
            st.markdown(finding)
            st.html(picture)
            st.caption(f"{DATASETS[result.spec.dataset].title}: {size(result)}.")
        with st.container(height="stretch", vertical_alignment="bottom"):
            st.page_link(study.file, label=f"**{study.title}**", icon=":material/arrow_forward:", icon_position="right")


st.title("How much does private machine learning give away?", anchor=False)
st.container(key="lead").markdown(
    "Embeddings, split learning, added noise and unlearning are all offered as ways to keep data private. Leaklab "
    "puts each to the test on real models and real data. Every number is measured, and has its 95% interval in "
    "brackets. A better attack may find more, so no result here means *safe*."
)
for pair in (("cliff", "cut"), ("noise", "unlearn")):
    for name, column in zip(pair, st.columns(2), strict=True):
        with column:
            study_card(name)
