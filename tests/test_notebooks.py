import json
import posixpath
import re
import shlex
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

from qlogic.exercises import EXERCISES
from tests.view import jupyter_lab

nbformat = pytest.importorskip("nbformat")
nbclient = pytest.importorskip("nbclient")

FOLDER = Path(__file__).parents[1] / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"), key=lambda path: int(path.name.split("-")[0]))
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
countermodel = answer.model
assert ql.valid("<>(p | q) -> <>p | <>q")
assert set(countermodel.model.successors("w0")) == {"w0", "w1"}
assert ql.holds(countermodel, "[](p | q) & <exactly(1)>p & <exactly(1)>q")
assert ql.holds(ballot, "<more>(p, q) & <more>(p, r) & ~<majority>p")
""",
    "3": """
from qlogic.game import Attack, Match, Spill
def moves(play):
    return [turn.move for turn in play.turns]
assert solve_classical_game(late, early, "basic").least_rounds == 2
assert ql.compare(landslide, tie, "basic")
def opened(*worlds):
    match = Match(ql.solve_game(landslide, tie, "majority"))
    [quantifier], game = match.game.logic.members, match.game
    match.play(Attack(game.world("w"), None, quantifier, (frozenset(map(game.world, worlds)),)))
    return match
assert opened("w1", "w2", "w3", "w4").hint().winning
unfair = opened("w1", "w2", "w3").referee
assert unfair.winner == 2 and moves(unfair)[-1].kind == "contest-x"
defense = Match(ql.solve_game(landslide, tie, "majority"), human=2)
assert [o.kind for o in defense.referee.options()] == ["accept", "contest-x"]
assert not defense.hint().winning
assert ql.compare(three, one, "even")
assert ql.solve_game(three, one, "even", rounds=1, without="contest-x").winner == 1
assert moves(check("opening", {"w1", "w2", "w3"}).counterexample)[-1].kind == "contest-x"
assert ql.compare(lamp, two_bulbs, "basic") and not ql.compare(lamp, two_bulbs, "graded")
assert Spill((frozenset([spilled.game.world("v2")]),)) in moves(spilled.sample_play())
assert moves(swapped.sample_play())[-1].kind in ("too-few", "contest-reply")
assert swapped.winner == 1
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
    "8": """
assert not ql.check_bisimulation(two, four, pairs, "basic") and ql.compare(two, four, "basic")
assert len(gallery.election.worlds) == 13 and len(contraction.successors("north")) == 2
assert ql.holds(contraction.at("north"), "<exactly(1)>yes & <exactly(1)>~yes")
vote = "<majority><majority>yes"
assert ql.holds(counted, vote) and not ql.holds(contraction, vote)
assert ql.extension(counted, "[]false & <atleast(2)@converse(_)>true")
assert ql.compare(gallery.loop, lasso, "basic") and ql.compare(after, gallery.loop, "basic")
assert not ql.compare(gallery.loop, lasso, "basic with converse")
assert not any(ql.compare(after, gallery.loop, f"basic with {w}") for w in ("global", "converse"))
assert ql.compare(buffer, program, "basic with weak") and not ql.compare(buffer, program, "basic")
assert str(ql.compare(lossy, buffer, "basic with weak").formula).count("put") == 2
""",
    "9": """
assert ql.valid("<majority>p & <majority>q -> <>(p & q)") and ql.valid("[]<>[]<>p <-> <>p", "S5")
assert not ql.valid("<majority>p & <majority>q & <majority>r -> <>(p & q & r)")
assert [name[0] for name in table.index[table["KD45"]]] == ["D", "4", "5"] and table["S5"].all()
assert ql.extension(ql.valid(axioms["4"], two_steps).model.model, "p") == {"v"}
assert ql.is_frame(lab.find_counterexample(agree, over="frames").counterexample, "transitive")
conditions = ["serial", "reflexive", "symmetric", "transitive", "euclidean"]
for frame in lab.all_models(3):
    for axiom, condition in zip(axioms.values(), conditions):
        assert bool(ql.valid(axiom, frame)) == ql.is_frame(frame, condition)
    sees = frame.successors
    is_dense = all(any(v in sees(u) for u in sees(w)) for w, v in frame.edges)
    assert bool(ql.valid("[][]p -> []p", frame)) == is_dense
assert lab.definability("exactly(2)", "graded")
assert str(lab.definability("majority", "basic").separation.formula) == "<majority>~p"
assert lab.definability("majority", "graded").rays
""",
    "10": """
assert ql.is_frame(children, "S5") and set(children.worlds) - set(told.worlds) == {"clean"}
assert set(once.worlds) == {"ab", "ac", "bc", "abc"} and list(twice.worlds) == ["abc"]
assert [ql.holds(model, silence) for model in (told, once, twice)] == [True, True, False]
assert ql.holds(children, f"<@a><@b><@c>~({somebody})")
levels = [ql.holds(children, "[@a|b|c]" * n + f"({somebody})") for n in range(4)]
assert levels == [True, True, True, False]
assert not ql.extension(children, common) and ql.holds(told, common)
assert ql.valid("[!p][@a]p", "S5") and ql.valid("[!(p & ~[@a]p)]~(p & ~[@a]p)", "S5")
assert ql.extension(maze, "(nu X. goal | <>X) & ~mu X. goal | <>X") == {"cellar"}
assert ql.extension(gallery.diffusion, holds_out) == set("fgh") and ql.valid(holds_out.iff(~adopts))
""",
    "11": """
assert ql.holds(prism, triangle) and not ql.holds(wells, triangle)
assert ql.compare(prism, wells, "graded") and ql.compare(prism, wells, "graded with 2 variables")
assert ql.solve_game(prism, wells, "basic with 2 variables").winner == 2
assert not any(ql.holds(graph, triangle) for graph in given("cube"))
assert ql.compare(*given("cube"), "graded")
from qlogic.game import Match
match = Match(ql.solve_game(prism, wells, "basic with 3 variables"))
def option(kind):
    return next(o for o in match.referee.options() if o.kind == kind)
for variable, worlds in zip("xyz", ["abcdef", "bc", "c"]):
    [attack] = [o for o in match.referee.options()
                if str(o.relation) == variable and match.game.graph(o.pebble) == 0]
    match.play(attack.move([[match.game.world(w, attack.pebble, variable) for w in worlds]]))
    match.play(option("spill").move([[]]))
    match.play(option("too-many").example())
assert match.referee.winner == 1
assert ql.compare(rook, shrikhande, "graded with 3 variables")
assert ql.holds(rook, four_in_a_row) and not ql.holds(shrikhande, four_in_a_row)
for graph, around in (rook, ql.gallery.two_triangles), (shrikhande, ql.gallery.hexagon):
    assert ql.holds(graph, "[some x]<exactly(6) y>_(x, y)")
    assert ql.holds(graph, "[some x][some y](x = y | <exactly(2) z>(_(x, z) & _(y, z)))")
    neighbors = graph.restrict(graph.successors("00"))
    assert nx.is_isomorphic(neighbors.to_networkx(), around.to_networkx())
""",
}


