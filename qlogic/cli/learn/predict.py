"""qlogic predict"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qlogic.cli.learn.data import GraphOptions, report_problems, write_sheet
from qlogic.cli.options import Jobs, Json, Output, option_group
from qlogic.cli.output import note, say, say_json
from qlogic.errors import ArgumentError, LimitError

if TYPE_CHECKING:
    from qlogic.learn.reasons import Breakdown, Reasons

__all__ = ["predict"]

MAX_PICTURES = 1_000


@option_group(GraphOptions, "options")
def predict(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From classify or regress --save.")],
    data: Annotated[str, typer.Argument(metavar="DATA", help="A table of SMILES, or graphs.")],
    output: Output = None,
    why: Annotated[
        bool, typer.Option("--why", help="Show the formulas that moved each prediction, and where.")
    ] = False,
    top: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Show so many formulas. By default 5.")
    ] = None,
    of: Annotated[
        str | None, typer.Option(metavar="NAME", help="Explain this class, or only this target.")
    ] = None,
    draw: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the reasons. Row 3 of several goes to FILE-3.png."),
    ] = None,
    jobs: Jobs = -1,
    as_json: Json = False,
    *,
    options: GraphOptions,
) -> None:
    """Predict with a saved classifier or regressor.

    It writes CSV with a row for each row of DATA: the class and its probability, or each target's
    value, and the share of types that training never saw, or else the error; and then the row's
    ids. DATA is read as the training data was, unless an option says otherwise.

    With --why it prints, in place of the CSV, contributions that add up to each prediction.
    --top, --of and --draw imply --why.
    """
    from qlogic.learn.data.loading import load_like
    from qlogic.learn.exports import predictions
    from qlogic.learn.storage import read_stored
    from qlogic.learn.tabulator import distinct_names

    if as_json and output:
        raise ArgumentError("--json prints to stdout, and -o writes CSV; choose one")
    estimator = read_stored(file)
    dataset = load_like(
        data,
        estimator.vectorizer_.featurization_,
        *options.attributes(),
        smiles_column=options.smiles_column,
        merge_relations=options.merge_relations,
        hide=options.hide,
        jobs=jobs,
    )
    report_problems(dataset)
    if draw is not None:
        _check_pictures(draw, len(dataset))
    sheet, explained = predictions(estimator, dataset), None
    if why or any(each is not None for each in (top, of, draw)):
        from qlogic.learn import reasons

        explained = reasons.why(estimator, dataset, 5 if top is None else top, of)
        explained = explained if dataset.smiles else _with_names(explained, Path(data))
    if as_json:
        rows = [dict(zip(sheet.header, row, strict=True)) for row in sheet.rows]
        for row, each in zip(rows, explained or [], strict=False):
            *_, key = distinct_names([*row, "why"])
            row[key] = [_json(breakdown) for breakdown in each.breakdowns]
        say_json(rows)
    elif explained is not None:
        say("\n\n".join(map(str, explained)))
    if output or not (as_json or explained):
        write_sheet(sheet, output)
    if draw is not None and explained:
        _draw(explained, draw)


def _with_names(explained: "list[Reasons]", path: Path) -> "list[Reasons]":
    """A data set numbers its worlds. Where each graph has a file, they get that file's names."""
    from qlogic.formats import load
    from qlogic.learn.data.folders import graph_files

    if len(files := graph_files(path) or [path]) != len(explained):
        return explained
    names = (load(file, node_label=False, edge_label=False).worlds for file in files)
    return [each.with_names(own) for each, own in zip(explained, names, strict=True)]


def _json(breakdown: "Breakdown") -> dict[str, Any]:
    return breakdown._asdict() | {"reasons": [each._asdict() for each in breakdown.reasons]}


def _check_pictures(path: Path, rows: int) -> None:
    from qlogic.view.plots import check_plot_name

    check_plot_name(path)
    if rows > MAX_PICTURES:
        raise LimitError(f"--draw makes a picture for each row, of at most {MAX_PICTURES:,} rows")


def _draw(explained: "list[Reasons]", path: Path) -> None:
    from qlogic.view.plots import plot

    for each in explained:
        if each.breakdowns:
            file = path.with_stem(f"{path.stem}-{each.row}") if len(explained) > 1 else path
            plot(each).save(file)
            note(f"wrote {file}")
