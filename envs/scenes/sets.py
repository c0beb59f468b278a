"""Draws what stands still: the room and its table, the garden and its hedge."""

import numpy as np

from observer.envs.scenes.pen import INK, WHITE, Colour, Pen, arc, blob, box, mix, oval
from observer.envs.scenes.script import CONTAINER_HALF, CONTAINER_HEIGHT, RIM_Y, STAGE, TABLE_Y, Room, Script

SKY, HAZE, LEAF, SUN = (136, 192, 232), (226, 240, 244), (92, 150, 96), (255, 244, 206)
LEFT, RIGHT, BOTTOM = -200, STAGE[0] + 200, STAGE[1] + 100


def _gradient(pen: Pen, corners: tuple[float, float, float, float], top: Colour, bottom: Colour) -> None:
    left, start, right, end = corners
    for share in np.linspace(0, 1, 48, endpoint=False):
        pen.flat(box(left, start + share * (end - start), right, end), mix(top, bottom, share))


def draw_backdrop(pen: Pen, setting: str, room: Room) -> None:
    rng = np.random.default_rng(room.seed)
    if setting == "garden":
        _garden(pen, rng)
        return
    _gradient(pen, (LEFT, -100, RIGHT, TABLE_Y), mix(room.wall, WHITE, 0.3), mix(room.wall, INK, 0.06))
    for x in range(LEFT, RIGHT, 80):
        pen.glow(box(x, -100, x + 36, 560), WHITE, 0.13, 1)
    panel = mix(room.accent, room.wall, 0.68)
    pen.flat(box(LEFT, 560, RIGHT, BOTTOM), panel)
    for x in range(LEFT, RIGHT, 64):
        pen.line([(x, 560), (x, BOTTOM)], mix(panel, INK, 0.08), 2)
    pen.glow(box(LEFT, 560, RIGHT, 580), INK, 0.18, 5)
    pen.flat(box(LEFT, 548, RIGHT, 568), mix(room.wall, WHITE, 0.7))
    _door(pen.at(110, 0), room)
    _window(pen.at(room.window_x, 0), room)
    _shelf(pen.at(470 if room.window_x > 900 else 1120, 0), room, rng)
    _picture(pen.at(1490, 190), room)


def _door(pen: Pen, room: Room) -> None:
    colour = mix(room.accent, room.wall, 0.35)
    pen.glow(box(-130, 84, 138, BOTTOM), INK, 0.2, 8)
    pen.flat(box(-130, 76, 130, BOTTOM), mix(room.wall, WHITE, 0.75))
    pen.solid(box(-110, 96, 110, BOTTOM), colour, 0.2, 14)
    for top, bottom in ((130, 400), (490, 760)):
        pen.solid(box(-76, top, 68, bottom, 6), mix(colour, INK, 0.07), 0.25, 5)
    pen.solid(oval(86, 446, 13), (232, 196, 112), rounding=6)


def _window(pen: Pen, room: Room) -> None:
    frame = mix(room.wall, WHITE, 0.85)
    pen.glow(box(-200, 50, 200, 470, 60), SUN, 0.55, 40)
    pen.flat(box(-150, 80, 150, 430), frame)
    _gradient(pen, (-136, 94, 136, 416), SKY, HAZE)
    _cloud(pen.at(-52, 170, 0.55))
    pen.flat([*arc(0, 350, 136, -34, 24), (136, 416), (-136, 416)], mix(LEAF, HAZE, 0.5))
    pen.flat([*arc(0, 386, 136, -20, -22), (136, 416), (-136, 416)], mix(LEAF, HAZE, 0.25))
    pen.flat(box(-5, 90, 5, 420), frame)
    pen.flat(box(-140, 246, 140, 256), frame)
    pen.glow(box(-166, 434, 172, 456), INK, 0.22, 6)
    pen.flat(box(-170, 422, 170, 442, 5), frame)
    pen.line([(-205, 60), (205, 60)], mix(room.wood, INK, 0.3), 8)
    for side in (-1, 1):
        for fold in range(3):
            top, waist = side * (128 + 24 * fold), side * (160 + 11 * fold)
            cloth = [
                (top - 17, 54),
                (top + 17, 54),
                (waist + 11, 330),
                (waist + 15, 490),
                (waist - 15, 490),
                (waist - 11, 330),
            ]
            pen.solid(cloth, mix(room.accent, WHITE, 0.22), 0.3, 8)


