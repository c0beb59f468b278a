"""Each command's settings, with their types, bounds, defaults and help.

This one schema serves the command line, `--help` and the Python functions. A setting whose type includes `Path`
names a file to be read. This module imports nothing slow, because `--help` reads it.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from observer.support.schema import Setting, checked, unknown_key

MOST_VIEWERS = 100_000
COMMANDS: dict[str, type[Settings]] = {}
Names = str | Sequence[str] | None
File = str | Path | None
Size = str | float | Sequence[float] | None
Objective = Literal["prediction", "generation", "both"]
ObjectOrText = Any  # text on the command line; from Python also an object, such as a table or a policy


class Key(NamedTuple):
    annotation: Any
    default: Any


class Settings:
    """A subclass that is given a `command` is that command's schema, and its docstring says what the command does."""

    command: ClassVar[str]
    function: ClassVar[str]
    paths: ClassVar[str]
    positional: ClassVar[str] = ""  # a setting that Python may give after the paths, without its name
    unrecorded: ClassVar[tuple[str, ...]] = ()  # what may name a person, and so stays out of run.json
    merged: ClassVar[tuple[str, ...]] = ()  # result files in which the command keeps the user's edits

    def __init_subclass__(cls, command: str = "", paths: str = "", function: str = "") -> None:
        if command:
            cls.command, cls.paths, cls.function, COMMANDS[command] = command, paths, function or command, cls

    def __init__(self, **given: Any) -> None:
        keys = self.keys()
        if unknown := [name for name in given if name not in keys]:
            raise unknown_key(unknown[0], keys)
        vars(self).update({name: key.default for name, key in keys.items()})
        vars(self).update({name: checked(name, keys[name].annotation, value) for name, value in given.items()})

    @classmethod
    def keys(cls) -> dict[str, Key]:
        """The class's own settings, then those that it inherits."""
        keys: dict[str, Key] = {}
        for owner in cls.__mro__[:-2]:
            for name, annotation in owner.__annotations__.items():
                keys.setdefault(name, Key(annotation, getattr(cls, name)))
        return keys


class Viewer(Settings):
    """The viewer's top-level settings. Those under motor, policy, perception and gate are their classes' arguments."""

    prompts: Annotated[Names, Setting('what the viewer looks for, such as prompts="a ball, a dog"')] = None
    prompted_weight: Annotated[float, Setting("the weight of semantics when prompts are given", 0)] = 1.5
    percept: Annotated[Literal["gated", "full", "image"], Setting("gated, full (no constraint) or image")] = "gated"
    maps: Annotated[
        Mapping[str, File | ObjectOrText], Setting("precomputed maps: +maps.NAME=FOLDER +policy.weights.NAME=1")
    ] = {}
    params: Annotated[File, Setting("a params.yaml from `observer fit`")] = None
    device: Annotated[str, Setting("for the networks: auto, cpu, cuda or mps")] = "auto"
    trained_on: Annotated[Sequence[str], Setting("hashes of the stimuli behind the viewer's numbers")] = ()


class Simulates(Settings):
    """Marks a command that also takes the settings of `Viewer` and of its parts."""


class Writes(Settings):
    out: Annotated[File, Setting("the folder to write; on the command line, a fresh one under runs/")] = None
    overwrite: Annotated[bool, Setting("replace this command's earlier results there")] = False

    def folder_for(self, *paths: Any) -> Path:
        return Path(str(self.out)).expanduser()


class Seeded(Settings):
    seed: Annotated[int, Setting("of every random draw", 0)] = 0


class Selects(Settings):
    split: Annotated[Names, Setting("only these splits of stimuli.csv, such as test or train,dev")] = None
    where: Annotated[str | Mapping | None, Setting("only some trials, such as where=condition=a")] = None


class Extent(Settings):
    """Which part of a file is shown, and how large. A corpus states these in stimuli.csv."""

    start: Annotated[float | str | None, Setting("seconds into the video, or m:ss")] = None
    end: Annotated[float | str | None, Setting("likewise")] = None
    duration_ms: Annotated[float | None, Setting("how long a still is shown (3000)", 0, above=True)] = None
    px_per_deg: Annotated[float | None, Setting("or width_deg, or a screen's size and distance", 0, above=True)] = None
    width_deg: Annotated[float | None, Setting("of the picture; 30 is assumed otherwise", 0, above=True)] = None
    screen_width_cm: Annotated[float | None, Setting("with distance_cm", 0, above=True)] = None
    distance_cm: Annotated[float | None, Setting("from the eye to the screen", 0, above=True)] = None
    screen_width_px: Annotated[float | None, Setting("if the picture was shown unscaled", 0, above=True)] = None


