"""qlogic tabulate"""

import sys
from typing import Annotated

import typer

from qlogic.cli.learn.data import Data, DataOptions, MinGraphs, reads_data, write_lines
from qlogic.cli.options import Json, LogicText, Output
from qlogic.cli.output import note, say_json
from qlogic.errors import ArgumentError

__all__ = ["tabulate"]


@reads_data
def tabulate(
    data: Data,
    logic: LogicText = "graded",
    depth: Annotated[int, typer.Option(metavar="D", min=0, help="The greatest depth.")] = 3,
    min_graphs: MinGraphs = 1,
    output: Output = None,
    no_labels: Annotated[
        bool, typer.Option("--no-target", help="Look for no column of labels.")
    ] = False,
    as_json: Json = False,
    *,
    options: DataOptions,
) -> None:
    """Export the table of Q-WL types, with the formula of each column.

    It writes CSV whose headings are the formulas. With -o NAME.npz it writes a sparse matrix, and
    beside it NAME.rows.csv and NAME.columns.csv.
    """
    from qlogic.formats.files import suffix_of
    from qlogic.learn.sheets import TypeTable
    from qlogic.learn.tabulator import Tabulator
    from qlogic.logic import Logic

    tabulator = Tabulator(Logic(logic), depth, min_graphs)
    sparse = output if output and output.suffix.lower() == ".npz" else None
    if output and not sparse and suffix_of(output) not in (".csv", ""):
        raise ArgumentError(f"{output}: a table is written as .csv, .csv.gz or .npz")
    files = [output, *(TypeTable.companions(sparse) if sparse else ())]
    dataset = options.load(data, labeled=False if no_labels else None, measured=None)
    table = TypeTable(dataset, tabulator)
    if sparse:
        table.write_sparse(sparse)
    elif output or not as_json:
        write_lines(table.csv(), output)
    else:
        sys.stdout.writelines(table.json())
    rows, columns = table.counts.shape
    if as_json and output:
        say_json({"rows": rows, "columns": columns, "files": files})
    elif output:
        note(f"wrote {rows:,} rows of {columns:,} types to {', '.join(map(str, files))}")
