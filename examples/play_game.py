"""Solves the game on two coffee machines, and then plays it against the solver by its hints.

python examples/play_game.py
"""

import qlogic as ql
from qlogic.game import Match


def main() -> None:
    late, early = ql.gallery.coffee_machines
    print(ql.solve_game(late, early, "basic", rounds=1))
    solution = ql.solve_game(late, early, "basic")
    print(solution, end="\n\n")

    # The solver answers each move at once. match.referee.legal_moves() has the other choices.
    match = Match(solution, human=1)
    while not match.over:
        match.play(match.hint().move)
    print(match.referee)


if __name__ == "__main__":
    main()
