"""Reading lines of text from left to right, once. Figures with no other source are from Rayner's (1998) review."""

import numpy as np
from numba import njit

from observer.motor.draws import Viewers
from observer.motor.programmes import PROGRAMME, set_programme
from observer.motor.state import EyeState
from observer.perception.percept import Percept, is_moving_line, is_on_line, is_ticker
from observer.perception.things.regions import APPEARED
from observer.policies.cues import Terms
from observer.policies.history import History

FORWARD_LETTERS, SCATTER_LETTERS = 8.0, 2.5  # a saccade covers 7 to 9 letters, and most lie between 3 and 13
MARGIN_LETTERS = 5.0  # the first and last fixations lie 5 to 7 letters from a line's ends
REGRESSION_LETTERS = 4.0  # most regressions are only a few letters long
SPAN_LETTERS = 15.0  # the perceptual span reaches this far to the right
FORWARD_ODDS, REGRESSION_ODDS = 17.0, 2.0  # 85% and 10% of saccades
CAPTION_ODDS = 1.7  # a new caption is an abrupt onset (Brockmole & Henderson 2004)
CAPTION_MS = 6000.0  # the longest that a subtitle is shown (Szarkowska & Gerber-Morón 2018)
LINES = 16  # that a viewer keeps its place in
PLACE = np.dtype([("track", "f4"), ("read_deg", "f4"), ("seen_ms", "f8")])  # read up to this x
START, ONWARD, BACK = range(3)


class Reading:
    """A cue that keeps each viewer's place in each line. A line whose letters change is a new one.

    `captions` are read as the literature has it. They stand still, and have appeared or lie where subtitles do. People
    skip most other text, so `starting` and `continuing` it have strengths of their own, as do `scrolling` and
    `following` for a ticker.
    """

    cited = True

    def reset(self, viewers: Viewers) -> None:
        self._places = np.zeros((len(viewers), LINES), PLACE)

    def __call__(self, percept: Percept, eye: EyeState, history: History) -> Terms:
        if len(opening := eye.rows[eye.step == 0]):
            self._places[opening] = -1
        state = eye.rows, eye.time_ms, eye.gaze_deg, eye.size_deg
        captions, standing, scrolling = _read(self._places, percept.things, *state)
        terms = {"captions": captions, "starting": standing[:, :ONWARD], "continuing": standing[:, ONWARD:]}
        return terms | {"scrolling": scrolling[:, :ONWARD], "following": scrolling[:, ONWARD:]}


@njit(cache=True, forceinline=True)
def _is_caption(line: np.void, size_deg: np.ndarray) -> bool:
    x, y = line["box_deg"][0] / size_deg[0], line["box_deg"][1] / size_deg[1]
    placed = abs(x - 0.5) < 0.05 and y > 2 / 3
    return not is_moving_line(line) and line["age_ms"] < CAPTION_MS and (line["entry"] == APPEARED or placed)


@njit(cache=True)
def _place_in(places: np.ndarray, line: np.void, now_ms: float) -> int:
    """The slot of a viewer's place in a line, moved along with its letters. A new line takes the stalest slot."""
    slot, left_deg = 0, line["box_deg"][0] - line["box_deg"][2] / 2
    for at, place in enumerate(places):
        if place["track"] == line["track"]:
            slot = at
            break
        slot = at if place["seen_ms"] < places[slot]["seen_ms"] else slot
    place = places[slot]
    moved_deg = place["read_deg"] + line["velocity_deg_s"][0] * (now_ms - place["seen_ms"]) / 1000
    place["read_deg"] = max(moved_deg, left_deg) if place["track"] == line["track"] else left_deg
    place["track"], place["seen_ms"] = line["track"], now_ms
    return slot


@njit(cache=True)
def _line_under(things: np.ndarray, x_deg: float, y_deg: float) -> int:
    """The slot of the nearest line that a place is on, or -1."""
    found, least_deg = -1, np.inf
    for slot in range(len(things)):
        apart_deg = abs(things[slot]["box_deg"][1] - y_deg)
        if apart_deg < least_deg and is_on_line(things[slot], x_deg, y_deg):
            found, least_deg = slot, apart_deg
    return found


@njit(cache=True)
def _aim_at(
    line: np.void, place: np.void, gaze_x: float, on_it: bool, start_odds: float, programmes: np.ndarray
) -> None:
    """Read what is at the gaze, and aim at what is left. Of lines not yet begun, the topmost comes first."""
    x, y, width, em = line["box_deg"]
    letter = line["letter_deg"]
    last, spread = x + width / 2 - letter, SCATTER_LETTERS * letter
    reading = on_it and gaze_x < place["read_deg"] + SPAN_LETTERS * letter
    if reading:
        place["read_deg"] = max(place["read_deg"], gaze_x + FORWARD_LETTERS * letter)
    if place["read_deg"] > last:
        return
    if reading:
        set_programme(programmes[ONWARD], FORWARD_ODDS, place["read_deg"], y, spread, em / 5)
        set_programme(programmes[BACK], REGRESSION_ODDS, gaze_x - REGRESSION_LETTERS * letter, y, spread, em / 5)
    elif programmes[START]["odds"] == 0 or y < programmes[START]["place_deg"][1]:
        start = min(max(place["read_deg"], x - width / 2 + MARGIN_LETTERS * letter), last)
        set_programme(programmes[START], start_odds, start, y, spread, em / 5)


@njit(cache=True)
def _read(
    places: np.ndarray,
    things: np.ndarray,
    rows: np.ndarray,
    time_ms: np.ndarray,
    gaze_deg: np.ndarray,
    size_deg: np.ndarray,
) -> np.ndarray:
    """(captions, other text or tickers; viewers, START, ONWARD or BACK) programmes."""
    made = np.zeros((3, len(rows), 3), PROGRAMME)
    for v in range(len(rows)):
        own, current = places[rows[v]], _line_under(things[v], gaze_deg[v, 0], gaze_deg[v, 1])
        for slot in range(things.shape[1]):
            line = things[v, slot]
            if line["letter_deg"] > 0:
                place, caption = own[_place_in(own, line, time_ms[v])], _is_caption(line, size_deg)
                # From another line, or from the middle of this one, a start is the return sweep.
                odds = FORWARD_ODDS if caption and current >= 0 else CAPTION_ODDS
                _aim_at(
                    line, place, gaze_deg[v, 0], slot == current, odds, made[0 if caption else 1 + is_ticker(line), v]
                )
        for programmes in made[:, v]:
            if programmes[ONWARD]["odds"] > 0:
                programmes[START]["odds"] = 0
    return made
