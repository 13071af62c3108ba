"""A result as people read it. The page, the report and the command line all render this."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, Field, PrivateAttr

from survalid.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

Verdict = Literal["positive", "negative", "neutral"]
Cell = str | int | float | bool | None


class Fact(BaseModel):
    """A key number, shown under the headline."""

    label: str
    value: str
    note: str = Field(default="", description="Its interval, or a word on how to read it.")
    role: Literal["main", "plain", "biased"] = Field(
        default="plain", description="`main` is the one to quote; `biased` must be marked so."
    )


class Figure(BaseModel):
    """A figure that is drawn only when asked for."""

    key: str = Field(description="Names the figure in URLs and files: letters, digits and dashes.")
    title: str
    caption: str = Field(description="How to read it; also the image's alternative text.")
    _draw: Callable[[], "Drawing"] = PrivateAttr()


class Heading(BaseModel):
    """The head of a table's column."""

    label: str
    numeric: bool = Field(description="Whether to align it to the right.")


class Table(BaseModel):
    """A table's first rows as text. Its exports hold every row at full precision."""

    key: str = Field(description="Names the table in URLs and files: letters, digits and dashes.")
    title: str
    caption: str
    columns: list[Heading]
    rows: list[list[str]]
    total_rows: int = Field(description="More than the rows given when the table is cut short.")
    highlight: int | None = Field(default=None, description="The row to emphasise.")
    in_report: bool = Field(default=True, description="False keeps it out of the HTML report.")
    _export: Callable[[int | None], dict[str, list[Cell]]] = PrivateAttr()

    def export(self, limit: int | None = None) -> dict[str, list[Cell]]:
        """Every column at full precision, by its label: all its rows, or the first `limit`."""
        return self._export(limit)


class Provenance(BaseModel):
    """All that is needed to repeat the run."""

    version: str
    seed: int
    checksum: str | None = Field(description="SHA-256 of the data, as read.")
    spec: dict[str, Any] = Field(description="What to save as spec.json.")
    command: str


class View(BaseModel):
    """Every string is plain text that may hold a user's own words: never treat it as markup."""

    title: str = Field(description="The question that the job answers.")
    partial: bool = Field(default=False, description="Whether the job is still running.")
    verdict: Verdict
    headline: str = Field(description="The answer, in a sentence or two.")
    facts: list[Fact] = []
    notes: list[str] = Field(default=[], description="How to read the answer.")
    warnings: list[str] = Field(default=[], description="What may be wrong with data or design.")
    figures: list[Figure] = Field(default=[], description="The first is the main one.")
    tables: list[Table] = Field(default=[], description="The first is the main one.")
    methods: str = Field(default="", description="A paragraph for a grant or a manuscript.")
    references: list[str] = Field(default=[], description="The works that `methods` cites.")
    provenance: Provenance | None = None

    def figure(self, key: str | None = None) -> Figure:
        """The figure of this name, or the main one."""
        return self.figures[_position("figure", key, self.figures)]

    def table(self, key: str | None = None) -> Table:
        """The table of this name, or the main one."""
        return self.tables[_position("table", key, self.tables)]


def _position(what: str, key: str | None, parts: Sequence[Figure | Table]) -> int:
    keys = [part.key for part in parts]
    if not keys:
        raise InputError(f"This result has no {what}s")
    if key is not None and key not in keys:
        raise InputError(f"There is no {what} {key!r}; this result has {', '.join(keys)}")
    return 0 if key is None else keys.index(key)
