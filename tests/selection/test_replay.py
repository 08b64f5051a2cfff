import torch
from scenes import ASTRONAUT, read

from comfyui_fgi_matting.guidance.trimap import Trimap
from comfyui_fgi_matting.selection.replay import MOST_ROUNDS, replay

SIZE = (224, 224)


def marks(on=(), off=()):
    guidance = torch.full(SIZE, 0.5)
    for value, points in ((1, on), (0, off)):
        for x, y in points:
            guidance[y, x] = value
    return Trimap.read(guidance, SIZE)


def squares(*corners):
    logits = torch.full(SIZE, -8.0)
    for x, y in corners:
        logits[y : y + 40, x : x + 40] = 8
    return logits


class Fickle:
    """Answers every mark rightly, but each time changes its mind about some other place too."""

    def __init__(self):
        self.asked = 0

    def ask(self, marks, box=None, previous=None):
        self.asked += 1
        if previous is None:
            return squares((20, 20), (170, 170)), None
        return squares((60, 20), (100, 170)), None


def test_a_mark_changes_only_what_is_joined_to_it_and_only_its_own_way():
    assert torch.equal(replay(Fickle(), marks([(40, 40)]), None) > 0, squares((20, 20)) > 0)
    both = replay(Fickle(), marks([(40, 40), (80, 40)]), None)
    assert torch.equal(both > 0, squares((20, 20), (60, 20)) > 0)
    unguided_less_one = replay(Fickle(), marks(off=[(190, 190)]), None)
    assert torch.equal(unguided_less_one > 0, squares((20, 20)) > 0)


def test_thousands_of_marks_cost_a_bounded_number_of_rounds():
    view, grid = Fickle(), [(x, y) for x in range(0, 224, 3) for y in range(0, 224, 3)]
    replay(view, marks(grid[::2], grid[1::2]), None)
    assert view.asked <= MOST_ROUNDS + 2  # the opening takes up to two


def test_marks_that_agree_with_the_result_leave_it_exactly_as_it_was(finder):
    view = finder.view(read(ASTRONAUT))
    one = replay(view, marks([(80, 150)]), None)
    assert torch.equal(replay(view, marks([(80, 150)], [(10, 10), (200, 30)]), None), one)
