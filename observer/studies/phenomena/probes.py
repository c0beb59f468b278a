"""The experiments. Each shows its films, and gives the figures that `plans/phenomena.yaml` names."""

import numpy as np

from observer.studies.phenomena import stimuli
from observer.studies.phenomena.laboratory import Laboratory, Viewed
from observer.studies.phenomena.stimuli import SIZE_DEG, Subtitle

NEAR_DEG = 2.0
SCENES, SCENE_MS = range(6), 6000.0
RADIUS_DEG = 4.0  # of the window and of the mask
RAMP_DEG_S = 10.0
Figures = dict[str, float]


def onset_capture(lab: Laboratory) -> Figures:
    """Each viewer is compared with itself on the same scene, in which nothing appears."""
    onset_ms, looked, next_to_it, shortening_ms = 2000.0, [], [], []
    for seed in lab.some(SCENES):
        place_deg = SIZE_DEG / 2 + [(-1) ** (seed // 2) * 9, (-3, 4, 0)[seed % 3]]
        viewed = lab.show(f"onset-{seed}", stimuli.onset(seed, place_deg, onset_ms), SCENE_MS, twin=f"scene-{seed}")
        apart_deg = _lengths(viewed.gaze_deg(onset_ms + np.arange(0, 601, 20)) - place_deg)
        kept = abs(apart_deg[:, 0] - 10) <= 2
        looked += list(apart_deg[kept].min(1) < NEAR_DEG)
        (before, after), (undisturbed, _) = viewed.saccades(), _scene(lab, seed).saccades()
        # A saccade that starts within 100 ms of the onset was planned before it.
        first, usual = (_first_to_end(each, onset_ms + 100, np.flatnonzero(kept)) for each in (before, undisturbed))
        hits = _lengths(after["start_deg"][first] - place_deg) < NEAR_DEG
        next_to_it += list(hits)
        shortening_ms += [_mean(undisturbed["duration_ms"][usual]) - _mean(before["duration_ms"][first])] * len(hits)
    return {"looks": 100 * _mean(looked), "next saccade": 100 * _mean(next_to_it), "shortening": _mean(shortening_ms)}


def subtitles(lab: Laboratory) -> Figures:
    dwell, letters, durations_ms = [], [], []
    for seed, lines in enumerate(lab.some(stimuli.SUBTITLES)):
        text = Subtitle(lines, 1500, 4500)
        viewed = lab.show(f"subtitle-{seed}", text.over(stimuli.story(seed, 2000 * seed)), 4600)
        dwell += list(text.holds(viewed.gaze_deg(np.arange(text.start_ms, text.end_ms, 20))).mean(1))
        before, after = viewed.saccades()
        shown = (before["onset_ms"] > text.start_ms) & (after["onset_ms"] < text.end_ms)
        reading = shown & text.holds(before["end_deg"])
        letters += list((after["start_deg"] - before["end_deg"])[reading & text.holds(after["start_deg"]), 0])
        durations_ms += list(before["duration_ms"][reading])
    moves = np.array(letters) / text.letter_deg
    shares = {"look": np.greater(dwell, 0.03), "time": dwell, "forward": moves > 0}
    figures = {name: 100 * _mean(values) for name, values in shares.items()}
    return figures | {"length": _mean(moves[moves > 0]), "duration": _mean(durations_ms)}


def pursuit(lab: Laboratory) -> Figures:
    near, times_ms = [], np.arange(500, 6000, 20)
    for peak_deg_s in lab.some((14, 8, 4)):
        track = stimuli.figure_of_eight(peak_deg_s)
        gaze_deg = lab.show(f"spot-{peak_deg_s}", stimuli.spot(track), 6000).gaze_deg(times_ms)
        near.append(np.mean(_lengths(gaze_deg - track(times_ms)) < NEAR_DEG))
    return {"near": 100 * min(near)}


def step_ramp(lab: Laboratory) -> Figures:
    """A step back brings the spot through the fovea as pursuit starts, so it needs no saccade. A step ahead does."""
    start_ms, gains, lags_ms = 1440.0, [], []
    jumps: dict[str, list[float]] = {"back": [], "ahead": []}
    for way in lab.some((1, -1)):
        for kind, step_deg in {"back": -1.5, "ahead": 1.5}.items():
            track = stimuli.step_ramp(start_ms, way * step_deg, way * RAMP_DEG_S)
            viewed = lab.show(f"step-{kind}-{'right' if way > 0 else 'left'}", stimuli.spot(track), 2640)
            ready = _lengths(viewed.gaze_deg(np.array([start_ms]))[:, 0] - SIZE_DEG / 2) < NEAR_DEG
            before, after = viewed.saccades()
            own, ends_ms = ready[before["row"]], before["onset_ms"] + before["duration_ms"] - start_ms
            jump_deg = way * (after["start_deg"] - before["end_deg"])[:, 0] * (own & (abs(ends_ms - 300) < 200))
            jumps[kind] += list(np.bincount(before["row"], jump_deg, len(ready))[ready])
            took_ms = 1000 * way * (before["end_deg"] - before["start_deg"])[:, 0] / RAMP_DEG_S
            steady = own & (before["onset_ms"] > start_ms + 400)
            gains += list(took_ms[steady] / before["duration_ms"][steady])
            # The latency is where a line through the eye's smooth travel meets zero.
            spanning = own & (before["onset_ms"] < start_ms + 50) & (took_ms > 25) & (kind == "back")
            lags_ms += list((ends_ms - took_ms)[spanning])
    catch_up_deg = _mean(jumps["ahead"]) - _mean(jumps["back"])
    return {"latency": _median(lags_ms), "gain": _median(gains), "catch-up": catch_up_deg}


def recentring(lab: Laboratory) -> Figures:
    cut_ms, distances_deg = 3000.0, []
    for seed in lab.some(range(4)):
        film = stimuli.cut(stimuli.scene(seed), stimuli.scene(seed + 2 - seed % 2 * 3), cut_ms)
        viewed = lab.show(f"cut-{seed}", film, 4000)
        gaze_deg = viewed.gaze_deg(cut_ms + np.r_[-400:0:20, 300:700:20])
        distances_deg.append(_lengths(gaze_deg - SIZE_DEG / 2).reshape(-1, 2, 20).mean((0, 2)))
    before_deg, after_deg = np.mean(distances_deg, 0)
    return {"distance": _change(after_deg, before_deg)}


def time_course(lab: Laboratory) -> Figures:
    """The opening fixation is left out, since it began before the scene did."""
    before, amplitudes_deg = _saccades(lab)
    early = (before["step"] > 0) & (before["onset_ms"] < 1500)
    late = (before["onset_ms"] > 3000) & (before["onset_ms"] < SCENE_MS - 1000)
    both = {"duration": before["duration_ms"], "amplitude": amplitudes_deg}
    return {name: _change(_median(values[late]), _median(values[early])) for name, values in both.items()}


def gaze_contingent(lab: Laboratory) -> Figures:
    usual_deg = _mean(_saccades(lab)[1])
    return {
        name: _change(_mean(_saccades(lab, **{f"gate.{name}_deg": RADIUS_DEG})[1]), usual_deg)
        for name in ("window", "mask")
    }


def _scene(lab: Laboratory, seed: int, **changes: float) -> Viewed:
    return lab.show(f"scene-{seed}", lambda _: stimuli.scene(seed), SCENE_MS, "", **changes)


def _saccades(lab: Laboratory, **changes: float) -> tuple[np.ndarray, np.ndarray]:
    """On all still scenes: the foveation before each saccade, and its amplitude."""
    pairs = [_scene(lab, seed, **changes).saccades() for seed in lab.some(SCENES)]
    before, after = (np.concatenate(each) for each in zip(*pairs, strict=True))
    return before, _lengths(after["start_deg"] - before["end_deg"])


def _first_to_end(foveations: np.ndarray, time_ms: float, rows: np.ndarray) -> np.ndarray:
    """The index of some viewers' first foveations that end after a time."""
    later = np.flatnonzero(
        (foveations["onset_ms"] + foveations["duration_ms"] > time_ms) & np.isin(foveations["row"], rows)
    )
    return later[np.unique(foveations["row"][later], return_index=True)[1]]


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.linalg.norm(vectors, axis=-1)


def _change(value: float, reference: float) -> float:
    return 100 * (value / reference - 1) if reference else np.nan


def _mean(values: list | np.ndarray) -> float:
    return float(np.mean(values)) if len(values) else np.nan


def _median(values: list | np.ndarray) -> float:
    return float(np.median(values)) if len(values) else np.nan
