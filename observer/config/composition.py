"""Choices from the groups in `conf/`, composed by Hydra into plain data."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import RLock
from typing import Any, cast

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException, MissingConfigException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from observer.config.commands import Viewer
from observer.support.schema import one_of

GROUPS = ("perception", "motor", "policy", "preset")
MODEL_KEYS = (*GROUPS[:3], "gate", *Viewer.keys())
UNUSED = ("~hydra/help", "~hydra/hydra_help", "~hydra/job_logging", "~hydra/hydra_logging")  # and slow to load
_one_at_a_time = RLock()


@contextmanager
def _our_hydra() -> Iterator[None]:
    """Hydra has one global instance, which the caller's own Hydra program may be using, so it is put back."""
    with _one_at_a_time:
        theirs = GlobalHydra.instance().hydra
        GlobalHydra.instance().clear()
        try:
            with hydra.initialize_config_module("observer.conf", "observer", version_base="1.3"):
                yield
        finally:
            if theirs is not None:
                GlobalHydra.instance().initialize(theirs)


@cache
def composed(choices: tuple[str, ...] = (), viewer: bool = True, folder: str | None = None) -> dict[str, Any]:
    """The settings that overrides such as `preset=joy` choose, with Hydra's own under `hydra`. Do not change them.

    `folder` holds more groups, as Hydra's `--config-dir` does. Interpolations are left as they are.
    """
    search = [f"hydra.searchpath=['file://{Path(folder).resolve().as_posix()}']"] if folder else []
    unused = () if any("hydra" in choice for choice in choices) else UNUSED
    with _our_hydra():
        try:
            overrides = [*search, *unused, *choices]
            config = hydra.compose("model" if viewer else "nothing", overrides, return_hydra_config=True)
        except MissingConfigException as error:
            group, _, name = (error.missing_cfg_file or "").rpartition("/")
            if group == "hydra/launcher" and name in ("joblib", "submitit_local", "submitit_slurm"):
                raise ModuleNotFoundError(name=name.partition("_")[0]) from None
            one_of(group, name, sorted(error.options or ["nothing"]))
            raise
        except (HydraException, OmegaConfBaseException) as error:
            raise ValueError(str(error)) from error
    return (vars(Viewer()) if viewer else {}) | cast(dict[str, Any], OmegaConf.to_container(config))


def shipped(*choices: str) -> dict[str, Any]:
    """The settings of a shipped viewer."""
    return {key: composed(choices)[key] for key in MODEL_KEYS}


def groups_in(folder: str | None) -> Sequence[str]:
    """The names of the groups that ship, and of those in a user's `folder`."""
    own = [path.relative_to(folder).as_posix() for path in Path(folder).rglob("*/")] if folder else []
    return (*GROUPS, "cue", *own)


def sweep_values(key: str, function: str) -> Iterator[str]:
    """The values of one of Hydra's sweep functions, such as `range(0,5)` or `glob(*)`."""
    with _our_hydra():
        try:
            parsed = OverridesParser.create(GlobalHydra.instance().config_loader()).parse_override(f"{key}={function}")
        except HydraException:
            parsed = None
    if not (parsed and parsed.is_discrete_sweep()):
        raise ValueError(f"{key}={function} is not a list of values: use a,b,c or range(start,stop,step)")
    return parsed.sweep_string_iterator()
