"""Public corpora: where their publishers keep them, on what terms, and how they become corpora."""

from observer.evaluation.io.public import hevc33, osie
from observer.evaluation.io.public.download import Publication

PUBLICATIONS: dict[str, Publication] = {"hevc33": hevc33.PUBLICATION, "osie": osie.PUBLICATION}
