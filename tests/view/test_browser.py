"""The board and the rich displays in JupyterLab and Chromium, on the screen of a laptop.

The tests share one notebook, and the last ones restart its kernel.
"""

import json
import re
from importlib.util import find_spec

import pytest

from tests.view import jupyter_lab as lab

if lab.CHROMIUM is None:
    pytest.skip("the board's browser test needs chromium on PATH", allow_module_level=True)
for package in ("anywidget", "jupyterlab"):
    if find_spec(package) is None:
        pytest.skip(f"{package} is not installed", allow_module_level=True)
expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect

LAPTOP = 1366
NAMES = ["<script>window.hacked=1</script>", "$x_1$", "[red]", "a\"b'c", r"\(y\)"]
CELLS = {
    "setup": f"""import qlogic as ql
names = {NAMES!r}
odd = ql.KripkeModel({{n: [n] for n in names}}, [(names[0], n) for n in names], names[0])""",
    "swap": "ql.play(*ql.gallery.role_swap, 'exactly(1)')",
    "coffee": "ql.play(*ql.gallery.coffee_machines, 'basic')",
    "classical": "ql.play(*ql.gallery.coffee_machines, 'basic', classical=True)",
    "wide": "ql.play(ql.gallery.star(p=9), ql.gallery.star(p=10), 'graded')",
    "odd board": "ql.play(odd, odd, 'majority', 1)",
    "converse": "ql.play(ql.gallery.chain(2).at(1), ql.gallery.chain(1), 'basic with converse')",
    "global": "ql.play(*ql.gallery.hexagon_and_triangles, 'graded with global')",
    "weak": """steps = [("a", "b", "tau"), ("b", "c", "go"), ("a", "d", "stop")]
slow = ql.KripkeModel("abcd", steps)
quick = ql.KripkeModel("efg", [("e", "f", "go"), ("e", "g", "stop")])
ql.play(slow.at("a"), quick.at("e"), 'basic with weak')""",
    "pebbles": "ql.play(*ql.gallery.hexagon_and_triangles, 'graded with 3 variables')",
    "account": "ql.why(odd, ql.diamond(ql.Prop(names[1]) | ql.Prop(names[4])))",
    "formula": "ql.Prop(names[0]) & ql.Prop(names[1]) & ql.Prop(names[3]) & ql.Prop(names[4])",
    "figure": "%matplotlib inline\nql.draw(odd)",
    "comparison": "ql.compare(*ql.gallery.coffee_machines, 'basic')",
}
BOARDS = sum("ql.play(" in source for source in CELLS.values())


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("jupyter")


@pytest.fixture(scope="module")
def strays():
    return []


@pytest.fixture(scope="module")
def notebook(home, strays):
    with lab.serving(home, CELLS.values()) as address, lab.opened(address, strays) as page:
        lab.wait_until_idle(page)
        yield page


@pytest.fixture
def page(notebook):
    """The notebook on a laptop. Its cells are run anew if a test has restarted the kernel."""
    resize(notebook, LAPTOP)
    if notebook.evaluate("window.ran") is None:
        lab.command(notebook, "notebook:clear-all-cell-outputs")
        lab.command(notebook, "notebook:run-all-cells")
        expect(notebook.locator(".ql-board")).to_have_count(BOARDS)
        notebook.evaluate("window.ran = true")
    return notebook


def resize(page, width):
    """The file browser stays open where there is room for it."""
    page.set_viewport_size({"width": width, "height": 650})
    page.evaluate(f"window.jupyterapp.shell.{'collapse' if width < 900 else 'expand'}Left()")


def output(page, name):
    return lab.scrolled_to(page, list(CELLS).index(name)).locator(".jp-OutputArea")


def board_of(page, name, player=1):
    """A board with a new play on it."""
    board = output(page, name).locator(".ql-board")
    press(board, f"Player {player}")
    if button(board, "Restart").is_enabled():
        press(board, "Restart")
    return board


