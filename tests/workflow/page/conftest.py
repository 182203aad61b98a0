"""The report in the programs that readers open it with."""

import json
import os
import re
import shutil
import subprocess

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.ui import WebDriverWait

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


def program(name):
    if path := shutil.which(name):
        return path
    (pytest.fail if "CI" in os.environ else pytest.skip)(f"{name} is not installed.")


@pytest.fixture
def compile_tables(tmp_path):
    pdflatex = program("pdflatex")

    def run(tables):
        body = "\n\\clearpage\n".join(tables)
        source = f"\\documentclass{{article}}\\begin{{document}}\n{body}\n\\end{{document}}"
        (tmp_path / "all.tex").write_text(source, encoding="utf-8")
        command = [pdflatex, "-no-shell-escape", "-interaction=nonstopmode", "all.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        log = (tmp_path / "all.log").read_text(errors="replace")
        assert done.returncode == 0, log
        assert re.findall("Float too large.*|Missing character.*", log) == []

    return run


class Chromium(webdriver.Chrome):
    def show(self, file, width=1400):
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.get("about:blank")
        self.requests()
        self.get(file.as_uri())
        return self.settled()

    def settled(self):
        WebDriverWait(self, 60, 0.05).until(lambda _: self.all("#browser[aria-busy=false]"))
        return self

    def all(self, selector):
        return self.find_elements("css selector", selector)

    def one(self, selector):
        return self.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.execute_script(script, selector)

    def requests(self):
        """The addresses asked for since the last call, but for the page's embedded data."""
        events = [json.loads(entry["message"])["message"] for entry in self.get_log("performance")]
        sent = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
        addresses = [each["request"]["url"] for each in sent]
        return [address for address in addresses if not address.startswith(("data:", "blob:"))]


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    profile = f"--user-data-dir={tmp_path_factory.mktemp('profile')}"
    for flag in [*FLAGS.split(), profile, *(["--no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    # Given its driver, Selenium downloads nothing.
    with Chromium(options=options, service=Service(program("chromedriver"))) as driver:
        yield driver
