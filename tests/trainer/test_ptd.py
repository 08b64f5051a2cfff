import numpy as np
import pytest
from scenes import disc
from scipy.spatial.distance import pdist

from training.config import GUIDANCE_KINDS
from training.data import ptd
from training.data.guidance import simulate

ALPHA = (disc(512, 512, softness=10)[1][0] * 255).round().byte().numpy()


def test_thickness_falls_exponentially_and_then_holds():
    steps = [0, 265_000, 530_000, 600_000]
    thickness = [ptd.thickness_at(step / 600_000, 530 / 600) for step in steps]
    assert thickness == pytest.approx([800, (800 * 40) ** 0.5, 40, 40])


@pytest.mark.parametrize("size", [512, 128])
def test_points_are_ten_in_all_and_apart_in_proportion_to_the_crop(size):
    left = np.indices((size, size))[1] < size // 2
    sets = [
        ptd.sample_points(np.random.default_rng(s), (left, ~left), size / 512) for s in range(100)
    ]
    assert {(len(on), len(off)) for on, off in sets} == {(n, 10 - n) for n in range(1, 10)}
    assert all(on[:, 0].max() < size // 2 <= off[:, 0].min() for on, off in sets)
    assert 50 <= min(pdist(np.vstack(sides)).min() for sides in sets) * 512 / size < 55


def test_a_side_without_room_gets_no_marks():
    everywhere = np.ones((64, 64), bool)
    on, off = ptd.scribblemap(np.random.default_rng(0), (~everywhere, everywhere), 40, 1 / 8)
    assert (on.any(), off.any()) == (False, True)


def test_a_curve_passes_smoothly_through_its_three_points():
    points = np.array([[10.0, 0], [60, 50], [10, 120]])  # no function of x goes through these
    curve = ptd.curve_through(points)
    assert all(np.hypot(*(curve - point).T).min() < 1e-9 for point in points)
    steps = np.diff(curve, axis=0)
    headings = np.unwrap(np.arctan2(*steps[np.hypot(*steps.T) > 1e-9].T))
    # Straight lines through the points would turn by 81 degrees at once.
    assert np.degrees(np.abs(np.diff(headings)).max()) < 20


def test_a_trimap_thins_into_scribbles():
    def marked(kind, thickness):
        maps = [simulate(np.random.default_rng(seed), kind, ALPHA, thickness) for seed in range(12)]
        return np.mean([guidance != 128 for guidance in maps])

    assert marked("ptd", 800) > 0.9 * marked("paper_trimap", 0)
    assert marked("ptd", 800) > 1.3 * marked("ptd", 180) > 3 * marked("ptd", 40) > 0


@pytest.mark.parametrize("kind", GUIDANCE_KINDS)
def test_guidance_never_contradicts_a_plain_subject(kind):
    for seed in range(10):
        guidance = simulate(np.random.default_rng(seed), kind, ALPHA, 100)
        assert set(np.unique(guidance)) <= {0, 128, 255}
        assert (ALPHA[guidance == 255] > 127).all()
        assert (ALPHA[guidance == 0] < 128).all()
