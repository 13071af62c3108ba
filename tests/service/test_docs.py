"""The docs keep up with the settings, routes and commands, and their examples run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from survalid.cli import admin
from survalid.datasets import example as cohort
from survalid.errors import InputError
from survalid.limits import Limits
from survalid.settings import Settings, load_settings
from tests.service.manual import example, page


def test_every_setting_is_documented_and_no_other():
    documented = set(re.findall(r"^\| `SURVALID_(\w+)`", page("settings"), re.MULTILINE))
    assert documented == {name.upper() for name in Settings.model_fields | Limits.model_fields}


@pytest.mark.parametrize(
    ("name", "value"),
    [("CONCURRENCY", "0"), ("MAX_VALUES", "many"), ("OIDC_ISSUER", "https://id.example")],
)
def test_a_bad_setting_is_refused_by_name(monkeypatch, name, value):
    monkeypatch.setenv(f"SURVALID_{name}", value)
    with pytest.raises(InputError, match=f"SURVALID_{name}"):
        load_settings()


def test_an_empty_setting_is_no_setting(monkeypatch):
    for name in ("MAX_VALUES", "CONCURRENCY"):
        monkeypatch.setenv(f"SURVALID_{name}", "")
    assert (Limits().max_values, Settings().concurrency) == (200_000_000, None)


def test_every_admin_command_is_documented():
    for command in admin.app.registered_commands:
        name = command.name or command.callback.__name__.replace("_", "-")
        assert f"| `{name}" in page("operations")


def test_every_route_is_documented(server):
    document = server.client.get(f"{server.url}/openapi.json").json()
    for path, operations in document["paths"].items():
        assert re.sub(r"\{\w+_id\}", "{id}", path.removeprefix("/api/v1")) + "`" in page("api")
        assert all(operation["description"] for operation in operations.values())
    named = set(re.findall(r"#/components/schemas/([\w.-]+)", str(document)))
    assert named <= set(document["components"]["schemas"])


@pytest.mark.services
def test_the_curl_and_python_examples_run(cluster, tmp_path):
    api = cluster.api(accounts="true")
    cluster.worker()
    cohort.write(tmp_path)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"SERVER": api.url, "PATH": path, "NO_PROXY": "127.0.0.1"}
    printed = [
        subprocess.run(
            [*command, example(heading, language)],
            env=env | {"TOKEN": cluster.token_for(heading)},
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        ).stdout.splitlines()[-1]
        for heading, language, command in [
            ("curl", "sh", ["sh", "-ec"]),
            ("Python", "python", [sys.executable, "-c"]),
        ]
    ]
    assert printed[0] == printed[1]
    assert float(printed[0]) > 1
    assert "Kaplan" in (tmp_path / "report.html").read_text()
