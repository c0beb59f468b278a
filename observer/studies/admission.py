"""What the percept routes let through, from where people looked."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from observer.config.models import Model
from observer.evaluation.measures.density import gaze_at
from observer.fitting.dataset import RecordedClip
from observer.motor.eyes import EYE_TO_BRAIN_MS
from observer.perception.evidence import ROUTES
from observer.perception.geometry import TICK_MS
from observer.perception.percept import Percept
from observer.perception.things.boxes import overlaps
from observer.perception.things.regions import SAME_THING
from observer.policies.story import cast
from observer.simulation.clips import viewing_of
from observer.simulation.teacher_forcing import follow

EDGES_DEG = np.array([0, 2, 4, 6, 9, 12, 16, 22, 30])  # each bin's lower edge
TURNOVER = ("recognised_before", "lost", "losses_followed", "regained")
PROBE_MS = 2000


def detector_alone(model: Model) -> Model:
    """The model without its encoder and read-out, which the comparison of routes does not need."""
    keyframe_ms = max(model.settings["perception"]["keyframe_ms"], PROBE_MS)
    return model.changed(
        {f"perception.{part}": None for part in ("encoder", "readout")} | {"perception.keyframe_ms": keyframe_ms}
    )


def route_agreement(recorded: RecordedClip, model: Model, count: int, seed: int) -> list[dict]:
    """Each route against `full` at `count` of people's fixations.

    They are taken at keyframes, where `full` has just run the networks on the frame that `image` foveates.
    """
    extractor, humans = model.perception.extractor, recorded.humans
    scan = extractor.scanner.scan(recorded.clip.stimulus, {})
    times_ms = np.flatnonzero([look.keyframe is not None for look in scan]) * TICK_MS
    times_ms = times_ms[times_ms < humans.clip_ms - TICK_MS]
    times_ms = times_ms[len(times_ms) > 1 :] + EYE_TO_BRAIN_MS + 1
    gaze_deg = gaze_at(humans, times_ms)
    looks = np.argwhere(~np.isnan(gaze_deg[..., 0]))
    looks = looks[np.sort(np.random.default_rng(seed).permutation(len(looks))[:count])]
    if not len(looks):
        return []
    clip = recorded.clip
    viewings = {route: viewing_of(clip, model.changed({"percept": route}), len(looks), seed) for route in ROUTES}
    found, layers = [], list(getattr(extractor.scanner.saliency, "cycles", ()))
    for row, (moment, trial) in enumerate(looks):
        rows, seen = np.array([row]), {}
        for route, viewing in viewings.items():
            viewing.force(rows, gaze_deg[moment, trial][None], times_ms[moment, None], np.zeros(1, np.int64))
            seen[route] = viewing.perceive(rows)[0]
        facts = {"stimulus": clip.name, "time_ms": float(times_ms[moment])}
        found += [facts | {"route": route} | agreement(seen[route], seen["full"], layers) for route in ROUTES]
    return found


def agreement(seen: Percept, full: Percept, layers: list[str]) -> dict[str, float]:
    """How far two percepts agree. A detection is kept if one of the same name overlaps it by more than half."""
    saliency = [np.sum([percept.maps[name][0] for name in layers], 0).ravel() for percept in (seen, full)]
    own, whole = (percept.things[0][cast(percept)[0]] for percept in (seen, full))
    shared = overlaps(whole["box_deg"], own["box_deg"]) * (whole["label"][:, None] == own["label"])
    best = shared.max(1, initial=0).round(4)
    return {
        "saliency_correlation": float(np.corrcoef(saliency)[0, 1]) if min(map(np.std, saliency)) > 0 else np.nan,
        "overlap_sum": float(best.sum()),
        "kept": int((best > SAME_THING).sum()),
        "found": len(own),
        "detections": len(whole),
    }


def route_table(looks: pd.DataFrame) -> pd.DataFrame:
    routes = looks.groupby("route", sort=False)
    sums = routes.sum(numeric_only=True)
    shares = sums[["overlap_sum", "kept", "found"]].div(sums.detections.where(sums.detections > 0), axis=0)
    table = routes.agg(fixations=("route", "size"), saliency_correlation=("saliency_correlation", "mean"))
    named = shares.set_axis(["region_overlap", "detections_kept", "detections_found"], axis=1)
    return table.join([named, sums.detections]).reset_index()


def admissions(recorded: RecordedClip, model: Model, seed: int) -> tuple[list[dict], dict[str, int]]:
    """Sums over the cast in each bin of eccentricity, and counts of those that the gate loses and regains."""
    met = pd.concat(_encounters(recorded, model, seed), ignore_index=True)
    met["from_deg"] = EDGES_DEG[np.digitize(met.eccentricity_deg, EDGES_DEG) - 1]
    summed = ["things", "eccentricity_deg", "detected", "recognised"]
    binned = met.assign(things=1).groupby("from_deg", as_index=False)[summed].sum()
    return binned.to_dict("records"), turnover(met)


def turnover(met: pd.DataFrame) -> dict[str, int]:
    """How often tracks are lost and regained. `met` has a row for each viewer, step and track on the screen."""
    met = met.sort_values(["viewer", "track", "step"])
    recognised, things = met.recognised.to_numpy(bool), met.groupby(["viewer", "track"])
    before = things.recognised.shift(fill_value=False).to_numpy(bool) & (things.step.diff() == 1).to_numpy()
    lost = before & ~recognised
    later = (things.recognised.transform("sum") - things.recognised.cumsum()).to_numpy() > 0
    stays = things.cumcount(ascending=False).to_numpy() > 0
    counted = before, lost, lost & stays, lost & later
    return {name: int(rows.sum()) for name, rows in zip(TURNOVER, counted, strict=True)}


def _encounters(recorded: RecordedClip, model: Model, seed: int) -> Iterator[pd.DataFrame]:
    humans = recorded.humans
    gated, full = (
        viewing_of(recorded.clip, model.changed({"percept": route}), humans.n_trials, seed)
        for route in ("gated", "full")
    )
    for (rows, _), _ in zip(follow(gated, humans), follow(full, humans), strict=True):
        (seen, eye), whole = gated.perceive(rows), full.perceive(rows)[0]
        viewer, slot = np.nonzero(cast(whole))
        things, own = whole.things[viewer, slot], seen.things[viewer]
        same = own["track"] == things["track"][:, None]
        yield pd.DataFrame(
            {
                "viewer": rows[viewer],
                "step": eye.step[viewer],
                "track": things["track"],
                "eccentricity_deg": np.linalg.norm(things["box_deg"][:, :2] - eye.gaze_deg[viewer], axis=1),
                "detected": same.any(1),
                "recognised": (same & (own["recognised"] > 0)).any(1),
            }
        )
