"""The power of a larger experiment of a pilot's design, from the pilot's effect and its sources of variance."""

import numpy as np
import pandas as pd

from observer.evaluation.protocol.plan import Rule
from observer.studies.contrast.effects import Effect, margins

PARTICIPANTS = (6, 8, 12, 16, 20, 24, 32, 40, 48, 64, 80, 100, 128, 160, 200, 256, 400, 640, 1000)
DRAWS = 1000


def power(pilot: Effect, participants: int, items: int, rule: Rule, share: float = 1.0) -> float:
    """The chance that every interval excludes zero on the pilot's side, at `share` of the pilot's effect."""
    if not np.isfinite(pilot.over_participants):
        return np.nan
    if min(participants, items) < rule.fewest_groups:
        return 0.0
    fewer_people, fewer_items = pilot.participants / participants, pilot.items / items
    sampling, shared = pilot.sampling * fewer_people * fewer_items, min(pilot.sampling, pilot.over_participants)
    over_participants = (pilot.over_participants - shared + shared * fewer_items) * fewer_people
    own = max(pilot.over_items - pilot.sampling, 0) * fewer_items
    rng = np.random.default_rng(0)
    sizes = share * abs(pilot.size) + rng.standard_normal(DRAWS) * np.sqrt(over_participants + own)
    by_people, by_items = (rng.chisquare(count - 1, DRAWS) / (count - 1) for count in (participants, items))
    estimated = over_participants * by_people, (own + sampling) * by_items, sampling
    return float((sizes > margins(*estimated, participants, items, rule.confidence)).all(0).mean())


def power_table(pilot: Effect, rule: Rule) -> pd.DataFrame:
    """For the pilot's items and for twice and four times as many, at its effect and at half of it."""
    least = max(pilot.items, int(np.ceil(rule.fewest_groups)))
    rows = [
        (share, items, participants, power(pilot, participants, items, rule, share))
        for share in (1.0, 0.5)
        for items in (least, 2 * least, 4 * least)
        for participants in PARTICIPANTS
    ]
    return pd.DataFrame(rows, columns=["share_of_effect", "items", "participants", "power"])


def sample_sizes(table: pd.DataFrame, wanted: float) -> pd.DataFrame:
    """The fewest participants in a power table who reach the `wanted` power; empty if none do."""
    keys = [column for column in table if column not in ("participants", "power")]
    enough = table.assign(participants=table.participants.where(table.power >= wanted))
    return enough.groupby(keys, sort=False).participants.min().astype("Int64").reset_index()
