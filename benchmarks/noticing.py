"""Rewrite the tables of docs/phenomena.md: `python benchmarks/noticing.py DATA [card] [clips]`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from doc_tables import markdown, rewrite

import observer
from observer.envs.scenes.render import write_video
from observer.evaluation.corpus import read_corpus
from observer.reports.phenomena import readable
from observer.simulation.clips import clips_of

VIEWERS = 200
TICKER_TOP_PX = 410
SURE_BALL = 0.22  # the hoop scores less


def card(data: Path) -> list[dict[str, str]]:
    table, joy = (readable(observer.study("phenomena", preset=name).findings.table) for name in ("default", "joy"))
    for each in table, joy:
        each["viewer"] = each.viewer.where(each.verdict == "passes", each.viewer + " **✗**")
    table.insert(3, "JOY-like", joy.viewer)
    return table.drop(columns=["phenomenon", "verdict"]).rename(columns={"viewer": "default"}).to_dict("records")


def _row(measure: str, viewer: str, beside: str) -> dict[str, str]:
    return {"measure": measure, "viewer": viewer, "beside": beside}


def ticker(data: Path) -> dict[str, str]:
    people = read_corpus(data / "hevc33").select(stimuli=["BasketballDrillText"])
    viewer_ms, people_ms = (
        table.duration_ms[table.y_px > TICKER_TOP_PX].sum() / table.viewer.nunique()
        for table in (observer.watch(people, viewers=VIEWERS).fixations, people.fixations)
    )
    return _row("time on the ticker of BasketballDrillText", f"{viewer_ms:,.0f} ms", f"people: {people_ms:,.0f} ms")


def prompts(data: Path) -> list[dict[str, str]]:
    """The ball is where the detector, run on every tick, is sure of one."""
    people = read_corpus(data / "hevc33").select(stimuli=["BasketballDrill"])
    detector, boxes_px = observer.load_model().perception.extractor.detector, []
    for rgb in clips_of(people)[0].stimulus.frames_at(np.arange(0, 10_000, 100), (768, 448)):
        found = detector(rgb, ("a ball",))
        sure = found.scores.max() > SURE_BALL
        boxes_px.append(found.boxes[found.scores.argmax()] * [832, 480, 832, 480] * (1 if sure else np.nan))
    centres_px, sides_px = np.hsplit(np.array(boxes_px), 2)
    dwell_ms, bits = {}, {}
    for prompt in (None, "a ball", "a giraffe"):
        gaze = observer.watch(people, viewers=VIEWERS, samples_hz=10, prompts=prompt).samples[["x_px", "y_px"]]
        inside = (abs(gaze.to_numpy().reshape(VIEWERS, -1, 2) - centres_px) < sides_px / 2).all(-1)
        dwell_ms[prompt] = f"{100 * inside.sum(1).mean():,.0f} ms"
        scored = observer.evaluate(people, viewers=VIEWERS, histories=1, prompts=prompt)
        bits[prompt] = f"{scored.scores.generation['audience_bits']:.2f}"
    return [
        _row(
            'time on the ball of BasketballDrill, with `prompts="a ball"`',
            dwell_ms["a ball"],
            f"without: {dwell_ms[None]}",
        ),
        _row('audience bits there, with `prompts="a giraffe"`', bits["a giraffe"], f"without: {bits[None]}"),
    ]


def bars(data: Path) -> list[dict[str, str]]:
    clip = clips_of(read_corpus(data / "costela_hollywood").select(stimuli=["APPAL_2a"]))[0]
    (width, height), figures = (852, 360), []
    for across, down in (0, 0), (108, 120):
        pictures = clip.stimulus.frames_at(np.arange(0, 30_000, 40), (width, height))
        padded = (np.pad(rgb, [(down, down), (across, across), (0, 0)]) for rgb in pictures)
        with TemporaryDirectory() as folder:
            path = write_video(Path(folder, "film.mp4"), padded, (width + 2 * across, height + 2 * down), 25)
            made = observer.watch(path, viewers=VIEWERS, px_per_deg=24.8)
        x, y = made.fixations.x_px - across, made.fixations.y_px - down
        amplitudes_deg = pd.Series(np.hypot(x.diff(), y.diff()) / 24.8)[made.fixations.onset_ms > 0]
        outside = 1 - (x.between(0, width) & y.between(0, height)).mean()
        cuts = " and ".join(f"{time_ms / 1000:g} s" for time_ms in made.clips[0].cuts_ms)
        figures.append((cuts, f"{amplitudes_deg.median():.2f}°", f"{outside:.1%}"))
    names = "cuts of APPAL_2a inside bars on all four sides", "its median saccade", "its fixations in the bars"
    return [_row(name, own, f"bare: {bare}") for name, bare, own in zip(names, *figures, strict=True)]


def clips(data: Path) -> list[dict[str, str]]:
    return [ticker(data), *prompts(data), *bars(data)]


if __name__ == "__main__":
    tables = {"card": card, "clips": clips}
    for mark in sys.argv[2:] or tables:
        rewrite("phenomena.md", mark, markdown(tables[mark](Path(sys.argv[1]))))
