"""What a `cliff` result says."""

from ..specs import Result, Row
from .claims import Claim, judge, published
from .words import headline, listed, points, scored, value

CLIFF = 0.1  # the least rise in accuracy, from K = 0 to 1, that we call a cliff


def accuracy(result: Result, attack: str, k: int) -> Row:
    return result.one("accuracy", attack=attack, k=k, attribute=None)


def baseline(result: Result, k: int) -> Row:
    """The better of the two ways to answer without the embedding."""
    return max((accuracy(result, attack, k) for attack in ("guess", "known_only")), key=lambda row: row.value)


def known_names(result: Result) -> list[str]:
    return list(result.details["records"][0]["known"])


def answer(result: Result, k: int) -> str:
    found, blind = accuracy(result, "cascade", k), baseline(result, k)
    knows = f"a person's **{listed(known_names(result)[:k])}**" if k else "**nothing** about a person"
    if found.exceeds(blind):
        return (
            f"Knowing {knows}, the attack reads {headline(found)} of their hidden attributes back from the embedding, "
            f"against {value(blind)} without it."
        )
    return (
        f"Knowing {knows}, the attack gets {headline(found)} of their hidden attributes right. With {scored(blind)} "
        "possible without the embedding, it found nothing that we can tell from chance."
    )


def first_step(result: Result) -> str:
    """Whether one known attribute brings the paper's cliff."""
    before, after = accuracy(result, "cascade", 0), accuracy(result, "cascade", 1)
    rise = after.value - before.value
    change = f"the first known attribute {'adds' if rise >= 0 else 'costs'} {points(rise)}"
    return f"A cliff: {change}." if after.exceeds(before) and rise >= CLIFF else f"No cliff in this run: {change}."


def claims(result: Result) -> list[Claim]:
    cascade, joint, blind = accuracy(result, "cascade", 0), accuracy(result, "joint", 0), baseline(result, 0)
    theirs = published("cliff")["accuracy"][result.spec.dataset]
    return [
        judge(
            "Hidden attributes can be recovered when nothing about the person is known.",
            cascade.exceeds(blind),
            f"At K = 0 Cascade Probing gets {scored(cascade)}, and a guess {scored(blind)}.",
            f"This run scores only {cascade.n:,} people.",
        ),
        Claim(
            f"On this table Cascade Probing recovers {theirs['cascade']:.0%} at K = 0.",
            "Not tested at this size",
            f"That figure is for the official TabPFN v2.5. On our small model: {scored(cascade)}.",
        ),
        judge(
            f"Cascade Probing beats Joint Probing, which recovers {theirs['joint']:.0%} at K = 0.",
            cascade.exceeds(joint),
            f"Cascade gets {scored(cascade)}, and Joint {scored(joint)}.",
            "A possible cause: at K = 0 half of a decoder's inputs are constant. The authors' code scales their "
            "rounding error up a millionfold, and ours switches them off.",
        ),
        Claim(
            "One known attribute sharply raises recovery: the Privacy Cliff.",
            "Not tested",
            "The paper finds it when the attacker has 30 real rows, and this attacker has "
            f"{result.details['reference_rows']:,}. {first_step(result)}",
        ),
        Claim("Cascade Probing beats DirectOpt, WGAN, TabSyn and UIFV.", "Not tested", "Leaklab lacks these attacks."),
        Claim("TabDPT, Mitra and TabICL leak too.", "Not tested", "Leaklab has TabPFN's architecture only."),
        Claim("Noise, PCA and distillation do not end the leak.", "Not tested", "Leaklab lacks these defences."),
    ]
