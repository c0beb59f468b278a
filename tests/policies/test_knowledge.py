from dataclasses import replace

import numpy as np
import pytest

from observer.motor.draws import Viewers
from observer.motor.state import EyeState
from observer.perception.percept import THING
from observer.policies.memory import Memory
from observer.studies.narrative.mind.beliefs import FalseBelief, Placing, Plot
from observer.studies.narrative.mind.entities import EntityPercept
from observer.studies.narrative.mind.knowledge import IRONY, Knowledge, Relevance

NAMES = ("sally", "anne", "ball", "basket", "box")
PUT, MOVE = Placing(0, 1000, "ball", "basket", ("sally", "anne")), Placing(2000, 3000, "ball", "box", ("anne",))
PLOT, SIZE_DEG = Plot(NAMES, (PUT, MOVE)), np.array([32.0, 18.0])
MISTAKE = FalseBelief("sally", "ball", "basket", "box")


def test_beliefs_follow_from_who_witnessed_what():
    assert PLOT.false_beliefs(2500) == []
    assert PLOT.false_beliefs(3000) == [MISTAKE]
    assert Plot(NAMES, (PUT, replace(MOVE, witnesses=("anne", "sally")))).false_beliefs(9000) == []
    assert Plot(NAMES, (PUT, MOVE, Placing(4000, 5000, "ball", "basket", ("anne",)))).false_beliefs(9000) == []
    assert Plot(NAMES, (replace(PUT, witnesses=("anne",)), MOVE)).false_beliefs(9000) == []  # ignorant, not mistaken


def test_an_event_that_is_left_out_misleads_the_viewer_too():
    plot = Plot(NAMES, (PUT, replace(MOVE, shown=False)))
    assert (plot.false_beliefs(9000), plot.false_beliefs(9000, shown_only=True)) == ([MISTAKE], [])


def moment(time_ms, recognised, detected=(), since_cut_ms=1e9):
    """`recognised` maps names to their x in degrees."""
    things = np.zeros((1, 5), THING)
    things["track"] = things["label"] = -1
    for slot, name in enumerate([*recognised, *detected]):
        thing, known = things[0, slot], name in recognised
        thing["track"], thing["recognised"], thing["label"] = (
            NAMES.index(name),
            known,
            NAMES.index(name) if known else -1,
        )
        thing["box_deg"] = recognised[name] if known else 16, 9.25, 3, 3
    one, rows = np.ones(1), np.zeros(1, int)
    eye = EyeState(
        rows, rows, time_ms * one, np.zeros((1, 2)), np.zeros((1, 2)), 200 * one, since_cut_ms * one, SIZE_DEG
    )
    return EntityPercept(things[:, :0], {}, rows - 1, {}, SIZE_DEG, (36, 64), entities=things), eye


def taught(first=NAMES, second=NAMES[1:], detected=(), plot=PLOT, x=5.0):
    knowledge = Knowledge(plot)
    knowledge.reset(Viewers.of(1))
    knowledge(*moment(500, dict.fromkeys(first, x)))
    return knowledge, knowledge(*moment(2500, dict.fromkeys(second, x), detected))[IRONY][0]


@pytest.mark.parametrize(
    ("seen", "knows"),
    [
        ({}, 1),
        ({"second": ("box",), "detected": ("ball",)}, 0),
        ({"second": ("ball",)}, 0),
        ({"first": ("sally", "basket")}, 0),
        ({"first": ("ball", "basket")}, 0),
        ({"plot": Plot(NAMES, (PUT, replace(MOVE, shown=False)))}, 0),
        ({"plot": Plot(NAMES, (PUT, replace(MOVE, start_ms=2600)))}, 0),
    ],
)
def test_a_viewer_knows_only_what_it_was_shown_and_recognised(seen, knows):
    assert taught(**seen)[1] == knows


def test_knowledge_is_the_same_wherever_things_were():
    here, there = taught(x=5)[0], taught(x=25)[0]
    assert here.glimpsed.dtype == bool and (here.glimpsed == there.glimpsed).all()


def cue_of(knowledge, **settings):
    cue = Relevance(knowledge, 2.0, **settings)
    cue.reset(Viewers.of(1))
    return cue


def test_places_come_from_memory_alone():
    cue = cue_of(taught()[0])
    assert not cue(*moment(4000, {}), None).any()
    seen = cue(*moment(4200, {"basket": 24.25, "sally": 8.25, "anne": 16.25}), None)[0, 18]
    assert seen[[48, 16, 32]] == pytest.approx([2, 1, 0], abs=0.04)
    remembered = cue(*moment(5200, {}), None)[0, 18]
    assert remembered[48] == pytest.approx(seen[48] * np.exp(-1000 / 4000))
    assert not cue(*moment(5400, {}, since_cut_ms=100), None).any()
    assert not cue_of(taught()[0], memory=Memory("none"))(*moment(4200, {"basket": 24.25}), None).any()


def test_a_viewer_who_does_not_know_is_not_drawn():
    assert not cue_of(taught(second=())[0])(*moment(4200, {"basket": 24, "box": 8, "sally": 16}), None).any()
