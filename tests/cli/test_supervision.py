"""What holds of every command: tried on commands that do nothing to help."""

import gzip
import importlib
import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

import qlogic as ql
from qlogic.cli import app
from qlogic.cli.app import MODULES
from qlogic.cli.check import note_missing_names
from qlogic.cli.equivalence import note_equivalence
from qlogic.cli.options import Output
from qlogic.cli.output import finish, say
from qlogic.cli.supervision import supervise
from qlogic.formats.writing import write_text
from qlogic.progress import checkpoint, time_limit

posix = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, /proc and /dev/full")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.json").write_text('{"worlds": ["a", "b"], "edges": [["a", "b"]]}')


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def run_as_command(work, *arguments):
    def new(output: Output = None):
        work()

    application = typer.Typer(cls=app.info.cls)
    application.command()(new)
    application.callback()(lambda: None)
    supervise(application)
    return CliRunner().invoke(application, ["new", *arguments], catch_exceptions=False)


def read_carelessly(name):
    try:
        Path(name).read_bytes()
    except ValueError:
        return


READERS = {
    "pandas": ("t.csv", pd.read_csv),
    "gzip": ("t.csv.gz", lambda name: gzip.open(name).close()),
    "numpy": ("t.npz", lambda name: np.load(name).close()),
    "zipfile": ("t.npz", lambda name: zipfile.ZipFile(name).close()),
    "thread": ("t.csv", lambda name: ThreadPoolExecutor().submit(pd.read_csv, name).result()),
    "careless": ("t.csv", read_carelessly),
}


@pytest.mark.parametrize("order", ["read first", "write first", "announced"])
@pytest.mark.parametrize("reader", READERS)
def test_nothing_that_is_read_is_overwritten(reader, order):
    for name in ("t.csv", "t.csv.gz"):
        pd.DataFrame({"a": [1]}).to_csv(name)
    np.savez("t.npz", a=[1])
    before, (name, read) = contents(), READERS[reader]
    steps = [lambda: write_text("m.json", ["new"]), lambda: read(name)]
    if order != "announced":
        steps.insert(2 if order == "read first" else 0, lambda: write_text(name, ["new"]))
    options = ["-o", name] if order == "announced" else []
    result = run_as_command(lambda: [step() for step in steps], *options)
    assert (result.exit_code, contents()) == (2, before)
    assert f"{name} is an input" in result.stderr


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_node_table_is_an_input_under_any_name(cli, link):
    Path("e.csv").write_text("source,target\na,b\n")
    Path("n.csv").write_text("id,label\na,p\nb,q\n")
    link("n.csv", "out.json")
    before = contents()
    result = cli("convert", "e.csv", Path("out.json").absolute(), "--nodes", "n.csv")
    assert (result.exit_code, contents()) == (2, before)
    assert "is an input" in result.stderr


def test_two_outputs_cannot_share_a_file(cli):
    Path("link.svg").symlink_to("a.svg")
    assert "twice" in cli("draw", "m.json", "-o", "a.svg", "-o", "link.svg").stderr
    assert not Path("a.svg").exists()
    assert "twice" in run_as_command(lambda: [write_text("b", "x"), write_text("./b", "y")]).stderr


def test_an_output_that_cannot_be_written_is_refused_before_the_work():
    done = []
    result = run_as_command(lambda: done.append(True), "-o", "nowhere/a.json")
    assert (result.exit_code, done) == (2, [])


@pytest.mark.parametrize(
    "command", ["classify a.npz --predictions", "study a.csv --plot", "predict a b --draw"]
)
def test_the_outputs_of_learning_are_checked_before_the_data(cli, command):
    assert "there is no folder" in cli(*command.split(), "nowhere/a.png").stderr


