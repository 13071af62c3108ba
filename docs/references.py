"""Writes cli.md and specs.md from the code. Run it after changing a command, a spec or a result."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

from survalid.analyses.base import Result
from survalid.analyses.kinds import KINDS, analysis_type
from survalid.cli.main import app

MARK = "<!-- The rest of this page is written by `python docs/references.py`. -->"
JOB_COMMANDS = ("sample-size", "marker-size", "validate", "score", "cutpoint", "run")


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(cell.replace("|", "\\|").split()) for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _option(parameter: Any) -> list[str]:
    name = "/".join([*parameter.opts, *parameter.secondary_opts])
    if not name.startswith("-"):
        name = parameter.metavar or name.upper()
    elif not parameter.is_flag:
        name += f" {parameter.metavar or 'VALUE'}"
    return [f"`{name}`", (parameter.help or "") + (" Required." if parameter.required else "")]


def _commands(group: Any, prefix: str, shared: list[list[str]]) -> Iterator[str]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _commands(command, f"{prefix} {name}", shared)
            continue
        rows = [_option(parameter) for parameter in command.params]
        rows = [row for row in rows if name not in JOB_COMMANDS or row not in shared]
        yield f"## {prefix} {name}"
        yield " ".join(command.help.split())
        if rows:
            yield _table(["Argument", "Meaning"], rows)


def command_reference() -> Iterator[str]:
    """The options that every job takes, then each command with its own."""
    group: Any = get_command(app)
    shared = [_option(parameter) for parameter in group.commands["run"].params[1:]]
    yield "## Options of every job"
    yield f"These apply to {', '.join(f'`{name}`' for name in JOB_COMMANDS)}."
    yield _table(["Option", "Meaning"], shared)
    yield from _commands(group, "survalid", shared)


def _type(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return " or ".join(dict.fromkeys(map(_type, choices)))
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{value}`" for value in schema.get("enum") or [schema["const"]])
    if "prefixItems" in schema:
        return f"({', '.join(map(_type, schema['prefixItems']))})"
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    if isinstance(schema.get("additionalProperties"), dict):
        return f"map to {_type(schema['additionalProperties'])}"
    signs = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
    limits = {sign: schema[key] for key, sign in signs.items() if schema.get(key, math.inf) < 1e12}
    bounds = ", ".join(f"{sign} {limit:g}" for sign, limit in limits.items())
    plain = "duration" if schema.get("examples") == ["18 months"] else schema.get("type", "any")
    return f"{plain} ({bounds})" if bounds else plain


def _model(heading: str, schema: dict[str, Any], *, defaults: bool) -> Iterator[str]:
    rows = []
    for name, field in schema["properties"].items():
        default = f"`{json.dumps(field['default'])}`" if field.get("default") is not None else ""
        default = "required" if name in schema.get("required", []) else default
        rows.append([f"`{name}`", _type(field), default, field.get("description", "")])
    lines = [["Field", "Type", "Default", "Meaning"], *rows]
    header, *rows = lines if defaults else [line[:2] + line[3:] for line in lines]
    yield heading
    yield " ".join(schema.get("description", "").split())
    yield _table(header, rows)


def spec_reference() -> Iterator[str]:
    """Each kind's spec and result, then the parts that they are made of."""
    spec_parts: dict[str, Any] = {}
    result_parts: dict[str, Any] = {}
    for kind in KINDS:
        analysis = analysis_type(kind)
        spec = analysis.spec_type.model_json_schema()
        result = analysis.result_type.model_json_schema()
        del result["properties"]["spec"], result["$defs"][spec["title"]]
        del spec["properties"]["kind"]
        for common in Result.model_fields.keys() - {"spec"}:
            del result["properties"][common]
        spec_parts |= spec["$defs"]
        result_parts |= result["$defs"]
        yield from _model(f"## {kind}", spec, defaults=True)
        yield from _model(f"### The result of {kind}", result, defaults=False)
    yield "## Parts of specs"
    for name in sorted(spec_parts):
        yield from _model(f"### {name}", spec_parts[name], defaults=True)
    yield "## Parts of results"
    for name in sorted(result_parts.keys() - spec_parts.keys()):
        yield from _model(f"### {name}", result_parts[name], defaults=False)


def pages() -> dict[Path, str]:
    """Each page as it should be: its own introduction, and then the reference."""
    made = {}
    for name, blocks in (("cli.md", command_reference()), ("specs.md", spec_reference())):
        path = Path(__file__).with_name(name)
        introduction = path.read_text(encoding="utf-8").partition(MARK)[0]
        made[path] = introduction + "\n\n".join([MARK, *filter(None, blocks)]) + "\n"
    return made


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
