"""From tracker exports to a comparison, a fit and a sweep: `python recordings.py [light]`, in an empty folder."""

import shlex
import sys

from toy_study import add_splits, write_study

from observer.cli import main

PERCEPTION = f"perception={sys.argv[1] if sys.argv[1:] else 'default'}"


def shell(line: str) -> None:
    """The same as typing the line."""
    print(f"\n$ {line}")
    if code := main(shlex.split(line)[1:]):
        sys.exit(code)


write_study()
shell(
    "observer import exports stimuli=clips 'pattern=<viewer>_<stimulus>.csv' screen_px=320x180 px_per_deg=16 out=study"
)
add_splits("study")

shell(f"observer watch study {PERCEPTION} viewers=8 report=false out=audience")
shell("observer compare audience study cuts=2 out=comparison")

# Real data deserves the default objective=both, which takes longer.
shell(f"observer fit study {PERCEPTION} split=train objective=prediction out=fitted")
shell(
    f"observer evaluate study {PERCEPTION} split=dev viewers=8 params=fitted/params.yaml out=sweep"
    " -m policy.weights.movers=0,2 policy.weights.centre=0,1"
)
