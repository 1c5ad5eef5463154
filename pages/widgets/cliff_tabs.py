"""The tabs of the Privacy Cliff page. Several compare the result on show with others on the shelf."""

import streamlit as st

from core import Result
from core.answers import cliff, provenance
from core.answers.claims import published
from core.answers.cliff_claims import AVERAGED, claims
from core.answers.shelf import Shelf
from core.answers.words import listed, model_name
from core.figures import cliff as charts
from core.figures import cliff_tables as tables

from . import evidence
from .charts import draw_chart
from .picker import show
from .stage import Stage

SHADING = "The stronger a cell's colour, the more of the blind answer's error the attack removes."


def by_attribute(stage: Stage, attacker: str) -> None:
    result = stage.result
    st.caption(f"What Cascade Probing recovers of each attribute. {SHADING} An error is a share of the range.")
    stage.live(lambda: st.html(tables.heat_map(result, attacker, stage.at["k"])))
    if result.details["ignored"]:
        st.markdown(cliff.unseen(result))
    st.caption("The order that the cascade found, easiest first. It is chosen on reference rows, never on the targets.")
    st.html(tables.order_table(result, attacker))


def attacks(result: Result) -> None:
    chart, table = st.columns([5, 6], gap="large")
    with chart:
        if result.spec.is_own:
            draw_chart(charts.column_chart(result, 0), "attacks", "Each attack's advantage, by hidden attribute")
        else:
            draw_chart(charts.attack_chart(result), "attacks", "Share of hidden attributes recovered, by attack")
    table.html(tables.attack_table(result))
    inferred = f"The paper's code lacks DirectOpt, WGAN, TabSyn and UIFV, so their recipes are inferred. {AVERAGED}"
    st.caption(
        "Balanced accuracy counts each category equally. Queries are the distinct rows that an attack has embedded. "
        + ("" if result.spec.is_own else inferred)
    )


def models(result: Result, attacker: str, shelf: Shelf) -> None:
    st.info(
        "**Our small checkpoints say nothing about the official models,** or about which family is safer. Each had "
        "minutes of training. Task AUC shows how useful its embedding is, from 0.5 (useless) to 1.",
        icon=":material/info:",
    )
    st.markdown(f"**{provenance.title(result)}**")
    st.html(tables.model_table(shelf.varying(result, "model"), attacker))
    st.markdown("**Every dataset**")
    st.caption(f"Cascade Probing with real reference rows, at K = 0. {SHADING}")
    st.html(tables.model_grid(shelf, attacker))


def regimes(result: Result, attacker: str, shelf: Shelf) -> None:
    found = {name: each for name, each in shelf.varying(result, "regime").items() if attacker in each.details}
    st.caption(
        "A regime is what the attacker has to learn from: real rows (Shadow), 30 real rows (Few-Shot), or only the "
        "columns' names and ranges (Zero-Shot). The step is what the first known attribute adds to Cascade Probing."
    )
    chart, table = st.columns([5, 6], gap="large")
    with chart:
        draw_chart(charts.regime_chart(found, attacker), "regimes", "Share recovered, by regime and K")
    table.html(tables.regime_table(found, attacker))
    if len(found) == 1:
        _point_to(next(shelf.each(regime="zero_shot"), None), "No other regime has been run for this table and model.")


def the_cliff(result: Result, shelf: Shelf) -> None:
    few_shot = {name: shelf.nearest_to_paper(name, "few_shot") for name in published("cliff")["cliff"]}
    faulty = next((each for each in (result, *shelf.each()) if cliff.spec_of(each).faults), None)
    paper, rounding = st.columns(2, gap="large")
    with paper.card("The paper's cliff, and ours", border=False):
        draw_chart(charts.paper_cliff_chart(few_shot), "cliff", "The four published points beside our curves")
        ours = listed(sorted({model_name(cliff.spec_of(each).model) for each in few_shot.values() if each}))
        st.caption(
            "Cascade Probing, Few-Shot. The hollow points are all four that the paper's text gives, for the official "
            f"TabPFN v2.5. {f'The lines are {ours}.' if ours else ''}"
        )
    if faulty:
        with rounding.card("A hypothesis, tested with an injected fault", border=False):
            draw_chart(charts.rounding_chart(faulty), "rounding", "Share recovered, by size of the injected fault")
            st.caption(
                "At K = 0 half of a decoder's inputs are constant, and the authors' code divides them by 0.000001. "
                "Here **we add** a tiny difference between two batches, as half precision might. If it hurts K = 0 "
                "alone, it looks like a cliff. That does not show that it happened in the paper. "
                f"{provenance.title(faulty)}, {model_name(cliff.spec_of(faulty).model)}."
            )


def defences(result: Result, attacker: str, shelf: Shelf) -> None:
    if result.spec.is_own and not cliff.spec_of(result).defences():
        st.markdown("This audit tried no defence. Run it again with *Try defences too*, or with `--defences`.")
        return
    if not cliff.spec_of(result).defences():
        nearest = (*shelf.each(dataset=result.spec.dataset), *shelf.each(model="tabpfn-small"))
        _point_to(next((each for each in nearest if cliff.spec_of(each).defences()), None), "This run has no defence.")
        return
    chart, table = st.columns([5, 6], gap="large")
    with chart:
        if cliff.task_auc(result):
            draw_chart(charts.defence_chart(result, attacker), "defences", "Task AUC against leak, by defence")
        st.caption(cliff.ABOUT_DEFENCES)
    table.html(tables.defence_table(result))


def paper_and_ours(result: Result, shelf: Shelf) -> None:
    evidence.paper_and_ours(result, claims(shelf), "the results nearest to the paper's setting, with its attacker")
    st.markdown("**Table 1, ours and published**")
    st.caption(f"Shadow regime, K = 0. The published figures are for the official TabPFN v2.5. {AVERAGED}")
    st.html(tables.table1(shelf))


def _point_to(other: Result | None, lack: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(lack, width="content")
        if other:
            label = f"See {provenance.title(other)} on {model_name(cliff.spec_of(other).model)}"
            st.button(label, on_click=show, args=("cliff", other.key))
