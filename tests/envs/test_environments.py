import copy
import os
import pickle
import subprocess
import sys
import warnings

import cv2
import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import observer
from observer.agents import AgentPolicy, GaussianAgentPolicy
from observer.envs import episodes
from observer.envs.observations import Observations, actions_of
from observer.evaluation.corpus import Corpus, read_corpus

ID = "observer:Viewing-v0"
COLUMNS = ["onset_ms", "duration_ms", "x_px", "y_px"]


def agent(seen):
    """Depends on every part of the observation."""
    mix = sum(part.reshape(len(part), -1).astype(float).mean(1) for part in seen.values())
    return np.c_[np.sin(40 * mix), np.cos(70 * mix)] * 0.8


def play(env, act=agent, **reset):
    """One episode's foveations, and its return."""
    (seen, _), rows, total, done = env.reset(**reset), [], 0, False
    while not done:
        seen, reward, done, truncated, info = env.step(act({key: part[None] for key, part in seen.items()})[0])
        assert seen in env.observation_space and not truncated
        rows.append(info["foveation"])
        total += reward
    return foveations([*rows, info["current"]]), total


def foveations(rows):
    table = pd.DataFrame(rows)[COLUMNS]
    return table[table.duration_ms > 0].to_numpy()


def play_together(envs, viewers, seed):
    """Each of the first viewers' stimulus, foveations and return."""
    (seen, _), rows, totals, finished = envs.reset(seed=seed), {}, {}, {}
    while not set(range(viewers)) <= set(finished):
        seen, rewards, done, _, info = envs.step(agent(seen))
        assert seen in envs.observation_space
        for slot, viewer in enumerate(info["viewer"]):
            totals[viewer] = totals.get(viewer, 0) + rewards[slot]
            for part in ("foveation", "current")[: 1 + done[slot]]:
                rows.setdefault(viewer, []).append({key: info[part][key][slot] for key in COLUMNS})
            if done[slot]:
                finished[viewer] = info["stimulus"][slot], foveations(rows[viewer]), totals[viewer]
    return finished


def of_viewer(watched, viewer, stimulus=None):
    table = watched.fixations
    return table[(table.viewer == f"v{viewer + 1:02d}") & table.stimulus.isin([stimulus or "discs"])][COLUMNS]


@pytest.mark.parametrize(
    "keys", [{"frame": False}, {"frame": (64, 48), "percept": "image"}, {"render_mode": "rgb_array"}]
)
def test_gymnasium_s_checker_passes_without_a_warning(clip, keys):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(ID, stimulus=clip, perception="light", **keys).unwrapped)


def test_one_loop_for_the_single_env_the_vector_env_and_watch(corpus, viewer):
    keys = {"corpus": corpus, "split": "train", "model": viewer(), "frame": (48, 32), "grid": (9, 16), "things": 3}
    env, envs = gymnasium.make(ID, **keys), gymnasium.make_vec(ID, 3, **keys)
    policy = AgentPolicy(agent, env.observation_space)
    watched = observer.watch(corpus, viewers=7, seed=5, model=viewer(), policy=policy)
    together = play_together(envs, 7, seed=5)
    for number in range(7):
        alone, total = play(env, seed=5 if number == 0 else None)
        stimulus, batched, batched_total = together[number]
        np.testing.assert_allclose(batched, alone, rtol=1e-9)
        np.testing.assert_allclose(of_viewer(watched, number, stimulus), alone, atol=0.011)
        assert batched_total == pytest.approx(total)
    assert {together[number][0] for number in range(7)} > {together[0][0]}


def test_the_project_s_own_policy_plays_as_it_does_in_watch(clip, viewer):
    model = viewer()
    env, policy = gymnasium.make(ID, stimulus=clip, model=model, frame=False), model.policy()

    def act(_):
        viewing = env.unwrapped.viewing
        percept, eye = viewing.perceive(np.array([0]))
        if eye.step[0] == 0:
            policy.reset(viewing.viewers, model.motor)
        return actions_of(policy.act(percept, eye).targets_deg, eye.size_deg)

    played, _ = play(env, act, seed=3, options={"viewer": 4})
    np.testing.assert_allclose(of_viewer(observer.watch(clip, viewers=5, seed=3, model=model), 4), played, atol=0.011)


