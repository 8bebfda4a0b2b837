"""qlogic predict"""

from pathlib import Path
from typing import Annotated

import typer

from qlogic.cli.learn.data import GraphOptions, report_problems, write_sheet
from qlogic.cli.options import Json, Output, option_group
from qlogic.cli.output import say_json
from qlogic.errors import ArgumentError

__all__ = ["predict"]


@option_group(GraphOptions, "options")
def predict(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From qlogic classify --save.")],
    data: Annotated[str, typer.Argument(metavar="DATA", help="A table of SMILES, or graphs.")],
    output: Output = None,
    as_json: Json = False,
    *,
    options: GraphOptions,
) -> None:
    """Predict with a saved classifier.

    It writes CSV with a row for each row of DATA: the class, its probability and the share of
    types that training never saw, or else the error; and then the row's ids. DATA is read as the
    training data was, unless an option says otherwise.
    """
    from qlogic.learn import QWLClassifier
    from qlogic.learn.data.loading import load_like
    from qlogic.learn.exports import predictions

    if as_json and output:
        raise ArgumentError("--json prints to stdout, and -o writes CSV; choose one")
    classifier = QWLClassifier.load(file)
    dataset = load_like(
        data,
        classifier.vectorizer_.featurization_,
        *options.attributes(),
        smiles_column=options.smiles_column,
        merge_relations=options.merge_relations,
        hide=options.hide,
    )
    report_problems(dataset)
    sheet = predictions(classifier, dataset)
    if as_json:
        say_json([dict(zip(sheet.header, row, strict=True)) for row in sheet.rows])
    else:
        write_sheet(sheet, output)