def _shelf(pen: Pen, room: Room, rng: np.random.Generator) -> None:
    pen.glow(box(-130, 236, 138, 262), INK, 0.22, 8)
    x = -118.0
    for _ in range(6):
        width, height = rng.uniform(17, 27), rng.uniform(74, 108)
        red, green, blue = rng.integers(70, 220, 3).tolist()
        pen.solid(box(x, 228 - height, x + width, 228, 2), mix((red, green, blue), room.accent, 0.5), 0.3, 5)
        pen.line([(x + 5, 246 - height), (x + width - 5, 246 - height)], room.wall, 2)
        x += width + 2
    for tilt in np.linspace(-1, 1, 7):
        leaf = blob((0, 8), (-16, -40), (0, -96), (16, -40))
        pen.at(82, 186, rng.uniform(0.7, 1), tilt).solid(leaf, mix(LEAF, room.wall, rng.uniform(0, 0.3)), 0.35, 6)
    pen.solid([(52, 180), (112, 180), (103, 228), (61, 228)], mix(room.wall, WHITE, 0.7), 0.35, 10)
    pen.solid(box(-134, 228, 134, 243, 4), room.wood, 0.3, 4)


def _picture(pen: Pen, room: Room) -> None:
    pen.glow(box(-58, -70, 68, 84), INK, 0.22, 6)
    pen.flat(box(-62, -76, 62, 76, 3), room.wood)
    pen.flat(box(-54, -68, 54, 68), WHITE)
    pen.flat(oval(16, -26, 16), mix(room.accent, SUN, 0.45))
    pen.flat([(-42, 54), (-14, -6), (6, 28), (20, 10), (42, 54)], mix(SKY, INK, 0.25))


def _cloud(pen: Pen) -> None:
    for spot in ((0, 0, 96, 26), (-26, -24, 40, 32), (26, -18, 34, 26)):
        pen.glow(oval(*spot), WHITE, 0.92, 3)


def _garden(pen: Pen, rng: np.random.Generator) -> None:
    _gradient(pen, (LEFT, -100, RIGHT, TABLE_Y), SKY, HAZE)
    for x in (330, 1020, 1400):
        _cloud(pen.at(x, rng.uniform(110, 240), rng.uniform(0.9, 1.4)))
    for y, slope, haze in ((600, 70, 0.55), (680, -60, 0.3)):
        pen.flat([*arc(800, y, 1000, -110, slope), (RIGHT, BOTTOM), (LEFT, BOTTOM)], mix(LEAF, HAZE, haze))
    pen.solid(box(1262, 380, 1312, BOTTOM), (136, 100, 76), rounding=12)
    for x, y in rng.normal((1286, 330), (70, 52), (14, 2)):
        pen.solid(oval(x, y, 84, 72), mix(LEAF, SUN, rng.uniform(0, 0.25)), 0.3, 26)


def draw_foreground(pen: Pen, setting: str, script: Script) -> None:
    """What hides the characters from the waist down. It covers everything below `TABLE_Y`."""
    rng, wood = np.random.default_rng(script.room.seed), script.room.wood
    if setting == "garden":
        _gradient(pen, (LEFT, TABLE_Y - 4, RIGHT, BOTTOM), LEAF, mix(LEAF, INK, 0.4))
        for x, y in rng.uniform((0, TABLE_Y + 14), STAGE, (260, 2)):
            pen.at(x, y, tilt_rad=rng.uniform(0, 3)).flat(oval(0, 0, 15, 7), mix(LEAF, SUN, rng.uniform(0, 0.25)))
        for x, y in rng.uniform((0, TABLE_Y + 18), STAGE, (40, 2)):
            pen.flat(oval(x, y, 9), mix(script.room.accent, WHITE, 0.6))
            pen.flat(oval(x, y, 3), SUN)
        return
    _gradient(pen, (LEFT, TABLE_Y - 4, RIGHT, 872), mix(wood, INK, 0.08), mix(wood, SUN, 0.2))
    for x, y in rng.uniform((0, TABLE_Y + 8), (STAGE[0], 866), (46, 2)):
        pen.glow(oval(x, y, rng.uniform(90, 260), 0.8), mix(wood, INK, 0.5), 0.16, 1)
    _gradient(pen, (LEFT, 872, RIGHT, BOTTOM), mix(wood, INK, 0.25), mix(wood, INK, 0.7))
    pen.line([(LEFT, 872), (RIGHT, 872)], mix(wood, SUN, 0.45), 3)
    for container in script.containers:
        pen.glow(oval(container.x + 20, RIM_Y + CONTAINER_HEIGHT - 4, CONTAINER_HALF + 16, 20), INK, 0.42, 9)
