"""Story scenes that the project draws itself, scripted from data so that every box and event is known."""

from observer.envs.scenes.false_belief import false_belief
from observer.envs.scenes.render import builtin_clip, export, frames
from observer.envs.scenes.script import Event, Script

__all__ = ["Event", "Script", "builtin_clip", "export", "false_belief", "frames"]
