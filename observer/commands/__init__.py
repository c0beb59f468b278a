"""The commands. Each is one public function in the module of its name, with its keys in `conf/NAME.yaml`."""

from importlib import import_module
from typing import Any, NamedTuple


class Command(NamedTuple):
    function: str
    paths: str
    does: str


COMMANDS = {
    "watch": Command("watch", "[FILE... | CORPUS]", "simulate an audience on videos or images"),
    "compare": Command("compare", "A B", "compare two corpora's gaze, from models or people"),
    "evaluate": Command("evaluate", "CORPUS", "score one setting's prediction and generation"),
    "fit": Command("fit", "CORPUS", "fit a viewer to a corpus"),
    "train": Command("train", "CORPUS...", "retrain the read-out behind the interest cue"),
    "import": Command("import_recordings", "FILE...", "turn eye-tracker exports into a corpus"),
    "events": Command("events", "CORPUS", "find fixations, pursuits and saccades in samples"),
    "withdraw": Command("withdraw", "CORPUS viewer=NAME", "remove a viewer from a corpus"),
    "fetch": Command("fetch", "NAME", "download a public corpus from its publisher"),
    "study": Command("study", "NAME [CORPUS]", "run a study: protocol, motor, gate, substitution, narrative"),
    "aoi": Command("aoi", "CORPUS", "dwell, first looks and revisits in areas of interest"),
    "levy": Command("levy", "CORPUS [CORPUS]", "test step lengths for a Lévy walk"),
    "topology": Command("topology", "CORPUS [CORPUS]", "persistent homology of gaze"),
    "heatmap": Command("heatmap", "CORPUS | IMAGE", "train, score or apply the heat-map network"),
    "cache": Command("cache", "[clear]", "show or clear the evidence cache"),
}


def load(function: str) -> Any:
    """Import a command's function only when it is asked for: most pull in seconds of libraries."""
    return getattr(import_module(f"{__name__}.{function}"), function)
