"""This module words and draws the outcome of `protect`, for the terminal, the page and the report."""

from collections.abc import Sequence
from typing import Any

from ..base.parts import BLUE, GREEN, GREY, PINK
from ..base.passing import Goal
from ..contract.protection import Candidate, Protection
from ..results import Row
from ..views.chart import SHARES, Chart, axis
from ..views.html import table
from ..views.ruling import figure
from ..views.scene import Figure, Lines
from ..views.words import counted, in_sentence, scored, value
from .shortfall import refusal

ABOUT_NOISE = (
    "The noise came from the operating system, and is stored nowhere. Release each row once: whoever gets several "
    "releases of a row can average them, and four of them halve the noise."
)
ABOUT_REDACTION = (
    "Redaction takes out only what the table and the phrases spell. A nickname, a misspelling, or the name of someone "
    "who is not in the table stays in."
)
ABOUT_TRANSFORM = "Keep the transform as private as the table, since it was fitted to the table's rows."


def finding(protection: Protection, spelled: bool = False) -> list[str]:
    """Give the verdict with its one figure. Only with `spelled` may a sentence name a value."""
    chosen, bound = protection.chosen, protection.ruling.bound
    if not chosen or not bound:
        return [*refusal(protection, spelled), *protection.ruling.context, *protection.notes]
    plain, tries = protection.candidates[0].search, sum(bool(each.confirmation) for each in protection.candidates)
    how = f"with {in_sentence(chosen.name)}" if chosen.defence else "without any defence"
    task = (
        f"The task's AUC went from {value(plain.task)} to {value(chosen.search.task)}. "
        if plain.task and chosen.search.task
        else ""
    )
    if plain.relevance and chosen.search.relevance:
        task = (
            f"The share of results with the query's target went from {value(plain.relevance)} to "
            f"{value(chosen.search.relevance)}. "
        )
    takes = protection.transform.takes if protection.transform else None
    narrower = f", where they had {takes:,}" if takes != protection.width else ", as before"
    sentences = [
        f"**The limit is met, {how}.** At worst, {figure(bound)}.",
        f"Fresh attacks measured that on the very rows that are released, for {bound.row.n:,} people. Of "
        f"{len(protection.candidates)} candidates, {tries} had to be put to that test, and the interval allows for it.",
        f"The vectors now have {counted(protection.width, 'number')} each{narrower}. {task}The release keeps "
        f"{value(chosen.search.neighbours)} of {chosen.search.kept}.",
    ]
    return [*sentences, *protection.ruling.scope, *protection.ruling.context, *protection.notes]


def as_json(protection: Protection, spelled: bool = False) -> dict[str, Any]:
    said = [*finding(protection, spelled), *cautions(protection)]
    tried = [each.to_json() for each in protection.candidates]
    return {"met": protection.met, "finding": said, "candidates": tried, "key": protection.result.key}


def cautions(protection: Protection) -> list[str]:
    if not protection.transform or not protection.chosen or not protection.chosen.defence:
        return []
    redacts = bool(protection.transform.text and protection.transform.text.redacts)
    return [*[ABOUT_NOISE] * bool(protection.transform.sigma), *[ABOUT_REDACTION] * redacts, ABOUT_TRANSFORM]


def _outcome(candidate: Candidate) -> str:
    if candidate.confirmation:
        return "Chosen" if candidate.chosen else "Failed its confirmation"
    return "Not confirmed" if candidate.useful else "Not useful"


def _kept(candidate: Candidate) -> str:
    return "Search results kept" if candidate.search.of_search else "Neighbours kept"


def lines(candidates: Sequence[Candidate]) -> Lines:
    def line(each: Candidate) -> dict[str, object]:
        search = each.judged
        rows = {"Advantage": search.advantage, "People found": search.linkage, "Task AUC": search.task}
        rows |= {_kept(each): search.neighbours, "Results with the query's target": search.relevance}
        shown = {title: scored(row) for title, row in rows.items() if row}
        return {"Candidate": each.name, **shown, "Outcome": _outcome(each)}

    return [line(each) for each in candidates]


def chart(candidates: Sequence[Candidate], goal: Goal) -> Chart:
    """Draw both kinds of usefulness for every candidate, against the top of its advantage's interval."""
    x = axis("The most that may leak (advantage; further right is worse)", **SHARES)
    drawn = Chart(x, axis("Usefulness (higher is better)", tickformat=".1f", range=[0, 1.15]), height=380)
    leaks = [max(0, each.judged.advantage.bounds[1]) for each in candidates]
    uses: dict[tuple[str, str, str], list[Row | None]] = {
        ("Task AUC", GREEN, "diamond"): [each.search.task for each in candidates],
        (_kept(candidates[0]), BLUE, "square"): [each.search.neighbours for each in candidates],
    }
    for (title, colour, symbol), found in uses.items():
        if rows := [row for row in found if row]:
            for each, row in zip(candidates, rows, strict=True):
                drawn.record(each.name, [row])
            rings = {"color": PINK, "width": [3 * each.chosen for each in candidates]}
            look = {
                "color": colour,
                "symbol": symbol,
                "size": [16 if each.chosen else 9 for each in candidates],
                "line": rings,
            }
            hover = [f"{each.name}<br>{title} {scored(row)}" for each, row in zip(candidates, rows, strict=True)]
            drawn.add(
                x=leaks,
                y=[row.value for row in rows],
                name=title,
                mode="markers",
                marker=look,
                hovertext=hover,
                hoverinfo="text",
            )
    for each, leak in zip(candidates, leaks, strict=True):
        drawn.record(each.name, [each.judged.advantage])
        if each.chosen or not each.defence:
            place = {
                "x": leak,
                "y": (each.search.task or each.search.neighbours).value,
                "ay": 30,
                "ax": 70 if leak < 0.5 else -50,
            }
            drawn.layout["annotations"].append(
                {"text": f"Chosen: {each.name}" if each.chosen else each.name, "arrowcolor": GREY} | place
            )
    drawn.upright(Row("advantage", goal.max_advantage), "Limit")
    return drawn


def figures(protection: Protection) -> list[Figure]:
    if not (found := lines(protection.candidates)):
        return []
    return [
        ("Every candidate, as its last test measured it", chart(protection.candidates, protection.goal)),
        ("The same in numbers", table(list(found[0]), ([str(cell) for cell in line.values()] for line in found))),
    ]
