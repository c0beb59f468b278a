"""`observer study narrative`: does knowing what a character does not change where the viewer looks?"""

from observer.studies.narrative.study import run

__all__ = ["run"]
