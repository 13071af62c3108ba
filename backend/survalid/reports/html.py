"""The report: one HTML file with no script, which needs nothing else and prints well."""

import base64
import json
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from survalid.reports.render import image
from survalid.reports.view import Figure, View


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("survalid.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html")


def _source(figure: Figure) -> str:
    # As an image, an SVG can run nothing, and its ids cannot clash with another figure's.
    return "data:image/svg+xml;base64," + base64.b64encode(image(figure, "svg")).decode()


def to_html(view: View, name: str | None = None) -> str:
    """The report, under the job's `name` if it has one."""
    fields = view.provenance.spec.items() if view.provenance else ()
    # One line for each field, so that it prints compactly.
    lines = [json.dumps({key: value}, ensure_ascii=False)[1:-1] for key, value in fields]
    spec = "{" + ",\n ".join(lines) + "}"
    return _template().render(view=view, name=name, source=_source, spec=spec)
