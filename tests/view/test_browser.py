"""The board and the rich displays in JupyterLab, on this machine's loopback, in Chromium."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from importlib.util import find_spec
from urllib.parse import urlsplit

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
if CHROMIUM is None:
    pytest.skip("the board's browser test needs chromium on PATH", allow_module_level=True)
for package in ("anywidget", "jupyterlab"):
    if find_spec(package) is None:
        pytest.skip(f"{package} is not installed", allow_module_level=True)
playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
expect = playwright.expect

PATIENCE = 180  # seconds; only a failure waits this long
NAMES = ["<script>window.hacked=1</script>", "$x_1$", "[red]", "a\"b'c", r"\(y\)"]
CELLS = {
    "setup": f"""import qlogic as ql
names = {NAMES!r}
odd = ql.KripkeModel({{n: [n] for n in names}}, [(names[0], n) for n in names], names[0])""",
    "swap": "ql.play(*ql.gallery.role_swap, 'exactly(1)')",
    "coffee": "ql.play(*ql.gallery.coffee_machines, 'basic')",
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
QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
QUIET_LAB = {
    "news_url": None,
    "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    "extension_manager": "readonly",
    "expose_app_in_browser": True,
}
SWITCHED_OFF = [
    "@jupyterlab/apputils-extension:announcements",
    "@jupyterlab/extensionmanager-extension",
]


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def configure(home, port, token):
    """A JupyterLab that keeps all its files under `home`, and asks the network for nothing."""
    server = {"ip": "127.0.0.1", "port": port, "port_retries": 0, "root_dir": str(home)}
    server |= {"allow_root": True, "jpserver_extensions": {"jupyter_lsp": False}}
    write_json(
        home / "config/jupyter_server_config.json",
        {"ServerApp": server, "IdentityProvider": {"token": token}, "LabApp": QUIET_LAB},
    )
    write_json(
        home / "config/labconfig/page_config.json",
        {"disabledExtensions": dict.fromkeys(SWITCHED_OFF, True)},
    )
    write_json(
        home
        / "config/lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings",
        {"windowingMode": "none"},
    )
    folders = {f"JUPYTER_{name}_DIR": name.lower() for name in ("CONFIG", "DATA", "RUNTIME")}
    folders["IPYTHONDIR"] = "ipython"
    return os.environ | {variable: str(home / name) for variable, name in folders.items()}


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    home, token = tmp_path_factory.mktemp("jupyter"), secrets.token_hex(16)
    unrun = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    notebook = {
        "cells": [{**unrun, "source": source} for source in CELLS.values()],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    }
    write_json(home / "board.ipynb", notebook | {"nbformat": 4, "nbformat_minor": 4})
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command, log = [sys.executable, "-m", "jupyterlab", "--no-browser"], home / "log"
    with log.open("w") as stream:
        environment = configure(home, port, token)
        server = subprocess.Popen(command, env=environment, stdout=stream, stderr=stream)
    try:
        deadline = time.monotonic() + PATIENCE
        while "is running at" not in log.read_text():
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/lab/tree/board.ipynb?token={token}"
    finally:
        server.terminate()
        server.wait(PATIENCE)


@pytest.fixture(scope="module")
def strays():
    """The requests that the page made of anything but its own server. They are not sent."""
    return []


@pytest.fixture(scope="module")
def page(address, strays):
    """The notebook, with all its cells run."""

    def refuse(route):
        strays.append(route.request.url)
        route.abort()

    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=QUIET_BROWSER)
        page = browser.new_page(viewport={"width": 1280, "height": 1100})
        page.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        page.route(lambda url: urlsplit(url).netloc != urlsplit(address).netloc, refuse)
        page.goto(address)
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'"
        )
        page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")
        yield page
        browser.close()


def output(page, name):
    return page.locator(".jp-CodeCell").nth(list(CELLS).index(name)).locator(".jp-OutputArea")


def press(board, *names):
    """Click buttons and worlds, and wait for the kernel's answer to each."""
    for name in names:
        board.get_by_role("button", name=name, exact=True).click()
        expect(board).to_have_attribute("aria-busy", "false")


def test_a_game_won_through_a_swap_of_roles(page):
    board = output(page, "swap").locator(".ql-board")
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
    board = output(page, "coffee").locator(".ql-board")
    press(board, f"Player {player}")
    expect(board).to_contain_text(f"You are Player {player}")
    for _ in range(8):
        if board.get_by_role("button", name="Hint").is_enabled():
            press(board, "Hint", "Play this move")
    expect(board.locator(".ql-headline")).to_have_text(ending)


@pytest.mark.parametrize(
    ("name", "relation", "note"),
    [
        ("converse", "@converse(_)", "the predecessors of A:1 along @converse(_)"),
        ("global", "@*", "the worlds of the graph of 0"),
        ("weak", "@tau*;go;tau*", "a weak step. They are {c}."),
    ],
)
def test_the_board_says_what_a_move_ranges_over(page, name, relation, note):
    board = output(page, name).locator(".ql-board")
    press(board, relation)
    expect(board.locator(".ql-controls")).to_contain_text(note)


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


def test_nothing_is_loaded_from_the_network(page, strays):
    expect(page.locator(".ql-board")).to_have_count(7)
    assert strays == []
