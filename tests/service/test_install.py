"""A wheel and a git URL each give a Survalid that serves the page and runs a job."""

import shutil
import subprocess
import sys

import pytest

from tests.services import ROOT, laptop, result_of, submit

pytestmark = pytest.mark.services


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_works_outside_the_checkout(tmp_path, source):
    clone, venv = tmp_path / "clone", tmp_path / "venv"
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone / name)
    uv = [sys.executable, "-m", "uv"]
    if source == "wheel":
        run(*uv, "build", "--wheel", "--out-dir", tmp_path, cwd=clone)
        (target,) = tmp_path.glob("*.whl")
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
            run(*git, *command, cwd=clone)
        target = f"git+{clone.as_uri()}"
    run(*uv, "venv", "--python", sys.executable, venv, cwd=tmp_path)
    # Only the declared dependencies, so that one that is used but not declared is noticed.
    pins = ["--constraint", ROOT / "constraints.txt"]
    run(*uv, "pip", "install", "--python", venv / "bin" / "python", *pins, target, cwd=tmp_path)
    shutil.rmtree(clone)

    with laptop(tmp_path / "work", program=[venv / "bin" / "survalid"]) as server:
        browser = server.connect()
        front = browser.get(server.link, follow_redirects=True)
        assert front.content == (ROOT / "frontend" / "index.html").read_bytes()
        for script in (ROOT / "frontend").rglob("*.*js"):
            answer = browser.get(f"{server.url}/{script.relative_to(ROOT / 'frontend')}")
            assert answer.headers["content-type"].startswith("text/javascript")
        job = submit(browser, browser.post("/datasets/example").json()["specs"]["cutpoint"])
        assert result_of(browser, job)["markers"]
        assert "<html" in browser.get(f"/jobs/{job}/report").raise_for_status().text
