"""Opens an HTML report in Chromium, in light and dark.

usage: browser_test.py VERIFY [SCREENSHOT_FOLDER]
"""

import base64
import fcntl
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HOSTILE_NAME = "<img src=x onerror=alert(1)>.csv"

SURVEY = """(() => {
  const luminance = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(c => (c / 255) ** 2.2)
      .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  const paper = luminance(getComputedStyle(document.body).backgroundColor);
  const all = selector => [...document.querySelectorAll(selector)];
  const inks = all('h1, h3, p, td, th, span').map(e => getComputedStyle(e).color)
      .concat(all('svg text').map(e => getComputedStyle(e).fill)).map(luminance);
  const isClipped = e => {
    const inner = e.getBoundingClientRect(), outer = e.closest('svg').getBoundingClientRect();
    return inner.left < outer.left - 1 || inner.right > outer.right + 1;
  };
  return {
    is_dark: paper < 0.5,
    least_contrast: Math.min(...inks.map(ink => Math.max(ink / paper, paper / ink))),
    scrolls_sideways: document.documentElement.scrollWidth > innerWidth,
    foreign_elements: all('img, script, link, iframe').length,
    clipped_labels: all('svg text').filter(isClipped).length,
    steps: all('.plot .exact').filter(e => e.getBoundingClientRect().width > 100).length,
    crosses: all('.plot .differs').length,
    cells: all('.map rect.mismatch, .map rect.known').length,
    text: document.body.innerText,
  };
})()"""


class Browser:
    """Speaks the DevTools protocol over a pair of pipes."""

    def __init__(self, program, profile):
        theirs_in, ours_out = os.pipe()
        ours_in, theirs_out = os.pipe()

        def place_pipes():
            high = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (theirs_in, theirs_out)]
            os.dup2(high[0], 3)
            os.dup2(high[1], 4)

        flags = (
            "--headless --disable-gpu --disable-quic --no-first-run --disable-sync "
            "--disable-background-networking --disable-component-update --remote-debugging-pipe"
        ).split()
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        self.process = subprocess.Popen(
            [program, *flags, f"--user-data-dir={profile}"],
            preexec_fn=place_pipes,
            close_fds=False,
            stderr=subprocess.DEVNULL,
        )
        os.close(theirs_in)
        os.close(theirs_out)
        self.commands, self.replies = ours_out, ours_in
        self.unread, self.events, self.session = b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)

    def receive(self):
        while b"\0" not in self.unread:
            chunk = os.read(self.replies, 1 << 20)
            assert chunk, "the browser has ended"
            self.unread += chunk
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **params):
        command = {"id": 1, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while "id" not in (message := self.receive()):
            self.events.append(message)
        assert "result" in message, message
        return message["result"]

    def open(self, url):
        self.call("Page.enable")
        self.call("Network.enable")
        self.call("Page.navigate", url=url)
        while not any(event["method"] == "Page.loadEventFired" for event in self.events):
            self.events.append(self.receive())

    def close(self):
        os.close(self.commands)
        self.process.wait(60)


def write_report(verify, folder):
    """libhdf5's ties go away from zero, which is known. The last two rows are simply wrong."""
    gen = [verify, "gen", "--from", "f32", "--to", "f8e5m2", "--round", "rna"]
    rows = subprocess.run(gen, capture_output=True, text=True, check=True).stdout
    rows = rows.replace("# round: rna", "# producer: libhdf5").replace("# origin: expected\n", "")
    (folder / HOSTILE_NAME).write_text(
        re.sub(r"(?m)^.{8},[7f][d-f]\n", "", rows) + "3fa80000,3c\n42000000,7c\n"
    )
    run = subprocess.run(
        [verify, HOSTILE_NAME, "--html", "a.html"], cwd=folder, capture_output=True
    )
    assert run.returncode == 1, run
    return (folder / "a.html").as_uri()


def check_view(browser, scheme, width, screenshots):
    feature = {"name": "prefers-color-scheme", "value": scheme}
    browser.call("Emulation.setEmulatedMedia", features=[feature])
    screen = {"width": width, "height": 2400, "deviceScaleFactor": 1, "mobile": False}
    browser.call("Emulation.setDeviceMetricsOverride", **screen)
    seen = browser.call("Runtime.evaluate", expression=SURVEY, returnByValue=True)["result"][
        "value"
    ]
    if screenshots:
        image = base64.b64decode(browser.call("Page.captureScreenshot")["data"])
        (Path(screenshots) / f"{scheme}-{width}.png").write_bytes(image)
    text = seen.pop("text")
    assert "FAIL" in text and "libhdf5/ties-away" in text and HOSTILE_NAME in text, text
    assert seen["is_dark"] == (scheme == "dark") and seen["least_contrast"] >= 4.5, seen
    assert not (seen["scrolls_sideways"] or seen["foreign_elements"] or seen["clipped_labels"]), (
        seen
    )
    assert seen["steps"] >= 3 and seen["crosses"] >= 3 and seen["cells"] >= 30, seen


def main(verify, screenshots=None):
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        print("SKIPPED: there is no chromium on PATH")
        sys.exit(77)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        url = write_report(verify, Path(scratch))
        browser = Browser(program, Path(scratch) / "profile")
        try:
            browser.open(url)
            for scheme, width in (("light", 1000), ("dark", 1000), ("light", 400)):
                check_view(browser, scheme, width, screenshots)
            requests = [e for e in browser.events if e["method"] == "Network.requestWillBeSent"]
            assert [event["params"]["request"]["url"] for event in requests] == [url]
        finally:
            browser.close()


main(*sys.argv[1:])
