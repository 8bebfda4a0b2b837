"""Frame conditions from their definitions, and random formulas of every kind."""

import itertools

import qlogic as ql

FRAME_CLASSES = {
    "K": "", "D": "D", "T": "T", "KB": "B", "K4": "4", "K5": "5", "K45": "45", "KB4": "B4",
    "KDB": "DB", "KD4": "D4", "KD5": "D5", "KD45": "D45", "B": "TB", "S4": "T4", "S5": "T5",
}  # fmt: skip


def in_class(model, frame, relation):
    edges = {(s, t) for s, t, r in model.triples() if r == relation}
    two = list(itertools.product(edges, repeat=2))
    meets = {
        "D": {s for s, _ in edges} == set(model.worlds),
        "T": all((w, w) in edges for w in model.worlds),
        "B": all((t, s) in edges for s, t in edges),
        "4": all((w, u) in edges for (w, v), (x, u) in two if v == x),
        "5": all((v, u) in edges for (w, v), (x, u) in two if w == x),
    }
    return all(meets[axiom] for axiom in FRAME_CLASSES[frame])


def any_formula(rng, named):
    """A formula over p, with terms, variables, fixpoints and announcements."""
    steps = ["a", "_", "!a"] if named else ["_"]

    def term():
        shape = rng.choice(["{}", "{}", "{}*", "converse({})", "{};{}", "{}|converse({})", "*"])
        return shape.format(rng.choice(steps), rng.choice(steps))

    def formula(depth, atoms):
        if not depth:
            return rng.choice(atoms)
        closed = [atom for atom in atoms if atom not in "XY"]
        modal = [atom for atom in atoms if "y" not in atom]
        any_quantifier = rng.choice(["some", "majority", "even", "exactly(1)", "atleast(2)"])
        monotone, bound = rng.choice(["some", "majority", "atleast(2)"]), rng.choice("XY")
        with_y = ["p", "p(y)", "x = y", f"{steps[0]}(x, y)", "_(y, x)"]
        shapes = [
            ("~{}", closed),
            ("({} & {})", atoms, atoms),
            ("({} | {})", atoms, atoms),
            (f"<{monotone}@{term()}>{{}}", atoms),
            (f"[{monotone}@{term()}]{{}}", atoms),
            (f"<{any_quantifier}@{term()}>{{}}", closed),
            (f"<more@{term()}>({{}}, {{}})", closed, closed),
            (f"<{any_quantifier} y>({{}})", with_y),
            (f"<{any_quantifier} x>({{}})", closed),
            (f"({rng.choice(['mu', 'nu'])} {bound}. {{}})", [*modal, bound, bound]),
            (rng.choice(["[!{}]{}", "<!{}>{}"]), ["p", "~p"], ["p", "true"]),
        ]
        shape, *allowed = rng.choice(shapes)
        return shape.format(*(formula(depth - 1, each) for each in allowed))

    return ql.parse(formula(3, ["p", "~p", "true"]))
