"""This module words and draws the outcome of `protect`, for the terminal, the page and the report."""

from collections.abc import Sequence

from ..base.parts import BLUE, GREEN, GREY, PINK
from ..base.passing import Goal
from ..contract.protection import Candidate, Protection
from ..results import Row
from ..views.chart import SHARES, Chart, axis
from ..views.html import Html, table
from ..views.scene import Decision, Lines
from ..views.words import counted, in_sentence, listed, literal, scored, value

NEAREST = 3
ABOUT_NOISE = (
    "The noise came from the operating system, and is stored nowhere. Release each row once: whoever gets several "
    "releases of a row can average them, and four of them halve the noise."
)
ABOUT_TRANSFORM = "Keep the transform as private as the table, since it was fitted to the table's rows."
ABOUT_ERASURE = (
    "Erasure was fitted to some of the released people, and their secrets balance exactly. Someone who knows nearly "
    "all of those secrets could work out the rest, which was not tested."
)


def limit(goal: Goal) -> str:
    linked = "" if goal.max_linkage is None else f", and {goal.max_linkage:.1%} of people found"
    return f"an advantage of {goal.max_advantage:.1%}{linked}"


def finding(protection: Protection) -> list[str]:
    chosen, plain, goal = protection.chosen, protection.candidates[0].search, protection.goal
    if not chosen or not chosen.confirmation:
        return [*_refusal(protection), *protection.notes]
    confirmed, tries = chosen.confirmation, sum(bool(each.confirmation) for each in protection.candidates)
    how = f"with {in_sentence(chosen.name)}" if chosen.defence else "without any defence"
    linked = f" They found {scored(confirmed.linkage)} of {confirmed.linkage.n:,} people." if confirmed.linkage else ""
    task = (
        f"The task's AUC went from {value(plain.task)} to {value(chosen.search.task)}. "
        if plain.task and chosen.search.task
        else ""
    )
    sentences = [
        f"**The limit is met, {how}.** The limit is {limit(goal)}.",
        f"On {confirmed.advantage.n:,} people whom the search never saw, fresh attacks had an advantage of "
        f"{scored(confirmed.advantage)}.{linked} Of {len(protection.candidates)} candidates, "
        f"{tries} had to be put to that test.",
        f"{task}The release keeps {value(chosen.search.neighbours)} of each row's nearest neighbours.",
    ]
    return [*sentences, *protection.notes]


def cautions(protection: Protection) -> list[str]:
    if not protection.transform or not protection.chosen or not protection.chosen.defence:
        return []
    erases = protection.chosen.defence.startswith("erasure")
    return [*[ABOUT_NOISE] * bool(protection.transform.sigma), ABOUT_TRANSFORM, *[ABOUT_ERASURE] * erases]


def _refusal(protection: Protection) -> list[str]:
    def judged(each: Candidate) -> Row:
        return (each.confirmation or each.search).advantage

    def described(each: Candidate) -> str:
        use = each.search.task if protection.by_task else each.search.neighbours
        kept = f"{'task AUC' if protection.by_task else 'neighbours kept'} {value(use)}" if use else ""
        linked = f", {value(each.search.linkage)} found" if each.search.linkage else ""
        leak = f"advantage up to {judged(each).bounds[1]:.0%} on {literal(judged(each)['attribute'])}"
        return f"{each.name} ({leak}{linked}, {kept})"

    useful = sorted((each for each in protection.candidates if each.useful), key=lambda each: judged(each).bounds[1])
    sentences = [
        f"**No useful release meets the limit,** which is {limit(protection.goal)}. No embeddings were written.",
        f"The nearest useful candidates are {listed([described(each) for each in useful[:NEAREST]])}.",
    ]
    low, high = judged(useful[0]).bounds
    if low <= 0 and high > protection.goal.max_advantage:
        people = counted(judged(useful[0]).n or 0, "target")
        sentences.append(
            f"The first shows no leak, but {people} are too few to prove it. More rows would narrow the interval."
        )
    return sentences


def _outcome(candidate: Candidate) -> str:
    if candidate.confirmation:
        return "Chosen" if candidate.chosen else "Not confirmed"
    return "" if candidate.useful else "Not useful"


def lines(candidates: Sequence[Candidate]) -> Lines:
    def line(each: Candidate) -> dict[str, object]:
        search = each.search
        rows = {"Advantage": search.advantage, "People found": search.linkage, "Task AUC": search.task}
        shown = {title: scored(row) for title, row in (rows | {"Neighbours kept": search.neighbours}).items() if row}
        return {"Candidate": each.name, **shown, "Outcome": _outcome(each)}

    return [line(each) for each in candidates]


def chart(candidates: Sequence[Candidate], goal: Goal) -> Chart:
    """Draw both kinds of usefulness for every candidate, against the top of its advantage's interval."""
    x = axis("The most that may leak (advantage; further right is worse)", **SHARES)
    drawn = Chart(x, axis("Usefulness (higher is better)", tickformat=".1f", range=[0, 1.15]), height=380)
    leaks = [max(0, each.search.advantage.bounds[1]) for each in candidates]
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
        drawn.record(each.name, [each.search.advantage])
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


def decision(protection: Protection, facts: dict[str, str], repeat: str) -> Decision:
    found = lines(protection.candidates)
    figures: list[tuple[str, Chart | Html]] = [
        ("Every candidate, as the search measured it", chart(protection.candidates, protection.goal)),
        ("The same in numbers", table(list(found[0]), ([str(cell) for cell in line.values()] for line in found))),
    ]
    outcome = f"At most {limit(protection.goal)}. It was {'met' if protection.met else 'not met'}."
    return Decision(finding(protection), {"The limit": outcome} | facts, figures, cautions(protection), repeat)
