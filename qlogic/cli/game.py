"""`qlogic game`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qlogic.cli.equivalence import note_equivalence
from qlogic.cli.options import Json, LogicText, Timeout
from qlogic.cli.output import finish, note, say, say_json
from qlogic.cli.reading import Reading, point_at, reads_graphs
from qlogic.errors import ArgumentError
from qlogic.guard import deliver
from qlogic.progress import lift_command_limit

if TYPE_CHECKING:
    from qlogic.game import Solution

__all__ = ["commands"]

commands = typer.Typer()


@commands.command()
@reads_graphs
def game(
    first: Annotated[Path, typer.Argument(metavar="A", help="A graph file.")],
    second: Annotated[Path, typer.Argument(metavar="B", help="Another, or the same again.")],
    logic: LogicText,
    at: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="W V", help="A world of each; by default, their start worlds."),
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(metavar="D", min=0, help="By default, the game is unbounded.")
    ] = None,
    play: Annotated[
        int | None,
        typer.Option(metavar="1|2", min=1, max=2, help="Play the solver, as this player."),
    ] = None,
    classical: Annotated[
        bool,
        typer.Option("--classical", help="For basic: the classical game, of two moves a round."),
    ] = False,
    without: Annotated[
        list[str] | None,
        typer.Option(
            metavar="RULE",
            help="Drop any of contest-x, spill, contest-p, contest-reply, too-few and too-many.",
        ),
    ] = None,
    unfinished: Annotated[
        str, typer.Option(metavar="defender|player2", help="Who wins when the rounds run out.")
    ] = "defender",
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the first round as a program for clingo."),
    ] = None,
    encoding: Annotated[
        str, typer.Option(metavar="saturation|forced", help="The encoding to export.")
    ] = "saturation",
    timeout: Timeout = None,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Solve the Q-bisimulation game on two pointed graphs, or play it against the solver.

    With variables it is a pebble game, which two graphs without a start play as wholes.

    The exit status is 0 if Player 2 wins and 1 if Player 1 does. With --play it is 0, and --timeout
    limits each of the solver's moves.
    """
    from qlogic.formats.writing import write_text
    from qlogic.game import Game, Match, Solution
    from qlogic.game.classical import ClassicalSolution
    from qlogic.logic import Logic

    if play is not None and as_json:
        raise ArgumentError("--play is a dialogue and --json a single result; choose one")
    if export is None and encoding != "saturation":
        raise ArgumentError("--encoding chooses what --export writes; add --export FILE")
    models = reading.load_pair(first, second)
    parsed = Logic(logic)
    whole = parsed.modalities.variables and at is None and all(m.start is None for m in models)
    a, b = models if whole else map(point_at, models, at or (None, None), (first, second))
    dropped = [name.strip() for names in without or () for name in names.split(",")]
    chosen = Game(a, b, parsed, dropped, unfinished)
    note_equivalence(models[0].relations + models[1].relations, [chosen.logic])
    solution = (ClassicalSolution if classical else Solution)(chosen, rounds, timeout)
    if export is not None:
        write_text(export, [solution.export(encoding)])
        deliver()
        note(f"wrote {export}")
    if play is None:
        _report(solution, classical, as_json)
        finish(solution.winner == 2)
    lift_command_limit()  # the solution keeps its own, for each move
    from qlogic.cli.terminal_play import play_in_terminal

    play_in_terminal(Match(solution, human=play))


def _report(solution: "Solution", classical: bool, as_json: bool) -> None:
    sample = solution.sample_play()
    if not as_json:
        say(f"{solution}\n\nA sample play:\n{sample}")
        if sample.winner is None:
            say(f"And so on, until Player {solution.winner} wins.")
        return
    rules = solution.game.rules
    say_json(
        {
            "winner": solution.winner,
            "rounds": solution.least_rounds if solution.rounds is None else solution.rounds,
            "unbounded": solution.rounds is None,
            "least_rounds": solution.least_rounds,
            "logic": str(solution.game.logic),
            "classical": classical,
            "without": sorted(rules.without),
            "unfinished": rules.unfinished,
            "formula": None if solution.formula is None else str(solution.formula),
            "play": sample.transcript,
        }
    )
