import pandas as pd
import pytest

import observer
from observer.evaluation.corpus import Corpus, read_corpus


def rows(page, table):
    cells = [line.split("\t") for line in page.locator("table").nth(table).inner_text().strip().splitlines()]
    return pd.DataFrame(cells[1:], columns=cells[0]).set_index(cells[0][0])


def test_both_scores_stand_beside_their_baselines(corpus, viewer, tmp_path, open_page):
    blind = viewer({"centre": 1})
    scores = observer.evaluate(corpus, split="train", model=blind, out=tmp_path / "out").scores
    page = open_page(tmp_path / "out/report.html", width=390)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    prediction = rows(page, 0).astype(float)
    generation = rows(page, 1).drop(columns="Verdict").map(lambda cell: float(cell.split()[0]))
    assert prediction.Candidate["Over uniform"] == pytest.approx(scores.prediction["bits_over_uniform"], abs=0.01)
    bits = generation.loc["Audience bits over the standard centre bias\u00a0↑"]
    assert bits["Whole audience"] == pytest.approx(scores.generation["audience_bits"], abs=0.01)
    assert bits["Centre bias"] == 0 and bits["Humans"] > bits["Candidate"] + 0.3
    assert list(rows(page, 2).index) == list(scores.clips.sort_values("audience_bits").stimulus)
    assert {path.stem for path in (tmp_path / "out/figures").glob("*.svg")} == {"clips", "difficulty", "distributions"}


def test_one_person_gives_no_human_baseline(corpus, viewer, tmp_path):
    whole = read_corpus(corpus).select("dev")
    one = Corpus(whole.stimuli, whole.fixations[whole.fixations.viewer == "v01"], root=corpus)
    observer.evaluate(one, model=viewer(), viewers=2, out=tmp_path / "out")
    html = (tmp_path / "out/report.html").read_text()
    assert "Whole audience" in html and "same half of the humans" not in html
