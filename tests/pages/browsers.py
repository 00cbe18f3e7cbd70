"""Debian's Chromium and Firefox, without a screen or any traffic of their own, behind the few verbs the tests need."""

import base64
import os
import shutil
import sys
import unicodedata
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from pypdf import PdfReader
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}
CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
FIREFOX_PREFERENCES = {
    "app.update.enabled": False,
    "browser.region.network.url": "",
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "toolkit.telemetry.enabled": False,
}
PATIENCE = 60


def programs(name):
    """The paths of a browser and its driver. .ci/run puts geckodriver inside the environment."""
    places = os.pathsep.join([os.environ["PATH"], str(Path(sys.prefix, "geckodriver", "bin"))])
    return [shutil.which(program, path=places) for program in PROGRAMS[name]]


def start(name):
    browser, driver = programs(name)
    if name == "chromium":
        options = webdriver.ChromeOptions()
        options.arguments.extend(CHROMIUM_FLAGS)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.binary_location = browser
        return webdriver.Chrome(options, webdriver.ChromeService(driver))
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.preferences.update(FIREFOX_PREFERENCES)
    options.binary_location = browser
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


class Page:
    def __init__(self, driver):
        self.driver, self.run = driver, driver.execute_script

    def open(self, url):
        self.driver.get(url)
        self.wait_until_ready()

    def resize(self, width, height):
        """Firefox keeps its window at least 500 pixels wide or so."""
        if self.driver.name == "firefox":
            self.driver.set_window_size(width, height)
            self.driver.set_window_size(width, 2 * height - self.run("return innerHeight"))
        else:
            size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
            self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        found = self.run("return [...document.querySelectorAll(arguments[0])].map(it => it.innerText ?? '')", selector)
        return [" ".join(text.split()) for text in found]

    def text(self, selector):
        return " ".join(self.texts(selector))

    def bottom(self, selector):
        return self.run("return arguments[0].getBoundingClientRect().bottom + scrollY", self.find(selector))

    def fits_the_width(self):
        return self.run("return document.documentElement.scrollWidth <= innerWidth")

    def press(self, key):
        with self.leaving():
            webdriver.ActionChains(self.driver).send_keys(key).perform()

    def click(self, selector):
        with self.leaving():
            self.find(selector).click()

    def follow(self, words):
        with self.leaving():
            self.driver.find_element(By.PARTIAL_LINK_TEXT, words).click()

    def submit(self, selector, text):
        with self.leaving():
            self.find(selector).clear()
            self.find(selector).send_keys(text, webdriver.Keys.ENTER)

    def printed(self):
        """The text on each sheet of paper."""
        sheets = PdfReader(BytesIO(base64.b64decode(self.driver.print_page()))).pages
        return [" ".join(unicodedata.normalize("NFKC", sheet.extract_text()).split()) for sheet in sheets]

    @contextmanager
    def leaving(self):
        """Waits for the page that the block leads to."""
        self.run("window.isOld = true")
        yield
        self.wait_until_ready()

    def wait_until_ready(self):
        self.wait_for("!window.isOld && document.readyState == 'complete' && !document.body.ariaBusy")

    def wait_for(self, condition):
        waiting = WebDriverWait(self.driver, PATIENCE, 0.02, ignored_exceptions=[WebDriverException])
        waiting.until(lambda _: self.run(f"return {condition}"))
