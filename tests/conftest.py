import os
import signal
from pathlib import Path

import pytest
from typer.testing import CliRunner

from qlogic.cli import app
from qlogic.cli.status import Status


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and the tests that press it would never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets and reference cases."""
    if not os.environ.get("QLOGIC_DATA"):
        pytest.skip("QLOGIC_DATA does not name the data folder")
    return Path(os.environ["QLOGIC_DATA"])


@pytest.fixture
def cli():
    """Runs a command; the result has exit_code, stdout and stderr. A traceback fails the test."""

    def run(*arguments, input=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code != Status.CRASHED, result.stderr
        return result

    return run