def test_other_files_are_replaced_and_python_may_save_in_place(cli):
    Path("old.json").write_text("old")
    assert cli("convert", "m.json", "old.json").exit_code == 0
    ql.save(ql.load("old.json").with_start("b"), "old.json")
    assert ql.load("old.json").start == "b"
    assert sorted(os.listdir()) == ["m.json", "old.json"]


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (KeyError("x"), 70, "Traceback"),
        (SystemExit(1), 70, "crashed"),
        (BrokenPipeError(32, "a worker's pipe"), 70, "crashed"),
        (typer.Abort(), 130, "interrupted"),
        (KeyboardInterrupt(), 130, "interrupted"),
        (EOFError(), 2, "input ended"),
        (MemoryError(), 2, "out of memory"),
        (ql.ModelError("\x1b[2J"), 2, "error: \\u001b[2J"),
        (ql.UndecidedError("unknown: too hard"), 3, "too hard"),
    ],
)
def test_no_error_has_the_status_of_a_verdict(error, status, message):
    def fail():
        raise error

    result = run_as_command(fail)
    assert (result.exit_code, message in result.stderr) == (status, True)


def shell(line, **environment):
    root = str(Path(ql.__file__).parents[1])
    environment = os.environ | {"PYTHONPATH": f".:{root}", "PYTHONUNBUFFERED": ""} | environment
    script = f'set -o pipefail; qlogic() {{ "{sys.executable}" -m qlogic "$@"; }}; {line}'
    return subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True)


@posix
@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("qlogic --help >/dev/full", 2, "error: cannot write to standard output: No space"),
        ("qlogic check m.json false --at a >/dev/full", 2, "error: cannot write"),
        ("qlogic --help >&-", 2, "error: cannot write to standard output: it is closed"),
        ("qlogic check m.json true 2>&-", 2, ""),
        ("qlogic nonsense 2>/dev/full", 2, ""),
        ("qlogic check long.aut true 2>/dev/null | head -1", 141, ""),
        ("echo 'import missing' >typer.py; qlogic --version", 70, "Traceback"),
    ],
)
def test_a_result_that_is_not_delivered_is_no_verdict(line, status, message):
    Path("long.aut").write_text("des (0,0,50000)\n")
    result = shell(line)
    assert (result.returncode, result.stderr[: len(message)]) == (status, message)
    assert "Exception ignored" not in result.stderr


