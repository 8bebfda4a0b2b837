"""qlogic explain"""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from qlogic.cli.learn.data import Data, DataOptions, Positive, SplitPath, reads_data
from qlogic.cli.options import Json, LogicText, Seed
from qlogic.cli.output import say, say_json

if TYPE_CHECKING:
    from qlogic.learn import Explanation

__all__ = ["explain"]


@reads_data
def explain(
    data: Data,
    logic: LogicText = "graded",
    depth: Annotated[
        int | None,
        typer.Option(metavar="D", min=0, help="The greatest depth inside a rule. By default 2."),
    ] = None,
    rules: Annotated[int, typer.Option(metavar="N", min=1, help="The most rules to find.")] = 5,
    types: Annotated[int, typer.Option(metavar="N", min=0, help="How many types to list.")] = 10,
    split: SplitPath = None,
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="As for classify, or regress.")
    ] = None,
    positive: Positive = None,
    seed: Seed = 0,
    as_json: Json = False,
    *,
    options: DataOptions,
) -> None:
    """Explain the classes, or a measurement, by a few formulas.

    It prints a list of rules, its score on held-out graphs beside the forest's, and the types that
    the forest relies on most. In a rule, @* ranges over the worlds of one graph.
    """
    from qlogic import learn
    from qlogic.learn.metrics import MEASURED_METRICS
    from qlogic.logic import Logic

    chosen = Logic(logic)
    dataset = options.load(data, split, measured=metric in MEASURED_METRICS or None)
    result = learn.explain(
        dataset,
        chosen,
        depth,
        max_rules=rules,
        types=types,
        metric=metric,
        positive=positive,
        seed=seed,
    )
    if as_json:
        say_json(_summary(result))
    else:
        say(result)


def _summary(result: "Explanation") -> dict[str, Any]:
    targets = result.rules.targets_
    label = "mean" if targets.is_measured else "class"
    return {
        "logic": str(result.forest.logic_),
        "metric": result.metric,
        "score": result.rule_score,
        "forest_score": result.forest_score,
        "protocol": result.protocol,
        "classes": targets.classes.tolist(),
        "rules": [
            {"formula": str(rule.formula), label: rule.label, "counts": rule.counts}
            for rule in result.rules.rules_
        ],
        "types": [{**each._asdict(), "formula": str(each.formula)} for each in result.types],
        "positive": result.positive,
        "twins": result.twins,
        "held_out": result.held_out,
    }