class Watch(Extent, Seeded, Writes, Simulates, command="watch", paths="[FILE... | CORPUS]"):
    """simulate an audience on videos or images"""

    viewers: Annotated[int, Setting("the size of the audience", 1, MOST_VIEWERS)] = 32
    split: Annotated[Names, Setting("only these splits of a corpus")] = None
    stimuli: Annotated[Names, Setting("only these stimuli of a corpus")] = None
    samples_hz: Annotated[float | None, Setting("also give a raw trace at this rate", 1, 10_000)] = None
    report: Annotated[bool, Setting("write report.html")] = True
    frames: Annotated[bool, Setting("false leaves the footage out of the report")] = True
    replay: Annotated[bool, Setting("also write an MP4")] = False


class Compare(Selects, Seeded, Writes, command="compare", paths="A B"):
    """compare two corpora's gaze, from models or people"""

    by: Annotated[Names, Setting("one comparison for each level of these columns of trials.csv or stimuli.csv")] = None
    cuts: Annotated[int, Setting("how many times the viewers are halved", 2, 1000)] = 8
    slice_ms: Annotated[float, Setting("the time that each map covers for NSS, AUC, CC, SIM and KL", 100, 1e9)] = 500
    report: Annotated[bool, Setting("false writes the tables only")] = True


class Evaluate(Selects, Seeded, Writes, Simulates, command="evaluate", paths="CORPUS"):
    """score one setting's prediction and generation"""

    split: Annotated[Names, Setting("by default all but the test split, which is scored only when named")] = None
    viewers: Annotated[int, Setting("simulated on each clip", 2, MOST_VIEWERS)] = 32
    histories: Annotated[int, Setting("gate histories that each predicted density is the mean of", 1, 100)] = 3
    folds: Annotated[int | None, Setting("refit without each fold's scenes and viewers, and score those", 2)] = None
    objective: Annotated[Objective, Setting("of those refits")] = "both"
    report: Annotated[bool | None, Setting("write report.html; by default yes, except in a sweep")] = None


class Fit(Selects, Seeded, Writes, Simulates, command="fit", paths="CORPUS..."):
    """fit a whole viewer to one or more laboratories' corpora"""

    objective: Annotated[Objective, Setting("prediction (likelihood), generation (the closed loop) or both")] = "both"
    fixed: Annotated[Names, Setting("cues or motor keys to leave alone: fixed=saliency,motor.timing.slowing")] = ()
    readout: Annotated[Literal["adapt", "new", "keep"], Setting("adapt it to unseen scenes, new, or keep")] = "adapt"
    drawn: Annotated[Names, Setting("corpora of drawn or task-led scenes, which do not train the read-out")] = ()
    generations: Annotated[int, Setting("of CMA-ES", 0, 1000)] = 16
    viewers: Annotated[int, Setting("for each of its candidates", 2, 1000)] = 16


class Train(Seeded, Writes, Simulates, command="train", paths="CORPUS..."):
    """retrain the read-out behind the interest cue, or the finder of text"""

    part: Annotated[Literal["readout", "text"], Setting("readout, from gaze; or text, drawn over frames")] = "readout"
    members: Annotated[int, Setting("read-outs that are trained apart and then averaged", 1, 100)] = 6
    steps: Annotated[int | None, Setting("for each (350; 12,000 for text)", 20, 1_000_000)] = None


