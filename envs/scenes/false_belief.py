"""The change-of-place story: an owner puts a toy away and leaves, someone moves it, and the owner comes back."""

import numpy as np

from observer.envs.scenes.pen import Colour
from observer.envs.scenes.script import RIM_Y, Actor, Container, Curve, Event, Look, Room, Script, Shot, Toy

EDITS = ("seen", "unseen")
SKINS: list[Colour] = [(244, 200, 170), (176, 120, 86), (226, 172, 132), (132, 88, 64), (250, 212, 190)]
HAIRS: list[Colour] = [(140, 70, 38), (44, 34, 36), (206, 156, 84), (84, 54, 40), (170, 166, 168)]
EYES: list[Colour] = [(74, 122, 96), (92, 58, 36), (80, 120, 164)]
SHIRTS: list[Colour] = [(38, 136, 146), (232, 170, 56), (196, 84, 92), (104, 98, 174), (92, 146, 88)]
WALLS: list[Colour] = [(238, 222, 198), (206, 222, 212), (208, 218, 234), (238, 212, 204)]
WOODS: list[Colour] = [(196, 142, 94), (164, 112, 78), (216, 178, 130)]
ACCENTS: list[Colour] = [(204, 112, 88), (96, 134, 160), (132, 156, 112), (206, 164, 88)]
HAIRSTYLES = ["long", "curls", "bob", "short", "bun"]
CONTAINERS: list[tuple[str, Colour]] = [
    ("basket", (222, 176, 104)),
    ("box", (72, 116, 186)),
    ("tin", (96, 160, 128)),
    ("chest", (150, 88, 62)),
]
TOYS: list[tuple[str, Colour]] = [
    ("ball", (226, 52, 52)),
    ("apple", (132, 190, 60)),
    ("duck", (252, 208, 48)),
    ("bear", (178, 122, 72)),
]
MIDDLE, ASIDE, OFFSTAGE = 760, 1350, -260
REST_X, REST_Y, HOLD = 62, 668, (92, 590)
GRIP = (-30, -24)  # where a held toy sits, from the hand
LID_GRIP, LID_LIFT = (0, RIM_Y - 48), (-170, -90)
LEFT_MS, MOVE_MS, RETURN_MS, SEARCH_MS, END_MS = 4400, 5400, 10000, 12800, 15600


def false_belief(
    seed: int | None = None,
    edit: str = "seen",
    *,
    mirrored: bool = False,
    cutaway_ms: int = RETURN_MS - LEFT_MS,
    width_px: int = 960,
) -> Script:
    """The story with the cast, room, containers and toy of `seed`; `None` gives the built-in scene.

    The `seen` edit shows the move that the owner misses. The `unseen` edit follows the owner to the garden for
    `cutaway_ms` instead, by default just as long. Both then show the same frames, in the window `shared`.
    """
    if edit not in EDITS:
        raise ValueError(f"edit must be one of {', '.join(EDITS)}, not {edit!r}")
    if cutaway_ms <= 0 or cutaway_ms % 40:
        raise ValueError(f"cutaway_ms must be a whole number of 40 ms frames, not {cutaway_ms!r}")
    if width_px < 64 or width_px % 2:
        raise ValueError(f"width_px must be even and at least 64, not {width_px!r}")
    looks, room, containers, toy = _cast(seed)
    first, second = containers
    owner, mover = _actor("owner", looks[0], MIDDLE, 3100), _actor("mover", looks[1], ASIDE, 3700)
    _put_away_and_leave(owner, mover, first, toy)
    _move(mover, first, second, toy)
    _come_back(owner, mover, first)

    seen = edit == "seen"
    close_up = Shot(LEFT_MS, MOVE_MS - 200, centre=(ASIDE - 140, 310), zoom=2.05)
    moving = Shot(MOVE_MS - 200, 8600, centre=(MIDDLE + 60, 480), zoom=1.15)
    hiding = Shot(8600, RETURN_MS, centre=(second.x - 50, 670), zoom=2.2)
    between = [close_up, moving, hiding] if seen else [Shot(0, cutaway_ms, "garden", (800, 420), 1.15)]
    back_ms = RETURN_MS if seen else LEFT_MS + cutaway_ms
    search_ms, end_ms = back_ms + SEARCH_MS - RETURN_MS, back_ms + END_MS - RETURN_MS
    both = ("owner", "mover")
    move_ms = (6100, 9700) if seen else (LEFT_MS, back_ms)
    events = [
        Event("put", 1700, 3000, "owner", both, first.name),
        Event("leave", 3200, LEFT_MS, "owner", both),
        Event("move", *move_ms, "mover", ("mover",), second.name, shown=seen),
        Event("return", back_ms, back_ms + 1300, "owner", both),
        Event("search", search_ms, search_ms + 1500, "owner", both),
    ]
    return Script(
        room,
        {"room": [mover, owner], "garden": [_stroll(looks[0], cutaway_ms)]},
        containers,
        toy,
        [Shot(0, LEFT_MS), *between, Shot(RETURN_MS, END_MS)],
        events,
        {"shared": (back_ms, end_ms), "anticipation": (back_ms, search_ms)},
        mirrored,
        width_px,
    )


def _cast(seed: int | None) -> tuple[list[Look], Room, list[Container], Toy]:
    rng = np.random.default_rng(seed or 0)

    def shuffled(options: list) -> list:
        return options if seed is None else [options[index] for index in rng.permutation(len(options))]

    traits: list[list] = [SKINS, HAIRS, EYES, SHIRTS, HAIRSTYLES, [False, False, True]]
    looks = [Look(*row) for row in zip(*map(shuffled, traits), strict=False)][:2]
    wall, wood, accent, window_x, spread = (
        shuffled(options)[0] for options in (WALLS, WOODS, ACCENTS, [1050, 470, 760], [270, 240, 300])
    )
    places = zip(("first_container", "second_container"), shuffled(CONTAINERS), shuffled([-1, 1]), strict=False)
    containers = [Container(name, kind, colour, MIDDLE + side * spread) for name, (kind, colour), side in places]
    kind, colour = shuffled(TOYS)[0]
    toy = Toy(kind, colour, Curve(*np.add((MIDDLE + HOLD[0], HOLD[1]), GRIP)))
    return looks, Room(wall, wood, accent, window_x, seed or 0), containers, toy


