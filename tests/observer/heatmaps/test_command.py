import hashlib
import inspect
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
import yaml
from safetensors.torch import load_file

from observer import heatmap, load_model
from observer.evaluation.corpus import read_corpus
from observer.perception.features.unet import Encoder
from observer.perception.heatmap import Heatmap

MEASURES = ["nss", "auc", "cc", "kl", "bits_over_centre"]


def few(spots):
    return read_corpus(spots).select(stimuli=["s00", "s01", "s14", "s16"])


def test_it_learns_what_the_centre_bias_cannot(trained):
    scores = trained.scores.set_index(["part", "predictor"]).loc["test"]
    assert scores.nss["network"] > scores.nss["centre bias"] + 3
    assert scores.bits_over_centre["network"] > 2
    assert trained.steps.median_deg[1] > 2 * trained.steps.median_deg[0]


def test_the_rate_decays_as_a_cosine_and_validation_chooses_the_epoch(trained):
    table = trained.epochs[trained.epochs.part == "validation"]
    assert table.learning_rate.tolist() == pytest.approx(0.0005 * (1 + np.cos(np.pi * np.arange(6) / 6)))
    assert table.loss[table.chosen].tolist() == [table.loss.min()]


def test_weights_record_their_stimuli_and_leave_out_a_frozen_encoder(trained, spots, tiny_encoder):
    record = Heatmap(trained.out).record
    hashes = [hashlib.sha256((spots / f"s{k:02}.png").read_bytes()).hexdigest() for k in range(16)]
    assert (record.trained_on, record.encoder.name) == (sorted(hashes), tiny_encoder)
    assert all(name.startswith("decoder.") for name in load_file(trained.out / "heatmap.safetensors"))


def test_saved_weights_score_as_they_did(trained, spots):
    again = heatmap(spots, weights=trained.out).scores
    assert again[MEASURES].to_numpy() == pytest.approx(trained.scores[MEASURES][:3].to_numpy(), abs=0.01)
    unsplit = replace(corpus := read_corpus(spots), stimuli=corpus.stimuli.drop(columns="split"))
    assert set(heatmap(unsplit, weights=trained.out).stimuli.stimulus) == {"s16", "s17", "s18", "s19"}


def test_test_gaze_changes_no_weight_and_the_frozen_encoder_runs_once(spots, tiny_encoder, monkeypatch):
    first, corpus, calls = heatmap(few(spots), encoder=tiny_encoder, epochs=2), few(spots), []
    forward = Encoder.forward
    monkeypatch.setattr(Encoder, "forward", lambda self, pixels: calls.append(1) or forward(self, pixels))
    moved = corpus.fixations.assign(x_px=lambda table: table.x_px.mask(table.stimulus == "s16", 320 - table.x_px))
    second = heatmap(replace(corpus, fixations=moved), encoder=tiny_encoder, epochs=2)
    pd.testing.assert_frame_equal(first.epochs, second.epochs)
    assert first.scores.nss[0] != second.scores.nss[0]
    assert len(calls) == 1  # the probe of its shapes


def test_the_encoder_learns_after_its_frozen_epochs(spots, tiny_encoder, tmp_path):
    result = heatmap(few(spots), encoder=tiny_encoder, epochs=2, frozen_epochs=1, holdout="viewers", out=tmp_path)
    assert result.epochs.encoder.tolist() == ["frozen", "frozen", "tuned", "tuned"]
    assert Heatmap(tmp_path).record.encoder_digest != Encoder(tiny_encoder).digest()
    assert heatmap(few(spots), weights=tmp_path).scores.nss[0] == pytest.approx(result.scores.nss[0])
    assert "also trained on" in result.summary()


def test_mobilenet_v2_from_random_weights(spots, tmp_path):
    result = heatmap(few(spots), encoder="mobilenet_v2", pretrained=False, epochs=2, frozen_epochs=1, out=tmp_path)
    network = Heatmap(tmp_path)
    assert network.record.shapes == [[1280, 7], [96, 14], [32, 28], [24, 56]]
    assert load_file(network.path)["decoder.skips.0.spread"].mean() > 0.05  # the signal reaches the last layer
    assert result.epochs.loss[3] < result.epochs.loss[1]
    assert heatmap(few(spots), weights=tmp_path).scores.kl[0] == pytest.approx(result.scores.kl[0], abs=0.01)