def button(board, name):
    return board.get_by_role("button", name=name, exact=True)


def press(board, *names, clicks=1):
    """Click buttons and worlds, and wait for the kernel's answer to each."""
    for name in names:
        for count in range(1, clicks + 1):  # at one place, and the kernel answers in between
            if count == 1:
                button(board, name).click()
            else:
                board.page.mouse.down(click_count=count)
                board.page.mouse.up(click_count=count)
            expect(board).to_have_attribute("aria-busy", "false")


def moves(board, player=1):
    return board.locator(".ql-transcript div").filter(has_text=re.compile(f"^  Player {player} "))


def expect_in_sight(*parts):
    for part in parts:
        expect(part).to_be_in_viewport(ratio=0.98)


def test_a_game_won_through_a_swap_of_roles(page):
    board = board_of(page, "swap")
    expect(board).to_contain_text("Your move, in round 1 of 1. You are Player 1, and attack.")
    press(board, "Play this move")
    expect(board.get_by_role("alert")).to_contain_text("exactly(1) does not hold of 0 out of 1")
    board.locator(".ql-world[aria-label=w]").press("Enter")
    press(board, "X = {w}", "Play this move", "P = {}", "Play this move")
    expect(board.locator(".ql-latest")).to_contain_text("Player 2 plays the reply X' = {v}")
    press(board, "too-few", "u", "w", "Play this move")
    expect(board.locator(".ql-swap")).to_have_text("The roles swapped: you now defend.")
    expect(board.locator(".ql-headline")).to_have_text("You win.")
    press(board, "Undo", "too-many", "v", "Play this move")
    expect(board.locator(".ql-headline")).to_have_text("The solver wins.")
    board.get_by_text("Transcript").click()
    expect(board.locator(".ql-transcript")).to_contain_text("Player 1 plays too-many, pebbling v")
    expect(board.locator(".ql-transcript")).not_to_contain_text("too-few")


@pytest.mark.parametrize(("player", "ending"), [(1, "You win."), (2, "The solver wins.")])
def test_a_game_played_by_hints(page, player, ending):
    board = board_of(page, "coffee", player)
    expect(board).to_contain_text(f"You are Player {player}")
    for _ in range(8):
        if board.get_by_role("button", name="Hint").is_enabled():
            press(board, "Hint", "Play this move")
    expect(board.locator(".ql-headline")).to_have_text(ending)


def test_the_classical_game_as_player_2(page):
    board = board_of(page, "classical", 2)
    press(board, "A:paid")
    expect(board.get_by_role("alert")).to_contain_text("A:paid is not one of the coin successors")
    press(board, "B:right")
    expect(board.locator(".ql-headline")).to_have_text("The solver wins.")
    expect(board.locator(".ql-instruction")).to_contain_text("B:right has no coffee successor")


@pytest.mark.parametrize(
    ("name", "relation", "note"),
    [
        ("converse", "@converse(_)", "among the predecessors of A:1."),
        ("global", "@*", "the worlds of the graph of 0"),
        ("weak", "@tau*;go;tau*", "successors of a (a weak step)"),
    ],
)
def test_the_board_says_what_a_move_ranges_over(page, name, relation, note):
    board = output(page, name).locator(".ql-board")
    press(board, relation)
    expect(board.locator(".ql-instruction")).to_contain_text(note)


def test_pebbles_are_placed_by_clicking_worlds(page):
    board = output(page, "pebbles").locator(".ql-board")
    press(board, "z", "b", "c")
    press(board, "X = {b, c}", "Play this move", "Play this move")
    press(board, "contest-reply", "1", "3", "Play this move")
    expect(board.locator(".ql-instruction")).to_contain_text(
        "(x=A:0, z=A:1) and not at (x=A':0, z=A':3)"
    )
    expect(board.locator(".ql-overlay").get_by_text("z", exact=True)).to_have_count(2)


