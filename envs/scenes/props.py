"""Draws the containers and the toy."""

import numpy as np

from observer.envs.scenes.false_belief import LID_LIFT
from observer.envs.scenes.pen import INK, WHITE, Pen, arc, blob, box, mix, oval, symmetric
from observer.envs.scenes.script import CONTAINER_HALF, CONTAINER_HEIGHT, RIM_Y, TOY_RADIUS, Container, Toy

BRASS = (236, 196, 104)
WEAVE = np.array(
    [
        arc(x * (27 - row * 0.7), y, 9, 4)
        for row, y in enumerate(range(22, CONTAINER_HEIGHT - 8, 17))
        for x in np.arange(-3, 4 - row % 2) + row % 2 / 2
    ]
)


def draw_opening(stage: Pen, container: Container) -> None:
    """The dark inside, which goes behind a hand that reaches in."""
    stage.at(container.x, RIM_Y).flat(
        box(-CONTAINER_HALF + 6, -14, CONTAINER_HALF - 6, 14, 12), mix(container.colour, INK, 0.7)
    )


def draw_container(stage: Pen, container: Container, time_ms: float) -> None:
    pen, colour = stage.at(container.x, RIM_Y), container.colour
    half, height = CONTAINER_HALF - 4, CONTAINER_HEIGHT
    dark, pale = mix(colour, INK, 0.3), mix(colour, WHITE, 0.6)
    if container.kind == "basket":
        pen.solid([(-half, 0), (half, 0), *arc(0, height - 10, half - 16, 10)[::-1]], colour, rounding=22)
        pen.line(WEAVE, dark, 2)
        pen.solid(box(-half - 3, -2, half + 3, 14, 8), colour, rounding=5)
    else:
        pen.solid(box(-half, 0, half, height, 22 if container.kind == "tin" else 7), colour, rounding=22)
    if container.kind == "box":
        pen.flat(box(-13, 1, 13, height - 1), pale)
    elif container.kind == "tin":
        for x in (-58, 0, 58):
            pen.flat(oval(x, 70, 16), pale)
    elif container.kind == "chest":
        for x in (-68, 68):
            pen.flat(box(x - 7, 1, x + 7, height - 1), BRASS)
        pen.flat(box(-15, 22, 15, 58, 7), BRASS)
        pen.flat(oval(0, 40, 4, 7), INK)
    (lift,) = container.lid(time_ms)
    lid = pen.at(LID_LIFT[0] * lift, LID_LIFT[1] * lift, tilt_rad=-0.3 * lift)
    lid.line([(-30, -18), (-24, -40), (24, -40), (30, -18)], dark, 7)
    domed = container.kind in ("basket", "chest")
    top = (
        symmetric((70, -34), (half + 8, -8), (half + 8, 6), (half, 6)) if domed else box(-half - 5, -24, half + 5, 8, 7)
    )
    lid.solid(top, mix(colour, WHITE, 0.12), rounding=9)


def draw_toy(stage: Pen, toy: Toy, time_ms: float) -> None:
    x, y = toy.place(time_ms)
    pen = stage.at(x, y, TOY_RADIUS / 46)
    if toy.kind == "ball":
        pen.solid(oval(0, 0, 46), toy.colour, 0.65, 16)
        band = pen.at(0, 0, tilt_rad=-0.45)
        band.flat(np.vstack([arc(0, -8, 44, 11), arc(0, 7, 44, 12)[::-1]]), (255, 232, 190))
    elif toy.kind == "apple":
        pen.solid(symmetric((2, -26), (26, -46), (54, -14), (36, 46), (4, 44)), toy.colour, 0.6, 14)
        pen.line([(0, -28), (4, -45)], (96, 62, 40), 4)
        pen.flat(blob((4, -38), (16, -50), (32, -44), (18, -32)), (58, 122, 58))
    elif toy.kind == "duck":
        pen.solid(blob((-40, -4), (14, 4), (52, -14), (42, 48), (-44, 48)), toy.colour, 0.45, 12)
        pen.flat(oval(-35, -15, 12, 6), (240, 120, 40))
        pen.solid(oval(-10, -21, 24), toy.colour, 0.4, 9)
        pen.flat(oval(-18, -26, 3.5), INK)
    else:
        for side in (-1, 1):
            pen.solid(oval(side * 30, -29, 16), toy.colour, 0.5, 7)
        pen.solid(oval(0, 5, 43, 40), toy.colour, 0.55, 14)
        pen.flat(oval(0, 18, 18, 14), mix(toy.colour, WHITE, 0.6))
        for spot in ((-16, -4, 3.5), (16, -4, 3.5), (0, 13, 6, 4)):
            pen.flat(oval(*spot), INK)
    pen.glow(oval(-16, -22, 9, 6), WHITE, 0.5, 4)