def read(path):
    return nbformat.read(path, as_version=4)


def links(markdown):
    return re.findall(r"\]\(([^()\s]+)\)", re.sub(r"`[^`]*`", "", markdown))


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
    notebook.cells.append(nbformat.v4.new_code_cell(CLAIMS[path.name.split("-")[0]]))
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
            assert "application/vnd.jupyter.widget-view+json" in after.outputs[-1].data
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


def test_the_index_has_every_notebook_and_each_leads_to_the_next():
    index = (FOLDER / "README.md").read_text("utf-8")
    assert [path.name for path in NOTEBOOKS] == re.findall(r"\]\((.*?\.ipynb)\)", index)
    for path, following in pairwise(NOTEBOOKS):
        assert links(read(path).cells[-1].source)[-1] == following.name


@pytest.fixture(scope="module")
def lab_address(tmp_path_factory):
    """The address that `make notebooks` opens, in the server that it starts."""
    pytest.importorskip("jupyterlab")
    makefile = (FOLDER.parent / "Makefile").read_text("utf-8").replace("\\\n", "")
    options = shlex.split(re.search(r"^\t\$\(BIN\)/jupyter lab (.*)", makefile, re.M)[1])
    with jupyter_lab.running(tmp_path_factory.mktemp("lab"), options, FOLDER.parent) as address:
        yield address


def test_every_link_opens_under_make_notebooks(lab_address):
    prose = [c.source for path in NOTEBOOKS for c in read(path).cells if c.cell_type == "markdown"]
    targets = set(links("\n".join([(FOLDER / "README.md").read_text("utf-8"), *prose])))
    assert "../docs/classification.md" in targets
    server, query = urlsplit(lab_address).netloc, urlsplit(lab_address).query
    direct = build_opener(ProxyHandler({}))
    for target in targets:
        path = posixpath.normpath(f"notebooks/{target}")
        with direct.open(f"http://{server}/api/contents/{quote(path)}?content=0&{query}") as reply:
            assert json.load(reply)["path"] == path


@pytest.mark.skipif(jupyter_lab.CHROMIUM is None, reason="it needs chromium on PATH")
def test_the_index_and_the_manual_open_rendered_and_the_notebooks_sort_by_number(lab_address):
    expect = pytest.importorskip("playwright.sync_api").expect
    with jupyter_lab.opened(lab_address, []) as page:
        expect(page.get_by_role("heading", name="A short course")).to_be_visible()
        listed = page.locator(".jp-DirListing-itemText", has_text=".ipynb")
        names = [path.name for path in NOTEBOOKS]
        # Before 4.4, JupyterLab sorts names as text, and only the index has the course's order.
        by_number = pytest.importorskip("jupyterlab._version").version_info[:2] >= (4, 4)
        expect(listed).to_have_text(names if by_number else sorted(names))
        page.locator(".jp-MarkdownViewer").get_by_role("link", name="Teaching").first.click()
        expect(page.get_by_role("heading", name="Running the course")).to_be_visible()


def test_the_route_takes_90_minutes():
    index = (FOLDER / "README.md").read_text("utf-8")
    assert sum(map(int, re.findall(r"^\| (\d+) \|", index, flags=re.M))) == 90
