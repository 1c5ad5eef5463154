"""This module words and draws the outcome of `protect`, for the terminal, the page and the report."""

from collections.abc import Sequence
from typing import Any

from ..base.parts import BLUE, GREEN, GREY, PINK
from ..base.passing import Bound, Goal, Tested, rule
from ..contract.protection import Candidate, Protection
from ..results import Row
from ..views.chart import SHARES, Chart, axis
from ..views.html import table
from ..views.ruling import figure, limit
from ..views.scene import Figure, Lines
from ..views.words import counted, in_sentence, listed, scored, value

NEAREST = 3
ABOUT_NOISE = (
    "The noise came from the operating system, and is stored nowhere. Release each row once: whoever gets several "
    "releases of a row can average them, and four of them halve the noise."
)
ABOUT_TRANSFORM = "Keep the transform as private as the table, since it was fitted to the table's rows."


def finding(protection: Protection, spelled: bool = False) -> list[str]:
    """Give the verdict with its one figure. Only with `spelled` may a sentence name a value."""
    chosen, bound = protection.chosen, protection.ruling.bound
    if not chosen or not bound:
        return [*_refusal(protection, spelled), *protection.notes]
    plain, tries = protection.candidates[0].search, sum(bool(each.confirmation) for each in protection.candidates)
    how = f"with {in_sentence(chosen.name)}" if chosen.defence else "without any defence"
    task = (
        f"The task's AUC went from {value(plain.task)} to {value(chosen.search.task)}. "
        if plain.task and chosen.search.task
        else ""
    )
    takes = protection.transform.takes if protection.transform else None
    narrower = f", where they had {takes:,}" if takes != protection.width else ", as before"
    sentences = [
        f"**The limit is met, {how}.** At worst, {figure(bound)}.",
        f"Fresh attacks measured that on the very rows that are released, for {bound.row.n:,} people. Of "
        f"{len(protection.candidates)} candidates, {tries} had to be put to that test, and the interval allows for it.",
        f"The vectors now have {counted(protection.width, 'number')} each{narrower}. {task}The release keeps "
        f"{value(chosen.search.neighbours)} of each row's nearest neighbours.",
    ]
    return [*sentences, *protection.ruling.scope, *protection.notes]


def as_json(protection: Protection, spelled: bool = False) -> dict[str, Any]:
    said, tried = (
        [*finding(protection, spelled), *cautions(protection)],
        [each.to_json() for each in protection.candidates],
    )
    return {"met": protection.met, "finding": said, "candidates": tried, "key": protection.result.key}


def cautions(protection: Protection) -> list[str]:
    if not protection.transform or not protection.chosen or not protection.chosen.defence:
        return []
    return [*[ABOUT_NOISE] * bool(protection.transform.sigma), ABOUT_TRANSFORM]


def _refusal(protection: Protection, spelled: bool) -> list[str]:
    goal = protection.goal
    if protection.ruling.missing:
        missing = protection.missing if spelled else protection.ruling.missing
        return ["**No release can pass, since something cannot be tested.** No embeddings were written.", *missing]

    def described(each: Candidate, bound: Bound) -> str:
        use = each.search.task if protection.by_task else each.search.neighbours
        kept = f"{'task AUC' if protection.by_task else 'neighbours kept'} {value(use)}" if use else ""
        return f"{each.name} ({bound.subject} is up to {bound.row.bounds[1]:.1%}, {kept})"

    rulings = [(each, rule(Tested(each.judged.bounds(goal), []))) for each in protection.candidates if each.useful]
    failed = [(each, ruling.bound) for each, ruling in rulings if ruling.bound and not ruling.passed]
    failed.sort(key=lambda pair: pair[1].row.bounds[1] - pair[1].limit)
    sentences = [f"**No useful release meets the limit,** which is {limit(goal)}. No embeddings were written."]
    if failed:
        nearest = listed([described(*pair) for pair in failed[:NEAREST]])
        sentences.append(f"The nearest useful candidates all miss it: {nearest}.")
    if failed and (row := failed[0][1].row).bounds[0] <= 0:
        sentences.append(
            f"The first shows no leak, but {counted(row.n or 0, 'target')} are too few to prove it. More rows would "
            "narrow the interval, and so would setting 'rarest' if a secret has rare values."
        )
    return sentences


def _outcome(candidate: Candidate) -> str:
    if candidate.confirmation:
        return "Chosen" if candidate.chosen else "Failed its confirmation"
    return "Not confirmed" if candidate.useful else "Not useful"


def lines(candidates: Sequence[Candidate]) -> Lines:
    def line(each: Candidate) -> dict[str, object]:
        search = each.judged
        rows = {"Advantage": search.advantage, "People found": search.linkage, "Task AUC": search.task}
        shown = {title: scored(row) for title, row in (rows | {"Neighbours kept": search.neighbours}).items() if row}
        return {"Candidate": each.name, **shown, "Outcome": _outcome(each)}

    return [line(each) for each in candidates]


def chart(candidates: Sequence[Candidate], goal: Goal) -> Chart:
    """Draw both kinds of usefulness for every candidate, against the top of its advantage's interval."""
    x = axis("The most that may leak (advantage; further right is worse)", **SHARES)
    drawn = Chart(x, axis("Usefulness (higher is better)", tickformat=".1f", range=[0, 1.15]), height=380)
    leaks = [max(0, each.judged.advantage.bounds[1]) for each in candidates]
    uses: dict[tuple[str, str, str], list[Row | None]] = {
        ("Task AUC", GREEN, "diamond"): [each.search.task for each in candidates],
        ("Neighbours kept", BLUE, "square"): [each.search.neighbours for each in candidates],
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
