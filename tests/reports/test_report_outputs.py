"""The files, as a browser, pdflatex and a spreadsheet meet them."""

import os
import random
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import invented
import numpy as np
import pandas as pd
import pytest

from augbench.reports import exhibits
from augbench.reports.results import Skip
from augbench.reports.write import write_reports

MARKUP, FORMULA, FOREIGN = "<b>50%_a&b</b>", "=1+1", "[żółć 路] $x^2$ \\input{~#}"
FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
FLAGS += ["--disable-background-networking", "--disable-component-update"]


def program(name):
    path = shutil.which(name)
    if not path and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed")
    assert path, f"CI needs {name}"
    return path


def everything():
    """A study with awkward names and one of each thing that a report can show."""
    names = [MARKUP, FORMULA, FOREIGN, "a", "A", "rides", "road-sim"]
    datasets = [
        invented.dataset(
            name,
            classes=("flat", MARKUP, FORMULA),
            channels=(MARKUP, MARKUP),
            simulated=name.endswith("-sim"),
            events=np.where(np.arange(200) % 3, np.arange(200), -1),
            background=0,
            stride_seconds=0.2,
            credit=f"{MARKUP} https://example.org/a_b",
            notes=(MARKUP,),
        )
        for name in names
    ]
    skills = {"none": 1, "duplicate": 1, MARKUP: 4, FORMULA: -1, FOREIGN: 1.2, "rcgan@F/R+F": 1}
    cells = [c for one in datasets for c in invented.cells(one, skills, ("0.5", "1", "balance"))]
    cells[-1] = replace(cells[-1], scores=None, status="failed", error=f"Boom: {MARKUP}\nline 2")
    cells[-2] = replace(cells[-2], scores=None, status="pending")
    fewer = invented.cells(datasets[5], {name: skill - 2 for name, skill in skills.items()})
    return invented.study(
        datasets,
        cells,
        quality=tuple(invented.quality(datasets[0], "rcgan@F/R+F", ("collapsed",))),
        fits=tuple(invented.fits(datasets[0], "rcgan@F/R+F")),
        skips=(Skip("far", None, f"get it from {MARKUP}"), Skip("", None, "bad.py is broken")),
        by_share={0.5: tuple(fewer)},
    )


EXHIBITS = [
    exhibits.TextExhibit("Caveat", MARKUP, warning=True),
    exhibits.TextExhibit("Reading", "First.", ["Second."]),
    exhibits.TableExhibit("Table 2", MARKUP, [FOREIGN, "F1"], [[MARKUP, 0.5], ["b", np.nan]]),
    exhibits.TableExhibit("Table 2", "The same title, and no rows.", ["a", "b"], []),
    exhibits.MatricesExhibit("Fig. 14", "", ["a", MARKUP], {FORMULA: [[3, 1], [0, 0]]}),
    exhibits.LinesExhibit(
        "Fig. 12",
        "",
        [
            exhibits.LinesPanel("loss", {MARKUP: (range(500), np.sin(range(500)))}, marked_x=9),
            exhibits.LinesPanel("flat", {"b": ([1, 2, 3], [1, np.nan, 1])}, x_ticks={1: FOREIGN}),
            exhibits.LinesPanel("empty", {}),
        ],
    ),
]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    write_reports(everything(), out)
    return out


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    out = tmp_path_factory.mktemp("paper")
    exhibits.write_exhibit_report(MARKUP, "One.\n\nTwo.", EXHIBITS, out, {"runs": "a/report.html"})
    return out


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


def visit(browser, folder, width=1280):
    page = browser.new_page(viewport={"width": width, "height": 900})
    address, trouble = (folder / "report.html").as_uri(), []
    page.on("request", lambda request: request.url == address or trouble.append(request.url))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error.message))
    page.goto(address)
    return page, trouble


@pytest.mark.parametrize("which", ["study", "paper"])
def test_the_page_makes_no_requests_keeps_names_as_text_and_fits_a_phone(browser, request, which):
    page, trouble = visit(browser, request.getfixturevalue(which), width=375)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("details:not([open])").count() == 0
    text = page.inner_text("body")
    assert all(name in text for name in (MARKUP, FORMULA, FOREIGN))
    assert page.locator("b", has_text=re.compile("^50%")).count() == 0
    assert not re.search(r"\b(nan|NaN|None|inf)\b", text)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert trouble == []


def test_tables_sort_by_value_and_links_unfold_their_dataset(browser, study):
    page, trouble = visit(browser, study)
    table = page.locator("#table-across")

    def gains():
        texts = table.locator("tbody td:nth-child(4)").all_inner_texts()
        return [float(text.replace("−", "-")) for text in texts]

    before = gains()
    assert sorted(before) != before != sorted(before, reverse=True)
    table.get_by_role("button", name="Typical gain").click()
    assert gains() == sorted(before)
    table.get_by_role("button", name="Typical gain").click()
    assert gains() == sorted(before, reverse=True)
    assert not page.locator("#table-dataset-rides").is_visible()
    page.locator("#table-summary").get_by_role("link", name="rides").click()
    assert page.locator("#table-dataset-rides").is_visible()
    assert trouble == []


