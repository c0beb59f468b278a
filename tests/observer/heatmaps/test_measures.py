import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from observer.evaluation.corpus import Corpus, read_corpus
from observer.evaluation.measures.centre_bias import CentreBias
from observer.evaluation.protocol.splits import LeakError
from observer.evaluation.scanpaths import Scanpaths
from observer.fitting.heatmap.holdout import divide
from observer.fitting.heatmap.pictures import Part, Picture, part_of
from observer.fitting.heatmap.scores import score
from observer.fitting.heatmap.steps import draw, independent_steps
from observer.fitting.heatmap.training import loss_parts

FLAT = CentreBias(1e3, 1e3)


def one_picture(trials, xy_deg):
    """40 by 20 degrees."""
    count = len(trials)
    gaze = Scanpaths.from_arrays(trials, 250 * np.arange(count), [200] * count, xy_deg, (40, 20), 250 * count)
    stimuli = pd.DataFrame([{"stimulus": "a", "width_px": 400, "height_px": 200, "duration_ms": 1e6, "px_per_deg": 10}])
    return Part(Corpus(stimuli), [Picture("a", "", np.zeros(0), gaze)])


def test_loss_has_the_published_parts_and_weights():
    # The sigmoid is 3/4 and 1/4, and the target is 1 and 0.
    parts = loss_parts(torch.tensor([[[math.log(3), -math.log(3)]]]), torch.tensor([[[1.0, 0.0]]]))
    wanted = {"bce": math.log(4 / 3), "mse": 1 / 16, "kl": math.log(4 / 3), "loss": 0.7 * math.log(4 / 3) + 0.3 / 16}
    assert {name: part.item() for name, part in parts.items()} == pytest.approx(wanted)


def test_target_is_round_in_degrees():
    density = one_picture([0], [(10, 12)]).pictures[0].blurred(1.5)
    for along, extent_deg, centre_deg in ((density.sum(0), 40, 10), (density.sum(1), 20, 12)):
        at_deg = (np.arange(112) + 0.5) / 112 * extent_deg
        assert along @ at_deg == pytest.approx(centre_deg)
        assert along @ (at_deg - centre_deg) ** 2 == pytest.approx(1.5**2, rel=1e-4)


def test_scores_of_a_map_that_lights_the_fixated_quarter():
    density = np.zeros((112, 112))
    density[:56, 56:] = 1 / 56**2
    network, centre, humans = score(
        "x", one_picture([0, 0], [(30, 5), (25, 2)]), [density], FLAT, 0
    ).pooled.itertuples()
    assert (network.nss, network.auc, network.bits_over_centre) == pytest.approx((3**0.5, 0.875, 2))
    assert centre.bits_over_centre == 0
    assert math.isnan(humans.nss)  # one viewer


def test_no_viewer_is_scored_on_their_own_gaze():
    flat = [np.full((112, 112), 112.0**-2)]
    apart, together = (
        score("x", one_picture([0, 1], places), flat, FLAT, 0).pooled.iloc[2]
        for places in ([(10, 10), (30, 10)], [(10.18, 10.09)] * 2)
    )
    assert apart.bits_over_centre == pytest.approx(math.log2(0.1), abs=1e-3)
    assert together.bits_over_centre == pytest.approx(math.log2(0.9 * 800 / (2 * math.pi) + 0.1), abs=0.01)
    assert apart.cc < 0 and together.cc == pytest.approx(1)


def test_draws_follow_the_map():
    density = np.zeros((112, 112), np.float32)
    density[10, 100], density[90, 3] = 0.25, 0.75
    drawn = (draw(density, 4000, np.random.default_rng(0)) * 112).astype(int)
    cells, counts = np.unique(drawn, return_counts=True, axis=0)
    assert cells.tolist() == [[3, 90], [100, 10]]
    assert counts / 4000 == pytest.approx([0.75, 0.25], abs=0.02)


def test_independent_draws_lose_short_steps():
    # People step 1 degree at a time; two draws from a round Gaussian of SD 2 lie a median of 4 sqrt(ln 2) apart.
    part = one_picture(np.arange(4000) // 100, [(20 + k % 2, 10) for k in range(4000)])
    table = independent_steps(part, [one_picture([0], [(20, 10)]).pictures[0].blurred(2)], 0).table
    assert table.steps.tolist() == [40 * 99] * 3
    assert table.median_deg[:2].tolist() == pytest.approx([1, 4 * math.log(2) ** 0.5], rel=0.04)
    assert table.wasserstein_deg[0] == pytest.approx(0) and table.wasserstein_deg[1] > 2


def test_a_video_s_fixations_go_to_the_frame_on_show(jumping_spot):
    pictures = part_of(read_corpus(jumping_spot), "a test").pictures
    assert [len(picture.gaze) for picture in pictures] == [12] * 4
    for picture in pictures:
        x, y = (picture.xy_share.mean(0) * 224).astype(int)
        assert picture.rgb[y, x].min() > 200


@pytest.mark.parametrize("splits", [None, ["train"] * 16 + ["dev"] * 4, ["train"] * 16 + ["test"] * 4])
@pytest.mark.parametrize("seed", range(3))
def test_missing_splits_are_made_of_whole_groups(spots, splits, seed):
    corpus = read_corpus(spots)
    stimuli = corpus.stimuli.drop(columns="split").assign(group=[f"g{k // 2}" for k in range(20)])
    parts = divide(replace(corpus, stimuli=stimuli.assign(split=splits) if splits else stimuli), "images", seed)
    groups = [set(part.stimuli.group) for part in parts]
    assert all(groups) and sum(map(len, groups)) == len(set.union(*groups)) == 10
    if splits:
        assert groups[1 if splits[-1] == "dev" else 2] == {"g8", "g9"}


def test_published_split_is_balanced_by_viewer_and_spares_the_test(spots):
    train, validation, test = divide(read_corpus(spots), "viewers", 0)
    trials = [set(zip(part.fixations.stimulus, part.fixations.viewer, strict=True)) for part in (train, validation)]
    assert validation.fixations.groupby("viewer").stimulus.nunique().tolist() == [2] * 6  # 15% of 16
    assert len(trials[0]) == 14 * 6 and not trials[0] & trials[1]
    assert set(validation.fixations.stimulus) <= set(train.fixations.stimulus)  # which is the leak
    assert not set(test.stimuli.stimulus) & set(train.stimuli.stimulus)


def test_a_group_on_two_sides_is_refused(spots):
    corpus = read_corpus(spots)
    with pytest.raises(LeakError, match="s00"):
        divide(replace(corpus, stimuli=corpus.stimuli.replace({"group": {"s14": "s00"}})), "images", 0)
