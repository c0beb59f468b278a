import json
from dataclasses import replace

import pytest

from observer.commands.compare import compare


def test_the_command_writes_metrics_and_a_report(cli, audience, saved, tmp_path, open_page):
    name = "<b>$x_{$"
    humans, table = audience(clips=2), audience(seed=1, clips=2, follows=False).fixations
    humans = replace(humans, stimuli=humans.stimuli.replace("c0", name), fixations=humans.fixations.replace("c0", name))
    table.replace("c0", name).to_csv(tmp_path / "model.csv", index=False)
    code, printed, _ = cli("compare", saved(humans, "people"), "model.csv", "cuts=2", "out=result")
    assert code == 0
    assert "model.csv is a bare table, so it is the candidate" in printed
    metrics = json.loads((tmp_path / "result/metrics.json").read_text(encoding="utf-8"))
    bits = metrics["measures"]["audience_bits"]
    assert bits["candidate"] < bits["centre_bias"] < bits["humans"]
    figures = {path.name for path in (tmp_path / "result/figures").iterdir()}
    assert figures == {"clips.csv", "clips.svg", "distributions.csv", "distributions.svg"}
    page = open_page(tmp_path / "result/report.html", width=400)
    assert page.locator("h2").all_inner_texts()[:3] == ["Verdict", "Distributions", "Clips, from worst to best"]
    assert name in page.inner_text("main")
    assert metrics["event_rule"] in page.inner_text("main")
    assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_a_simulated_corpus_is_the_candidate_on_either_side(audience, saved):
    humans, run = saved(audience(clips=1), "people"), saved(audience(seed=1, clips=1, follows=False), "run")
    (run / "run.json").write_text('{"command": "watch"}')
    forward, backward = compare(run, humans, cuts=2), compare(humans, run, cuts=2)
    assert backward.measures.equals(forward.measures)
    assert (forward.notes, backward.candidate) == ([], "run")
    assert "is simulated" in backward.notes[0]


@pytest.mark.parametrize(
    ("change", "keys", "message"),
    [
        (lambda table: table.assign(stimulus=table.stimulus + "x"), [], "share no stimulus"),
        (lambda table: table.assign(x_px=table.x_px / 640, y_px=table.y_px / 400), [], "must be pixels"),
        (lambda table: table.assign(onset_ms=table.onset_ms / 1e3, duration_ms=0.2), [], "must be milliseconds"),
        (lambda table: table.assign(x_px=700), [], "off the picture"),
        (lambda table: table.drop(columns="y_px"), [], "y_px"),
        (lambda table: table[table.stimulus == "c2"], ["split=test"], "none of the stimuli chosen"),
        (lambda table: table[:0], [], "model.csv holds no gaze"),
        (lambda table: table, ["by=mood"], "no column 'mood'"),
        (lambda table: table, ["cuts=1"], "cuts must be"),
    ],
)
def test_bad_input_gets_one_line_and_no_folder(cli, audience, saved, tmp_path, change, keys, message):
    humans = audience(clips=3, viewers=2)
    change(humans.fixations).to_csv(tmp_path / "model.csv", index=False)
    code, _, error = cli("compare", "model.csv", saved(humans, "people"), "out=result", *keys)
    assert (code, error.count("\n")) == (1, 1)
    assert message in error
    assert not (tmp_path / "result").exists()


def test_sides_that_cannot_be_compared_are_refused(audience):
    humans = audience(clips=1, viewers=2)
    with pytest.raises(ValueError, match="one side must be a corpus"):
        compare(humans.fixations, humans.fixations)
    with pytest.raises(ValueError, match="400×400 and 640×400"):
        compare(replace(humans, stimuli=humans.stimuli.assign(width_px=400)), humans)
    with pytest.raises(ValueError, match="holds no gaze"):
        compare(humans, replace(humans, fixations=None))
