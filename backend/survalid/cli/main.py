"""The `survalid` command. Commands import what they need when they run, so help is instant."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from survalid.cli import admin, inspect, jobs, serve
from survalid.cli.questions import QUESTIONS
from survalid.errors import InputError
from survalid.version import VERSION

app = typer.Typer(
    name="survalid",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(serve.serve)
for question in QUESTIONS:
    app.command(question.name, help=question.help)(jobs.from_flags(question))
for command in (jobs.run, jobs.report, inspect.inspect, jobs.example, serve.worker, serve.migrate):
    app.command()(command)
app.add_typer(admin.app, name="admin")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"survalid {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version and exit.")
    ] = False,
) -> None:
    """Sample sizes, signature validation and honest cut-point hazard ratios for survival studies.

    Start with `survalid serve`, which opens all of it in a browser.
    """


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input ends with its cause and status 2."""
    # Loading the libraries makes many objects that last. Searching them for garbage, as they
    # load and again at exit, would be a fifth of a small job's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Jobs give BLAS one thread, so it need not start one for each core as it loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Piped output would otherwise be in a Windows code page, which lacks most of Unicode.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(arguments, prog_name="survalid")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
