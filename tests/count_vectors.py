"""Vectors of successor counts that look alike or nearly so, and their answers by brute force."""

import itertools
import random

import numpy as np

import qlogic as ql
from tests import oracle

QUANTIFIERS = [
    "majority", "even", "exactly(3)", "morethan(3/4), atleast(9)", "prime", "{k % 3 == 1}, some",
    "ratio(3)", "doubling", "more", "equal", "most, odd", "{5*k1 > 2*k2}", "{k1 + k2 - k3 == 2}",
    "{100*k1 > 99*k2}", "{k1 * k2 > n}", "{k1 > k2 and k2 % 2 == 0}",
    "{n / (2*k1 + 3*k2 - 1) > 1}", "{0 < k1 < 3 or not k2 > 1}",
    "{n > 0 and k1/n > 1/3 and k2 > 0}",
    ql.Quantifier("leads", lambda k1, k2: k1 > k2 + 1),
    ql.Quantifier("second", lambda n, k2: 3 * k2 > n),
]  # fmt: skip


def similar_vectors(rng, colors):
    """Multiples of a few vectors, some of them a little off: many look alike, and many nearly."""
    bases = [[rng.choice([0, 1, 1, 1, 2, 3, 12]) for _ in range(colors)] for _ in range(3)]
    vectors = np.array([rng.choice(bases) for _ in range(16)])
    vectors *= np.array(rng.choices([1, 1, 2, 3, 5], k=len(vectors)))[:, None]
    for vector in vectors:
        vector[rng.randrange(colors)] += rng.choice([0, 1, 1, 2])
    vectors[7] *= rng.random() < 0.5  # a dead end
    return vectors


def answers(quantifiers, counts, choices):
    """For each quantifier and each row of `choices`, which has a Venn cell for each color."""
    cells = ((choices % 2**q.width)[..., None] == np.arange(2**q.width) for q in quantifiers)
    return tuple(
        q.holds_for_each(counts @ chosen).tobytes()
        for q, chosen in zip(quantifiers, cells, strict=True)
    )


def groups(logic):
    """Some similar vectors, with a number for what the logic sees of each."""
    rng, members = random.Random(0), logic.representation(500)
    cells = 2 ** max(q.width for q in members)
    for colors in {2: [1, 3, 5, 7, 8], 4: [2, 3, 3, 4], 8: [2, 3]}[cells]:
        vectors = similar_vectors(rng, colors)
        choices = np.array(list(itertools.product(range(cells), repeat=colors)))
        yield vectors, oracle.partition(answers(members, v, choices) for v in vectors)
