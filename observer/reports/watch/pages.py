"""One page for a clip; for a corpus, an index and a page for each of its first clips."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from observer.evaluation.audience import JUMP_MS, TOGETHER_DEG, Audience, agreement_over_time, dwell_per_thing, shots
from observer.evaluation.corpus import Corpus
from observer.evaluation.tables import write_table
from observer.reports.page import Page
from observer.reports.watch.distributions import add_distributions
from observer.reports.watch.footage import footage, thumbnail
from observer.reports.watch.player import player_data
from observer.simulation.detections import WatchedClip
from observer.support.progress import progress

MOST_PLAYERS = 48
MOST_THINGS_LISTED = 15
MOST_SHOTS_LISTED = 60
MOST_STIMULI_LISTED = 3000
AGREEMENT = f"Agreement is the share of pairs of viewers who are looking within {TOGETHER_DEG:g}° of each other."


@dataclass(frozen=True)
class ClipSummary:
    clip: WatchedClip
    audience: Audience
    tables: dict[str, pd.DataFrame]  # agreement, shots and dwell


def write_watch_report(
    folder: str | Path, corpus: Corpus, clips: Sequence[WatchedClip], frames: bool = True, notes: Sequence[str] = ()
) -> Path:
    """Write `report.html`, with its tables under `tables/`. With `frames` off, no pixel of any clip is read."""
    folder, fixations = Path(folder), corpus.fixations
    assert fixations is not None
    rows, found = fixations.groupby("stimulus", observed=True).indices, []
    with progress("Measuring the audience", len(clips)) as advance:
        for clip in clips:
            found.append(_measure(clip, fixations.iloc[rows.get(clip.name, [])]))
            advance(1)
    (folder / "tables").mkdir(exist_ok=True)
    for name in found[0].tables:
        table = pd.concat([one.tables[name] for one in found], keys=[clip.name for clip in clips], names=["stimulus"])
        write_table(table.reset_index("stimulus").round(4), folder / "tables" / f"{name}.csv")
    ending = Page(folder, "")
    with ThreadPoolExecutor(1) as pool:  # the figure is drawn while FFmpeg codes the footage
        drawn = pool.submit(add_distributions, ending, [one.audience for one in found])
        if len(found) == 1:
            page = _clip_page(folder, "footage", found[0], frames, notes)
        else:
            page = _index(folder, found, frames, notes)
    drawn.result()
    page.blocks += ending.blocks
    page.widget("watch/files.html", names=list(found[0].tables))
    return page.write()


def _measure(clip: WatchedClip, fixations: pd.DataFrame) -> ClipSummary:
    audience, duration_ms = Audience(fixations, clip.geometry.px_per_deg), clip.stimulus.duration_ms
    timeline = agreement_over_time(audience, duration_ms)
    tables = {
        "agreement": timeline,
        "shots": shots(audience, timeline, clip.cuts_ms, duration_ms),
        "dwell": dwell_per_thing(audience, clip.things, duration_ms, clip.stimulus.is_still),
    }
    return ClipSummary(clip, audience, tables)


def _start(folder: Path, title: str, lead: str, notes: Sequence[str], found: Sequence[ClipSummary]) -> Page:
    moving = not all(one.clip.stimulus.is_still for one in found)
    page = Page(folder, title, lead + " They are deaf: sound plays no part in where they look." * moving)
    for note in notes:
        page.text(note, note=True)
    return page


def _clip_page(
    folder: Path, stem: str, found: ClipSummary, frames: bool, notes: Sequence[str], back: bool = False
) -> Page:
    clip, audience = found.clip, found.audience
    lead = (
        f"{_count(audience.size, 'simulated viewer')} watched for {_length(clip.stimulus.duration_ms)}, "
        f"with the picture {clip.geometry.size_deg[0]:.3g}° wide{' (assumed)' * clip.geometry.assumed}."
    )
    page = _start(folder, clip.name, lead, notes, [found])
    data = player_data(clip, audience, found.tables["agreement"])
    data["footage"] = footage(clip, folder / f"{stem}.mp4") if frames else {}
    page.widget("watch/player.html", data=data, viewers=audience.size, agreement=AGREEMENT, back=back)
    if len(found.tables["shots"]) > 1:
        _add_shots(page, found.tables["shots"])
    _add_dwell(page, found.tables["dwell"])
    return page


def _add_shots(page: Page, table: pd.DataFrame) -> None:
    page.heading("Shots")
    shown = {
        "shot": table.shot,
        "starts": table.start_ms.map(_clock),
        "length (s)": table.duration_ms / 1000,
        "agreement (%)": 100 * table.agreement,
        "jump at the cut (°)": table.jump_deg,
        "usual shift (°)": table.usual_shift_deg,
    }
    caption = (
        f"The jump is the mean distance from where a viewer looks at the cut to where it looks {JUMP_MS:g} ms later. "
        "The usual shift is the same distance in the rest of the shot."
    )
    page.table(pd.DataFrame(shown), caption, MOST_SHOTS_LISTED)


def _add_dwell(page: Page, table: pd.DataFrame) -> None:
    page.heading("Dwell on detected things")
    if table.empty:
        page.text("Nothing was detected.")
        return
    shown = {
        "thing": table.label.astype(str) + " #" + table.track.astype(str),
        "appears": table.first_shown_ms.fillna(0).map(_clock),
        "on show (s)": table.shown_ms / 1000,
        "dwell (s)": (table.dwell_ms / 1000).round(2),
        "of its time (%)": (100 * table.share).round(),
        "viewers who looked (%)": (100 * table.looked).round(),
    }
    caption = (
        "Dwell is the mean time that a viewer's gaze is inside the box; boxes that overlap both count it. "
        "The names are the model's guesses, and a thing gets a new number after a cut or when it is lost. "
        "Tick Things in the player to see the boxes."
    )
    page.table(pd.DataFrame(shown), caption, MOST_THINGS_LISTED)


def _index(folder: Path, found: list[ClipSummary], frames: bool, notes: Sequence[str]) -> Page:
    viewers = max(one.audience.size for one in found)
    lead = f"{_count(viewers, 'simulated viewer')} watched each."
    page = _start(folder, f"{len(found):,} stimuli", lead, notes, found)
    (folder / "clips").mkdir(exist_ok=True)
    cards = []
    with progress("Writing the players", min(len(found), MOST_PLAYERS)) as advance:
        for number, one in enumerate(found[:MOST_PLAYERS], 1):  # numbered, since a name need not be a safe file name
            _clip_page(folder / "clips", str(number), one, frames, (), back=True).write(f"{number}.html")
            picture = thumbnail(one.clip, one.audience, frames)
            cards.append({"name": one.clip.name, "page": f"clips/{number}.html", "picture": picture})
            advance(1)
    page.widget("watch/cards.html", cards=cards)
    if len(found) > MOST_PLAYERS:
        page.text(f"The first {MOST_PLAYERS} have players. For another, run observer watch on its file.")
    page.heading("Stimuli")
    rows = [
        {
            "stimulus": one.clip.name,
            "length (s)": one.clip.stimulus.duration_ms / 1000,
            "shots": len(one.tables["shots"]),
            "agreement (%)": 100 * one.tables["agreement"].agreement.mean(),
            "foveations": len(one.audience.fixations),
            "most watched": next(iter(one.tables["dwell"].label), np.nan),
        }
        for one in found
    ]
    page.table(pd.DataFrame(rows), AGREEMENT, MOST_STIMULI_LISTED)
    return page


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _length(time_ms: float) -> str:
    return f"{time_ms / 1000:.3g} s" if time_ms < 120_000 else f"{time_ms / 60_000:.3g} minutes"


def _clock(time_ms: float) -> str:
    minutes, tenths = divmod(round(time_ms / 100), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
