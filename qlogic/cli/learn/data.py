"""What the learning commands share: the options that read a data set, and writing a table."""

import dataclasses
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qlogic.cli.options import option_group
from qlogic.cli.output import note, say
from qlogic.cli.reading import Labeling

if TYPE_CHECKING:
    from qlogic.learn import Dataset
    from qlogic.learn.sheets import Sheet

__all__ = [
    "Data",
    "DataOptions",
    "GraphOptions",
    "Logics",
    "Metric",
    "MinGraphs",
    "Positive",
    "SplitPath",
    "reads_data",
    "report_problems",
    "report_unlabeled",
    "write_lines",
    "write_sheet",
]

MAX_REPORTED = 12

Data = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="A TU zip, folder or name; a table of SMILES or an SDF; or OGB's folder or zip.",
    ),
]
Logics = Annotated[
    list[str] | None,
    typer.Option(
        "--logic", metavar="L", help="A logic, such as 'some, majority'. May be repeated."
    ),
]
Metric = Annotated[
    str | None, typer.Option(metavar="NAME", help="accuracy, roc_auc or average_precision.")
]
MinGraphs = Annotated[
    int, typer.Option(metavar="N", min=1, help="Keep the types that occur in this many graphs.")
]
Positive = Annotated[
    str | None,
    typer.Option(
        metavar="CLASS",
        help="What roc_auc and average_precision rank. By default 1, yes or the like, or else the "
        "rarer of two classes.",
    ),
]
SplitPath = Annotated[
    str | None,
    typer.Option(
        "--split",
        metavar="scaffold|PATH",
        help="Split molecules by scaffold, or take the rows from JSON or OGB's folder.",
    ),
]


@dataclasses.dataclass(frozen=True)
class GraphOptions(Labeling):
    """How to read a data set's graphs. Each field is a command-line option."""

    world_name: Annotated[
        str | None, typer.Option(metavar="ATTRIBUTE", help="No effect: a table names no worlds.")
    ] = None
    smiles_column: Annotated[
        str | None, typer.Option(metavar="C", help="The column of SMILES.")
    ] = None


@dataclasses.dataclass(frozen=True)
class DataOptions(GraphOptions):
    """How to read a data set to train on."""

    target: Annotated[
        list[str] | None, typer.Option(metavar="C", help="A column of labels. May be repeated.")
    ] = None
    as_classes: Annotated[
        bool,
        typer.Option("--as-classes", help="Take the target's numbers for classes, however many."),
    ] = False
    split_column: Annotated[
        str | None,
        typer.Option(metavar="C", help="A column of train, valid and test, or of folds."),
    ] = None
    group_column: Annotated[
        str | None, typer.Option(metavar="C", help="Keep rows that agree in this column together.")
    ] = None
    no_attributes: Annotated[
        bool, typer.Option("--no-attributes", help="Ignore the real-valued attributes of nodes.")
    ] = False
    atom_features: Annotated[
        str | None,
        typer.Option(
            metavar="LIST",
            help="Some of element, degree, hydrogens, charge, ring, aromatic. By default all.",
        ),
    ] = None

    def load(
        self,
        data: str | list[str],
        split: str | None = None,
        labeled: bool | None = True,
        measured: bool | None = False,
        jobs: int = -1,
    ) -> "Dataset":
        """The data set. Rows that cannot be used are reported on stderr."""
        from qlogic.learn import load_dataset

        dataset = load_dataset(
            data,
            *self.attributes(),
            smiles_column=self.smiles_column,
            target=self.target,
            as_classes=self.as_classes,
            measured=measured,
            split=split,
            split_column=self.split_column,
            group_column=self.group_column,
            atom_features=self.atom_features,
            attributes=not self.no_attributes,
            merge_relations=self.merge_relations,
            hide=self.hide,
            labeled=labeled,
            jobs=jobs,
            notify=lambda text: note(f"note: {text}"),
        )
        report_problems(dataset)
        if dataset.smiles and dataset.targets and not self.target:
            note(f"note: the labels are taken from {', '.join(dataset.targets)}")
        if labeled:
            report_unlabeled(dataset)
        return dataset


reads_data = option_group(DataOptions, "options")


def report_problems(data: "Dataset") -> None:
    if data.problems and data.lines:
        note(f"note: {len(data.problems):,} of {len(data):,} molecules cannot be read:")
        for row in list(data.problems)[:MAX_REPORTED]:
            note(f"  row {row} (line {data.lines[row]}): {data.problems[row]}")
        if len(data.problems) > MAX_REPORTED:
            note(f"  and {len(data.problems) - MAX_REPORTED:,} more")


def report_unlabeled(data: "Dataset") -> None:
    if unlabeled := len(data.readable) - len(data.usable):
        note(f"note: rows without a label are left out: {unlabeled:,}")


def write_sheet(sheet: "Sheet", path: Path | None) -> None:
    from qlogic.formats.tables import csv_lines

    write_lines(csv_lines(*sheet), path)


def write_lines(lines: Iterable[str], path: Path | None) -> None:
    """Write to a file, or else to stdout."""
    from qlogic.formats.writing import write_text

    if path is not None:
        write_text(path, lines)
    elif sys.stdout.isatty():
        for line in lines:
            say(line.removesuffix("\n"))
    else:
        sys.stdout.writelines(lines)