def test_names_stay_text_on_the_board(page):
    board = output(page, "odd board").locator(".ql-board")
    for name in NAMES[1:]:
        press(board, json.dumps(name))
        expect(board.locator(".ql-pool")).to_contain_text(json.dumps(name))
    assert board.locator("script, mjx-container").count() == 0
    assert page.evaluate("window.hacked") is None


def test_mathjax_sets_formulas_and_leaves_names_alone(page):
    formula, account = output(page, "formula"), output(page, "account")
    expect(formula.locator("mjx-container")).to_have_count(1)
    assert formula.locator("mjx-merror, mjx-msub").count() == 0
    for name in NAMES:
        expect(account).to_contain_text(name)
    assert account.locator("script, mjx-container").count() == 0
    assert page.evaluate("window.hacked") is None


@pytest.mark.parametrize("name", ["figure", "comparison"])
def test_each_figure_shows_once(page, name):
    expect(output(page, name).locator("img")).to_have_count(1)
    expect(output(page, name).locator(".jp-OutputArea-child")).to_have_count(1)


@pytest.mark.parametrize("width", [LAPTOP, 960, 480])
def test_both_models_and_each_answer_are_in_sight(page, width):
    resize(page, width)
    board = board_of(page, "coffee")
    models, answer = board.locator("svg").all(), board.get_by_role("alert")
    press(board, "Play this move")
    expect(answer).to_contain_text("does not hold of 0 out of 1 coin successor")
    expect_in_sight(answer, *models)
    while button(board, "Hint").is_enabled():
        press(board, "Hint")
        expect_in_sight(answer, *models)
        press(board, "Play this move")
        expect_in_sight(board.locator(".ql-headline"), *models)
    expect(board.locator(".ql-headline")).to_have_text("You win.")
    expect_in_sight(board.get_by_text("B:left has no tea successor").first)


def test_an_answer_below_the_screen_is_brought_into_sight(page):
    resize(page, 480)
    board = board_of(page, "classical")
    button(board, "A:tea").evaluate("world => world.scrollIntoView({block: 'end'})")
    expect(board.locator(".ql-headline")).not_to_be_in_viewport()
    press(board, "A:tea")
    expect_in_sight(board.get_by_text("A:tea is not a successor of A:idle or B:idle."))


def test_wide_models_fit_and_an_enlarged_one_stays_where_it_was_scrolled(page):
    resize(page, 480)
    board = board_of(page, "wide")
    press(board, "Hint")
    expect_in_sight(*board.locator("svg").all())
    press(board, "Enlarge", clicks=2)
    pane = board.locator(".ql-graph").last
    world = pane.locator(".ql-world").last
    world.scroll_into_view_if_needed()
    place, pressed = pane.evaluate("pane => pane.scrollLeft"), world.get_attribute("aria-pressed")
    world.click()
    expect(world).not_to_have_attribute("aria-pressed", pressed)
    assert pane.evaluate("pane => pane.scrollLeft") == place > 0


@pytest.mark.parametrize("clicks", [2, 3])
def test_a_double_click_is_one_action(page, clicks):
    board = board_of(page, "coffee")
    press(board, "B:left", clicks=clicks)
    expect(board.locator(".ql-pool")).to_have_text("X = {B:left}")
    for played in (1, 2):
        press(board, "Play this move", clicks=clicks)
        expect(moves(board)).to_have_count(played)
    press(board, "Undo", clicks=clicks)
    expect(moves(board)).to_have_count(1)
    board = board_of(page, "classical")
    press(board, "A:paid", clicks=clicks)
    expect(moves(board)).to_have_count(1)
    expect(board.locator(".ql-message")).to_be_empty()