def test_another_encoder_under_the_same_name_is_refused(trained, spots, monkeypatch):
    build = Encoder.__init__

    def altered(self, *name):
        build(self, *name)
        torch.nn.init.zeros_(next(self.parameters()))

    monkeypatch.setattr(Encoder, "__init__", altered)
    with pytest.raises(ValueError, match="is not the encoder that"):
        heatmap(spots / "s00.png", weights=trained.out)


def test_maps_of_an_image_and_a_video(cli, trained, spots, jumping_spot, tmp_path):
    code, said, _ = cli("heatmap", spots / "s19.png", jumping_spot / "jump.mp4", f"weights={trained.out}", "out=made")
    assert code == 0 and "2 files" in said
    assert np.load(tmp_path / "made/maps/s19.npy").sum() == pytest.approx(1, abs=1e-4)
    peaks = [np.unravel_index(one.argmax(), (112, 112)) for one in np.load(tmp_path / "made/maps/jump.npy")]
    assert np.array(peaks) == pytest.approx(np.array([(28, 21)] * 2 + [(77, 87)] * 2), abs=10)


def test_as_a_cue_it_draws_the_viewer_to_the_spot(cli, trained, spots, tmp_path):
    spot, near = read_corpus(spots).select(stimuli="s19").fixations[["x_px", "y_px"]].mean(), {}
    others = [f"policy.weights.{name}=0" for name in ("saliency", "interest", "centre")]
    others += ["policy=base", "motor=base"]  # so that no refit of the shipped viewer changes this test
    for weight in (0, 2):
        keys = ["+cue=heatmap", f"maps.heatmap.path={trained.out}", f"policy.weights.heatmap={weight}", *others]
        code, _, error = cli("watch", spots / "s19.png", "perception=light", "report=false", f"out={weight}", *keys)
        assert (code, error) == (0, "")
        places = read_corpus(tmp_path / str(weight)).fixations[["x_px", "y_px"]]
        near[weight] = (np.linalg.norm(places - spot, axis=1) < 30).mean()
    assert near[2] > near[0] + 0.3


def test_a_viewer_knows_what_its_cue_was_trained_on(trained):
    cue = {"_target_": "observer.perception.heatmap.HeatmapCue", "path": str(trained.out)}
    model = load_model(perception="light", maps={"heatmap": cue}, policy={"weights": {"heatmap": 1}})
    assert model.trained_on >= set(Heatmap(trained.out).record.trained_on)


def test_report_opens(trained, open_page):
    page = open_page(trained.out / "report.html")
    assert page.locator("img").count() == 3
    assert "human against human" in page.inner_text("body")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("{spots}/s00.png", "needs weights="),
        ("{spots} weights={weights} split=dev", "were trained on 's14'"),
        ("{spots} weights={weights} epochs=3", "epochs is for training"),
        ("{spots} weights={spots}/stimuli.csv", "does not hold weights"),
        ("{spots}/s00.png s00.jpg weights={weights}", "two files are named s00"),
        ("{spots} encoder={spots}", "could not download or load"),
        ("{spots} holdout=people", "holdout must be one of"),
        ("{spots} where=stimulus=s00", "at least 3 scene groups"),
    ],
)
def test_bad_input_names_its_cause(cli, trained, spots, tmp_path, arguments, cause):
    code, _, error = cli("heatmap", *(word.format(spots=spots, weights=trained.out) for word in arguments.split()))
    assert code == 1 and cause in error and error.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_a_copy_of_a_test_picture_in_training_is_refused(spots, tmp_path):
    shutil.copytree(spots, tmp_path / "copy")
    shutil.copy(spots / "s00.png", tmp_path / "copy/s19.png")
    with pytest.raises(ValueError, match="s19 is held out, but s00 is the same file"):
        heatmap(tmp_path / "copy")


def test_the_shell_and_the_function_share_their_defaults(cli):
    given = inspect.signature(heatmap).parameters.values()
    shown = yaml.safe_load(cli("heatmap", "--cfg", "job")[1])
    assert {one.name: one.default for one in given if one.kind == one.KEYWORD_ONLY} == shown
