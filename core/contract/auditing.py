"""This module defines what a user asks of their own data, and what a study declares so that it can answer."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self, TypeVar

from ..base.errors import LeaklabError
from ..base.passing import Goal, Tested
from ..base.settings import validate
from ..base.spec import OWN, Spec
from ..results import Result

if TYPE_CHECKING:
    from ..data.own.limits import File
    from ..data.own.uploads import OwnData

S = TypeVar("S", bound=Spec)
UNNAMED = OWN + "0" * 24  # This stands for the data until it has been read.


@dataclass(frozen=True)
class Question:
    """A question holds the columns' roles and the settings that a user gave."""

    study: str
    target: Hashable = None
    sensitive: Sequence[Hashable] = ()
    known: Sequence[Hashable] = ()
    embeddings: Any = None  # This is a file, an array, a DataFrame or a function.
    defences: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)
    text: Hashable = None  # This column holds free text, which is then what is audited.
    encoder: Any = None  # This is the name of the model that embeds it, or the function that made the embeddings.
    identifiers: Sequence[Hashable] = ()  # These columns hold names or numbers that a text may contain.
    phrases: Sequence[str] = ()
    queries: Any = None  # These are searches, by which a protection's usefulness is measured.

    @property
    def secrets_in_text(self) -> bool:
        return bool(self.identifiers or self.phrases)

    @property
    def columns(self) -> list[Hashable]:
        """Return the columns that have a role."""
        return [name for name in (self.target, *self.sensitive, *self.known) if name is not None]

    def spec(self, kind: type[S], usual: Mapping[str, Any], implied: Sequence[str] = ()) -> S:
        """Make a spec from the study's usual settings and the user's. Those that are `implied` cannot be given."""
        for name in ("dataset", *implied):
            if name in self.settings:
                raise LeaklabError(f"The setting {name!r} cannot be given, since it follows from what you audit.")
        return validate(kind, {**usual, **self.settings, "dataset": UNNAMED})


@dataclass(frozen=True)
class AuditJob:
    """An audit job is a spec with the user's data that it names."""

    spec: Spec
    data: "OwnData"

    @classmethod
    def of(cls, spec: Spec, data: "OwnData") -> Self:
        return cls(spec.model_copy(update={"dataset": data.name}), data)


class Form(Protocol):
    """The dashboard hands a study this form. Each method draws one input, and returns what the user chose in it."""

    def menu(self, label: str, options: Mapping[str, str]) -> str: ...

    def choice(self, label: str, options: Sequence[str], otherwise: str = "") -> str | None:
        """Draw a menu that starts empty. The audit waits for it, unless `otherwise` says what an empty one means."""

    def columns(self, label: str, placeholder: str, about: str) -> list[str]: ...

    def lines(self, label: str, about: str) -> list[str]: ...

    def file(self, title: str, label: str, about: str) -> "File | None": ...

    def check(self, label: str, about: str) -> bool: ...

    def defences(self) -> bool: ...

    def records(self, count: int) -> int: ...


@dataclass(frozen=True)
class OwnAudit:
    """This record says how a study audits a user's data, which it gets as a `Sheet` or as an `ImageFolder`."""

    label: str  # The page "Your data" offers the study under this name.
    takes: Literal["table", "images", "texts"]  # Texts come as a `Sheet` too, in the column that the question names.
    prepare: Callable[..., AuditJob]  # It gets the data, the question and the progress, and finds every mistake.
    ask: Callable[..., Question]  # It gets a form and the data.
    usual: Callable[[Any], dict[str, Any]] = lambda spec: {}  # An audit gives that spec these settings by itself.
    # It returns the record from which a pass is decided. Without it, the study takes no limit.
    tested: Callable[[Result, Goal], Tested] | None = None
    takes_limit: Callable[[Any], bool] = lambda spec: True  # It tells which of the study's specs have such a record.
    # It adds the values that a ruling may name to the owner of the data. No stored result holds them.
    spelled: Callable[[Result, "OwnData"], Result] = lambda result, data: result
