"""train, trained, evaluate and reproduce."""

import csv
import re
import subprocess
import sys

import pytest
from PIL import Image

from facelens.evaluation.papers import sr_cnn_times
from facelens.evaluation.papers.results import ExperimentSetup
from tests.support.people_folders import people_folder

pytestmark = pytest.mark.usefixtures("themed")


@pytest.fixture
def folder(orl, tmp_path):
    return people_folder(orl, tmp_path / "data" / "orl", (1, 2, 3), (1, 2, 3))


def test_train_then_identify_list_and_delete(cli, folder, orl, tmp_path):
    assert "facelens train pca-scg" in cli("identify", orl / "s2" / "4.pgm", "--method", "pca-scg").err
    run = cli("train", "pca-scg", folder, "--set", "hidden=20", "--seed", 3, "--plot", tmp_path / "curve.png", "--json")
    assert (run.status, run.lines[0]["method"], run.lines[0]["seconds"] > 0) == (0, "pca-scg", True)
    assert "gives no names" in run.err
    assert len(Image.open(tmp_path / "curve.png").getcolors(2**20)) > 50
    (line,) = cli("identify", orl / "s2" / "4.pgm", "--method", "pca-scg", "--json").lines
    assert line["faces"][0]["candidates"][0]["name"] == "s2"
    assert "trained with hidden=20" in cli("identify", orl / "s2", "--method", "pca-scg", "--set", "hidden=50").err
    (model,) = cli("trained", "--json").lines
    assert (model["people"], model["settings"]["hidden"], model["seed"], model["outdated"]) == (3, 20, 3, None)
    assert cli("trained", "--delete", "pca-scg", "--json").lines == []


def test_evaluate_reports_a_sweep_in_one_file_where_names_stay_text(cli, folder, tmp_path):
    (folder / "s1").rename(folder / "Ann &lt; Ben")
    (folder / "Ann &lt; Ben" / "3.pgm").replace(folder / "s2" / "4.pgm")
    report, table = tmp_path / "report.html", tmp_path / "figures.csv"
    options = ["--sweep", "hidden=10,20", "--seed", 5, "--report", report, "--csv", table, "--json"]
    run = cli("evaluate", folder, "--method", "pca-scg", "--enroll-per-person", 1, "--first", *options)
    assert [(line["settings"]["hidden"], set(line["tpr_at_fpr"])) for line in run.lines] == [
        (hidden, {"0.01", "0.001"}) for hidden in (10, 20)
    ]
    page = report.read_text("utf-8")
    assert all(words in page for words in ("Sweep of hidden", "Seed: 5", "hidden=20", "nearest Ann &amp;lt; Ben"))
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}
    rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert [float(row["rank1"]) for row in rows] == [line["rank1"] for line in run.lines]
    assert not (tmp_path / "library").exists()


def test_evaluate_on_pairs_with_covered_probes(cli, folder, tmp_path):
    (folder / "pairs.txt").write_text("s1 1 2\ns2 1 2\ns1 1 s2 1\ns2 1 s3 1\n")
    plain, covered = cli("evaluate", folder, "--pairs", folder / "pairs.txt", "--occlude", "scarf", "--json").lines
    assert (plain["method"], plain["accuracy"], "rank1" in plain) == ("embedding", 1, False)
    assert (covered["occlusion"], covered["covered"] > 0.2) == ("scarf", True)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("train embedding", 2),
        ("train pca-scg", 1),
        ("train pca-scg {}/missing", 1),
        ("train pca-scg --set hidden=many", 2),
        ("trained --delete pca-scg", 1),
        ("trained --preset paper", 2),
        ("evaluate {}", 2),
        ("evaluate {} --enroll-per-person 3", 1),
        ("evaluate {} --enroll-per-person 1 --pairs x", 2),
        ("evaluate {} --enroll-per-person 1 --occlude hat", 2),
        ("evaluate {} --enroll-per-person 1 --sweep hidden", 2),
        ("evaluate {} --enroll-per-person 1 --report {}/s1/1.pgm", 2),
        ("evaluate {} --pairs {}/missing.txt", 1),
        ("reproduce {}/s1", 1),
    ],
)
def test_mistakes_get_a_message_and_a_status(cli, folder, arguments, status):
    run = cli(*(word.replace("{}", str(folder)) for word in arguments.split()))
    assert (run.status, run.err.startswith("Error: "), run.out) == (status, True, "")


def test_reproduce_draws_what_it_has_data_for_and_lists_the_rest(cli, orl, tmp_path, monkeypatch):
    monkeypatch.setattr(ExperimentSetup, "amount", lambda self, full, quick: 1)
    monkeypatch.setattr(sr_cnn_times, "PUBLISHED_SPEED_UPS", {2: 6.06})
    people_folder(orl, tmp_path / "data" / "orl", (1, 2), range(1, 7))
    run = cli(
        "reproduce", tmp_path, "--quick", "--paper", "pca-scg,msift,sr-cnn,occlusion-net", "--output", tmp_path / "out"
    )
    made = {path.name for path in (tmp_path / "out").iterdir()}
    assert {"pca-scg-figure-6.png", "pca-scg-table-2.csv", "sr-cnn-table-4.csv", "index.html"} <= made
    assert "PCA and SCG network, Table 3: Needs yale. Not reproduced. The data has no yale." in run.out


def test_the_process_ends_cleanly_after_drawing_charts(tmp_path):
    program = """
import sys, pathlib
from facelens_ui.figures.chart_view import save_charts
from facelens_ui.figures.charts import Chart, Series
save_charts(pathlib.Path(sys.argv[1]), Chart("Title", "x", "y", [Series("Line", [1, 2], [1, 20])], log_y=True))
"""
    run = subprocess.run([sys.executable, "-c", program, tmp_path / "chart.svg"], capture_output=True, text=True)
    assert (run.returncode, "Traceback" in run.stderr) == (0, False)
    assert "<svg" in (tmp_path / "chart.svg").read_text("utf-8")


def test_a_run_that_has_not_learnt_says_so_and_keeps_the_good_model(cli, orl, tmp_path):
    folder = people_folder(orl, tmp_path / "people", range(1, 9), (1, 2, 3))
    assert cli("train", "pca-scg", folder, "--json").lines[0]["learnt"]
    idle = ["--set", "optimizer=descent", "--set", "iterations=1"]
    run = cli("train", "pca-scg", folder, *idle, "--json")
    assert (run.status, run.lines[0]["learnt"], run.lines[0]["saved"]) == (1, False, False)
    assert "has not learnt" in run.err
    assert cli("trained", "--json").lines[0]["settings"]["optimizer"] == "scg"

    (line,) = cli("evaluate", folder, "--method", "pca-scg", "--enroll-per-person", 2, *idle, "--json").lines
    assert line["classifier_rank1"] < 0.5 < 0.8 < line["rank1"]