@pytest.mark.parametrize("key", ["Enter", "Space"])
def test_a_key_held_down_is_one_action_on_one_board(page, key):
    other, board = board_of(page, "classical"), board_of(page, "coffee")
    for name in ("B:left", "Play this move"):
        button(board, name).focus()
        for _ in range(4):  # all but the first are repeats
            page.keyboard.down(key)
            expect(board).to_have_attribute("aria-busy", "false")
        page.keyboard.up(key)
        expect(board).to_have_attribute("aria-busy", "false")
    expect(moves(board)).to_have_text(re.compile("X = {B:left}"))
    expect(moves(other)).to_have_count(0)


def test_clicks_on_a_busy_kernel_are_kept_and_not_doubled(page, home):
    board = board_of(page, "coffee")
    flag = home / "go on"
    wait = f"import os, time\nwhile not os.path.exists({str(flag)!r}): time.sleep(0.05)"
    page.evaluate(f"code => void {lab.KERNEL}.requestExecute({{code}})", wait)
    try:
        for name in ("B:left", "B:right", "Play this move"):
            button(board, name).dblclick()
            button(board, name).click()
        expect(board.get_by_role("alert")).to_contain_text("No answer from the kernel yet")
    finally:
        flag.touch()
    expect(board).to_have_attribute("aria-busy", "false")
    expect(moves(board)).to_have_count(1)
    expect(moves(board)).to_contain_text("X = {B:left, B:right}")
    expect(board.locator(".ql-message")).to_be_empty()


def test_a_live_board_hides_its_picture_and_loads_nothing_from_the_network(page, strays):
    picture = output(page, "classical").locator("img")
    expect(picture).to_have_count(1)
    expect(picture).to_be_hidden()
    assert strays == []


def test_a_copy_from_someone_else_shows_the_picture_beside_the_live_board(page, home):
    page.evaluate("window.jupyterapp.shell.currentWidget.context.save()")
    saved = json.loads((home / "board.ipynb").read_text("utf-8"))
    cells = [saved["cells"][list(CELLS).index("classical")]]
    lab.write_json(home / "copy.ipynb", saved | {"cells": cells})  # unsigned, and so not trusted
    opening = {"path": "copy.ipynb", "kernelPreference": {"shouldStart": False, "canStart": False}}
    lab.command(page, "docmanager:open", opening)
    copy = page.locator(".jp-NotebookPanel").filter(has_not=page.locator(".ql-board"))
    expect(copy.locator(".jp-OutputArea img")).to_be_visible()
    expect(copy.locator(".jp-OutputArea")).not_to_contain_text(re.compile("not found|display:"))
    page.evaluate("window.jupyterapp.shell.currentWidget.dispose()")
    page.wait_for_function(f"Boolean({lab.KERNEL})")


def test_after_a_restart_and_after_reopening(page, home):
    page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(page.locator(".ql-gone")).to_have_count(BOARDS)
    lab.wait_until_idle(page)
    lab.command(page, "notebook:run-all-cells")
    expect(page.locator(".ql-board:not(.ql-gone)")).to_have_count(BOARDS)
    board = board_of(page, "classical")
    press(board, "A:paid", "A:tea")
    expect(output(page, "classical").locator(".ql-still")).to_contain_text("no tea successor")
    page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    for name in ("classical", "pebbles"):
        expect(output(page, name).get_by_role("alert")).to_contain_text("Run this cell again")
        expect(output(page, name).locator(".ql-board")).not_to_contain_text("Your move")
    page.evaluate("window.jupyterapp.shell.currentWidget.context.save()")
    saved = json.loads((home / "board.ipynb").read_text("utf-8"))
    still = saved["cells"][list(CELLS).index("classical")]["outputs"][0]["data"]
    assert "<img" in "".join(still["text/html"])  # what nbviewer and GitHub show

    page.reload()
    lab.wait_until_idle(page)
    reopened = output(page, "classical")
    expect(reopened.get_by_text("model not found")).to_have_count(1)
    expect(reopened.get_by_text("model not found")).to_be_hidden()
    for part in (reopened.locator("img"), reopened.get_by_text("Run this cell to play.")):
        expect(part).to_be_visible()
