"""The game played out from its rules, over every subset, and small games to try it on."""

import functools
import itertools

from qlogic import KripkeModel, Logic
from qlogic.game import RULE_NAMES
from tests import oracle

VARIANTS = [{}, {"unfinished": "player2"}, *({"without": [name]} for name in RULE_NAMES)]

# w has a loop, and u and v each see both: Player 1 wins under exactly(1), but only as the defender.
LOOP_AND_PAIR = KripkeModel("wuv", [("w", "w"), *itertools.product("uv", repeat=2)])


def player(model, logic, without=(), unfinished="defender"):
    """A function from (w, v, attacker, rounds) to the winner."""
    quantifiers = Logic(logic).representation(len(model.worlds))
    rules = set(RULE_NAMES) - set(without)

    @functools.cache
    def winner(w, v, attacker, rounds):
        if model.propositions(w) != model.propositions(v):
            return attacker
        if rounds == 0:
            return 3 - attacker if unfinished == "defender" else 2
        wins = any(
            attack_wins(
                set(model.successors(a, r)), set(model.successors(b, r)), q, attacker, rounds
            )
            for a, b in ((w, v), (v, w))
            for r in model.relations
            for q in quantifiers
        )
        return attacker if wins else 3 - attacker

    def attack_wins(near, far, q, attacker, rounds):
        def outcomes(firsts, seconds, next_attacker):
            return [
                winner(a, b, next_attacker, rounds - 1) == attacker for a in firsts for b in seconds
            ]

        def tuples(domain):
            return list(itertools.product(oracle.subsets(domain), repeat=q.width))

        def beats(x, p, reply):
            return (
                ("contest-reply" in rules and any(outcomes(reply, far - reply, 3 - attacker)))
                or ("too-few" in rules and any(outcomes(far - reply, x, 3 - attacker)))
                or ("too-many" in rules and any(all(outcomes([y], x | p, attacker)) for y in reply))
            )

        xs = [
            x for x in tuples(near)
            if q.holds(oracle.venn(near, x))
            and ("contest-x" not in rules or all(all(outcomes(s, near - s, attacker)) for s in x))
        ]  # fmt: skip
        ps = [
            p for p in tuples(far if "spill" in rules else ())
            if "contest-p" not in rules or all(all(outcomes(s, near, attacker)) for s in p)
        ]  # fmt: skip
        replies = [reply for reply in tuples(far) if q.holds(oracle.venn(far, reply))]
        return any(
            all(
                any(map(beats, x, p, reply))
                for reply in replies
                if all(map(set.issubset, p, reply))
            )
            for x in xs
            for p in ps
        )

    return winner


def random_game(rng, size=6, degree=3):
    """A model, two of its worlds (with the same propositions if possible), and a logic."""
    model = oracle.random_model(rng, size, degree, relations=rng.choice([[None], [None], "ab"]))
    w = rng.choice(model.worlds)
    alike = [v for v in model.worlds if v != w and model.propositions(v) == model.propositions(w)]
    return model, w, rng.choice(alike or model.worlds), random_logic(rng)


def near_copies(rng, n=7):
    """Like `random_game`, on a path with some more edges and a copy with one edge changed."""
    edges = {(w, w + 1) for w in range(n - 1)}
    edges |= {(w, rng.randrange(min(n, w + 3))) for w in range(n) if rng.random() < 0.7}
    changed = edges ^ {(rng.randrange(n), rng.randrange(n))}
    labels = [["p"] * (rng.random() < 0.3) for _ in range(n)]
    model = KripkeModel(
        dict(enumerate(labels * 2)), [*edges, *((w + n, v + n) for w, v in changed)]
    )
    return model, 0, n, random_logic(rng)


def random_logic(rng):
    if rng.random() < 0.7:
        return rng.choice(oracle.LOGICS)
    return oracle.random_quantifier(rng, rng.choice([1, 1, 2]))