def _actor(name: str, look: Look, x: float, blink_period_ms: float) -> Actor:
    right = Curve(*HOLD) if name == "owner" else Curve(REST_X, REST_Y)
    return Actor(name, look, Curve(x), blink_period_ms, (Curve(-REST_X, REST_Y), right))


def _walk(actor: Actor, start_ms: float, end_ms: float, x: float, carrying: Toy | None = None) -> None:
    actor.gaze.move(start_ms, start_ms + 200, 0.8 * np.sign(x - actor.x(start_ms)[0]), 0.2)
    actor.x.move(start_ms, end_ms, x)
    if carrying:
        carrying.place.move(start_ms, end_ms, *np.add((x + HOLD[0], HOLD[1]), GRIP))


def _say(actor: Actor, start_ms: float, end_ms: float) -> None:
    actor.speech.move(start_ms, start_ms + 100, 1)
    actor.speech.move(end_ms - 100, end_ms, 0)


def _open(actor: Actor, container: Container, start_ms: float) -> None:
    actor.gaze.move(start_ms - 200, start_ms, 0, 1)
    actor.hands[0].move(start_ms - 200, start_ms, *LID_GRIP)
    actor.hands[0].move(start_ms, start_ms + 300, *np.add(LID_GRIP, LID_LIFT))
    container.lid.move(start_ms, start_ms + 300, 1)


def _reach_in(actor: Actor, container: Container, toy: Toy, start_ms: float, *, take: bool) -> None:
    """Lift the lid, put the toy in or take it out, and shut the lid: 1,400 ms."""
    _open(actor, container, start_ms)
    above, inside = (46, RIM_Y - 66), (34, RIM_Y + 86)
    legs = [(100, 350, above, not take), (350, 620, inside, not take), (660, 900, above, take)]
    legs.append((900, 1200, HOLD if take else (REST_X, REST_Y), take))
    for begin, end, (x, y), holding in legs:
        actor.hands[1].move(start_ms + begin, start_ms + end, x, y)
        if holding:
            toy.place.move(start_ms + begin, start_ms + end, *np.add((container.x + x, y), GRIP))
    container.lid.move(start_ms + 950, start_ms + 1250, 0)
    actor.hands[0].move(start_ms + 950, start_ms + 1250, *LID_GRIP)
    actor.hands[0].move(start_ms + 1250, start_ms + 1400, -REST_X, REST_Y)


def _put_away_and_leave(owner: Actor, mover: Actor, first: Container, toy: Toy) -> None:
    owner.gaze.move(0, 250, 0.9, 0)
    _say(owner, 100, 1000)
    _walk(owner, 1000, 1700, first.x, toy)
    _reach_in(owner, first, toy, 1700, take=False)
    _walk(owner, 3100, LEFT_MS, OFFSTAGE)
    mover.gaze.move(0, 200, -0.8, 0.1)
    mover.gaze.move(1700, 1950, -0.9, 0.7)
    mover.gaze.move(3100, 3300, -1, 0)
    _say(mover, 3200, 3900)


def _move(mover: Actor, first: Container, second: Container, toy: Toy) -> None:
    mover.gaze.move(4650, 4850, 0, 0)
    mover.mood.move(4600, 4900, 1.3, 0.25)
    _walk(mover, MOVE_MS - 300, 6100, first.x)
    _reach_in(mover, first, toy, 6100, take=True)
    _walk(mover, 7500, 8300, second.x, toy)
    _reach_in(mover, second, toy, 8300, take=False)
    mover.gaze.move(9600, 9800, -0.9, 0)
    # Hidden by the cut: the last scene must give no hint of the move.
    mover.x.move(RETURN_MS - 1, RETURN_MS, ASIDE)
    mover.mood.move(RETURN_MS - 1, RETURN_MS, 0.6, 0)


def _come_back(owner: Actor, mover: Actor, first: Container) -> None:
    _walk(owner, RETURN_MS - 200, RETURN_MS + 1300, MIDDLE)
    owner.gaze.move(RETURN_MS + 1300, RETURN_MS + 1500, 0, 0)  # straight ahead, so as to point at neither place
    _say(owner, RETURN_MS + 1400, RETURN_MS + 2300)
    _walk(owner, SEARCH_MS, SEARCH_MS + 800, first.x)
    _open(owner, first, SEARCH_MS + 800)
    owner.mood.move(SEARCH_MS + 1250, SEARCH_MS + 1500, -0.3, 1)
    owner.gaze.move(SEARCH_MS + 1900, SEARCH_MS + 2150, 0.9, 0)
    mover.mood.move(SEARCH_MS + 1700, SEARCH_MS + 2000, 1.3, 0.2)


def _stroll(look: Look, duration_ms: float) -> Actor:
    owner = _actor("owner", look, 300, 3100)
    owner.hands = (Curve(-REST_X, REST_Y), Curve(REST_X, REST_Y))
    _walk(owner, 0, 1500, 760)
    for start_ms in np.arange(1700, duration_ms, 2400):
        owner.gaze.move(start_ms, start_ms + 250, 0.8, -0.8)
        owner.gaze.move(start_ms + 1200, start_ms + 1450, -0.5, 0.8)
    return owner