class Import(Writes, command="import", paths="FILE...", function="import_recordings"):
    """turn eye-tracker exports into a corpus"""

    unrecorded = ("paths", "stimuli", "pattern", "viewer", "stimulus", "key")
    merged = ("stimuli.csv", "trials.csv")
    stimuli: Annotated[File, Setting("the folder of clips and pictures that were shown, or one file")] = None
    pattern: Annotated[str | None, Setting("fields in the paths, such as '<viewer>/<stimulus>_<condition>'")] = None
    viewer: Annotated[str | None, Setting("one viewer for all the files")] = None
    stimulus: Annotated[str | None, Setting("one stimulus for all the files")] = None
    conditions: Annotated[Names, Setting("more columns to copy into trials.csv")] = ()
    columns: Annotated[Mapping[str, str | int | None] | None, Setting("names, or numbers from 1")] = dict.fromkeys(
        ("time", "x", "y", "duration", "end", "valid", "viewer", "stimulus", "trial", "message")
    )
    onset: Annotated[str | None, Setting("the message that starts a stimulus, such as 'PLAY <stimulus>'")] = None
    offset: Annotated[str | None, Setting("the message that ends it")] = None
    clock: Annotated[Literal["zero", "first"] | None, Setting("otherwise time runs from zero or the first row")] = None
    delay_ms: Annotated[float, Setting("how long after that moment the stimulus appeared")] = 0
    time_unit: Annotated[Literal["s", "ms", "us", "ns"] | None, Setting("s, ms, us or ns")] = None
    unit: Annotated[Literal["px", "norm", "deg", "mm", "cm"] | None, Setting("px, norm (0 to 1), deg, mm or cm")] = None
    origin: Annotated[str | None, Setting("top-left, bottom-left, centre or centre-up")] = None
    zero_is_lost: Annotated[bool, Setting("a sample at exactly 0,0 is missing")] = True
    screen_px: Annotated[Size, Setting("such as 1920x1080")] = None
    placement: Annotated[Size, Setting("fit, native, stretch, [left,top,width,height] or picture")] = None
    px_per_deg: Annotated[float | None, Setting("of the screen; or give the next two", 0, above=True)] = None
    screen_cm: Annotated[Size, Setting("width, or WIDTHxHEIGHT")] = None
    distance_cm: Annotated[float | None, Setting("from the eye to the screen", 0, above=True)] = None
    pseudonyms: Annotated[bool, Setting("viewers become v01, v02...")] = True
    key: Annotated[File, Setting("where names and withdrawals are kept (OUT-key.csv, beside the corpus)")] = None
    report: Annotated[bool, Setting("draw gaze over a few frames in report.html")] = True


class Events(Selects, Writes, command="events", paths="CORPUS"):
    """find fixations, pursuits and saccades in samples"""

    method: Annotated[Literal["adaptive", "ivt"], Setting("adaptive (follows the noise) or ivt")] = "adaptive"
    threshold_deg_s: Annotated[float | None, Setting("I-VT's speed threshold (30)", 1, 1000)] = None
    shortest_ms: Annotated[float, Setting("shorter foveations are left out", 1, 2000)] = 40


class Withdraw(Settings, command="withdraw", paths="CORPUS viewer=NAME"):
    """remove a viewer from a corpus"""

    positional = "viewer"
    viewer: Annotated[str | None, Setting("the viewer's pseudonym, or their name in the key")] = None
    key: Annotated[File, Setting("by default CORPUS-key.csv, beside the corpus; none leaves any key alone")] = None


class Fetch(Writes, command="fetch", paths="NAME"):
    """download a public corpus from its publisher"""

    positional = "out"
    out: Annotated[File, Setting("the corpus to write; NAME is hevc33 or osie")] = "data/<name>"
    source: Annotated[File, Setting("a mirror's address, or a folder with a clone of the repository")] = None

    def folder_for(self, *paths: Any) -> Path:
        return Path(str(super().folder_for()).replace("<name>", str(paths[0]).lower()))


class Study(Seeded, Writes, Simulates, command="study", paths="NAME [CORPUS]"):
    """run a study: phenomena, protocol, motor, gate, substitution, narrative"""

    quick: Annotated[bool, Setting("a rehearsal on little data; its figures settle nothing")] = False
    plan: Annotated[File | Mapping, Setting("such as an edited copy of the plan.yaml that a study writes")] = None
    viewers: Annotated[int | None, Setting("simulated on each clip", 2, MOST_VIEWERS)] = None
    objective: Annotated[Objective | None, Setting("of each refit (prediction; both in protocol)")] = None
    generations: Annotated[int | None, Setting("of CMA-ES in each refit (4)", 0, 1000)] = None
    matching_rounds: Annotated[int | None, Setting("each time that the motor model is matched (1)", 0, 1000)] = None
    fit_viewers: Annotated[int | None, Setting("at most this many of a clip's people are fitted to (12)", 1)] = None
    histories: Annotated[int | None, Setting("gate histories behind each predicted density (3)", 1, 100)] = None
    entry: Annotated[str | ObjectOrText, Setting("protocol: your own policy, such as my_module.MyPolicy")] = None
    image_fixations: Annotated[int | None, Setting("gate: how many go through percept=image (500)", 1, 100_000)] = None
    heatmap: Annotated[File, Setting("substitution: a result of `observer heatmap`")] = None
    vlm: Annotated[File | ObjectOrText, Setting("substitution: another vision-language model, or its folder")] = None
    every_ms: Annotated[float | None, Setting("substitution: how often every map is renewed (500)", 100)] = None
    vlm_every_ms: Annotated[float | None, Setting("substitution: the same for a slow vlm", 100)] = None
    items: Annotated[int | None, Setting("narrative: scenes to generate when no corpus is given (12)", 2, 200)] = None
    stories: Annotated[File, Setting("narrative: the folder of STIMULUS.yaml files (the corpus's stories/)")] = None
    where: Annotated[str | Mapping | None, Setting("narrative: only some trials, such as where=condition=a|b")] = None
    slowing: Annotated[bool | None, Setting("narrative: knowing of a false belief also slows the clock (false)")] = None