def test_long_clips_and_forgotten_clips_change_nothing(tmp_path, write_video, discs, corpus, viewer, monkeypatch):
    long = write_video(tmp_path / "long.mkv", (discs(second, size_px=(96, 54)) for second in range(31)), fps=1)
    keys = {"stimulus": long, "model": viewer(), "frame": False}
    together = play_together(gymnasium.make_vec(ID, 3, **keys), 3, seed=1)
    np.testing.assert_allclose(together[2][1], play(gymnasium.make(ID, **keys), seed=1, options={"viewer": 2})[0])
    keys = {"corpus": corpus, "model": viewer(), "frame": False}
    held = play_together(gymnasium.make_vec(ID, 2, **keys), 6, seed=1)
    monkeypatch.setattr(episodes, "HELD_CLIPS", 1)
    assert data_equivalence(held, play_together(gymnasium.make_vec(ID, 2, **keys), 6, seed=1))


def test_nothing_of_an_unadmitted_thing_is_in_the_observation_or_info(clip, viewer):
    """A speck in the far corner is put first among the evidence's things; the control makes it large."""

    def first_step(width_deg=None):
        env = gymnasium.make(ID, stimulus=clip, model=viewer(), width_deg=60).unwrapped
        env.reset(seed=0)
        window = env.viewing.window(np.array([0]))
        if width_deg:
            window.things[:], window._optics[:] = np.roll(window.things, 1, 1), np.roll(window._optics, 1, 2)
            speck = window.things[:, 0]
            speck["track"], speck["score"], speck["label"], speck["box_deg"] = 77, 0.9, 1, (59, 1, width_deg, width_deg)
            window._optics[:, :, 0] = np.array([59, 1, width_deg, 1, 99, 77, 0])[:, None]
        return env.reset(seed=0), env.step(np.array([-0.5, 0.5]))

    assert first_step()[0][0]["things"][:, 0].sum() >= 1
    assert data_equivalence(first_step(), first_step(0.001), exact=True)
    assert not data_equivalence(first_step(), first_step(15), exact=True)


def test_observations_say_where_things_are(clip, viewer):
    env = gymnasium.make(ID, stimulus=clip, model=viewer(percept="full"), grid=(9, 16))
    seen, _ = env.reset(seed=0)
    names = env.unwrapped.observation_names
    things = pd.DataFrame(seen["things"], columns=names["things"])
    assert things.present.sum() == 2 and not things[2:].to_numpy().any()
    np.testing.assert_allclose(things[things.blue == 1][["x", "y", "width"]], [[0.6, 0.4, 0.2]], atol=0.04)
    assert (len(names["maps"]), len(names["state"])) == (len(seen["maps"]), len(seen["state"]))
    fine = gymnasium.make(ID, stimulus=clip, model=viewer(percept="full")).reset(seed=0)[0]["maps"]
    np.testing.assert_allclose(np.expm1(seen["maps"]), np.expm1(fine).reshape(-1, 9, 4, 16, 4).mean((2, 4)), atol=1e-4)


def test_the_frame_is_sharp_only_at_the_gaze(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (360, 640, 3), np.uint8)
    cv2.imwrite(str(tmp_path / "noise.png"), noise[..., ::-1])
    env = gymnasium.make(
        ID, stimulus=tmp_path / "noise.png", perception="light", px_per_deg=40, render_mode="rgb_array"
    )
    env.reset(seed=0)
    seen = env.step(np.array([-0.7, 0.0]))[0]
    x, y = ((seen["gaze"] + 1) / 2 * (640, 360)).astype(int)
    assert abs(x - 96) < 40
    np.testing.assert_array_equal(seen["frame"][y - 5 : y + 5, x - 5 : x + 5], noise[y - 5 : y + 5, x - 5 : x + 5])
    assert seen["frame"][:, 560:].std() < noise.std() / 3
    assert (env.render()[y, x + 40] == 255).all()


def test_reward_is_the_rate_integrated_over_the_foveations(clip):
    keys = {"stimulus": clip, "perception": "light", "frame": False}
    made, total = play(gymnasium.make(ID, reward=lambda name, time_ms, gaze_deg: time_ms, **keys), seed=0)
    assert total == pytest.approx((made[:, 1] / 1000 * (made[:, 0] + made[:, 1] / 2)).sum())
    assert play(gymnasium.make(ID, **keys), seed=0)[1] == 0


