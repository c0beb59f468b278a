import numpy as np
import pytest

from observer.perception.gate import Gate
from observer.perception.geometry import geometry_of
from observer.perception.retina import cutoff_cpd, foveate, pyramid_level, visibility


def test_the_resolution_field():
    eccentricities_deg = [0, 2.3, 5, 10, 20]
    assert cutoff_cpd(eccentricities_deg) == pytest.approx([39.23, 19.62, 12.36, 7.34, 4.05], abs=0.006)
    assert pyramid_level(eccentricities_deg, 32) == pytest.approx([0, 0, 0.37, 1.12, 1.98], abs=0.006)
    assert cutoff_cpd(0, [1 / 64, 0]).tolist() == [0, 0]
    assert visibility([2, 2, 8], [0, 2.3, 10]) == pytest.approx([1, np.exp(-0.212), 0])


def test_the_foveated_frame_is_sharp_only_near_the_gaze():
    frame = np.random.default_rng(0).integers(0, 256, (241, 801, 3), np.uint8)
    before, seen = frame.copy(), foveate(frame, (100, 120), 32)
    eccentricity_deg = np.hypot(np.arange(801) - 100, np.arange(241)[:, None] - 120) / 32
    assert (seen == frame)[eccentricity_deg < 3.3].all() and (frame == before).all()
    spreads = [seen[abs(eccentricity_deg - ring) < 0.5].std() / frame.std() for ring in (4.5, 6, 9, 20)]
    assert spreads == sorted(spreads, reverse=True) and spreads[0] < 0.85 and spreads[-1] < 0.15
    assert seen[eccentricity_deg > 10].mean() == pytest.approx(127.5, abs=1)


@pytest.mark.parametrize(("period_px", "least", "most"), [(4, 0, 0.02), (64, 0.85, 1)])
def test_only_gratings_past_the_cut_off_vanish(period_px, least, most):
    """At 20° the cut-off is 4 cycles a degree, which is a period of 8 pixels here."""
    wave = np.uint8(128 + 100 * np.sin(2 * np.pi * np.arange(800) / period_px))
    seen = foveate(np.ascontiguousarray(np.broadcast_to(wave[:, None], (32, 800, 3))), (0, 16), 32)
    assert least <= seen[16, 608:672].std() / wave.std() <= most


@pytest.mark.parametrize(
    ("size_deg", "eccentricity_deg", "wanted"),
    [
        (1, 10, (0.918, 0.601, 0.270, 0.082)),
        (1, 20, (0.510, 0.183, 0.011, 0.003)),
        (2, 10, (0.999, 0.970, 0.807, 0.413)),
        (2, 20, (0.948, 0.683, 0.063, 0.018)),
    ],
)
def test_recognition_by_contrast_and_crowding(size_deg, eccentricity_deg, wanted):
    detected, recognised = Gate().probabilities(size_deg, eccentricity_deg, [1, 0.2, 1, 0.2], [np.inf, np.inf, 2, 2])
    assert recognised == pytest.approx(wanted, abs=0.0006)
    assert detected[0] == detected[2] > 0.9995  # crowding hides what a thing is, not that it is there


def test_the_transfer_function_its_steepness_and_the_pictures_own_limit():
    sizes_deg = np.array([0.5, 1, 2])  # one cycle a degree is all that two pixels a degree can hold
    assert Gate().probabilities(sizes_deg, 0, px_per_deg=2)[0] == pytest.approx([0.108, 0.5, 0.945], abs=0.0006)
    steeper = Gate(steepness=2).probabilities(sizes_deg, 0, px_per_deg=2)[0]
    assert steeper == pytest.approx([1 / (1 + 2**6.1), 0.5, 1 / (1 + 2**-8.2)])


def test_geometry_from_each_description():
    assumed = geometry_of(1200, 600)
    assert assumed.assumed and assumed.size_deg.tolist() == [30, 15]
    for given, width_deg in [
        ({"px_per_deg": 60}, 20),
        ({"width_deg": 12}, 12),
        ({"screen_width_cm": 100, "distance_cm": 50}, 90),
        ({"screen_width_cm": 100, "distance_cm": 50, "screen_width_px": 2400}, 45),
    ]:
        geometry = geometry_of(1200, 600, **given)
        assert not geometry.assumed and geometry.size_deg == pytest.approx([width_deg, width_deg / 2])


def test_a_window_hides_the_periphery_and_a_mask_the_centre():
    def detected(**gate):
        return Gate(**gate).probabilities(2.0, np.array([0, 3.5, 6]))[0].round(2).tolist()

    assert [detected(), detected(window_deg=4), detected(mask_deg=4)] == [[1, 1, 1], [1, 1, 0], [0, 1, 1]]
    picture, where = np.zeros((1, 10, 3), np.uint8), (np.array([0, 0.5]), np.array([10, 1]))
    assert Gate(window_deg=7, mask_deg=2).masked(picture, *where)[0, :, 0].tolist() == [128] * 2 + [0] * 5 + [128] * 3
