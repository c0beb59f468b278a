"""`observer study phenomena`: a report card of classic results, for any viewer."""

from observer.studies.phenomena.card import run

__all__ = ["run"]