class Aoi(Selects, Writes, command="aoi", paths="CORPUS"):
    """dwell, first looks and revisits in areas of interest"""

    positional = "aois"
    aois: Annotated[File | ObjectOrText, Setting("keyframed boxes, or a run of `watch` to adopt its detections")] = None
    adopt: Annotated[Literal["label", "track"], Setting("one area for each detected label, or track")] = "label"
    by: Annotated[Names, Setting("columns of trials.csv or stimuli.csv to summarise by")] = None


class Paired(Selects, Seeded, Writes):
    """What the analyses of one corpus or two have in common."""

    by: Annotated[Names, Setting("tell apart the levels of these columns of trials.csv or stimuli.csv")] = None
    keep_blinks: Annotated[bool, Setting("keep the wild samples beside each loss, which are the lid's")] = False
    match: Annotated[Literal["auto", True, False], Setting("give a simulated corpus the other's tracker")] = "auto"


class Levy(Paired, command="levy", paths="CORPUS [CORPUS]"):
    """test step lengths for a Lévy walk"""

    slope_range_deg: Annotated[Sequence[float] | None, Setting("for the log-log slope, such as 0.3,4")] = None
    max_gap_ms: Annotated[float, Setting("fixations further apart in time give no step", 0)] = 200
    replicates: Annotated[int, Setting("bootstrap draws for the interval and the goodness of fit", 20, 100_000)] = 500


class Topology(Paired, command="topology", paths="CORPUS [CORPUS]"):
    """persistent homology of gaze"""

    dimension: Annotated[int, Setting("of the delay embedding", 2, 10)] = 3
    tau: Annotated[int, Setting("its delay, in samples or fixations", 1, 1_000_000)] = 10
    tau_ms: Annotated[float | None, Setting("the delay in ms instead, which means the same at any rate", 0.1)] = None
    landmarks: Annotated[int, Setting("larger clouds are thinned to this many points", 4, 1000)] = 128
    source: Annotated[str, Setting("samples, fixations, or a table such as head.csv.gz")] = "auto"
    rate_hz: Annotated[float | None, Setting("read the samples at this lower rate", 0.1)] = None
    window_ms: Annotated[float | None, Setting("cut each viewing into windows of this length", 100)] = None
    labels: Annotated[File | ObjectOrText, Setting("a table of stimulus, viewer or both, and a label")] = None
    label: Annotated[str | None, Setting("its column of labels (label, or else the only column of text)")] = None
    sensitivity: Annotated[bool, Setting("when classifying, also vary tau, dimension and the rate")] = True


class HeatmapRecipe(Settings):
    """What a user may choose about training the heat-map network."""

    encoder: Annotated[str | Path, Setting("any image model of transformers")] = "facebook/dinov2-small"
    pretrained: Annotated[bool, Setting("false starts from random weights; encoder may then be a model type")] = True
    holdout: Annotated[Literal["images", "viewers"], Setting("images, or viewers as published (it leaks)")] = "images"
    epochs: Annotated[int, Setting("passes over the training pictures", 1, 10_000)] = 10
    frozen_epochs: Annotated[int, Setting("after these, the encoder learns too", 0)] = 10
    batch: Annotated[int, Setting("pictures in a step", 1, 1024)] = 8
    learning_rate: Annotated[float, Setting("of the decoder", 0, 1, above=True)] = 1e-3
    encoder_learning_rate: Annotated[float, Setting("of the encoder", 0, 1, above=True)] = 1e-5
    blur_deg: Annotated[float, Setting("the SD of the Gaussian on each target fixation", 0, 90, above=True)] = 0.7


class Heatmap(HeatmapRecipe, Selects, Seeded, Writes, command="heatmap", paths="CORPUS | IMAGE"):
    """train, score or apply the heat-map network"""

    weights: Annotated[File, Setting("an earlier result of training, to score a corpus or make maps with")] = None
    apply: Annotated[bool, Setting("make maps for a corpus's files instead of scoring them")] = False
    device: Annotated[str, Setting("auto, cpu, cuda or mps")] = "auto"


class Cache(Settings, command="cache", paths="[clear]"):
    """show or clear the evidence cache; OBSERVER_CACHE names its folder, and OBSERVER_CACHE_GB (20) limits it"""
