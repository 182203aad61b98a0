import shutil
from datetime import UTC, datetime

import matplotlib
import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select

from wavecast.report.figures.style import saved_figure
from wavecast.report.markup import TextTable
from wavecast.report.page.browser import Browser, Case, Scored, View
from wavecast.report.page.headline import headline
from wavecast.report.page.provenance import settings_text
from wavecast.report.page.rendering import write_page
from wavecast.report.page.sections import sections
from wavecast.report.table_files import write_table

ODD = "</script><!--<b id=odd>\"'&amp; {{ 1 }} $x$ | \\"
RANKS = ("best", "median", "worst")
RAMP = np.linspace(0, 1, 24).reshape(4, 6)


def scored(model):
    """Its errors are model / 10 + rank / 100, and the slowest corner moves with the rank."""
    speeds = [2000 + 1000 * ramp for ramp in (RAMP, RAMP[::-1], RAMP[:, ::-1])]
    cases = {
        rank: Case(10 * model + k, model / 10 + k / 100, speeds[k], RAMP - 0.5, RAMP / model)
        for k, rank in enumerate(RANKS)
    }
    return Scored(model / 7, cases)


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    """A page of known fields, with markup wherever text can stand."""
    folder, browser = tmp_path_factory.mktemp("page"), Browser()
    models = {"one": scored(1), ODD: scored(2)}
    failed = Scored(np.nan, dict.fromkeys(RANKS, Case(0, np.nan, RAMP, RAMP, RAMP * np.nan)))
    wavefields = View((1000, 600), [[500, 10]], [])
    browser.add(ODD, wavefields, {"first": models, ODD: models | {"lost": failed}}, ODD, ODD)
    survey = View((1000, 600), [[x, 10] for x in range(0, 400, 100)], [[0, 30], [1000, 30]])
    browser.add("survey", survey, {"first": {"other": scored(3)}}, "", "")

    groups = [(f"{ODD}{place}", [ODD, "paper"]) for place in range(9)]
    table = TextTable(f"Of {ODD}", ODD, ODD, groups, [[ODD] * 19], [])
    write_table(pd.DataFrame(), table, folder / "tables/odd")
    with saved_figure(folder / "figures/odd", (4, 1), title=ODD, note=""):
        pass
    about = dict.fromkeys(["title", "caption", "paper", "experiment"], ODD) | {"files": [ODD]}
    exhibits = [
        about | {"stem": "figures/odd", "topic": "bounds"},
        about | {"stem": "tables/odd", "topic": "errors"},
    ]
    summary = pd.DataFrame([{"test_set": ODD, "label": ODD, "rel_l2": 0.1, "published": 0.2}])
    write_page(
        folder / "report.html",
        study=ODD,
        credit=ODD,
        made=datetime.now(UTC),
        experiments=[{"name": ODD, "about": ODD, "headline": headline(summary, ODD)}] * 2,
        sweeps=[{"name": "a", "title": ODD, "about": ODD, "headline": headline(summary, ODD)}],
        sweep_credit=ODD,
        sections=sections(exhibits, folder, [ODD]),
        browser=browser.data(),
        has_velocity_file=True,
        times=None,
        versions={"wavecast": ODD},
        settings=settings_text({"file": ODD}),
    )
    return folder / "report.html"


def pixels(page, panel):
    script = """const canvas = arguments[0], {width, height} = canvas;
        const copy = new OffscreenCanvas(width, height).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        return [height, [...copy.getImageData(0, 0, width, height).data]]"""
    rows, values = page.execute_script(script, page.one(f"[data-panel={panel}] .field canvas"))
    return np.reshape(values, (rows, -1, 4))[..., :3]


def choose(page, **choices):
    for name, label in choices.items():
        box = Select(page.one(f"select[name={name}]"))
        box.select_by_index(page.texts(f"select[name={name}] option").index(label))
        page.settled()


