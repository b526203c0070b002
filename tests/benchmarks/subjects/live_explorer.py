"""The Explorer in a real browser: how soon its first point shows, and whether it measures true."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

import mrskel as ms
from tests.benchmarks.contest import verdict
from tests.benchmarks.errors import BenchmarkError
from tests.widgets import conftest as lab
from tests.widgets.notebook import Notebook

ROUNDS, MOST_SECONDS, MOST_DIFFERENCE = 3, 2.0, 0.1
OPENING = "from mrskel.widgets import Explorer\nExplorer()"


def main():
    with notebook_of(OPENING) as notebook:
        seconds = first_point(notebook)
        print(
            f"First point, in a fresh kernel: {seconds:.2f} s  {verdict(seconds <= MOST_SECONDS)}"
        )
        for size in "16", "4 MB", "16 MB":
            notebook.tick(size, False)
        rounds = [(live_speedups(notebook), scripted_speedups()) for _ in range(ROUNDS)]
    for store in "auto", "phoenix":
        live, script = (statistics.median(each[side][store] for each in rounds) for side in (0, 1))
        is_close = abs(live / script - 1) <= MOST_DIFFERENCE
        print(
            f"{store} on 2 workers: {live:.2f}x live, {script:.2f}x scripted  {verdict(is_close)}"
        )


def first_point(notebook):
    start = time.perf_counter()
    notebook.press("Run")
    notebook.page.wait_for_function("document.querySelector('[id^=speedup-curve] use')", polling=20)
    seconds = time.perf_counter() - start
    notebook.press("Cancel")
    notebook.page.locator(".mrskel-download").first.wait_for()
    return seconds


def live_speedups(notebook):
    """It waits on the page's own events, since polling would take a share of the cores."""
    notebook.press("Run")
    notebook.page.evaluate(
        """() => new Promise(done => {
            const root = document.querySelector('.mrskel-explorer');
            let began = false;
            new MutationObserver((_, watcher) => {
                const hasLink = root.querySelector('.mrskel-download');
                began ||= !hasLink;
                if (began && hasLink) { watcher.disconnect(); done(); }
            }).observe(root, {subtree: true, childList: true});
        })"""
    )
    with notebook.page.expect_download() as started:
        notebook.page.locator(".mrskel-download").first.click()
    return speedups(pd.read_csv(started.value.path()))


def scripted_speedups():
    program, text = ms.apps.word_count(), ms.Text(ms.datasets.novels().documents * 5)
    time.sleep(0.5)  # for the browser to finish with the download
    settings = {"store": "auto"}, {"store": "phoenix", "buckets": 4096}
    tables = [ms.sweep(program, text, workers=[1, 2], **each).table for each in settings]
    return speedups(pd.concat(tables))


def speedups(table):
    return table[table.workers == 2].set_index("store").self_speedup


@contextmanager
def notebook_of(*cells):
    chromium = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if chromium is None:
        raise BenchmarkError("this needs chromium or google-chrome on PATH")
    with tempfile.TemporaryDirectory() as home, served(Path(home)) as (url, token):
        name = lab.write_notebook(Path(home) / "work" / "live.ipynb", cells)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=lab.OFFLINE_BROWSER)
            page = browser.new_page(viewport={"width": 1280, "height": 1000})
            page.set_default_timeout(lab.PATIENCE_SECONDS * 1000)
            page.goto(f"{url}lab/tree/{name}?token={token}")
            notebook = Notebook(page)
            notebook.wait_for_kernel()
            notebook.run_all()
            page.get_by_text("Press Run to measure.").wait_for()
            yield notebook


@contextmanager
def served(home):
    environment = os.environ | {name: str(home / name) for name in lab.PRIVATE_FOLDERS}
    environment["LOKY_MAX_CPU_COUNT"] = "2"
    lab.decline_news(home / "JUPYTERLAB_SETTINGS_DIR")
    command = [sys.executable, "-m", "mrskel", "lab", home / "work", *lab.LAB_OPTIONS]
    silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(command, cwd=lab.REPOSITORY, env=environment, **silent) as server:
        try:
            yield lab.announced_url(server, home / "JUPYTER_RUNTIME_DIR")
        finally:
            lab.stop(server)
