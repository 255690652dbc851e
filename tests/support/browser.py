"""The real dashboard in a real browser."""

import contextlib
import shutil
import subprocess

from playwright.sync_api import sync_playwright


def chromium():
    return next(filter(None, map(shutil.which, ("chromium", "google-chrome", "chromium-browser"))), None)


@contextlib.contextmanager
def dashboard(*options):
    """Its address."""
    command = ["axiomctl", "dashboard", "--no-browser", *(options or ("--port", "0"))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


@contextlib.contextmanager
def browsing(url, **options):
    """A page that notes each error in its console, and each request that it makes to anywhere else."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium())
        page = browser.new_page(**{"viewport": {"width": 1360, "height": 860}} | options)
        page.set_default_timeout(20_000)
        page.faults, origin = [], url.partition("?")[0]
        page.on("console", lambda message: message.type in ("error", "warning") and page.faults.append(message.text))
        page.on("pageerror", lambda error: page.faults.append(str(error)))
        page.on("request", lambda request: request.url.startswith(origin) or page.faults.append(request.url))

        def show(view):
            base, _, place = url.partition("#")
            fragment = f"#{place.rpartition('/')[0]}/{view}"
            page.goto(base + fragment)
            page.locator(f'main[data-view="{fragment}"] h1').wait_for()

        page.show = show
        yield page
        browser.close()


def views(decision=None, conflict=None):
    tabs = (f"memory?tab={name}" for name in ("drift", "memories", "soul", "handoffs"))
    details = [f"decisions/{decision}", f"graph?node={decision}", f"conflicts/{conflict}"] if decision else []
    return ["overview", "conflicts", "decisions", "graph", "board", "memory", *tabs, "audit", *details]
