"""The game against Q-WL."""

from collections.abc import Iterator
from functools import cache

from qlogic.errors import counted
from qlogic.lab.case import Case, Games, parting_in_words
from qlogic.lab.checks.registry import check

__all__: list[str] = []


@check("game", group="games")
def game_agrees_with_colors(case: Case) -> Iterator[str]:
    """Player 2 wins the d-round game iff the points have one color in round d."""
    lengths = _lengths(case.parting_depth, case.settings.rounds)
    case.solution(lengths[-1])  # which decides the shorter games on the way
    for rounds in lengths:
        yield from _played_from_the_points(case, rounds)


@check("saturation", group="games", standard_only=True)
def game_without_shortcut_agrees_with_colors(case: Case) -> Iterator[str]:
    """The same when clingo weighs every reply, and not just the one that the contests force.

    It costs more, so only the game that decides is played. Variants never take the shortcut.
    """
    return _played_from_the_points(case, _deciding_length(case), "saturation")


@check("unbounded game", group="games", standard_only=True)
def unbounded_game_agrees_with_colors(case: Case) -> Iterator[str]:
    """Player 2 wins the unbounded game iff the points never part. Variants have no such game."""
    return _played_from_the_points(case, None)


@check("positions", group="games", standard_only=True)
def solved_positions_agree_with_colors(case: Case) -> Iterator[str]:
    """The same from every other two worlds that those games were solved for on the way."""
    most, names, checked = case.settings.rounds, case.model.worlds, Games()
    colors = case.rounds(case.refinement)

    @cache
    def parting_of(w: int, v: int) -> int | None:
        return next((d for d, color in enumerate(colors) if color[w] != color[v]), None)

    solutions = (
        case.solution(_lengths(case.parting_depth, most)[-1]),
        case.solution(_deciding_length(case), "saturation"),
        case.solution(None),
    )
    world_at = {solutions[0].game.frame.point(w): w for w in range(len(names))}
    for solution in solutions:
        for (first, second), solved in solution.solved_positions().items():
            if first not in world_at or second not in world_at:
                continue  # an assignment to other variables than x
            w, v = world_at[first], world_at[second]
            parting = parting_of(w, v)
            lengths: list[int | None] = [None] if solved is None else []
            lengths += _lengths(parting, most if solved is None else min(solved, most))
            checked.setdefault((w, v), set()).update(lengths)
            for rounds in lengths:
                if (winner := solution.winner_at(first, second, rounds)) != _due(parting, rounds):
                    found = parting_in_words(parting, "them")
                    yield f"{_wins(winner, rounds)} from {names[w]} and {names[v]}, but {found}"
    case.played_elsewhere = _worth_counting(case, checked)


def _worth_counting(case: Case, games: Games) -> Games:
    """Without those from one world and itself, or from two dead ends.

    Of the positions that `graded` cannot tell apart only one counts, and none that is like the
    start. So a copy of a world makes no new game.
    """
    color, sees = case.classical_colors[-1], case.points.sees
    of_kind = {
        frozenset((color[w], color[v])): (w, v)
        for w, v in sorted(games, key=lambda position: len(games[position]))
        if w != v and any(sees[w] + sees[v])
    }
    of_kind.pop(frozenset(color[case.model.index(point)] for point in ("w0", "v0")), None)
    return {position: games[position] for position in of_kind.values()}


def _played_from_the_points(case: Case, rounds: int | None, method: str = "auto") -> Iterator[str]:
    if (winner := case.winner(rounds, method)) != _due(case.parting_depth, rounds):
        yield f"{_wins(winner, rounds)}, but {case.parting}"


def _due(parting: int | None, rounds: int | None) -> int:
    """The player who wins, by the theorem."""
    return 1 if parting is not None and (rounds is None or parting <= rounds) else 2


def _lengths(parting: int | None, most: int) -> range:
    """Up to the most rounds, but only one past the round in which the two worlds part."""
    return range(1, (most if parting is None else min(parting + 1, most)) + 1)


def _deciding_length(case: Case) -> int:
    parting, most = case.parting_depth, case.settings.rounds
    return most if parting is None else min(parting, most)


def _wins(winner: int, rounds: int | None) -> str:
    game = "unbounded game" if rounds is None else f"game of {counted(rounds, 'round')}"
    return f"Player {winner} wins the {game}"
