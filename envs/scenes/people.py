"""Draws a character: body, a face that blinks, talks and looks at things, and arms."""

import numpy as np

from observer.envs.scenes.pen import INK, WHITE, Pen, arc, blob, box, mix, oval, symmetric
from observer.envs.scenes.script import HEAD_Y, SHOULDER_Y, TABLE_Y, Actor, Look

BLINK_MS = 200
ARM_BONE = 150
HAIR_BEHIND = {
    "long": ((40, -150), (118, -110), (122, 20), (146, 150), (120, 235), (40, 200)),
    "bob": ((40, -150), (118, -112), (128, 20), (132, 118), (60, 126)),
}
SHORT_HAIR = ((40, -146), (104, -112), (106, -20), (70, 30))


def _bob(actor: Actor, time_ms: float) -> float:
    """The rise and fall of walking, and of breathing."""
    (x,), (soon,) = actor.x(time_ms), actor.x(time_ms + 40)
    walking = min(abs(soon - x) / 14, 1) if abs(soon - x) < 120 else 0
    return 6 * walking * np.sin(time_ms / 65) + 1.5 * np.sin(2 * np.pi * time_ms / actor.blink_period_ms)


def draw_body(stage: Pen, actor: Actor, time_ms: float) -> None:
    look = actor.look
    pen = stage.at(actor.x(time_ms)[0], _bob(actor, time_ms))
    turn, nod = actor.gaze(time_ms - 70)  # the head follows the eyes
    head = pen.at(5 * turn, HEAD_Y + 5 * nod, tilt_rad=0.05 * turn)
    _hair_behind(head, look)
    top = SHOULDER_Y - 48
    torso = symmetric((40, top), (132, top + 18), (136, top + 110), (112, 660), (124, TABLE_Y + 50))
    pen.solid(torso, look.shirt, rounding=30)
    pen.solid(oval(0, top + 12, 56, 40), mix(look.shirt, WHITE, 0.75), 0.3, 8)
    pen.solid(box(-35, HEAD_Y + 60, 35, top + 36, 33), mix(look.skin, (120, 60, 50), 0.16), 0.35, 12)
    for y in range(top + 85, TABLE_Y, 58):
        pen.flat(oval(4 * turn, y, 6), mix(look.shirt, WHITE, 0.6))
    for side in (-1, 1):
        head.solid(oval(side * 88 - 5 * turn, 12, 14, 24), look.skin, 0.45, 6)
    head.solid(symmetric((42, -120), (92, -78), (91, 18), (74, 84), (26, 122)), look.skin, 0.42, 22)
    _face(head.at(17 * turn, 8 * nod), actor, time_ms)
    _fringe(head.at(5 * turn, 2 * nod), look)


def _hair_behind(head: Pen, look: Look) -> None:
    if look.hairstyle == "bun":
        head.solid(oval(0, -150, 48, 42), look.hair)
    head.solid(symmetric(*HAIR_BEHIND.get(look.hairstyle, SHORT_HAIR)), mix(look.hair, INK, 0.15), rounding=24)


def _fringe(head: Pen, look: Look) -> None:
    shine = mix(look.hair, WHITE, 0.16)
    if look.hairstyle == "curls":
        for radius, count in ((1.06, 11), (0.8, 8)):
            for angle in np.linspace(0.12, np.pi - 0.12, count) if radius > 1 else np.linspace(0.5, 2.64, count):
                x, y = 90 * radius * np.cos(angle), -24 - 100 * radius * np.sin(angle)
                head.flat(oval(x, y, 25), look.hair)
                head.line(arc(x - 3, y - 7, 10, -6), shine, 2)
        return
    if look.hairstyle == "short":
        top = blob(
            (-98, 4), (-108, -100), (-40, -158), (70, -150), (108, -90), (96, 4), (72, -80), (-10, -62), (-72, -88)
        )
        head.solid(top, look.hair)
    else:
        head.solid(blob((-22, -150), (70, -140), (112, -70), (100, 44), (76, -44), (10, -66), (-34, -104)), look.hair)
        head.solid(blob((-8, -146), (-80, -134), (-110, -60), (-98, 44), (-78, -48), (-30, -84)), look.hair)
    for offset in (0, 13):
        head.line(arc(36, -108 + offset, 36, -10, 17), shine, 2)


def _face(pen: Pen, actor: Actor, time_ms: float) -> None:
    look = actor.look
    gaze = actor.gaze(time_ms)
    smile, surprise = actor.mood(time_ms)
    shade = mix(look.skin, (96, 40, 36), 0.55)
    blink = max(0, 1 - abs((time_ms + 700) % actor.blink_period_ms - BLINK_MS / 2) / (BLINK_MS / 2.5))
    opening = (1 + 0.3 * surprise - 0.25 * max(gaze[1], 0)) * (1 - min(1.4 * blink, 1))
    for side in (-1, 1):
        x = side * 37
        pen.glow(oval(x, -9, 23, 13), shade, 0.3, 5)
        pen.glow(oval(side * 50, 40, 18, 13), (232, 96, 92), 0.26, 8)
        _eye(pen.at(x, -2), look, gaze, opening)
        brow = arc(x + side * 2, -31 - 10 * surprise, 21, -6, side * 2)
        pen.flat(
            np.vstack([brow, arc(x + side * 2, -29 - 10 * surprise, 21, -2, side * 2)[::-1]]), mix(look.hair, INK, 0.4)
        )
        if look.glasses:
            rim = box(x - 30, -24, x + 30, 22, 17)
            pen.line(np.vstack([rim, rim[:1]]), (70, 52, 60), 3)
    if look.glasses:
        pen.line(arc(0, -6, 7, -3), (70, 52, 60), 3)
    nose = pen.at(5 * gaze[0], 0)
    nose.glow([(5, -6), (17, 36), (0, 45), (-14, 40), (6, 33)], shade, 0.55, 3)
    nose.glow(oval(-2, 27, 5, 7), WHITE, 0.35, 3)
    for side in (-1, 1):
        nose.flat(oval(side * 8, 39, 3.2, 1.4), shade)
    talk = actor.speech(time_ms)[0] * abs(np.sin(time_ms / 62) * (0.7 + 0.3 * np.sin(time_ms / 151)))
    _mouth(pen.at(2 * gaze[0], 68), look, smile, 15 * talk + 17 * surprise + 14 * max(smile - 0.8, 0))


