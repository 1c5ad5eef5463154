"""A result as it may leave its owner: with no cell and no picture of theirs."""

from dataclasses import replace

from ...specs import Result, UnlearnSpec
from ..photos import OWN_PICTURE

WITHHELD = "(withheld)"


def without_records(result: Result, public: bool = False) -> Result:
    """A network that learned from a user's images goes with them. The catalogue's rows go only with `public`."""
    if not result.spec.is_own and not public:
        return result
    spec, details = result.spec, dict(result.details)
    if details.get("records"):
        steps = (name for name in ("published", "strong") if name in details)
        details |= {"records": []} | {name: details[name] | {"recovered": []} for name in steps}
    if isinstance(spec, UnlearnSpec) and spec.group_value and spec.is_own:
        details["group"] = f"{spec.group_column} is {WITHHELD}"
        spec = spec.model_copy(update={"group_value": WITHHELD})
    images = {name: png for name, png in result.images.items() if f"/{OWN_PICTURE}" not in name}
    return replace(result, spec=spec, details=details, images=images, weights={})


def holds_records(result: Result) -> bool:
    kept = without_records(result)
    return (kept.details, kept.images) != (result.details, result.images)
