"""Command-line flags that each stand for one field of a spec."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from inspect import Parameter
from typing import Annotated, Any

import typer

from survalid.errors import InputError


@dataclass(frozen=True)
class Flag:
    """An option, or an argument if its name has no dashes. Left out, the spec's default holds."""

    name: str
    path: str
    """The field that it sets, such as "validation.folds"."""
    type: Any
    help: str
    metavar: str | None = None
    convert: Callable[[Any], Any] = lambda value: value
    required: bool = False

    @property
    def identifier(self) -> str:
        return self.name.removeprefix("--").replace("-", "_")

    @property
    def is_option(self) -> bool:
        return self.name.startswith("--")

    def parameter(self) -> Parameter:
        """The parameter from which Typer builds it."""
        texts: dict[str, Any] = {"help": self.help, "metavar": self.metavar, "show_default": False}
        info = typer.Option(self.name, **texts) if self.is_option else typer.Argument(**texts)
        return Parameter(
            self.identifier,
            Parameter.KEYWORD_ONLY,
            default=Parameter.empty if self.required else None,
            annotation=Annotated[self.type if self.required else self.type | None, info],
        )


def spec_from(kind: str, flags: Iterable[Flag], values: Mapping[str, Any]) -> dict[str, Any]:
    """The spec that the flags given describe."""
    spec: dict[str, Any] = {"kind": kind}
    for flag in flags:
        if values[flag.identifier] is not None:
            assign(spec, flag.path, flag.convert(values[flag.identifier]))
    return spec


def assign(spec: dict[str, Any], path: str, value: Any) -> None:
    """Set a field by its dotted path."""
    *parents, last = path.split(".")
    for parent in parents:
        if not isinstance(spec.get(parent), dict):
            spec[parent] = {}
        spec = spec[parent]
    spec[last] = value


def setting(text: str) -> tuple[str, Any]:
    """The field and value of FIELD=VALUE. The value is JSON if it can be, and otherwise text."""
    path, equals, value = text.partition("=")
    if not (path and equals):
        raise InputError(f"--set takes FIELD=VALUE, not {text!r}")
    try:
        return path, json.loads(value)
    except ValueError:
        return path, value


def numbers_by_gene(pairs: list[str]) -> dict[str, str]:
    """From GENE=NUMBER; a gene's own name may hold an equals sign."""
    found: dict[str, str] = {}
    for pair in pairs:
        gene, _, number = pair.rpartition("=")
        if not gene:
            raise InputError(f"Give each effect as GENE=NUMBER, not {pair!r}")
        if gene in found:
            raise InputError(f"{gene} is given two effects")
        found[gene] = number
    return found


def values_by_column(pairs: list[str]) -> dict[str, list[str]]:
    """From COLUMN=VALUE; a column's own values, such as ">=60", may hold an equals sign."""
    found: dict[str, list[str]] = {}
    for pair in pairs:
        column, equals, value = pair.partition("=")
        if not (column and equals):
            raise InputError(f"Give each filter as COLUMN=VALUE, not {pair!r}")
        found.setdefault(column, []).append(value)
    return found
