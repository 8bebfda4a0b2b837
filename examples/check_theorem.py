"""Refutes a conjecture, tests the main theorem, and breaks it by dropping a rule of the game.

python examples/check_theorem.py
"""

import qlogic as ql
from qlogic import lab


def main() -> None:
    print("Conjecture: what majority cannot tell apart, basic cannot either.")
    search = lab.find_counterexample(
        claim=lambda a, b: ql.compare(a, b, "basic").equivalent,
        assume=lambda a, b: ql.compare(a, b, "majority").equivalent,
        props=0,
    )
    print(search)

    print("\nTheorem: the game, Q-WL and formulas agree, even for a quantifier of your own.")
    divided = ql.Quantifier("divided", lambda n, k: 0 < k < n)
    print(lab.verify(divided, models=20))

    print("\nThe same test can fail: here is the game for even, without the spill.")
    print(lab.verify("even", models=20, without="spill"))


if __name__ == "__main__":
    main()
