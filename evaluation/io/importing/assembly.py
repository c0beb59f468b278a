"""Trials gathered into a corpus, with the quality of each."""

import math
import warnings
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from observer.evaluation.corpus import Corpus
from observer.evaluation.events import RateTooLowError, with_fixations
from observer.evaluation.events.quality import measure_quality
from observer.evaluation.events.traces import stack
from observer.evaluation.io.importing.placement import UNKNOWN, Mapped, to_picture
from observer.evaluation.io.importing.setup import Picture, Setup, Stimuli, bare_name
from observer.evaluation.io.importing.sources import Source
from observer.evaluation.io.importing.trials import SACCADE_MS, Trial
from observer.evaluation.validation import MOST_MS, checked_stimuli
from observer.support.files import sha256_of

UNNAMED = "unnamed"
NAMES = ("stimulus", "viewer")
RESERVED = (*NAMES, "trial")
MISSING = {
    "stimuli": "no trial has a stimulus file: give a folder of files that are named as the stimuli are",
    "stimulus": "nothing names the stimulus: set 'pattern=<viewer>_<stimulus>', stimulus=, columns.stimulus= or onset=",
    "onset": "nothing marks the stimulus's start, so time runs from each trial's first row: name the message",
    "screen_px": "the screen's size is unknown, so gaze is left as the file has it: set screen_px=WIDTHxHEIGHT",
    "px_per_deg": "degrees are unknown: set px_per_deg=, or screen_cm= and distance_cm=",
}


@dataclass
class Assembled:
    corpus: Corpus
    quality: pd.DataFrame
    files: dict[str, Path]  # the source of each `file` in stimuli.csv
    notes: list[str]


def assemble(sources: list[Source], setup: Setup, stimuli: Stimuli) -> Assembled:
    notes = _drop_repeated_lists(sources)
    if not any(source.trials for source in sources):
        cause = "no message matches onset=" if setup.onset else "no gaze lies within a stimulus; try clock=first"
        raise ValueError(f"no trials were found: {cause}")
    pictures: dict[str, Picture] = {}
    scales, lengths_ms, counts = defaultdict(list), defaultdict(list), Counter[tuple]()
    tables, facts, quality, files = defaultdict(list), [], [], {}
    for source in sources:
        for trial in source.trials:
            name = (trial.stimulus if trial.file else bare_name(trial.stimulus or "")) or UNNAMED
            if trial.file:
                files[name] = trial.file
            if name not in pictures or math.isnan(pictures[name].width_px):
                pictures[name] = _picture(trial, source, setup, stimuli)
            mapped = to_picture(trial.xy, source.recording, setup, trial.place, np.array(pictures[name][:2], float))
            counts[name, trial.viewer] += 1
            key = {"stimulus": name, "viewer": trial.viewer, "trial": counts[name, trial.viewer]}
            tables["samples" if trial.duration_ms is None else "fixations"].append(
                (key, _columns(trial, mapped, setup.unit or source.recording.unit))
            )
            facts.append(key | {f"{k}_recorded" if k in RESERVED else k: value for k, value in trial.facts.items()})
            quality.append(key | _quality(trial, mapped))
            scales[name].append(mapped.px_per_deg)
            lengths_ms[name].append(trial.length_ms)
            _note_gaps(source, trial, mapped, setup)
            trial.xy = trial.xy[:0].copy()
    listed = pd.DataFrame([_row(name, pictures[name], scales[name], lengths_ms[name], files) for name in pictures])
    if uneven := [name for name, seen in scales.items() if np.ptp(np.log(seen)[:, 0]) > 0.2]:
        notes.append(f"viewers saw {uneven[0]} at scales over 20% apart; stimuli.csv gives the median px_per_deg")
    listed = checked_stimuli(Path("stimuli.csv"), listed.set_axis(listed.index + 2)).reset_index(drop=True)
    unwanted = [] if max(counts.values()) > 1 else ["trial"]
    gaze = {kind: _stacked(parts, unwanted) for kind, parts in tables.items()}
    corpus = Corpus(listed, trials=pd.DataFrame(facts).drop(columns=unwanted), **gaze)
    del tables, gaze
    sources_of = {listed.file[at]: files[name] for at, name in enumerate(listed.stimulus) if name in files}
    corpus, said = _with_events(corpus)
    gaze = {kind: _spelt(table) for kind in ("samples", "fixations") if (table := getattr(corpus, kind)) is not None}
    return Assembled(replace(corpus, **gaze), pd.DataFrame(quality).drop(columns=unwanted), sources_of, notes + said)


def _drop_repeated_lists(sources: list[Source]) -> list[str]:
    """Drop a list of fixations if the same viewing's samples were exported beside it."""
    sampled = {(t.viewer, t.stimulus) for source in sources for t in source.trials if t.duration_ms is None}
    before = sum(len(source.trials) for source in sources)
    for source in sources:
        source.trials = [t for t in source.trials if t.duration_ms is None or (t.viewer, t.stimulus) not in sampled]
    dropped = before > sum(len(source.trials) for source in sources)
    return ["where a viewing has both samples and the tracker's fixations, the samples are used"] * dropped


def _picture(trial: Trial, source: Source, setup: Setup, stimuli: Stimuli) -> Picture:
    if trial.file:
        return stimuli.probe(trial.file)
    box = setup.placement[2:] if isinstance(setup.placement, tuple) else None
    width, height = box or trial.size_px or setup.screen_px or source.recording.screen_px or UNKNOWN
    return Picture(np.round(width), np.round(height), math.nan, math.inf)


