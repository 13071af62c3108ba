import os

import pytest

from benchmarks.cohorts import SHARED


@pytest.fixture(scope="session")
def shared():
    """The folder of real cohorts, which is not part of the repository."""
    if not (SHARED / "data").is_dir():
        pytest.skip(f"no reference data in {SHARED}: set SURVALID_SHARED")
    return SHARED


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"In CI a skip is a failure: {report.longrepr}"
    return report
