import json

import pytest
from safetensors.numpy import save

import observer
from observer.config.parameters import read_parameters, write_parameters
from observer.perception.features.readout import Readout


def light(**settings):
    return observer.load_model(perception="light", **settings)


def weights(model):
    return model.settings["policy"]["weights"]


@pytest.fixture
def params(tmp_path):
    def write(text):
        (tmp_path / "params.yaml").write_text(text)
        return tmp_path / "params.yaml"

    return write


def test_a_parameter_file_gives_back_the_model(tmp_path):
    fitted = light().changed({"policy.weights.centre": 1e-5, "motor.clock.timer_ms": 222, "trained_on": ["abc"]})
    write_parameters(tmp_path / "params.yaml", fitted.settings)
    known = sorted(["abc", *light().settings["trained_on"]])
    assert light(params=tmp_path).settings == fitted.settings | {"params": tmp_path, "trained_on": known}
    with pytest.raises(ValueError, match="was fitted for"):
        light(params=tmp_path, motor="independent")
    with pytest.raises(ValueError, match="'readout': False"):
        observer.load_model(params=tmp_path)


def test_a_file_that_is_silent_on_the_read_out_opens(params):
    path = params("fitted_for: {fusion: product, clock: Crisp}\nmotor: {prior: {terms: {long: {interest: 2}}}}\n")
    assert observer.load_model(params=path).motor.prior.terms["long"]["interest"] == 2


def test_explicit_keys_win_over_the_file(params):
    path = params("policy:\n  weights: {centre: 7, saliency: 1e-3}\n")
    model = light(params=path, policy={"weights": {"centre": 2}})
    assert (weights(model)["centre"], weights(model)["saliency"]) == (2, 0.001)


def test_a_few_numbers_do_not_hide_what_the_rest_were_fitted_to(params):
    settings = light(trained_on=["shipped"]).settings
    assert read_parameters(params("gate: {}\ntrained_on: [own]"), settings)["trained_on"] == ["own", "shipped"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("motor: {clock: {_target_: builtins.print}}", "only the numbers"),
        ("motor: {clock: {_target_: 3}}", "only the numbers"),
        ("policy: {weights: {centre: {_target_: builtins.print}}}", "only the numbers"),
        ("policy: {weights: {centre: '${oc.env:HOME}'}}", "only the numbers"),
        ("perception: {keyframe_ms: 100}", "only the numbers"),
        ("motor: !!python/object/apply:builtins.print [ran]", "not valid YAML"),
        ("motor: &a {clock: *a}", "aliases"),
        ("policy: {weights: {centre: .nan}}", "centre must be a number"),
        ("policy: {weights: {center: 1}}", "did you mean 'policy.weights.centre'"),
        ("trained_on: 3", "list of hashes"),
        ("format_version: 99", "format version 99"),
        ("", "not a parameter file"),
    ],
)
def test_a_parameter_file_holds_only_numbers_and_runs_nothing(params, capsys, text, cause):
    with pytest.raises(ValueError, match=cause):
        light(params=params(text))
    assert not capsys.readouterr().out


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("policy.weights.centre", -1, "at least 0"),
        ("policy.weights.centre", [1, 2], "must be a number"),
        ("policy.weights", 3, "group of settings"),
        ("policy.motor_prior", "no", "true or false"),
        ("policy.fusion", "sum", "product, mixture"),
        ("policy.modulation.center.onset", 1, "did you mean 'policy.modulation.centre'"),
        ("policy.cues.centre.spread", "wide", "must be a number above 0"),
        ("motor.clock.timer_steps", 2.5, "whole number"),
        ("motor.prior.amplitude", 3, "must be a list"),
        ("motor.timing.slowing", 5000, "at most 5"),
        ("motor.timing.jolted_by_cuts", "maybe", "true or false"),
        ("gate", 3, "group of settings"),
        ("gate.steepness", 0, "above 0"),
        ("maps", "folder", "group of settings"),
        ("perception.flow", None, "group of settings"),
        ("perception.keyframe_ms", float("nan"), "must be a number"),
        ("prompts", "a ball", "need a vision-language model"),
        ("percept", "blurred", "gated, full, image"),
    ],
)
def test_a_bad_setting_fails_at_once(key, value, cause):
    with pytest.raises(ValueError, match=cause):
        light(**{key: value})


