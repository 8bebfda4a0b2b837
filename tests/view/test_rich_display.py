import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

import qlogic as ql
from qlogic import gallery, lab
from qlogic.display import Displayed

SMALL = {
    "model": lambda: gallery.election,
    "pointed": lambda: gallery.election.at("east"),
    "pair": lambda: gallery.role_swap,
    "refinement": lambda: ql.refine(gallery.election),
    "comparison": lambda: ql.compare(*gallery.coffee_machines),
    "equivalence": lambda: ql.compare(gallery.hexagon, gallery.two_triangles, whole="counts"),
    "solution": lambda: ql.solve_game(*gallery.hexagon_and_triangles, "basic"),
    "separation": lambda: lab.separate_logics("graded", "basic", 2),
    "diagram": lambda: lab.diagram_of_logics(["basic", "graded"], 2),
    "counterexample": lambda: lab.find_counterexample(lambda m: not m.edge_count, "models"),
}
LARGE = {
    "model": lambda: ql.KripkeModel.from_arrays(10**6, np.arange(10**6 - 1), np.arange(1, 10**6)),
    "tangle": lambda: ql.refine(
        ql.KripkeModel(range(60), [(w, w * k % 59, f"r{k}") for w in range(60) for k in (2, 3, 7)])
    ),
    "hub": lambda: gallery.star(p=10_000),
    "long names": lambda: ql.KripkeModel({"w" * 10**5: ["p" * 10**5, *map(str, range(999))]}),
    "refinement": lambda: ql.refine(gallery.chain(300)),
    "comparison": lambda: ql.compare(gallery.chain(400).at(), gallery.chain(401).at()),
    "whole graphs": lambda: ql.compare(ql.KripkeModel(range(200)), ql.KripkeModel(range(201))),
}


@pytest.mark.parametrize("name", SMALL)
def test_a_small_result_shows_one_picture(name):
    bundle = SMALL[name]()._repr_mimebundle_()
    assert set(bundle) == {"text/plain", "text/html"}
    assert bundle["text/html"].count("<img") == 1


@pytest.mark.parametrize("name", LARGE)
def test_a_large_result_stays_bounded(name):
    bundle = LARGE[name]()._repr_mimebundle_()
    assert 0 < len(bundle["text/plain"]) < 2_000
    assert len(json.dumps(bundle)) < 1_500_000  # about what two million tangled pixels take


def test_formulas():
    formula = ql.parse("<majority>p1 & []q")
    expected = {"text/plain": str(formula), "text/latex": f"${formula.latex()}$"}
    assert formula._repr_mimebundle_() == expected
    for _ in range(5000):
        formula = formula & ql.diamond(formula)
    bundle = formula._repr_mimebundle_()
    assert "…" in bundle["text/plain"] and len(json.dumps(bundle)) < 10_000


def test_a_report_shows_its_coverage():
    report = lab.verify("basic", models=2)
    html = report._repr_mimebundle_()["text/html"]
    assert report.verdict in html
    assert html.count("<tr>") == len(report.coverage())


def test_anything_else_shows_its_text():
    class Result(Displayed):
        def __str__(self):
            return "<b>\n" * 10_000

    bundle = Result()._repr_mimebundle_()
    assert bundle["text/plain"].count("<b>") == bundle["text/html"].count("&lt;b&gt;") == 200


def test_a_figure_shows_as_one_image():
    data, metadata = ql.draw(gallery.loop)._repr_mimebundle_()
    assert set(data) == {"image/png", "text/plain"}
    assert metadata["image/png"]["width"] > 0


def test_a_notebook_gets_the_same_picture_in_far_fewer_bytes():
    figure = ql.draw(ql.refine(gallery.election))
    files = base64.b64decode(figure._repr_mimebundle_()[0]["image/png"]), figure.encoded("png")
    small, full = (np.array(Image.open(io.BytesIO(file)).convert("RGB"), int) for file in files)
    assert len(files[0]) < len(files[1]) / 2
    assert np.abs(small - full).max() < 16
    assert (small[0, 0] == 255).all()
