from dataclasses import replace

import av
import numpy as np
import pytest

from observer.envs.scenes import builtin_clip, export, false_belief, frames, render
from observer.envs.scenes.script import Curve, Shot


def frame(script, time_ms):
    return next(frames(script, [time_ms]))


def decode(path):
    with av.open(str(path)) as container:
        return [(picture.time, picture.to_ndarray(format="rgb24")) for picture in container.decode(video=0)]


def test_a_curve_rests_then_eases():
    curve = Curve(10)
    curve.move(100, 200, 30)
    assert [curve(t)[0] for t in (0, 100, 125, 150, 200, 900)] == [10, 10, 13.125, 20, 30, 30]
    with pytest.raises(ValueError, match="must follow"):
        curve.move(150, 300, 0)


@pytest.mark.parametrize("time_ms", [400, 7900])
def test_the_ball_is_drawn_in_its_box(time_ms):
    script = false_belief()
    red, green, blue = frame(script, time_ms).astype(int).transpose(2, 0, 1)
    rows, columns = np.nonzero((red > 120) & (green < 88) & (blue < 88) & (red > 2.6 * green))
    drawn = columns.min(), rows.min(), columns.max(), rows.max()
    assert script.boxes(time_ms)["object"] == pytest.approx(drawn, abs=5)


@pytest.mark.parametrize("seed", range(6))
def test_the_object_vanishes_into_the_place_that_each_event_names(seed):
    script = false_belief(seed)
    table = script.box_table()
    toy = table[table.entity == "object"].dropna()
    for event in [event for event in script.events if event.place]:
        last = toy[toy.time_ms <= event.end_ms].iloc[-1]
        left, _, right, _ = script.boxes(last.time_ms)[event.place]
        assert left < last.left_px < last.right_px < right
        assert "object" not in script.boxes(event.end_ms)


def test_the_owner_misses_the_move_and_only_one_edit_shows_it():
    for edit in ("seen", "unseen"):
        (move,) = [event for event in false_belief(3, edit).events if event.name == "move"]
        assert (move.witnesses, move.shown) == (("mover",), edit == "seen")
    seen, unseen = false_belief(3).box_table().dropna(), false_belief(3, "unseen").box_table().dropna()
    assert "owner" not in set(seen[seen.time_ms.between(4400, 9960)].entity)
    assert unseen[unseen.entity == "object"].time_ms.max() < 3000


def test_mirroring_mirrors_pixels_and_boxes():
    plain, mirrored = false_belief(2, width_px=320), false_belief(2, mirrored=True, width_px=320)
    assert np.array_equal(frame(plain, 600)[:, ::-1], frame(mirrored, 600))
    for name, (left, top, right, bottom) in plain.boxes(600).items():
        assert mirrored.boxes(600)[name] == pytest.approx((320 - right, top, 320 - left, bottom))


def test_seeds_vary_the_cast_and_the_side():
    scripts = [false_belief(seed) for seed in range(24)]
    assert len({script.actors["room"][0].look for script in scripts}) > 20
    assert {script.containers[0].x < script.containers[1].x for script in scripts} == {True, False}
    assert len({script.labels["object"] for script in scripts}) == 4
    assert np.array_equal(frame(false_belief(5, width_px=160), 0), frame(false_belief(5, width_px=160), 0))


def test_two_edits_export_the_same_last_scene(tmp_path):
    tails = []
    for edit, start_ms in (("seen", 10_000), ("unseen", 6400)):
        script = false_belief(1, edit, cutaway_ms=2000, width_px=160)
        assert script.windows_ms["shared"] == (start_ms, start_ms + 5600)
        before, last = script.shots[-2:]
        shots = [replace(before, start_ms=before.end_ms - 200), replace(last, end_ms=last.start_ms + 600)]
        decoded = decode(export(replace(script, shots=shots), tmp_path / f"{edit}.mp4"))
        assert [time for time, _ in decoded] == pytest.approx(np.arange(20) * 0.04)
        tails.append([picture for _, picture in decoded[5:]])
    assert np.array_equal(*tails)


def test_the_builtin_clip_is_drawn_once_and_never_left_half_written(tmp_path, monkeypatch):
    monkeypatch.setattr(render, "false_belief", lambda: replace(false_belief(width_px=160), shots=[Shot(0, 120)]))
    with monkeypatch.context() as patch:
        patch.setattr(render, "frames", lambda script: frames(script, [0]))  # stops early
        with pytest.raises(ValueError, match="shorter"):
            builtin_clip(tmp_path)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    path = builtin_clip(tmp_path)
    monkeypatch.setattr(render, "export", None)
    assert builtin_clip(tmp_path) == path
    assert len(decode(path)) == 3