def test_prompts_turn_semantics_up_unless_it_was_set():
    plain = {"perception.readout": None}
    assert weights(observer.load_model(prompts="a ball", prompted_weight=3, **plain))["semantics"] == 3
    own = observer.load_model(prompts=["a ball", "a dog"], policy={"weights": {"semantics": 0.2}}, **plain)
    assert weights(own)["semantics"] == 0.2 and own.perception.extractor.prompts == ("a ball", "a dog")


def test_changing_a_model_leaves_the_shipped_one_alone():
    before = dict(weights(light()))
    assert weights(light().changed({"policy.weights.centre": 9}))["centre"] == 9
    assert weights(light()) == before


def test_a_fitted_rule_takes_no_terms_from_the_shipped_viewer(params):
    rule, shipped = "motor: {timing: {tempo: {constant: 0.1}}}\n", observer.load_model(perception="light").motor
    fitted, typed = (
        observer.load_model(perception="light", params=params(head + rule)).motor
        for head in ("fitted_for: {clock: Crisp}\n", "")
    )
    assert {name: value for name, value in fitted.timing.tempo.items() if value} == {"constant": 0.1}
    assert fitted.prior.terms == shipped.prior.terms
    assert typed.timing.tempo == shipped.timing.tempo | {"constant": 0.1}


def test_a_cue_that_was_fitted_without_modulation_gets_none(params):
    path = params("fitted_for: {clock: Crisp}\npolicy: {modulation: {centre: {onset: 1}}}\n")
    modulation = observer.load_model(perception="light", params=path).settings["policy"]["modulation"]
    used = {(cue, name): value for cue, rule in modulation.items() for name, value in rule.items() if value}
    assert used == {("centre", "onset"): 1}


@pytest.mark.parametrize("named_in", ["params.yaml", "run.json"])
def test_parameters_fitted_with_another_read_out_are_refused(tmp_path, named_in):
    shipped = observer.load_model()
    write_parameters(path := tmp_path / "params.yaml", shipped.settings)
    assert observer.load_model(params=path).motor.timing == shipped.motor.timing
    own = shipped.perception.extractor.readout.fingerprint
    path.write_text(path.read_text().replace(own, "other" if named_in == "params.yaml" else "null"))
    if named_in == "run.json":  # as release 0.1 recorded it
        path.write_text(path.read_text().replace(", readout_sha256: null", ""))
        (tmp_path / "run.json").write_text('{"models": {"readout": "other"}}')
    with pytest.raises(ValueError, match="fitted with another read-out"):
        observer.load_model(params=path)


def test_a_bundle_brings_its_read_out(tmp_path):
    other = Readout()
    facts = {"trained_on": "[]", "networks": json.dumps(other.networks)}
    (tmp_path / "readout.safetensors").write_bytes(save(other.weights, facts))
    fitted = observer.load_model(**{"perception.readout.path": str(tmp_path)})
    write_parameters(tmp_path / "params.yaml", fitted.settings)
    assert observer.load_model(params=tmp_path).perception.extractor.readout.trained_on == []
    (tmp_path / "readout.safetensors").unlink()
    with pytest.raises(ValueError, match=r"keep its readout\.safetensors beside it"):
        observer.load_model(params=tmp_path)


def test_a_file_from_release_0_1_gets_that_viewers_read_out_and_built_in_numbers(tmp_path):
    head = "format_version: 1\nfitted_for: {fusion: product, clock: Crisp, readout: true}\n"
    (path := tmp_path / "params.yaml").write_text(head + "motor: {prior: {terms: {long: {first: -3}}}}")
    with pytest.warns(UserWarning, match="before the cues movers, onsets, reading"):
        model = observer.load_model(params=path)
    assert model.perception.extractor.readout.fingerprint.startswith("bd48dea3177a")
    assert model.settings["policy"]["roaming"] == {"share": 0.2, "factor": 0.2, "spell_ms": 1000}
    assert model.motor.prior.terms["long"]["flat"] == 0 and model.motor.prior.terms["long"]["first"] == -3