@posix
@pytest.mark.parametrize("limit", [[], ["--timeout", "600"]])
def test_verify_runs_in_forks_with_or_without_the_watchdog(limit):
    code = "import sys; sys.modules['joblib'] = None; from qlogic.cli import main; main()"
    line = ["verify", "--models", "2", "--jobs", "2", "--check", "games", *limit]
    result = subprocess.run([sys.executable, "-c", code, *line], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_every_command_has_a_time_limit():
    for command in typer.main.get_command(app).commands.values():
        assert [p.opts for p in command.params].count(["--timeout"]) == 1


def test_each_command_is_found_without_loading_the_others():
    assert list(MODULES) == list(typer.main.get_command(app).commands)
    for name, module in MODULES.items():
        commands = importlib.import_module(f"qlogic.cli.{module}").commands
        assert name in [c.name or c.callback.__name__ for c in commands.registered_commands]


def spin():
    for _ in range(1000):
        checkpoint()
        time.sleep(0.01)


@pytest.mark.parametrize(
    "work",
    [
        lambda: ThreadPoolExecutor().submit(spin).result(),
        lambda: [time.sleep(0.03), say("late")],
        lambda: [time.sleep(0.03), write_text("m.json", "late")],
    ],
)
def test_the_limit_binds_in_threads_and_on_late_results(work):
    before, result = contents(), run_as_command(work, "--timeout", "0.02")
    assert (result.exit_code, result.stdout, contents()) == (3, "", before)
    assert result.stderr == "unknown: the time limit of 0.02 s ran out\n"


def test_a_command_may_report_what_it_has_but_not_search_on():
    def work():
        for _ in range(2):
            with pytest.raises(ql.OutOfTimeError, match=r"0\.02 s"), time_limit(60):
                spin()
        write_text("found", "so far")
        say("so far")
        finish(False)

    result = run_as_command(work, "--timeout", "0.02")
    assert (result.exit_code, result.stdout, Path("found").read_text()) == (1, "so far\n", "so far")


STUCK = """
import json, os, subprocess, sys
import typer
from qlogic.cli import app, main
from qlogic.cli.supervision import supervise
from qlogic.formats.writing import atomic_write

def stuck():
    worker = subprocess.Popen(["sleep", "60"])
    with atomic_write("m.json") as stream:
        stream.write(b"half")
        print(json.dumps([os.getpid(), worker.pid]), flush=True)
        {}

extra = typer.Typer()
extra.command()(stuck)
supervise(extra)
app.add_typer(extra)
main()
"""
HOLDING_THE_LOCK = "__import__('ctypes').PyDLL(None).sleep(60)"


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


@posix
@pytest.mark.parametrize(
    ("code", "limit", "sent", "status", "message"),
    [
        (HOLDING_THE_LOCK, "0.1", None, 3, "unknown: the time limit of 0.1 s ran out\n"),
        ("os._exit(1)", "60", None, 70, "error: qlogic crashed"),
        (HOLDING_THE_LOCK, "60", signal.SIGTERM, 143, ""),
        ("worker.wait(); __import__('time').sleep(60)", "60", signal.SIGINT, 130, "unknown: inter"),
    ],
)
def test_native_code_is_ended_and_leaves_nothing(code, limit, sent, status, message):
    before = contents()
    with subprocess.Popen(
        [sys.executable, "-c", STUCK.format(code), "stuck", "--timeout", limit],
        env=os.environ | {"PYTHONPATH": str(Path(ql.__file__).parents[1])},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        started = json.loads(process.stdout.readline())
        if sent:
            process.send_signal(sent)
        _, errors = process.communicate(timeout=30)
    assert (process.returncode, errors[: len(message)], contents()) == (status, message, before)
    time.sleep(0.1)
    assert not any(map(is_running, started))


@pytest.mark.parametrize(
    ("action", "options", "counts", "visible"),
    [
        ("i", [], True, True),
        ("tau", ["--logic", "graded"], True, True),
        ("tau", ["--logic", "basic"], False, True),
        ("a", [], True, False),
        ("a", ["--logic", "graded"], False, False),
    ],
)
def test_the_note_names_the_equivalence(cli, action, options, counts, visible):
    Path("s.aut").write_text(f'des (0,1,2)\n(0,"{action}",1)\n')
    notes = cli("refine", "s.aut", *options).stderr
    assert ("graded counts successors; bisimilarity is --logic basic" in notes) == counts
    assert ("--logic 'basic with weak'" in notes) == visible


def test_no_note_where_silent_steps_are_hidden(capsys):
    note_equivalence(["tau"], [ql.Logic("basic with weak")])
    assert capsys.readouterr().err == ""


def test_missing_names_are_seen_inside_terms_and_atoms(capsys):
    note_missing_names(
        ql.parse("<@(r;converse(s))*>true & <some y>(t(x, y) & p(y))"), ql.load("m.json")
    )
    notes = capsys.readouterr().err
    assert all(repr(name) in notes for name in "rstp")


@pytest.mark.parametrize("part", ["X_node_labels.txt", "X_edge_attributes.txt", "split/a/test.csv"])
def test_a_part_of_a_data_set_is_an_input_even_if_it_is_not_opened(cli, part):
    Path("X/split/a").mkdir(parents=True)
    files = {
        "X_A.txt": "1,2\n",
        "X_graph_indicator.txt": "1\n1\n2\n",
        "X_graph_labels.txt": "0\n1\n",
    }
    for name, text in (files | {part: "0\n"}).items():
        Path("X", name).write_text(text)
    result = cli("classify", "X", "--unlabeled", "--save", f"X/{part}")
    assert result.exit_code == 2 and "is an input" in result.stderr
    assert Path("X", part).read_text() == "0\n"


def test_an_installation_without_its_first_import_is_a_crash():
    code = "import sys; sys.modules['lazy_loader'] = None; from qlogic.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", code, "sat", "p"], capture_output=True)
    assert result.returncode == 70 and b"install qlogic again" in result.stderr
