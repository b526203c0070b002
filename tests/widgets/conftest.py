"""A real JupyterLab, started as users start it, and a headless browser that has it open."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest

from tests.widgets.notebook import Notebook

REPOSITORY = Path(__file__).parents[2]
PATIENCE_SECONDS = 180  # Reached only by a failing test, so it can allow for a very slow machine.
PRIVATE_FOLDERS = (
    "IPYTHONDIR",
    "JUPYTER_CONFIG_DIR",
    "JUPYTER_DATA_DIR",
    "JUPYTER_RUNTIME_DIR",
    "JUPYTERLAB_SETTINGS_DIR",
    "JUPYTERLAB_WORKSPACES_DIR",
)
LAB_OPTIONS = (
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--expose-app-in-browser",
    "--LabApp.extension_manager=readonly",
)
OFFLINE_BROWSER = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
)


@pytest.fixture(scope="session")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"none of {names} is on PATH")
    return path


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """One server for all tests: its address, its token and its folder."""
    home = tmp_path_factory.mktemp("lab")
    environment = os.environ | {name: str(home / name) for name in PRIVATE_FOLDERS}
    environment["LOKY_MAX_CPU_COUNT"] = "2"  # A large machine would sweep all of its cores.
    decline_news(home / "JUPYTERLAB_SETTINGS_DIR")
    command = [sys.executable, "-m", "mrskel", "lab", home / "work", *LAB_OPTIONS]
    with subprocess.Popen(
        command, cwd=REPOSITORY, env=environment, stdin=subprocess.DEVNULL
    ) as server:
        try:
            yield *announced_url(server, home / "JUPYTER_RUNTIME_DIR"), home / "work"
        finally:
            stop(server)


@pytest.fixture
def open_notebook(chromium, lab, tmp_path):
    """Opens a new notebook of the given cells and runs them, or a shipped one by `name=`.

    The test's folder gets a last screenshot.
    """
    from playwright.sync_api import sync_playwright

    url, token, folder = lab
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE_BROWSER)
        page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.set_default_timeout(PATIENCE_SECONDS * 1000)

        def open_notebook(*cells, name=None):
            name = name or write_notebook(folder / f"{tmp_path.name}.ipynb", cells)
            page.goto(f"{url}lab/workspaces/{tmp_path.name}/tree/{name}?token={token}")
            notebook = Notebook(page)
            notebook.wait_for_kernel()
            if cells:
                notebook.run_all()
            return notebook

        yield open_notebook
        page.screenshot(path=tmp_path / "last.png")
        page.evaluate("async () => await window.jupyterapp?.serviceManager.kernels.shutdownAll()")
        browser.close()


@pytest.fixture
def lab_page(open_notebook):
    return open_notebook(name="00_explorer.ipynb").page


def write_notebook(path, cells):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, path)
    return path.name


def decline_news(settings):
    file = settings / "@jupyterlab/apputils-extension/notification.jupyterlab-settings"
    file.parent.mkdir(parents=True)
    file.write_text(json.dumps({"fetchNews": "false", "checkForUpdates": False}))


def announced_url(server, runtime):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        for file in runtime.glob("jpserver-*.json"):
            if (text := file.read_text()).rstrip().endswith("}"):
                about = json.loads(text)
                assert about["token"]
                return about["url"], about["token"]
        time.sleep(0.1)
    pytest.fail("JupyterLab did not start; its output is below")


def stop(server):
    server.terminate()  # JupyterLab then shuts its kernels down.
    try:
        server.wait(30)
    except subprocess.TimeoutExpired:
        server.kill()
