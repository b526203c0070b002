"""A real JupyterLab, started as users start it, and a headless browser that has it open."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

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


@pytest.fixture
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"none of {names} is on PATH")
    return path


@pytest.fixture
def lab_url(tmp_path):
    environment = os.environ | {name: str(tmp_path / name) for name in PRIVATE_FOLDERS}
    environment["LOKY_MAX_CPU_COUNT"] = "2"  # A large machine would sweep all of its cores.
    decline_news(tmp_path / "JUPYTERLAB_SETTINGS_DIR")
    command = [sys.executable, "-m", "mrskel", "lab", tmp_path / "work", *LAB_OPTIONS]
    with subprocess.Popen(
        command, cwd=REPOSITORY, env=environment, stdin=subprocess.DEVNULL
    ) as server:
        try:
            yield announced_url(server, tmp_path / "JUPYTER_RUNTIME_DIR")
        finally:
            stop(server)


@pytest.fixture
def lab_page(chromium, lab_url, tmp_path):
    """The first notebook, with its kernel ready. The test's folder gets a last screenshot."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE_BROWSER)
        page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.goto(lab_url)
        page.wait_for_function(
            """() => window.jupyterapp?.shell.currentWidget?.sessionContext
                ?.session?.kernel?.status === 'idle'"""
        )
        yield page
        page.screenshot(path=tmp_path / "last.png")
        browser.close()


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
                return f"{about['url']}?token={about['token']}"
        time.sleep(0.1)
    pytest.fail("JupyterLab did not start; its output is below")


def stop(server):
    server.terminate()  # JupyterLab then shuts its kernels down.
    try:
        server.wait(30)
    except subprocess.TimeoutExpired:
        server.kill()
