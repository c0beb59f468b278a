import shutil
import tracemalloc

import cv2
import numpy as np
import pandas as pd
import pytest

import observer
from observer.perception import evidence, literal
from observer.perception.cache import entries as cache
from observer.perception.geometry import geometry_of
from observer.perception.networks import Proposals
from observer.perception.video.stimulus import Stimulus
from observer.simulation.clips import Clip, viewing_of

GEOMETRY = geometry_of(320, 180)


def evidence_of(path, model, **extent):
    return Clip("clip", Stimulus(path, **extent), GEOMETRY).evidence(model)


def test_the_key_is_the_content_and_the_extractors_settings(clip, viewer, tmp_path):
    model = viewer()
    evidence_of(clip, model).extract()
    assert not evidence_of(shutil.copy(clip, tmp_path / "renamed.mkv"), model).missing_ticks()
    assert not evidence_of(clip, model.changed({"gate.steepness": 2, "policy.weights.centre": 3})).missing_ticks()
    assert evidence_of(clip, model, start_ms=100).missing_ticks()
    for change in {"perception.keyframe_ms": 700}, {"perception.prompts": ["red"]}:
        assert evidence_of(clip, model.changed(change)).missing_ticks()


def test_an_edited_detector_never_gets_the_old_ones_evidence(clip, viewer):
    def found_at(x):
        def detector(rgb, prompts):
            return Proposals(np.float32([[x, 0.5, 0.1, 0.1]]), np.float32([[1, 0]]))

        model = viewer().changed({"perception.detector": detector})
        return evidence_of(clip, model, end_ms=100).window(0).things["box_deg"][0, 0, 0]

    assert [found_at(x) for x in (0.2, 0.4, 0.6)] == pytest.approx([6, 12, 18])


def test_extraction_resumes_to_identical_evidence(clip, viewer, empty_cache, monkeypatch):
    monkeypatch.setattr(cache, "CHUNK_TICKS", 13)  # between keyframes, and before the cut
    evidence_of(clip, viewer(), end_ms=2600).extract()
    last = max(empty_cache.glob("evidence/*/*.safetensors"))
    in_one_go = last.read_bytes()
    last.unlink()
    evidence_of(clip, viewer(), end_ms=2600).extract()
    assert last.read_bytes() == in_one_go


@pytest.fixture
def film(tmp_path, clip, viewer, write_video, empty_cache):
    """Two minutes whose evidence is that of the short clip over and over, which costs no extraction."""
    path = write_video(tmp_path / "film.mkv", [np.zeros((18, 32, 3), np.uint8)] * 120, fps=1)
    short = evidence_of(clip, viewer())._entry.read(0)

    def repeated(state, first_tick):
        for tick in range(first_tick, 1200):
            own = {name: values[tick % 40] for name, values in short.items()}
            yield own | {"cut_tick": own["cut_tick"] + tick // 40 * 40}

    entry = evidence_of(path, viewer())._entry
    entry.produce = repeated
    entry.extract(0)
    return path


def test_windows_do_not_change_the_gaze_and_memory_does_not_grow(film, viewer, monkeypatch):
    def watched(end):
        tracemalloc.start()
        fixations = observer.watch(film, end=end, viewers=3, model=viewer()).fixations
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return fixations[fixations.onset_ms + fixations.duration_ms < 29_000].reset_index(drop=True), peak_bytes

    one_window, _ = watched(3 * evidence.WINDOW_MS / 1000)
    (several, short_bytes), (many, long_bytes) = watched(50), watched(120)
    pd.testing.assert_frame_equal(several, one_window)
    pd.testing.assert_frame_equal(many, one_window)
    assert long_bytes < 1.15 * short_bytes


@pytest.mark.parametrize("kind", ["npy", "png", "mkv", "folder"])
def test_precomputed_maps_steer_the_gaze(clip, viewer, tmp_path, write_video, kind):
    maps = np.zeros((4, 18, 32), np.uint8)
    maps[:2, 3:6, 22:25] = maps[2:, 12:15, 7:10] = 255
    path = tmp_path / "maps" / f"discs.{'npy' if kind == 'folder' else kind}"
    path.parent.mkdir()
    if kind == "mkv":
        write_video(path, maps[..., None].repeat(3, -1), fps=1)
    else:
        cv2.imwrite(str(path), maps[0]) if kind == "png" else np.save(path, maps)
    model = viewer({"mine": 4}, maps={"mine": path.parent if kind == "folder" else path})
    made = observer.watch(clip, model=model).fixations
    early, late = (made[made.onset_ms.between(*span)] for span in ((600, 1900), (2700, 4000)))
    assert early[["x_px", "y_px"]].median().tolist() == pytest.approx([235, 45], abs=10)
    assert late[["x_px", "y_px"]].median().tolist() == pytest.approx([235, 45] if kind == "png" else [85, 135], abs=10)
    assert early.cue_mine.median() > 5


def test_maps_are_gated_and_must_not_be_log_densities(clip, viewer, tmp_path):
    np.save(path := tmp_path / "flat.npy", np.ones((9, 16)))
    first, corner = np.zeros(1, int), np.zeros((1, 2))
    gated, full = (
        evidence_of(clip, viewer(maps={"flat": path}, percept=route))
        .window(0)
        .perceive(first, np.zeros(1), corner, first, np.zeros_like)
        .maps["flat"][0]
        for route in ("gated", "full")
    )
    assert (full == 1).all() and gated[0, 0] == 1 and (np.diff(gated[0]) < 0).all() and gated[0, -1] < 0.2
    np.save(path, -np.ones((9, 16)))
    with pytest.raises(ValueError, match="not negative"):
        evidence_of(clip, viewer(maps={"flat": path})).extract()
    path.write_bytes(b"")
    with pytest.raises(ValueError, match="damaged"):
        evidence_of(clip, viewer(maps={"flat": path})).extract()


def test_the_literal_route_differs_from_the_full_one_by_its_blur_alone(
    viewer, discs, write_video, tmp_path, monkeypatch
):
    pictures = (discs(red=(0.1 + frame / 40, 0.3), radius=0.02) for frame in range(30))
    shown = Clip("ball", Stimulus(write_video(tmp_path / "ball.mkv", pictures, fps=30)), GEOMETRY)
    monkeypatch.setattr(literal, "foveate", lambda rgb, *_: rgb)
    rows, maps = np.arange(1), []
    for route in "image", "full":
        viewing = viewing_of(shown, viewer(percept=route), 1, seed=0)
        viewing.force(rows, np.array([[15.0, 8.0]]), np.array([700.0]), rows)
        maps.append(viewing.perceive(rows)[0].maps["saliency"])
    np.testing.assert_allclose(*maps, atol=0.01)
