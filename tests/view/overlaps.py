"""Random labeled models, and what overlaps in a figure. It reads the artists, not the scene."""

import itertools

import numpy as np

import qlogic as ql
from qlogic.view.geometry import trace

DOOR = ql.KripkeModel(
    ["closed", "locked", "open", "broken"],
    [
        ("closed", "locked", "lock"),
        ("locked", "closed", "unlock"),
        ("closed", "open", "open"),
        ("closed", "broken", "kick"),
    ],
    "closed",
)


def labeled_model(rng, most=8):
    """It may have loops, edges both ways, several relations on one pair, and long names."""
    names = ["w{}", "{}", "state {}", "waiting_for_acknowledgment_{}"][: rng.randint(1, 4)]
    propositions = ["p", "q", "ready", "Ångström_gyp"]
    worlds = {
        rng.choice(names).format(i): rng.sample(propositions, rng.choice([0, 0, 1, 2, 4]))
        for i in range(rng.randint(1, most))
    }
    relations = rng.choice(["ab", ["lock", "unlock", "i"], ["τ", "Ågy", "a long name for a step"]])
    edges = [
        (*rng.choices(list(worlds), k=2), rng.choice(relations))
        for _ in range(rng.randint(len(worlds), 3 * len(worlds)))
    ]
    edges += [(v, u, rng.choice(relations)) for u, v, _ in edges if rng.random() < 0.3]
    return ql.KripkeModel(worlds, edges, rng.choice([None, *worlds]))


def overlaps(figure):
    """Each label, caption or tag that is on something or off the page, and worlds that meet."""
    figure.draw_without_rendering()
    [axes] = figure.axes
    [heads] = [each for each in axes.collections if each.get_gid() == "heads"]
    heads = [("an arrowhead", axes.transData.transform_path(path)) for path in heads.get_paths()]
    worlds, tags = (
        [
            (kind, p.get_transform().transform_path(p.get_path()))
            for p in axes.patches
            if p.zorder == z
        ]
        for kind, z in (("a world", 3), ("a tag", 5))
    )
    labels = [
        (text.get_text(), (text.get_bbox_patch() or text).get_window_extent())
        for text in axes.texts
        if text.zorder == 2
    ]
    found = [
        (text, kind)
        for text, box in labels
        for kind, outline in (*heads, *worlds, *tags)
        if outline.intersects_bbox(box)
    ]
    found += [(a, b) for (a, x), (b, y) in itertools.combinations(labels, 2) if x.overlaps(y)]
    shapes = *itertools.combinations(worlds, 2), *itertools.product(tags, heads)
    found += [(a, b) for (a, x), (b, y) in shapes if x.intersects_path(y)]
    page = figure.bbox
    return found + [
        (text, "the page's edge")
        for text, box in labels
        if not all(page.contains(*corner) for corner in box.corners())
    ]


def doubtful_labels(scene, margin=6):
    """The labels that are not plainly nearest to their own edge, by outline and by middle."""
    traces = [trace(arrow.curve, np.linspace(0, 1, 300)) for arrow in scene.arrows if arrow.ends]
    labeled = [i for i, arrow in enumerate(scene.arrows) if arrow.label]
    found = []
    for text in scene.texts:
        offsets = np.array(traces) - text.at
        x, y = abs(offsets.real) - text.width / 2, abs(offsets.imag) - text.size / 2
        gaps, reaches = np.hypot(x.clip(0), y.clip(0)).min(axis=1), abs(offsets).min(axis=1)
        own = min((i for i in labeled if scene.arrows[i].label.text == text.text), key=gaps.item)
        rivals = (gaps < gaps[own] + margin) | (reaches < reaches[own] + margin)
        found += [text.text] if rivals.sum() > 1 else []
    return found