def test_agreement_pays_for_time_with_the_people_and_not_for_short_fixations(corpus):
    source = read_corpus(corpus).select(stimuli=["c0"])
    rows = [("c0", name, 0, 1500, 80.0, 90.0) for name in "ab"]
    rows += [("c0", name, 1530, 1470, 240.0, 90.0) for name in "ab"]
    people = Corpus(source.stimuli, pd.DataFrame(rows, columns=["stimulus", "viewer", *COLUMNS]), root=corpus)

    def earned(x, tempo=0.0):
        motor = {"timing": {"tempo": {"constant": tempo}}}
        env = gymnasium.make(ID, corpus=people, perception="light", frame=False, motor=motor)
        return np.mean([play(env, lambda seen: [(x, 0)], seed=seed)[1] for seed in range(6)])

    peak = np.log2(1 + 20 * 11.25 / (2 * np.pi))  # a 1 degree kernel on a 20 by 11.25 degree picture
    assert earned(0.5) == pytest.approx(1.5 * peak, rel=0.2)
    assert earned(0) < 0.1
    assert earned(0.5, tempo=-1) < earned(0.5) < 1.5 * peak


def test_a_corpus_leaves_out_its_test_split_and_mixes_shapes(corpus, tmp_path, discs):
    keys = {"perception": "light", "reward": lambda name, time_ms, gaze_deg: 0 * time_ms}
    envs = gymnasium.make_vec(ID, 40, corpus=corpus, frame=False, **keys)
    assert set(envs.reset(seed=0)[1]["stimulus"]) == {"c0", "c1", "c2", "c3"}
    assert set(envs.reset(options={"stimulus": "c1"})[1]["stimulus"]) == {"c1"}
    sizes = {"tall": (90, 160), "wide": (200, 100)}
    for name, size in sizes.items():
        cv2.imwrite(str(tmp_path / f"{name}.png"), discs(size_px=size))
    rows = [(name, f"{name}.png", *size, 10, 8) for name, size in sizes.items()]
    stimuli = pd.DataFrame(rows, columns=["stimulus", "file", "width_px", "height_px", "duration_ms", "px_per_deg"])
    envs = gymnasium.make_vec(ID, 6, corpus=Corpus(stimuli, root=tmp_path), **keys)
    finished = play_together(envs, 12, seed=0)  # each clip ends before the first choice
    assert {name for name, _, _ in finished.values()} == set(sizes)
    assert all(made[:, :2].tolist() == [[0, 10]] for _, made, _ in finished.values())
    assert envs.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.NEXT_STEP


def test_gymnasium_s_vector_wrappers_work(corpus):
    envs = gymnasium.make_vec(ID, 2, corpus=corpus, perception="light", frame=False, render_mode="rgb_array")
    envs = gymnasium.wrappers.vector.DictInfoToList(gymnasium.wrappers.vector.RecordEpisodeStatistics(envs))
    envs.reset(seed=0)
    infos = [info for _ in range(30) for info in envs.step(np.zeros((2, 2)))[4]]
    assert any("episode" in info for info in infos) and all(set(info["foveation"]) == set(COLUMNS) for info in infos)
    assert [picture.shape for picture in envs.render()] == [(180, 320, 3)] * 2


def test_an_agent_is_scored_by_evaluate(corpus, viewer, tmp_path):
    space = gymnasium.make(ID, corpus=corpus, model=viewer(), frame=False).observation_space

    def scores(policy, **keys):
        return observer.evaluate(corpus, split="dev", viewers=8, model=viewer(), policy=policy, **keys).scores

    def follow(seen):
        return seen["things"][:, 0, 3:5]

    def corner(seen):
        return np.ones((len(seen["gaze"]), 2))

    exact = scores(AgentPolicy(follow, space), out=tmp_path / "exact")
    assert exact.prediction["fixations"] == 0 and "gives no density" in (tmp_path / "exact/report.html").read_text()
    assert exact.generation["audience_bits"] > scores(AgentPolicy(corner, space)).generation["audience_bits"] + 0.5
    assert scores(GaussianAgentPolicy(corner, space, 1e3)).prediction["bits_over_uniform"] == pytest.approx(0, abs=0.1)
    with pytest.raises(ValueError, match="trained on things"):
        observer.watch(corpus, perception="light", policy=AgentPolicy(follow, space))


