"""A JupyterLab on the loopback, and a Chromium that may talk to nothing else."""

import contextlib
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE = 180  # seconds; only a failure waits this long
KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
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
# What JupyterLab 4.4 does by default, and is hardest on a widget, is asked of every version.
SETTINGS = {
    "apputils-extension/kernels-settings": {"commsOverSubshells": "perCommTarget"},
    "notebook-extension/tracker": {"windowingMode": "full"},
}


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
    for plugin, values in SETTINGS.items():
        path = f"config/lab/user-settings/@jupyterlab/{plugin}.jupyterlab-settings"
        write_json(home / path, values)
    folders = {f"JUPYTER_{name}_DIR": name.lower() for name in ("CONFIG", "DATA", "RUNTIME")}
    folders["IPYTHONDIR"] = "ipython"
    return os.environ | {variable: str(home / name) for variable, name in folders.items()}


@contextlib.contextmanager
def serving(home, sources):
    """The address of a notebook that has these cells."""
    unrun = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    notebook = {
        "cells": [{**unrun, "source": source} for source in sources],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    }
    write_json(home / "board.ipynb", notebook | {"nbformat": 4, "nbformat_minor": 4})
    with running(home) as address:
        yield address.replace("/?", "/lab/tree/board.ipynb?")


@contextlib.contextmanager
def running(home, options=(), cwd=None):
    """The address of a JupyterLab that is started with these options."""
    token = secrets.token_hex(16)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments, log = [sys.executable, "-m", "jupyterlab", "--no-browser", *options], home / "log"
    with log.open("w") as stream:
        environment = configure(home, port, token)
        server = subprocess.Popen(arguments, cwd=cwd, env=environment, stdout=stream, stderr=stream)
    try:
        deadline = time.monotonic() + PATIENCE
        while "is running at" not in log.read_text():
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/?token={token}"
    finally:
        server.terminate()
        server.wait(PATIENCE)


@contextlib.contextmanager
def opened(address, strays):
    """The page at this address. Requests of other servers go to `strays`, unsent."""
    from playwright.sync_api import expect, sync_playwright

    def refuse(route):
        strays.append(route.request.url)
        route.abort()

    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=QUIET_BROWSER)
        page = browser.new_page(viewport={"width": 1366, "height": 650})
        page.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        page.route(lambda url: urlsplit(url).netloc != urlsplit(address).netloc, refuse)
        page.goto(address)
        yield page
        browser.close()


def command(page, name, arguments=None):
    run = "call => window.jupyterapp.commands.execute(...call).then(() => null)"
    page.evaluate(run, [name, arguments or {}])


def wait_until_idle(page):
    page.wait_for_function(f"{KERNEL}?.status === 'idle'")


def scrolled_to(page, index):
    """A cell. JupyterLab may hide any that is out of sight, even one just shown, so scroll to it.

    The notebook's own `scrollToItem` would go on pulling the page back to the cell.
    """
    step = """index => {
        const notebook = window.jupyterapp.shell.currentWidget.content;
        const view = notebook.outerNode.getBoundingClientRect();
        const boxes = notebook.widgets.map(cell => cell.node.getBoundingClientRect());
        const seen = boxes.map(box => box.bottom > view.top && box.top < view.bottom);
        if (!seen[index]) notebook.outerNode.scrollBy(0, index < seen.indexOf(true) ? -300 : 300);
        return seen[index];
    }"""
    page.wait_for_function(step, arg=index)
    return page.locator(f".jp-CodeCell[data-windowed-list-index='{index}']")