def test_what_was_left_out_is_on_the_first_screen(browser, study):
    page, _ = visit(browser, study)
    notices = page.locator("dl.warning")
    for expected in ("1 trial of rcgan", "not run yet", "far: get it", "bad.py", "road-sim"):
        assert expected in notices.inner_text()
    assert page.locator("#table-summary tbody tr").first.bounding_box()["y"] < 800
    assert "Boom" in page.inner_text("#left-out")
    assert page.inner_text("#table-more-data tbody td:last-child") == "helps"


def pdflatex(folder, name):
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", name]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    return done.stdout


@pytest.mark.parametrize("which", ["study", "paper"])
def test_the_report_compiles_with_nothing_off_the_page(request, which, tmp_path):
    folder = shutil.copytree(request.getfixturevalue(which), tmp_path / "copy")
    assert not re.findall(r"Overfull.*", pdflatex(folder, "report.tex"))
    assert r"\textless{}b\textgreater{}50\%\_" in (folder / "report.tex").read_text()


def test_tables_go_into_a_paper_that_has_only_booktabs_and_graphicx(study, tmp_path):
    inputs = "".join(rf"\input{{{path}}}" for path in (study / "tables").iterdir())
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}"
        rf"\begin{{document}}Text.{inputs}\end{{document}}"
    )
    assert "Output written" in pdflatex(tmp_path, "paper.tex")


def test_csv_files_have_the_promised_columns_and_no_formulas(study):
    scores, comparisons = (pd.read_csv(study / f"{n}.csv") for n in ("scores", "comparisons"))
    assert ",".join(scores) == "dataset,method,ratio,classifier,repeat,fold,metric,value"
    assert ",".join(comparisons) == (
        "dataset,method,ratio,classifier,metric,gain,ci_low,ci_high,test,primary,p,p_holm,"
        "p_study,verdict"
    )
    assert {"'=1+1", MARKUP} <= set(scores.method)
    for path in study.glob("*.csv"):
        assert not re.search(r'(^|,)"?[=@]|\bnan\b|\binf\b', path.read_text(), re.M | re.I)


def test_the_order_of_cells_and_methods_changes_no_byte(study, tmp_path):
    results = everything()
    cells = random.Random(0).sample(results.cells, len(results.cells))
    write_reports(replace(results, cells=tuple(cells)), tmp_path)
    for name in (
        "scores.csv",
        "comparisons.csv",
        "details.csv",
        "report.html",
        "figures/ranks.pdf",
    ):
        assert (tmp_path / name).read_bytes() == (study / name).read_bytes(), name


@pytest.mark.parametrize(
    ("keep", "says"),
    [
        (lambda cell: cell.method == "none", "Only the baseline"),
        (lambda cell: cell.method != "none", "the baseline, none, has no scores"),
        (lambda cell: cell.fold == 0, "did not run yet"),
        (lambda cell: False, "no results yet"),
    ],
)
@pytest.mark.parametrize("pending", [True, False])
def test_a_partial_study_still_gets_its_report(tmp_path, keep, says, pending):
    results = invented.simple({"none": 1, "jitter": 2}, ("0.5", "1"))
    cells = [c if keep(c) else replace(c, scores=None, status="pending") for c in results.cells]
    cells = [cell for cell in cells if pending or cell.status == "done"]
    analysis = write_reports(replace(results, cells=tuple(cells)), tmp_path)
    assert analysis.winner("rides") is None
    assert ("did not run yet" if pending else says) in analysis.headline
    assert not re.search(r"\b(nan|None)\b", (tmp_path / "report.html").read_text())


def test_a_class_of_which_cleaning_kept_nothing_is_shown(tmp_path):
    results = invented.simple({"none": 1, "jitter+clean": 1})
    cells = [replace(c, kept={1: 0.0}) if c.method != "none" else c for c in results.cells]
    write_reports(replace(results, cells=tuple(cells)), tmp_path)
    text = re.sub("<[^>]+>", " ", (tmp_path / "report.html").read_text())
    assert re.search(r"Kept by cleaning\s+jitter\+clean\s+bump\s+0%", text)


def test_a_new_report_removes_its_own_old_parts_and_nothing_else(study, tmp_path):
    out = shutil.copytree(study, tmp_path / "out")
    (out / "tables" / "mine.tex").write_text("mine")
    write_reports(invented.simple({"none": 1}), out)
    left = {path.name for path in (out / "tables").iterdir()}
    assert left == {"mine.tex", "summary.tex", "methods.tex", "data.tex"}


def test_a_full_disk_leaves_the_earlier_report_whole(study, tmp_path, monkeypatch):
    out = shutil.copytree(study, tmp_path / "out")
    write_bytes = Path.write_bytes

    def fills_up(path, content):
        if content.startswith(b"<!doctype"):
            raise OSError("No space left on device")
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", fills_up)
    with pytest.raises(OSError, match="No space"):
        write_reports(invented.simple({"none": 1}), out)
    now, before = ({p.name: p.read_bytes() for p in f.rglob("*.*")} for f in (out, study))
    assert now == before
