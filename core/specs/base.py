"""What the four specs share: presets, the seed, the device and where each default comes from."""

from typing import Annotated, Any, ClassVar, Literal, TypeVar, get_args, get_origin

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from .origin import OWN

Source = Literal["paper", "authors' code", "inferred", "ours"]
Preset = Literal["quick", "standard", "paper"]
PRESETS: tuple[Preset, ...] = ("quick", "standard", "paper")  # smallest first
CASE = ("dataset", "model", "regime", "forget")  # the settings that name what a run is about, where a spec has them

T = TypeVar("T")
Ordered = Annotated[tuple[T, ...], BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given])]
# The values that one run covers. Their order means nothing, so one set of values is one spec.
Several = Annotated[Ordered[T], AfterValidator(lambda values: tuple(sorted(set(values))))]


def setting(default: Any, description: str, source: Source, **bounds: Any) -> Any:
    """A spec field. Its default is the `paper` preset's value, and `source` says who chose that."""
    return Field(default, description=description, json_schema_extra={"source": source}, **bounds)


class Spec(BaseModel):
    """Everything that decides a run's numbers. A preset fills in whatever is not given.

    Stored results hold their spec, so a new field's default, or `earlier`, must describe the runs made before it.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True)

    study: ClassVar[str]
    revision: ClassVar[int] = 1  # rises when the study's numbers change their meaning
    earlier: ClassVar[dict[int, dict[str, Any]]] = {}  # for a past revision, how its runs had the settings added since
    presets: ClassVar[dict[str, dict[str, Any]]]
    subject: ClassVar[tuple[str, ...]] = ()  # the settings that choose among the paper's cases, and not a run's size

    preset: Preset = setting("quick", "Size of the run; it fills in every setting not given.", "ours")
    dataset: str
    seed: int = setting(0, "Seed from which every repeat derives its own.", "ours", ge=0, lt=2**32)
    repeats: int = setting(1, "Independent repeats.", "ours", ge=1, le=100)
    device: Literal["auto", "cpu", "cuda", "mps"] = setting(
        "auto", "Where to compute. It is no part of a result's identity.", "ours"
    )

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return cls.presets.get(str(given.get("preset", "quick")), {}) | given

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.repeats)

    @property
    def is_own(self) -> bool:
        """Whether the data is a user's own, and not the catalogue's."""
        return self.dataset.startswith(OWN)

    def identity(self) -> dict[str, Any]:
        """The settings that tell one result from another."""
        return self.model_dump(mode="json", exclude={"device"})

    def changes(self) -> dict[str, Any]:
        """The settings that differ from the preset's."""
        plain = type(self).model_validate({"preset": self.preset}).identity()
        return {name: value for name, value in self.identity().items() if value != plain[name]}


def options(kind: type[Spec], field: str) -> tuple[str, ...]:
    """The values that a setting chooses among, the usual one first, without a user's own data or encoder."""
    allowed = kind.model_fields[field].annotation
    return get_args(allowed if get_origin(allowed) is Literal else get_args(allowed)[0])
