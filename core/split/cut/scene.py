"""This module describes a `cut` result for the page and the report."""

from functools import partial

from ...results.collection import ResultCollection
from ...views.chart import Chart
from ...views.diagram import diagram, hundred, item, party, wire
from ...views.html import Html, sentence, tag
from ...views.scene import Choices, Control, Exhibits, Figure, ReportFigures, Summary
from ...views.words import in_hundred
from .. import photos, pictures
from .. import text as shared
from ..parts import STAGES
from ..scene import PhotoScene
from ..schema import QUALITY
from . import charts, text
from .spec import spec_of


class CutScene(PhotoScene):
    def make_controls(self) -> dict[str, Control]:
        result = self.result
        return {
            "cut": Control("Cut layer", {at: str(at) for at in spec_of(result).cuts}, text.USUAL_CUT),
            "attacker": Control("Attacker", {name: label.title for name, label in shared.attackers(result).items()}),
            **self.photo_controls(),
            "labelled": Control("Labels known beforehand", {n: f"{n:,}" for n in shared.labelled_counts(result)}),
        }

    def _attacker(self, at: Choices) -> str:
        """Only the best decoder's weights are stored, so a visitor's own photo always meets that one."""
        return spec_of(self.result).best_decoder if at["photo"] == photos.OWN_PHOTO else at["attacker"]

    def journey(self, at: Choices) -> photos.Journey:
        return photos.journey(self.result, at["photo"], at["size"], self._attacker(at), at["cut"])

    def note(self, at: Choices) -> str:
        return f"Your device runs {at['cut']} of {len(spec_of(self.result).cuts) + 1} stages"

    def answer(self, at: Choices) -> str:
        return text.plain_answer(self.journey(at).likeness, *self._labels(at))

    def expert(self, at: Choices) -> str:
        result, attacker = self.result, self._attacker(at)
        image = shared.image_line(result, self.journey(at), text.inversion(result, attacker)[at["cut"] - 1])
        return f"{image} {text.label_line(result, *self._labels(at))}"

    def _labels(self, at: Choices) -> text.Reading:
        return text.reading(self.result, at["cut"], at["attacker"], at["labelled"])

    def diagram(self, at: Choices) -> Html:
        (*titles, last), side = spec_of(self.result).stages, spec_of(self.result).image_size
        layers = enumerate(zip(titles, shared.shapes(self.result), strict=True), start=1)
        stages = [
            item("image", "Image", f"3 × {side} × {side}"),
            *(item("layers", title, " × ".join(map(str, shape)), cut == at["cut"]) for cut, (title, shape) in layers),
            item("layers", last, "and the answer"),
        ]
        if labelled := bool(self.result.select("label_accuracy")):
            stages.append(item("sell", "Label", f"1 of {shared.classes(self.result)}"))
        client, server = party("Client", *stages[: at["cut"] + 1]), party("Server", *stages[at["cut"] + 1 :])
        return diagram(client, wire("activations", "gradients" if labelled else ""), server)

    def tally(self, at: Choices) -> Html:
        read, anyway = (in_hundred(row.value) for row in self._labels(at))
        anyway, (probe, baseline) = min(anyway, read), self._labels(at)
        marks = hundred(
            ("grey", anyway, "it could guess anyway"),
            ("leak", read - anyway, "given away" if probe.exceeds(baseline) else "more, which may be chance"),
            ("empty", 100 - read, "stay secret"),
        )
        about = "**The way back leaks too.** The server has secrets: 100 labels, such as cat or ship. Its replies tell:"
        return sentence(about) + marks

    def picture(self, at: Choices) -> list[Html]:
        return [
            pictures.network(self.result, at["cut"], "cut"),
            pictures.strip(self.journey(at)),
            pictures.chooser(self.result, self.takes_photo),
            tag("div", "ll-tally", self.tally(at)),
        ]

    def chart(self, at: Choices) -> tuple[Chart, str]:
        chart = charts.both_leaks_chart(self.result, at["cut"], self._attacker(at), at["labelled"])
        return chart, "Two leaks, at each cut"

    def summary(self) -> Summary:
        result, spec, labelled = self.result, spec_of(self.result), self.usual["labelled"]
        ends = (text.finding(result, cut, spec.best_decoder, labelled) for cut in (spec.cuts[0], spec.cuts[-1]))
        return Summary(list(dict.fromkeys(ends)), shared.attacker_note(result), shared.limits(result))

    def evidence(self) -> list[Figure]:
        result, cut = self.result, self.usual["cut"]
        evidence: list[Figure] = [
            ("How closely images are rebuilt", charts.image_chart(result, "psnr")),
            (f"One picture's way through this network, at cut {cut}", pictures.strip(self.journey(self.usual))),
            ("The same picture, as it is rebuilt at each cut", self.every_position(self.usual)),
        ]
        if "labelled" in self.controls:
            evidence.append(
                (f"Labels read from the gradients at cut {cut}", charts.probe_chart(result, cut, "finished"))
            )
        return evidence

    def exhibits(self, at: Choices, results: ResultCollection) -> Exhibits:
        result, cut, found = self.result, at["cut"], super().exhibits(at, results)
        found.charts.update({metric: partial(charts.image_chart, result, metric) for metric in QUALITY})
        for stage in (stage for stage in STAGES if result.select("label_accuracy", stage=stage)):
            found.charts[f"probe-{stage}"] = partial(charts.probe_chart, result, cut, stage)
            found.tables[f"groups-{stage}"] = partial(charts.group_table, result, stage)
        found.tables["main"] = partial(charts.cost_table if spec_of(result).frozen else charts.cut_table, result)
        if not spec_of(result).frozen:
            found.charts["training"] = partial(charts.training_chart, result, cut)
            found.tables["methods"] = partial(charts.method_table, result, cut)
        return found

    def report_figures(self) -> ReportFigures:
        about = "The one defence here is a deeper cut, which costs the clients work. The study `noise` tries others."
        return ReportFigures(
            self.evidence(), self.diagram(self.usual), [("Each cut", charts.cut_table(self.result))], about
        )
