"""Pictures, up to the largest models that are drawn whole, and accounts of deep formulas."""

import itertools
import random

from benchmarks.commands import Case, Input, command
from qlogic import KripkeModel, gallery


def tangle(worlds: int, edges: int) -> KripkeModel:
    rng = random.Random(edges)
    pairs = rng.sample(list(itertools.permutations(range(worlds), 2)), edges)
    return KripkeModel(range(worlds), [(*pair, rng.choice(["a", "send"])) for pair in pairs], 0)


MODELS: dict[str, Input] = {
    "light": lambda _: gallery.traffic_light,
    "muddy": lambda _: gallery.muddy_children(5),
    "order": lambda _: KripkeModel(range(40), itertools.combinations(range(40), 2)),
    "tangle": lambda _: tangle(150, 800),
}
NESTS = {
    "modalities": ("<>", ""),
    "announcements": ("[!<>true | ~stop]", ""),
    "variables": ("<some y>(x = y & ", ")"),
}


def account(name: str, depth: int = 3000) -> Case:
    before, after = NESTS[name]
    line, inputs = f"check light.json '{before * depth}stop{after * depth}'", _files("light")
    plain = command(f"check {depth} nested {name}", line, inputs)
    return command(f"why {depth} nested {name}", f"{line} --why", inputs, yardstick=plain)


def _files(name: str) -> dict[str, Input]:
    return {f"{name}.json": MODELS[name]}


CASES = [
    *(command(f"draw {name}", f"draw {name}.json -o {name}.pdf", _files(name)) for name in MODELS),
    command("draw rounds", "draw muddy.json --logic basic -o rounds.png", _files("muddy")),
    *map(account, NESTS),
]
