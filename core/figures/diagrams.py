"""Who holds what, and what crosses the wire."""

from ..answers.cliff import spec_of
from ..answers.provenance import classes
from ..answers.unlearn import View
from ..answers.words import counted
from ..data.images import SIZE
from ..data.models import MODELS, model_title
from ..specs import CUTS, NoiseSpec, Result, SplitSpec, shrinkage
from .html import Html, icon, tag


def _item(symbol: str, title: str, note: str, classes: str = "") -> Html:
    return tag("div", f"ll-item {classes}", icon(symbol), tag("div", "", tag("b", "", title), tag("small", "", note)))


def _party(name: str, *items: Html, classes: str = "") -> Html:
    held = tag("div", "ll-items", *items)
    return tag("div", f"ll-party {classes}", tag("div", "ll-who", name), held, style=f"flex-grow:{len(items)}")


def _wire(there: str, back: str = "") -> Html:
    arrows = [tag("div", "ll-there", there), *([tag("div", "ll-back", back)] if back else [])]
    return tag("div", "ll-wire", *arrows)


def _diagram(*parts: Html) -> Html:
    return tag("div", "ll-diagram", *parts, role="group", aria_label="Who holds what")


def cliff(result: Result, k: int) -> Html:
    model, details = spec_of(result).model, result.details
    whose = "as you gave it" if model not in MODELS else "official weights" if MODELS[model].official else ""
    queries = "none: it has no encoder" if model == "own-embeddings" else "to the same model"
    rows = f"{details['reference_rows']:,} {'made-up' if details['generator'] else 'other'} rows"
    source = f"from {details['real_rows']} real ones" if details["real_rows"] else "from the schema alone"
    owner = _party(
        "Data owner",
        _item("table_rows", "A person's row", "never sent"),
        _item("network_intelligence", model_title(model), whose or "not the official model"),
    )
    recipient = _party(
        "Recipient, who may attack",
        _item("badge", counted(k, "attribute"), "known already", "ll-moving"),
        _item("groups", rows, source if details["generator"] else "to learn from"),
        _item("search", "Queries", queries),
    )
    return _diagram(owner, _wire("its embedding"), recipient)


def cut(result: Result, at: int) -> Html:
    assert isinstance(result.spec, SplitSpec)
    width, titles = result.spec.width, ("Stem", "Group 1", "Group 2", "Group 3")
    shapes = (f"{width * shrinkage(cut)} × {SIZE // shrinkage(cut)} × {SIZE // shrinkage(cut)}" for cut in CUTS)
    stages = [
        _item("image", "Image", f"3 × {SIZE} × {SIZE}"),
        *(
            _item("layers", title, shape, "ll-moving" * (cut == at))
            for cut, title, shape in zip(CUTS, titles, shapes, strict=True)
        ),
        _item("layers", "Group 4", "and classifier"),
        _item("sell", "Label", f"1 of {classes(result)}"),
    ]
    client, server = _party("Client", *stages[: at + 1]), _party("Server", *stages[at + 1 :])
    return _diagram(client, _wire("activations", "gradients"), server)


def noise(result: Result, sigma: float) -> Html:
    assert isinstance(result.spec, NoiseSpec)
    client = _party(
        "Client",
        _item("image", "Image", "never sent"),
        _item("layers", "First layers", f"up to cut {result.spec.cut}"),
        _item("blur_on", "Noise", f"sigma {sigma:g}", "ll-moving"),
    )
    server = _party(
        "Server, which may attack",
        _item("layers", "Last layers", "trained with the noise"),
        _item("image_search", "Decoder", "trained afresh against it"),
    )
    return _diagram(client, _wire("noisy activations"), server)


def unlearn(view: View) -> Html:
    spec, forest = view.spec, view.spec.model == "forest"
    leaving = {
        "rows": (f"{view.people:,} withdraw", "chosen at random"),
        "person": ("One withdraws", "chosen at random"),
        "client": ("One organisation leaves", f"with its {view.people:,} people"),
        "group": (f"{view.people:,} withdraw", f"whose {view.result.details.get('group')}"),
        "columns": ("One column must go", str(view.position)),
    }[spec.forget]
    clients = _party(
        counted(spec.clients, "organisation") + ", with unequal shares of yes and no" * (spec.skew > 0),
        _item("groups", f"{view.everyone:,} people's rows", "never sent"),
        _item("person_remove", *leaving, "ll-moving"),
    )
    server = _party(
        "Server",
        _item("hub", "Shared model", "adjusted to forget"),
        _item("restart_alt", "Retrained model", "never knew: the yardstick"),
    )
    return _diagram(
        clients, _wire("trees" if forest else "updates", "whole forest" if forest else "their average"), server
    )
