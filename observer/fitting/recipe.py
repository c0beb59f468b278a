"""A whole viewer from several laboratories: the read-out first, then all else through read-outs that are held out."""

from collections.abc import Sequence
from pathlib import Path

from observer.config.models import Model
from observer.fitting.dataset import RecordedClip, recorded_clips
from observer.fitting.laboratories import Laboratory
from observer.fitting.readout import crossing
from observer.simulation.clips import clips_of


def prepared(
    laboratories: Sequence[Laboratory], model: Model, readout: str, drawn: Sequence[str], seed: int
) -> tuple[Model, list[RecordedClip]]:
    """The viewer with its read-out, and the clips on which to fit the rest of it."""
    looped = in_the_loop(laboratories)
    teaching = [one for one in laboratories if one.name not in drawn]
    if readout == "new" and not model.settings["perception"]["readout"]:
        raise ValueError("readout=new needs a perception with networks, and this one has no read-out")
    if readout == "adapt":
        teaching = crossing.unseen(teaching, model)
    seen_by = {}
    if teaching and readout != "keep":
        made = crossing.cross_fitted(teaching, looped, model, seed, anew=readout == "new")
        by_file = {path: _with(model, path) for path in set(made.without.values())}
        model, seen_by = _with(model, made.whole), {group: by_file[path] for group, path in made.without.items()}
    return model, [clip for one in looped for clip in recorded_clips(one, model, seen_by)]


def in_the_loop(laboratories: Sequence[Laboratory]) -> list[Laboratory]:
    """Those that the viewer is run on. Points have no paths, and photographs would swamp any video beside them."""
    if not (followed := [one for one in laboratories if not one.points_only]):
        raise ValueError("points alone can only train a read-out; use `observer train`, or add a corpus with viewers")
    return [one for one in followed if not all(clip.stimulus.is_still for clip in clips_of(one.corpus))] or followed


def _with(model: Model, readout: Path) -> Model:
    return model.changed({"perception.readout.path": str(readout)})