def _columns(trial: Trial, mapped: Mapped, unit: str) -> dict[str, np.ndarray]:
    if trial.duration_ms is None:
        columns = {"time_ms": trial.time_ms.round(3)}
    else:
        columns = {"onset_ms": trial.time_ms.round(3), "duration_ms": trial.duration_ms.round(3)}
    columns |= {"x_px": mapped.xy_px[:, 0].round(3), "y_px": mapped.xy_px[:, 1].round(3)}
    if np.isnan(mapped.xy_px).all() and not np.isnan(trial.xy).all():  # keep what cannot be put in pixels yet
        columns |= {f"x_{unit}_raw": trial.xy[:, 0], f"y_{unit}_raw": trial.xy[:, 1]}
    return columns


def _stacked(parts: list[tuple[dict[str, Any], dict[str, np.ndarray]]], unwanted: list[str]) -> pd.DataFrame:
    names = dict.fromkeys(name for _, columns in parts for name in columns)
    for _, columns in parts:
        columns |= {name: np.full(len(columns["x_px"]), np.nan) for name in names if name not in columns}
    # Names are categories until the detector is done: spelt out, they would double the peak of memory.
    keys = pd.DataFrame([key for key, _ in parts]).drop(columns=unwanted).astype(dict.fromkeys(NAMES, "category"))
    table = stack([({"part": at}, columns) for at, (_, columns) in enumerate(parts)])
    return pd.concat([keys.take(table.pop("part")).reset_index(drop=True), table], axis=1)


def _spelt(table: pd.DataFrame) -> pd.DataFrame:
    names = {name: table[name].astype("category").cat for name in NAMES}
    return table.assign(**{name: one.categories.astype(str).array.take(one.codes) for name, one in names.items()})


def _quality(trial: Trial, mapped: Mapped) -> dict[str, float]:
    rate_hz, precision_deg, precision_px, loss = math.nan, math.nan, math.nan, float(np.isnan(trial.xy[:, 0]).mean())
    if trial.duration_ms is None:
        in_px = not np.isnan(mapped.xy_px).all()
        rate_hz, precision, loss = measure_quality(trial.time_ms, mapped.xy_px if in_px else trial.xy)
        precision_px = precision if in_px else math.nan
        precision_deg = precision_px / mapped.px_per_deg.mean()
    measures = {"rate_hz": rate_hz, "loss": loss, "precision_deg": precision_deg, "precision_px": precision_px}
    measures |= {"off_screen": mapped.off_screen, "off_picture": mapped.off_picture}
    rounded = {name: round(float(value), 4) for name, value in measures.items()}
    return {"rows": len(trial.time_ms), "duration_ms": round(trial.length_ms, 1), **rounded}


def _note_gaps(source: Source, trial: Trial, mapped: Mapped, setup: Setup) -> None:
    found = source.recording
    screenless = not (setup.screen_px or found.screen_px or trial.place or setup.placement == "picture")
    lacks = {
        "stimuli": not trial.file,
        "stimulus": not trial.stimulus,
        "onset": not trial.marked and not setup.clock,
        "screen_px": screenless and not (found.on_picture and trial.file),
        "px_per_deg": np.isnan(mapped.px_per_deg).any(),
    }
    source.missing += [setting for setting, lacking in lacks.items() if lacking and setting not in source.missing]
    said = {
        "the picture is taken to be centred and as large as fits; if not, set placement=": mapped.assumed_fit,
        f"the file gives no onsets, so they are rebuilt with {SACCADE_MS:g} ms between fixations": not found.has_onsets,
    }
    found.notes += [note for note, applies in said.items() if applies and note not in found.notes]


def _row(
    name: str, picture: Picture, scales: list[np.ndarray], lengths_ms: list[float], files: dict[str, Path]
) -> dict[str, Any]:
    known = [scale for scale in scales if np.isfinite(scale).all()]
    x, y = np.median(known, axis=0).round(3) if known else UNKNOWN
    duration_ms = picture.duration_ms if math.isfinite(picture.duration_ms) else max(lengths_ms)
    if duration_ms > MOST_MS:
        raise ValueError(f"a trial lasts {duration_ms / 3.6e6:,.0f} hours: set time_unit= or clock=first")
    file = f"stimuli/{name}{files[name].suffix}" if name in files else None
    row: dict[str, Any] = {"stimulus": name, "file": file}
    row |= {"width_px": float(picture.width_px), "height_px": float(picture.height_px), "fps": round(picture.fps, 3)}
    row |= {"duration_ms": round(duration_ms, 3), "px_per_deg": round(math.sqrt(x * y), 3), "group": name}
    row["sha256"] = sha256_of(files[name]) if name in files else None
    return row | ({"px_per_deg_x": x, "px_per_deg_y": y} if abs(x / y - 1) > 0.02 else {})


def _with_events(corpus: Corpus) -> tuple[Corpus, list[str]]:
    """Add the fixations in the samples, if degrees are known and the rate allows. Also returns any notes."""
    if corpus.samples is None or corpus.stimuli[["px_per_deg", "width_px"]].isna().any(axis=None):
        return corpus, []
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            found = with_fixations(replace(corpus, fixations=None))
    except RateTooLowError as error:
        return corpus, [f"no fixations were looked for: {error}"]
    notes = [str(warning.message) for warning in caught if warning.category is UserWarning]
    return replace(found, fixations=pd.concat([found.fixations, corpus.fixations], ignore_index=True)), notes


def worst_first(quality: pd.DataFrame) -> pd.DataFrame:
    """The trials by how much of their gaze is lost or off the screen."""
    return quality.iloc[np.argsort(-(quality.loss + quality.off_screen.fillna(0)).to_numpy(float), kind="stable")]
