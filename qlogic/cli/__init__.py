"""The command line: read arguments, call the library, print.

Command modules import the library inside their functions, so that starting up stays quick.
"""

from qlogic.cli.app import app, main

__all__ = ["app", "main"]
