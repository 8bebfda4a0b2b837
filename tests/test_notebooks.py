import json
import re
from pathlib import Path

import pytest

from qlogic.exercises import EXERCISES

nbformat = pytest.importorskip("nbformat")
nbclient = pytest.importorskip("nbclient")

FOLDER = Path(__file__).parents[1] / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)

# What each notebook's prose says of its results. These run in its kernel, after its last cell.
CLAIMS = {
    "1": """
assert ql.extension(kettle, "<>hot") == {"heating", "boiling"}
assert ql.extension(kettle, "[]hot") == {"heating", "broken"}
assert doomed.depth == 3 and ql.holds(kettle.at("heating"), doomed)
""",
    "2": """
assert len(ql.extension(gallery.election, "yes")) == 4
assert ql.holds(gallery.election, "<majority><majority>yes")
assert set(countermodel.model.successors("w0")) == {"w0", "w1"}
assert ql.holds(countermodel, "[](p | q) & <exactly(1)>p & <exactly(1)>q")
assert ql.holds(ballot, "<more>(p, q) & <more>(p, r) & ~<majority>p")
""",
    "3": """
from qlogic.game import Spill
def moves(play):
    return [turn.move for turn in play.turns]
assert ql.solve_game(late, early, "basic").winner == 1
assert moves(check("opening", {"w1", "w2", "w3"}).counterexample)[-1].kind == "contest-x"
assert ql.compare(lamp, two_bulbs, "basic") and not ql.compare(lamp, two_bulbs, "graded")
assert Spill((frozenset([spilled.game.world("v2")]),)) in moves(spilled.sample_play())
assert moves(swapped.sample_play())[-1].kind == "too-few" and swapped.winner == 1
""",
    "4": """
assert ql.refine(path, "graded").counts[:4] == [1, 2, 3, 4]
assert ql.refine(path, "basic").count() == 1
same = [[bool(ql.compare(u, x, logic)) for x in (v, w)] for logic in ("basic", "ratio", "graded")]
assert same == [[True, True], [True, False], [False, False]]
single = "<majority>p | <majority>q | <majority>r"
assert not any(ql.holds(point, single) for point in gallery.union_of_colors)
assert ql.compare(gallery.hexagon, gallery.two_triangles, "graded", whole="counts")
""",
    "5": """
assert comparison.depth == 2 and not ql.holds(early, comparison.formula)
assert shortest.size < shallowest.size and shortest.depth > shallowest.depth
for worlds in refinement.classes():
    assert ql.extension(gallery.election, refinement.formula(worlds[0])) == set(worlds)
""",
    "6": """
assert ql.holds(search.model.at("v0"), "<exactly(1)><>true & <exactly(2)>[]false")
assert report.passed and changed.disagreements
assert list(needed.index[needed["basic"] > 0]) == ["too-many"]
assert list(needed.index[needed["even"] == 0]) == ["contest-reply"]
""",
    "7": """
assert list(vectorizer.depths_[:3]) == [0, 0, 1]
assert [c.logic for c in audit.ceilings if c.depth == 1 and c.conflicts] == ["basic"]
assert scores["graded"] > 0.95 and scores["basic"] < labels.count(False) / len(labels) + 0.08
assert rule.formula is planted and rule.label
assert ql.extension(unseen, "<atleast(2)>p")
""",
}


def read(path):
    return nbformat.read(path, as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def is_board(cell):
    return "skip-execution" in cell.metadata.get("tags", [])


def pictures(cell):
    return len(re.findall(r"image/png", json.dumps([out.get("data") for out in cell.outputs])))


@each_notebook
def test_it_runs_and_its_prose_is_true(path, tmp_path):
    pytest.importorskip("anywidget")
    stored, notebook = read(path), read(path)
    notebook.cells.append(nbformat.v4.new_code_cell(CLAIMS[path.name[0]]))
    settings = json.loads((FOLDER / "refresh.json").read_text())["ExecutePreprocessor"]
    nbclient.NotebookClient(
        notebook,
        timeout=300,
        extra_arguments=settings["extra_arguments"],
        skip_cells_with_tag="no cell is skipped",
        resources={"metadata": {"path": str(tmp_path)}},
    ).execute()
    for before, after in zip(code_cells(stored), code_cells(notebook)[:-1], strict=True):
        assert not [out for out in after.outputs if out.get("name") == "stderr"]
        if is_board(before):
            assert "application/vnd.jupyter.widget-view+json" in after.outputs[0].data
        else:
            assert pictures(after) == pictures(before), before.source


@each_notebook
def test_it_is_stored_with_clean_outputs(path):
    notebook = read(path)
    nbformat.validate(notebook)
    cells = [cell for cell in code_cells(notebook) if not is_board(cell)]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert all(cell.outputs and not cell.metadata for cell in cells)
    assert any(map(pictures, cells))
    text = re.sub(r"[\w+/]{200,}", "", path.read_text("utf-8"))  # without the pictures' bytes
    for trace in ("widget-", '"stderr"', '"error"', "site-packages", str(FOLDER.parent) + "/"):
        assert trace not in text


def test_each_exercise_is_asked_once_and_none_is_answered():
    asked = [
        (match[1], cell.outputs[0].data["text/plain"])
        for path in NOTEBOOKS
        for cell in code_cells(read(path))
        if (match := re.match(r'check\("([\w-]+)"', cell.source))
    ]
    assert [name for name, _ in asked] == list(EXERCISES)
    assert all(mark.startswith(("Your turn", "Not yet")) for _, mark in asked)


def test_links_lead_somewhere_and_the_index_has_every_notebook():
    index = (FOLDER / "README.md").read_text("utf-8")
    prose = [c.source for path in NOTEBOOKS for c in read(path).cells if c.cell_type == "markdown"]
    for target in re.findall(r"\w\]\(([^)#]+)", "\n".join([index, *prose])):
        assert (FOLDER / target).exists(), target
    assert [path.name for path in NOTEBOOKS] == re.findall(r"\]\((.*?\.ipynb)\)", index)


def test_the_route_takes_90_minutes():
    index = (FOLDER / "README.md").read_text("utf-8")
    assert sum(map(int, re.findall(r"^\| (\d+) \|", index, flags=re.M))) == 90
