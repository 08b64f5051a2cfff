import torch
from scenes import ASTRONAUT, read

from comfyui_fgi_matting.guidance.trimap import Trimap
from comfyui_fgi_matting.selection.finder import View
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
    assert view.asked <= MOST_ROUNDS + 3  # the opening takes three


def test_marks_that_agree_with_the_result_leave_it_exactly_as_it_was(finder):
    view = finder.view(read(ASTRONAUT))
    one = replay(view, marks([(80, 150)]), None)
    assert torch.equal(replay(view, marks([(80, 150)], [(10, 10), (200, 30)]), None), one)


class Pair:
    """Two squares that touch. A lone click on the right one takes both, and other marks one."""

    def __init__(self, meant):
        self.meant = meant

    def ask(self, marks, box=None, previous=None):
        is_lone_on_right = (~marks.unknown).sum() == marks.subject[:, 60:].sum() == 1
        return squares((20, 20), (60, 20)) if is_lone_on_right else squares((self.meant, 20)), None


def test_marks_that_agree_can_still_leave_out_a_thing_that_touches_the_subject():
    view = Pair(meant=60)
    assert (replay(view, marks([(80, 40)]), None) > 0).sum() == 2 * 40 * 40
    logits = replay(view, marks([(80, 40), (90, 30)], [(40, 70)]), None)
    assert torch.equal(logits > 0, squares((60, 20)) > 0)


def test_a_click_at_the_edge_does_not_become_the_opening():
    logits = replay(Pair(meant=20), marks([(40, 40), (60, 21)]), None)
    assert logits[40, 40] > 0 > logits[40, 80]


def test_earlier_clicks_are_not_worked_out_again_and_the_result_is_the_same(finder):
    scene, runs = finder.view(read(ASTRONAUT)).scene, []
    view, on, off = View(finder.head, scene), [(80, 150)], [(95, 50), (30, 170), (140, 170)]
    replay(view, marks(on, off[:2]), None)
    with finder.head.register_forward_hook(lambda *_: runs.append(1)):
        kept = replay(view, marks(on, off), None)
        warm = len(runs)
        assert torch.equal(replay(View(finder.head, scene), marks(on, off), None), kept)
    assert warm < len(runs) - warm