@pytest.mark.parametrize("shape", [(32, 48, 3), (3, 32, 48)])
def test_a_frame_s_size_is_read_with_channels_first_or_last(shape):
    assert Observations.like(gymnasium.spaces.Dict(frame=gymnasium.spaces.Box(0, 1, shape))).frame_px == (48, 32)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"frame": 64}, "frame must be a list"),
        ({"grid": (0, 4)}, "grid.1 must be a whole number"),
        ({"split": "train"}, "give corpus="),
        ({"reward": "humans"}, "reward must be a function"),
        ({"px_per_deg": -1}, "px_per_deg must be"),
        ({"farme": False}, "unknown key 'farme'"),
    ],
)
def test_bad_keys_are_named(clip, keys, message):
    with pytest.raises(ValueError, match=message):
        gymnasium.make(ID, stimulus=clip, perception="light", **keys)


def test_bad_steps_are_refused(clip):
    env = gymnasium.make(ID, stimulus=clip, perception="light", frame=False)
    env.reset(seed=0)
    for action in ([np.nan, 0], [0, 0, 0], 3):
        with pytest.raises(ValueError, match="two finite numbers"):
            env.unwrapped.step(action)
    play(env)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(np.zeros(2))
    with pytest.raises(ValueError, match="over the limit"):
        gymnasium.make_vec(ID, 10_000, stimulus=clip, perception="light")


@pytest.mark.parametrize("first", ["import gymnasium, observer", "import observer.motor"])
def test_registration_in_either_order(first):
    code = f"{first}; import gymnasium; assert gymnasium.spec('Viewing-v0').vector_entry_point"
    subprocess.run([sys.executable, "-W", "error", "-c", code], check=True)


PARALLEL = """
import gc, gymnasium, numpy as np, observer, os, sys
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv

ID, keys = "observer:Viewing-v0", {"stimulus": sys.argv[1], "perception": "light", "frame": (32, 18)}

def gaze(envs):
    envs.reset(seed=[3, 4])
    seen = [envs.step(np.full((2, 2), step / 9, np.float32))[0] for step in range(3)][-1]
    envs.close()
    return {key: part.tolist() for key, part in seen.items()}

gc.disable()
forgotten = gymnasium.make(ID, **keys)
os.register_at_fork(after_in_child=gc.collect)
forgotten.reset()
forgotten.cycle = forgotten
del forgotten
runs = [gaze(gymnasium.make_vec(ID, 2, mode, **keys)) for mode in ("sync", "async", "async", "vector_entry_point")]
assert all(run == runs[0] for run in runs)
for _ in range(2):
    envs = make_vec_env(ID, 2, env_kwargs=keys, vec_env_cls=SubprocVecEnv, vec_env_kwargs={"start_method": "fork"})
    envs.reset()
    assert envs.step(np.zeros((2, 2)))[0]["frame"].any()
    envs.close()
"""


def test_environments_in_other_processes_match_those_in_one(tmp_path, write_video, discs):
    clip = write_video(tmp_path / "a.mp4", map(discs, np.arange(0, 3, 0.1)), codec="libx264", pix_fmt="yuv420p")
    threads = {name: value for name, value in os.environ.items() if "THREADS" not in name}
    subprocess.run([sys.executable, "-c", PARALLEL, clip], check=True, timeout=120, env=threads)


def test_reset_mask_and_step_limits_work_as_in_gymnasiums_own(clip):
    keys = {"stimulus": clip, "perception": "light", "frame": False, "max_episode_steps": 3}
    histories = []
    for mode in ("sync", "vector_entry_point"):
        envs = gymnasium.make_vec(ID, 3, mode, **keys)
        history = [envs.reset(seed=[5, 5, 7])[0]]
        for step in range(8):
            history.append(envs.step(np.full((3, 2), step / 9, np.float32))[:4])
            if step == 1:
                history.append(envs.reset(seed=[0, 9, 0], options={"reset_mask": np.array([False, True, False])})[0])
        histories.append(history)
    assert data_equivalence(*histories)
    assert histories[1][4][3].tolist() == [True, False, True]


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_a_copy_goes_on_as_the_original_does(corpus, make, copied):
    env = make(ID, corpus=corpus, perception="light", frame=(32, 18))
    env.reset(seed=0)
    action = np.full(env.action_space.shape, 0.3, np.float32)
    env.step(action)
    twin = copied(env)
    assert data_equivalence([twin.step(action)[:4] for _ in range(3)], [env.step(action)[:4] for _ in range(3)])
