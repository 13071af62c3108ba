"""The commands that run a job here, with no server, and that write its files."""

import inspect
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from survalid.cli.flags import assign, setting, spec_from
from survalid.cli.questions import Question
from survalid.errors import InputError

if TYPE_CHECKING:
    from survalid.analyses.base import Result

AsJson = Annotated[bool, Option("--json", help="Print the result as JSON, not as a summary.")]
Full = Annotated[bool, Option("--full", help="Add every table and the methods to the summary.")]
Reports = Annotated[
    list[Path] | None,
    Option(
        "--report",
        metavar="FILE",
        help="Write the report (.html), the tables (.xlsx), the main table (.csv), the main figure "
        "(.svg, .pdf, .png) or the result (.json). Repeatable.",
    ),
]
Out = Annotated[
    Path | None, Option(metavar="FOLDER", help="Write all of those, and more, in a new folder.")
]


def _execute(
    spec: Any,
    folder: Path,
    inputs: list[Path],
    *,
    seed: Annotated[int | None, Option(help="The same seed gives the same numbers.")] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="FIELD=VALUE", help="Set any field of the spec. Repeatable."),
    ] = None,
    workers: Annotated[int | None, Option(help="Threads; one for each core unless told.")] = None,
    check: Annotated[
        bool, Option("--check", help="Check the job and print its full spec, without running it.")
    ] = False,
    quiet: Annotated[bool, Option("--quiet", help="Show no progress.")] = False,
    as_json: AsJson = False,
    full: Full = False,
    reports: Reports = None,
    out: Out = None,
) -> None:
    from survalid.reports.files import check_targets
    from survalid.runner.inputs import LocalData
    from survalid.runner.local import open_job, run_job

    if isinstance(spec, dict):
        for path, value in map(setting, settings or []):
            assign(spec, path, value)
        if seed is not None:
            spec["seed"] = seed
    data = LocalData(folder)
    analysis = open_job(spec, data)
    if check:
        print(analysis.spec.model_dump_json(indent=1))
        print(f"About {analysis.estimate():,.1f} seconds of one core.", file=sys.stderr)
        return
    check_targets(reports or [], out, [*inputs, *data.opened])
    _deliver(run_job(analysis, workers, not quiet), as_json, full, reports or [], out)


def _deliver(
    result: "Result", as_json: bool, full: bool, reports: list[Path], out: Path | None
) -> None:
    from survalid.reports.files import write_file, write_folder
    from survalid.reports.text import to_text
    from survalid.reports.views import view_of

    text = result.model_dump_json() if as_json else to_text(view_of(result), full=full)
    # Neither a closed pipe nor a file that cannot be written may cost the other copy of the result.
    try:
        print(text, flush=True)
    finally:
        for path in reports:
            write_file(result, path)
        if out is not None:
            write_folder(result, out)


def _job_command(command: Callable[..., None], own: list[inspect.Parameter]) -> Callable[..., None]:
    """Show Typer the command's `own` parameters, and after them those that every job takes."""
    shared = list(inspect.signature(_execute).parameters.values())[3:]
    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in (*own, *shared)}
    return command


def run(spec: Annotated[Path, Argument(help="A JSON file.")], **options: Any) -> None:
    """Run one job from its spec.

    Relative file names are looked for beside the spec, and in the working folder.
    """
    from survalid.runner.inputs import read_json

    _execute(read_json(spec), spec.parent, [spec], **options)


_job_command(run, [inspect.signature(run).parameters["spec"]])


def from_flags(question: Question) -> Callable[..., None]:
    """The command that asks a question."""

    def command(**values: Any) -> None:
        own = {flag.identifier: values.pop(flag.identifier) for flag in question.flags}
        inputs = [Path(value) for value in own.values() if isinstance(value, str)]
        try:
            _execute(spec_from(question.kind, question.flags, own), Path(), inputs, **values)
        except InputError as error:
            flag = _flag_for(question, error.field or "")
            if flag is None:
                raise
            raise InputError(f"{error} (see {flag})") from None

    return _job_command(command, [flag.parameter() for flag in question.flags])


def _flag_for(question: Question, field: str) -> str | None:
    """The option that sets a field, since messages speak of the spec's fields."""
    for flag in question.flags:
        if flag.path == field:
            return flag.name if flag.is_option else None
    return f"--set {field}=VALUE" if field.startswith("dataset.") else None


def report(
    result: Annotated[Path, Argument(help="A result saved as JSON, by any door.")],
    full: Full = False,
    reports: Reports = None,
    out: Out = None,
) -> None:
    """Show a saved result again, or write its report and figures."""
    from survalid.reports.files import check_targets
    from survalid.runner.inputs import read_result

    check_targets(reports or [], out, [result])
    _deliver(read_result(result), False, full, reports or [], out)


def example(
    folder: Annotated[Path, Argument(help="Where to put it.")] = Path("survalid-example"),
) -> None:
    """Write the synthetic example: its data, and a spec for each question."""
    from survalid.datasets import example as synthetic
    from survalid.reports.files import make_folder

    make_folder(folder)
    ref = synthetic.write(folder).model_dump(mode="json", exclude_defaults=True)
    ref |= {role: Path(ref[role]).name for role in ("features", "clinical")}
    for kind, spec in synthetic.specs(ref).items():
        (folder / f"{kind}.json").write_text(json.dumps(spec, indent=1) + "\n")
    print(f"Wrote {', '.join(sorted(path.name for path in folder.iterdir()))} in {folder}")
