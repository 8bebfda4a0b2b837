"""The commands that learn from data."""

import typer

from qlogic.cli.learn.audit import audit
from qlogic.cli.learn.classify import classify
from qlogic.cli.learn.explain import explain
from qlogic.cli.learn.predict import predict
from qlogic.cli.learn.regress import regress
from qlogic.cli.learn.study import study
from qlogic.cli.learn.tabulate import tabulate

__all__ = ["commands"]

commands = typer.Typer()
for command in (classify, regress, predict, tabulate, explain, study, audit):
    commands.command()(command)
