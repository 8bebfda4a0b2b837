"""Random linear quantifiers, and logics that mix them with the built-in families."""

from qlogic.decide.definability import solver
from qlogic.lab import count_vectors

NAMED = ["some", "all", "majority", "even", "more", "equal", "most", "exactly(1)", "atleast(3)"]
FAMILIES = ["basic", "graded", "graded(3)", "doubling", "ratio", "ratio(3)", "ratio(4)"]


def random_comparison(rng, counts):
    a, b = rng.sample(counts, 2)
    return rng.choice(
        [
            f"{a} {rng.choice(['>=', '==', '<'])} {rng.randint(0, 4)}",
            f"{rng.randint(1, 3)} * {a} {rng.choice(['>', '==', '<='])} {rng.randint(1, 2)} * {b}",
            f"{a} > {b} - {rng.randint(0, 2)}",
            f"{a} % {rng.randint(2, 3)} == {rng.randint(0, 1)}",
            f"min({a}, 2) + {b} // 2 >= {rng.randint(1, 3)}",
        ]
    )


def random_linear(rng):
    if rng.random() < 0.3:
        return rng.choice(NAMED)
    counts = rng.choice([["k", "n", "(n - k)"]] * 2 + [["k1", "k2", "n", "count(1 & 2)"]])
    parts = [random_comparison(rng, counts) for _ in range(rng.randint(1, 2))]
    return "{" + rng.choice([" and ", " or "]).join(parts) + "}"


def random_linear_logic(rng):
    members = rng.sample(FAMILIES, rng.randint(0, 2))
    members += [random_linear(rng) for _ in range(rng.randint(not members, 2))]
    return ", ".join(members)


def give_up_soon(monkeypatch):
    """On a quantifier that is not linear."""
    monkeypatch.setattr(solver, "MAX_FACTS", 20)
    monkeypatch.setattr(count_vectors, "QUICK_QUESTIONS", 5000)