def test_a_studys_page_works_alone_and_shows_every_table_and_figure(chromium, first_run, tmp_path):
    results = first_run[0].folder / "results/tiny"
    alone = shutil.copy(results / "report.html", tmp_path / "mailed.html")
    page = chromium.show(alone)
    assert page.requests() == [alone.as_uri()]
    assert page.get_log("browser") == []

    made = [*results.glob("tables/**/*.md"), *results.glob("figures/**/*.png")]
    stems = {file.relative_to(results).with_suffix("").as_posix() for file in made}
    assert {each.get_attribute("id").replace(":", "/") for each in page.all("figure")} == stems
    assert all(page.texts("figcaption p"))
    assert all(image.get_property("naturalWidth") for image in page.all("figure img"))
    lost = "return [...document.links].filter((a) => !document.getElementById(a.hash.slice(1)))"
    assert page.execute_script(lost) == []

    errors = pd.read_csv(results / "evaluations/15hz/seed_1/test.csv")["rel_l2"]
    numbers = [f"{error:.4f}" for error in (*sorted(errors), errors.mean())]
    assert page.texts("#ranking td") == numbers
    assert page.texts("#headline tbody td")[0] == numbers[-1]
    assert f"sample {errors.argsort()[1]}," in page.one("#reading").text
    assert "bp2004" in page.one("#velocity-file").text
    assert {"solve", "train", "In all"} <= set(page.texts("#provenance tbody th"))
    assert str(first_run[0].folder) not in alone.read_text()


def test_the_controls_change_the_picture_and_the_numbers(chromium, made_up):
    page = chromium.show(made_up)
    for rank, ramp in zip(RANKS, (RAMP, RAMP[::-1], RAMP[:, ::-1]), strict=True):
        page.one(f"input[value={rank}]").click()
        expected = matplotlib.colormaps["viridis"](ramp, bytes=True)[..., :3]
        # Half a level is two of the map's 256 steps, each under 3 in any channel.
        np.testing.assert_allclose(pixels(page.settled(), "speed"), expected, atol=8)
    before = {panel: pixels(page, panel) for panel in ("reference", "prediction", "error")}
    choose(page, model=ODD, set=ODD)
    assert page.one("#reading").text.endswith("worst is sample 22, with relative error 0.2200.")
    assert page.texts("#ranking [aria-current] td") == ["0.2000", "0.2100", "0.2200", "0.2857"]
    changed = [panel for panel in before if (pixels(page, panel) != before[panel]).any()]
    assert changed[-2:] == ["prediction", "error"]

    choose(page, model="lost")
    assert page.texts("#reading strong") == ["failed"]
    assert (pixels(page, "prediction") == 153).all()
    assert page.texts("[data-panel=error] .label")[:2] == ["Depth (m)", "x (m)"]
    assert page.texts("[data-panel=error] .ticks.across span") == ["0", "500", "1000"]
    choose(page, experiment="survey")
    # The limit is the 90th percentile of the reference, 0.46.
    assert page.texts("[data-panel=reference] .ticks.scale span") == ["−0.4", "0", "0.4"]
    assert page.texts("select[name=model] option") == ["other"]
    assert page.texts("[data-panel=error] .label")[:2] == ["Source x (m)", "Receiver x (m)"]
    assert page.get_log("browser") == []


def test_text_stays_text(chromium, made_up):
    page = chromium.show(made_up)
    choose(page, model=ODD, set=ODD)
    assert page.all("#odd, #velocity-file") == []
    assert len(page.all("script")) == 3
    for selector in ("#headline tbody th", "figcaption p", "figure td", ".note", "#browser-note"):
        assert page.texts(selector)[0] == ODD
    assert page.one("figure img").get_attribute("alt") == ODD
    assert page.texts("#reading")[0].startswith(f"{ODD} on {ODD}: ")
    assert page.texts("main > section > h2")[2:4] == ["1 Errors", "2 Bounds"]


def test_the_keyboard_is_enough(chromium, made_up):
    page = chromium.show(made_up)

    def tab_to(selector):
        for _ in range(40):
            ActionChains(page).send_keys(Keys.TAB).perform()
            if page.switch_to.active_element == page.one(selector):
                return page.switch_to.active_element
        pytest.fail(f"Tab never reaches {selector}.")

    tab_to(".skip").send_keys(Keys.ENTER)
    tab_to("select[name=model]").send_keys(Keys.DOWN)
    tab_to("input:checked").send_keys(Keys.LEFT)
    assert page.settled().texts("#reading strong") == ["0.2000"]
    tab_to(".enlarge").send_keys(Keys.ENTER)
    assert page.one("dialog img").is_displayed()
    ActionChains(page).send_keys(Keys.ESCAPE).perform()
    assert not page.one("dialog").is_displayed()


def test_a_phone_scrolls_wide_tables_and_not_the_page(chromium, made_up):
    page = chromium.show(made_up, width=360)
    overflow = "return arguments[0].scrollWidth - arguments[0].clientWidth"
    assert page.execute_script(overflow, page.one("html")) == 0
    assert page.execute_script(overflow, page.one("figure .scroll")) > 0
    assert not page.one("#contents").get_property("open")
