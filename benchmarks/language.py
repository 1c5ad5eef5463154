"""This benchmark times how long DistilGPT2's server takes to read one sentence back, at every cut.

The exhaustive search is timed on a sentence's first token, which is its cheapest, and that time is multiplied.
"""

import statistics
import time
from collections.abc import Callable
from functools import partial

import torch

from core.data.texts import public_texts
from core.split.cut.spec import CutSpec
from core.split.engine import sentences
from core.split.engine.attacker import Attacker, states_of
from core.split.engine.language import LanguageModel
from core.split.engine.token_attack import Link, exhaustive
from core.split.parts import EVERY_NETWORK

from .measure import process_gigabytes

SHORT, LONG, CUTS = 20, 200, range(1, 6)


def timed(search: Callable[[], object], right: object) -> float:
    started = time.perf_counter()
    assert search() == right
    return time.perf_counter() - started


@torch.no_grad()
def main() -> None:
    spec = CutSpec.model_validate({"network": "distilgpt2", "preset": "standard"})
    model: LanguageModel = EVERY_NETWORK[spec.network].function(spec.source)
    attacker = Attacker(model, CUTS, spec.attacker_tokens, 0)
    planted = [each.sentence.tokens for each in sentences.plant(model, public_texts("test").texts[:200], 0)]
    short = [tokens[-SHORT:] for tokens in planted if len(tokens) >= SHORT][:15]
    stream = [token for tokens in planted for token in tokens]
    long = [stream[start : start + LONG] for start in range(0, 3 * LONG, LONG)]
    print(f"Cut  {SHORT} tokens (slowest)  {LONG} tokens  Exhaustive")
    for cut in CUTS:
        read = attacker.attack(Link(cut)).read
        brief, lengthy = (
            [timed(partial(read, states_of(model, [tokens], [cut])[0]), [tokens]) for tokens in group]
            for group in (short, long)
        )
        first, prefix = states_of(model, [short[0][:1]], [cut])[0][0], model.prefix(1)
        plain = SHORT * timed(partial(exhaustive, model, cut, first, prefix), short[0][:1])
        usual, ten = statistics.median(brief), statistics.median(lengthy)
        print(
            f"{cut:3}  {usual:6.2f} s ({max(brief):.2f} s)    {ten:.2f} s, {ten / usual:.0f} x  "
            f"{plain:.0f} s, {plain / usual:.0f} x",
            flush=True,
        )
    print(f"The peak of memory is {process_gigabytes():.2f} GB.")


if __name__ == "__main__":
    main()
