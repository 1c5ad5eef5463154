"""A page's terms each have a definition, which opens from the term itself and from the page's glossary."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from .html import Html, tag

# A key lists a term's spellings, of which the first is its title. Every page has these terms.
SHARED_TERMS = {
    "Attack|attacks|attacker": "A program that tries to learn a secret from what was shared. A better one may exist, "
    "so its score is the least that leaks.",
    "Baseline|baselines": "What the same attacker scores without the thing under test. Only what lies above it leaked.",
    "95% interval|95% intervals|interval|intervals": "The range in brackets after a number. A measurement on a sample "
    "could have come out otherwise, and such a range holds the true value 19 times in 20.",
    "Accuracy": "The share of answers that are right.",
    "AUC": "How well two groups are told apart. It is 0.5 for a coin toss, and 1 for someone who is always right.",
    "Model|models": "A program that has learned from examples to answer a question.",
    "Seed|seeds": "A number that fixes a run's random choices. A run with several seeds repeats the experiment.",
    "Epsilon": "The strength of a mathematical guarantee, called differential privacy. Below 1 it is strong, and above "
    "about 10 it promises little.",
}
UNMARKED = ("button", "code", "form", "i", "label", "svg")  # A term inside these is not made into a button.


@dataclass(frozen=True)
class Glossary:
    own_terms: Mapping[str, str]

    @cached_property
    def _terms(self) -> list[tuple[list[str], str]]:
        terms = ((key.split("|"), definition) for key, definition in {**SHARED_TERMS, **self.own_terms}.items())
        return sorted(terms, key=lambda term: term[0][0].casefold())

    @cached_property
    def spellings(self) -> dict[str, int]:
        return {word.casefold(): index for index, (words, _) in enumerate(self._terms) for word in words}

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """Everyday words, such as "model", are in the glossary but are not underlined wherever they stand."""
        everyday = {"attack", "attacks", "attacker", "model", "models"}
        words = sorted(self.spellings.keys() - everyday, key=len, reverse=True)
        return re.compile(rf"(?<![\w&#])(?:{'|'.join(map(re.escape, words))})(?!\w)", re.IGNORECASE | re.ASCII)

    def entries(self) -> Html:
        lines = (
            tag("p", "", tag("b", "", f"{words[0]}. "), definition, data_entry=str(index))
            for index, (words, definition) in enumerate(self._terms)
        )
        return tag("div", "", *lines, tabindex="0")

    def mark(self, html: Html) -> Html:
        """Turn the first use of each term into a button that opens its definition."""
        marked: set[int] = set()

        def button(word: re.Match[str]) -> str:
            index = self.spellings[word[0].casefold()]
            if index in marked:
                return word[0]
            marked.add(index)
            return f'<button class="ll-term" data-term="{index}">{word[0]}</button>'

        pieces = re.split(rf"(<({'|'.join(UNMARKED)})\b.*?</\2>|<[^>]*>)", str(html), flags=re.DOTALL)
        texts, tags = pieces[::3], [*pieces[1::3], ""]
        return Html("".join(self._pattern.sub(button, text) + markup for text, markup in zip(texts, tags, strict=True)))
