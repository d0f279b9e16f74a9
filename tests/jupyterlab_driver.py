"""Start real JupyterLab through the `coursekit` command, and drive it in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
import uuid
from contextlib import contextmanager, suppress

import pytest
from papers import command
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
needs_chromium = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not on the PATH"
)
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
PATIENCE = 90_000  # milliseconds; the other tests keep the cores busy


@contextmanager
def jupyterlab(*arguments, home, height=900, python=sys.executable, **process):
    """Yield a page that shows what `coursekit ARGUMENTS` opens. `home` gets Jupyter's own files."""
    options = [
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    start = [python, *command(*arguments, *options)[1:]]
    with served(start, home, height=height, **process) as page:
        page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext")
        yield page


@contextmanager
def served(start, home, path="", height=900, token_of="IdentityProvider", **process):
    """Yield a page at that path of the Jupyter server that the command `start` starts."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = uuid.uuid4().hex
    options = ["--no-browser", "--ip=127.0.0.1", f"--port={port}", f"--{token_of}.token={token}"]
    settings = home / "config" / "lab" / "user-settings" / "@jupyterlab"
    for plugin, text in {
        "notebook-extension/tracker": '{"windowingMode": "none"}',
        "apputils-extension/notification": '{"fetchNews": "false"}',
    }.items():
        (settings / plugin).parent.mkdir(parents=True, exist_ok=True)
        (settings / f"{plugin}.jupyterlab-settings").write_text(text)
    environment = process.pop("env", os.environ) | {
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_RUNTIME_DIR": str(home / "run"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "AUTOGRADER_SILENT": "",
    }
    with (home / "log").open("w") as log:
        server = subprocess.Popen(
            [*start, *options], env=environment, stdout=log, stderr=log, **process
        )
    try:
        _wait_for(server, f"http://127.0.0.1:{port}/api/status?token={token}", home / "log")
        with chromium() as browser:
            page = browser.new_page(viewport={"width": 1280, "height": height})
            page.set_default_timeout(PATIENCE)
            page.goto(f"http://127.0.0.1:{port}/{path}?token={token}")
            yield page
    finally:
        server.terminate()
        server.wait()


def _wait_for(server, url, log):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(PATIENCE // 200):
        assert server.poll() is None, log.read_text()
        with suppress(OSError):
            return direct.open(url, timeout=5).close()
        time.sleep(0.2)
    raise TimeoutError(log.read_text())


def open_notebook(page, path):
    """Returns its panel."""
    panel_id = page.evaluate(
        """async path => {
            const panel = await jupyterapp.commands.execute('docmanager:open', {path});
            await panel.context.ready;
            await panel.sessionContext.ready;
            await panel.sessionContext.session.kernel.info;
            jupyterapp.shell.activateById(panel.id);
            while (jupyterapp.shell.currentWidget !== panel)
                await new Promise(r => setTimeout(r, 50));
            return panel.id;
        }""",
        path,
    )
    return page.locator(f"[id='{panel_id}']")


def run_notebook(page, path):
    panel = open_notebook(page, path)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    return panel


def drag(picture, start, end, steps=40):
    """Drag between two places given as shares of the picture, from its top left corner."""
    # Each frame replaces the image, so hold on to the stage around it.
    stage = picture.locator("xpath=ancestor::*[contains(@class, 'coursekit-stage')]")
    stage.scroll_into_view_if_needed()
    stage.evaluate(
        """async (stage, [start, end, steps]) => {
            const send = (type, t) => {
                const target = stage.querySelector('img'), box = target.getBoundingClientRect();
                const [x, y] = start.map((from, i) => from + t * (end[i] - from));
                const at = {clientX: box.left + x * box.width, clientY: box.top + y * box.height};
                target.dispatchEvent(new PointerEvent(type, {bubbles: true, button: 0, ...at}));
            };
            send('pointerdown', 0);
            for (let step = 1; step <= steps; step++) {
                await new Promise(resolve => setTimeout(resolve, 8));
                send('pointermove', step / steps);
            }
            send('pointerup', 1);
        }""",
        [list(start), list(end), steps],
    )


def drag_with_mouse(element, start, end):
    """As `drag`, over any element, and with the browser's own events."""
    element.scroll_into_view_if_needed()
    box, mouse = element.bounding_box(), element.page.mouse
    first, last = (
        (box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in (start, end)
    )
    mouse.move(*first)
    mouse.down()
    mouse.move(*last, steps=4)
    mouse.up()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        expect.set_options(timeout=PATIENCE)
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@contextmanager
def marking_desk(browser, folder, *options):
    """Yield a page of 1280 × 720 at the address that `coursekit mark FOLDER` prints."""
    arguments = command("mark", folder, "--no-browser", *options)
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        try:
            page = browser.new_context(viewport={"width": 1280, "height": 720}).new_page()
            page.set_default_timeout(PATIENCE)
            page.goto(server.stdout.readline().split()[-1])
            expect(page.locator("body")).to_have_attribute("aria-busy", "false")
            yield page
        finally:
            server.terminate()
            server.communicate()
