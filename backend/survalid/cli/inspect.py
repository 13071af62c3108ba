"""`survalid inspect`: what Survalid reads in a set of files."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from survalid.cli.flags import assign, setting, values_by_column
from survalid.errors import InputError

if TYPE_CHECKING:
    from survalid.datasets.summary import ColumnSummary, Summary

_MOST_COLUMNS = 40


def inspect(
    files: Annotated[
        list[Path],
        Argument(
            metavar="FILE...",
            help="The features, then any clinical table, then any cBioPortal table of samples.",
        ),
    ],
    sheet: Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet.")] = None,
    time: Annotated[str | None, Option(metavar="COLUMN", help="The follow-up times.")] = None,
    event: Annotated[str | None, Option(metavar="COLUMN", help="The statuses.")] = None,
    event_value: Annotated[
        str | None, Option(metavar="VALUE", help="The status that means an event.")
    ] = None,
    filters: Annotated[
        list[str] | None,
        Option("--filter", metavar="COLUMN=VALUE", help="Keep only these patients. Repeatable."),
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="FIELD=VALUE", help="Set any field of a dataset. Repeatable."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print it all as JSON.")] = False,
) -> None:
    """Show what is read from data files.

    The patients, features and columns, who was matched, and the outcome that would be used.
    """
    from pydantic import ValidationError

    from survalid.datasets.files import read_files
    from survalid.datasets.ref import DatasetRef
    from survalid.datasets.summary import summarise
    from survalid.limits import Limits
    from survalid.schema import problems

    fields: dict[str, Any] = {"sheet": sheet, "time": time, "event": event, **_roles(files)}
    fields |= {"event_value": event_value, "filters": values_by_column(filters or [])}
    for path, value in map(setting, settings or []):
        assign(fields, path.removeprefix("dataset."), value)
    try:
        ref, limits = DatasetRef(**fields), Limits()
    except ValidationError as error:
        raise InputError("; ".join(map(": ".join, problems(error)))) from None
    summary = summarise(read_files(ref, limits), ref)
    if as_json:
        print(summary.model_dump_json())
        return
    for label, text in _lines(summary):
        shown = "".join(letter if letter.isprintable() else " " for letter in text)
        for i, line in enumerate(textwrap.wrap(shown, 90, break_on_hyphens=False)):
            print(f"{'' if i else label:<10}{line}")


def _roles(files: list[Path]) -> dict[str, str]:
    """Files count in the order given, unless their names say otherwise, as cBioPortal's do."""
    if len(files) > 3:
        raise InputError("Give at most three files: features, clinical and samples.")
    ordered = sorted(files, key=lambda path: bool(re.search("clinical", path.name, re.IGNORECASE)))
    ordered[1:] = sorted(ordered[1:], key=lambda path: "sample" in path.name.lower())
    return dict(zip(("features", "clinical", "samples"), map(str, ordered), strict=False))


def _lines(summary: "Summary") -> Iterator[tuple[str, str]]:
    matching, outcome = summary.matching, summary.outcome
    matched = ""
    if matching.matched_on:
        matched = (
            f", of {matching.samples:,} samples and {matching.clinical_rows:,} clinical rows, "
            f"matched on {matching.matched_on[-1]}"
        )
    yield "Patients", f"{summary.patients:,}{matched}"
    count = f"{summary.features:,} genotypes" if summary.genotypes else f"{summary.features:,}"
    shown = [*summary.feature_names[:8], "..."] if summary.features > 8 else summary.feature_names
    yield "Features", f"{count}: {', '.join(shown)}" if shown else count
    for i, column in enumerate(summary.column_details[:_MOST_COLUMNS]):
        yield "" if i else "Columns", _column(column)
    if len(summary.columns) > _MOST_COLUMNS:
        yield "", f"and {len(summary.columns) - _MOST_COLUMNS:,} more, which --json lists"
    if outcome.choice:
        yield "Outcome", ", ".join(f"{field} {value!r}" for field, value in outcome.choice.items())
    if outcome.curve is not None:
        median = "not reached" if outcome.curve.median is None else f"{outcome.curve.median:g}"
        yield "", f"{outcome.patients:,} patients, {outcome.events:,} events, median {median}"
    if outcome.problem:
        yield "Problem" if outcome.choice else "Outcome", outcome.problem
    yield from (("Confirm", doubt) for doubt in outcome.doubts)
    yield from (("Warning", warning) for warning in (*summary.warnings, *outcome.warnings))


def _column(column: "ColumnSummary") -> str:
    parts: list[str] = [column.kind]
    if 0 < len(column.levels) <= 6:
        parts = [f"{level.value} ({level.count:,})" for level in column.levels]
    if column.missing:
        parts.append(f"{column.missing:,} missing")
    return f"{column.name}: {', '.join(parts)}"