def _eye(pen: Pen, look: Look, gaze: np.ndarray, opening: float) -> None:
    upper, lower = arc(0, 0, 20, 6 - 18 * opening), arc(0, 0, 20, 6 + 2 * opening)
    if opening > 0.15:
        pen.flat(np.vstack([upper, lower[::-1]]), (246, 242, 238))
        x, y = 8 * gaze[0], -2 + 4 * gaze[1]
        for radius, colour in ((10, mix(look.eyes, INK, 0.5)), (8, look.eyes), (4.2, (16, 12, 16))):
            disc = oval(x, y, radius)
            disc[:, 1] = disc[:, 1].clip(np.interp(disc[:, 0], *upper.T), np.interp(disc[:, 0], *lower.T))
            pen.flat(disc, colour)
        if opening > 0.6:
            pen.flat(oval(x - 3.5, y - 3, 1.5), WHITE)
    pen.flat(np.vstack([upper, (upper * (1.08, 1) - (0, 1.6))[::-1]]), INK)


def _mouth(pen: Pen, look: Look, smile: float, gap: float) -> None:
    half, corner = 23 + 8 * smile, -5 * smile
    upper, lower = arc(0, corner, half, 7 * smile - gap / 4), arc(0, corner, half, 7 * smile + gap)
    lips = np.vstack(
        [arc(0, corner, half + 1, 7 * smile - gap / 4 - 6), arc(0, corner, half + 1, 7 * smile + gap + 9)[::-1]]
    )
    pen.flat(lips, mix(look.skin, (176, 58, 70), 0.58))
    pen.flat(np.vstack([upper, lower[::-1]]), (84, 28, 38))
    if gap > 4:
        pen.flat(np.vstack([upper, arc(0, corner, half, 7 * smile - gap / 4 + 5)[::-1]])[2:-2] * (0.85, 1), WHITE)


def draw_arms(stage: Pen, actor: Actor, time_ms: float) -> None:
    pen = stage.at(actor.x(time_ms)[0], 0)
    for side, hand in zip((-1, 1), actor.hands, strict=True):
        shoulder = np.array([side * 106, SHOULDER_Y + 8 + _bob(actor, time_ms)])
        wrist = hand(time_ms)
        reach = wrist - shoulder
        length = np.hypot(*reach)
        bend = 0.45 * np.sqrt(max(ARM_BONE**2 - length**2 / 4, 0))  # the rest of the bend points at the camera
        elbow = shoulder + reach / 2 + (side * 0.9 * bend, 0.9 * bend)
        cuff = wrist + (elbow - wrist) * 26 / np.hypot(*(elbow - wrist))
        pen.solid(_sleeve(shoulder, elbow, cuff), mix(actor.look.shirt, INK, 0.06), 0.6, 12)


def _sleeve(shoulder: np.ndarray, elbow: np.ndarray, cuff: np.ndarray) -> np.ndarray:
    """The outline of a tapering tube that bends smoothly at the elbow, with round ends."""
    along = np.linspace(0, 1, 16)[:, None]
    weights = np.hstack([(1 - along) ** 2, 2.6 * along * (1 - along), along**2])
    spine = weights @ np.array([shoulder, elbow, cuff]) / weights.sum(axis=1, keepdims=True)
    heading = np.arctan2(*np.gradient(spine, axis=0).T[::-1])
    radius = np.linspace(36, 23, len(spine))
    cap = np.linspace(0, np.pi, 9)
    index = np.r_[np.arange(16), [15] * 9, np.arange(16)[::-1], [0] * 9]
    angle = heading[index] - np.pi / 2 + np.r_[np.zeros(16), cap, np.full(16, np.pi), np.pi + cap]
    return spine[index] + radius[index, None] * np.column_stack([np.cos(angle), np.sin(angle)])


def draw_hands(stage: Pen, actor: Actor, time_ms: float) -> None:
    for side, hand in zip((-1, 1), actor.hands, strict=True):
        x, y = hand(time_ms)
        pen = stage.at(actor.x(time_ms)[0] + x, y + 4, tilt_rad=-side * 0.3)
        pen.solid(oval(-side * 8, -19, 15, 9), actor.look.skin, 0.35, 5)
        pen.solid(oval(0, 0, 31, 22), actor.look.skin, 0.45, 8)
        for finger in (-7, 2, 11):
            pen.line([(-side * 10, finger), (-side * 25, finger * 0.8)], mix(actor.look.skin, INK, 0.25), 1)
