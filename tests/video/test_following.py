import weakref

import pytest
import torch
from scenes import ASTRONAUT, distances, read

from comfyui_fgi_matting import InputError, Key, Tracker, draw_guidance, matte_clip, stream_mattes
from comfyui_fgi_matting.ops.resample import resized
from comfyui_fgi_matting.selection.pursuit import Pursuit, memory_of
from comfyui_fgi_matting.video.keys import starting_frame

SIZE = (96, 160)
GROUND = resized(resized(read(ASTRONAUT.with_name("fgi_launch_pad.jpg")), (12, 20)), SIZE)
OTHER_SCENE = resized(read(ASTRONAUT), SIZE)
RED, YELLOW = torch.tensor([0.9, 0.1, 0.1]), torch.tensor([0.95, 0.85, 0.1])


@pytest.fixture(scope="module")
def tracker(finder, sam_folder):
    return Tracker(finder, [sam_folder])


def balls(places, y=60):
    """Alpha [B,H,W] of a ball at each x."""
    away = distances(2 * SIZE[0], 4 * SIZE[1])[0]
    views = [away[SIZE[0] - y :, 2 * SIZE[1] - x :][: SIZE[0], : SIZE[1]] for x in places]
    return (15 - torch.stack(views)).clamp(0, 1)


def painted(ground, colour, alpha):
    return torch.lerp(ground, colour, alpha[..., None])


def assert_matches(alphas, truths):
    for index, (alpha, truth) in enumerate(zip(alphas, truths, strict=True)):
        assert (alpha - truth).abs().sum() <= 0.25 * truth.sum(), index


def test_a_click_is_followed_both_ways_out_of_the_frame_and_back_but_not_over_a_cut(model, tracker):
    truth = balls([100, 120, 140, 200, 135, 135])
    frames = painted(GROUND, RED, truth)
    frames[5], truth[5] = OTHER_SCENE, 0
    keys = {1: Key(draw_guidance(frames[1], positive=[(120, 60)]))}
    assert_matches(matte_clip(model, frames, keys, tracker=tracker), truth)


def test_a_scribble_is_followed(model, tracker):
    truth = balls([50, 70, 90])
    frames, stroke = painted(GROUND, RED, truth), torch.zeros(1, *SIZE)
    stroke[:, 59:62, 42:58] = 1
    keys = {0: Key(draw_guidance(frames[0], foreground_mask=stroke))}
    assert_matches(matte_clip(model, frames, keys, tracker=tracker), truth)


def test_a_box_is_followed_behind_a_wall_and_out_again(model, tracker):
    truth = balls([40, 80, 120])
    frames = painted(GROUND, RED, truth)
    frames[:, :, 60:100], truth[:, :, 60:100] = 0.3, 0
    assert_matches(
        matte_clip(model, frames, {0: Key(boxes=(24, 44, 56, 76))}, tracker=tracker), truth
    )


def test_a_correction_spreads_both_ways_and_starts_nothing(model, tracker):
    red, yellow = balls([30, 36, 42, 48]), balls([130, 126, 122, 118], y=40)
    frames = painted(painted(GROUND, RED, red), YELLOW, yellow)
    keys = {
        2: Key(draw_guidance(frames[2], negative=[(122, 40)])),
        0: Key(mask=(red + yellow)[0]),
    }
    yellow[1:] = 0
    assert_matches(matte_clip(model, frames, keys, tracker=tracker), red + yellow)


def test_a_gliding_subject_is_looked_for_less_often_but_at_once_when_it_is_covered(tracker):
    truth = balls([60, 62, 64, 66, 68, 70])
    frames = painted(torch.stack([GROUND.roll(2 * n, 1) for n in range(6)]), RED, truth)
    frames[5, :, 74:90], truth[5, :, 74:90] = YELLOW, 0
    pursuit = Pursuit(tracker, [memory_of(tracker, frames[0], truth[0])], truth[0])
    masks, looks = zip(*((pursuit.step(f), len(pursuit.recent)) for f in frames[1:]), strict=True)
    assert looks == (1, 1, 1, 2, 3)
    assert_matches(masks, truth[1:])


def test_the_first_key_that_names_a_subject_starts_the_shot():
    ball = balls([80])
    on, off = (draw_guidance(GROUND, **{side: [(80, 60)]}) for side in ("positive", "negative"))
    silent = [Key(off), Key(mask=0 * ball), Key(boxes=[]), Key(boxes=[[]]), Key(0 * on, ball)]
    naming = [Key(), Key(on), Key(on, 0 * ball), Key(off, boxes=torch.tensor([60, 40, 99, 80]))]
    naming += [Key(mask=peak * ball) for peak in (1, 0.6, 1 / 255)]
    for key in naming:
        assert starting_frame({**dict(enumerate(silent)), 9: key, 7: Key(on)}) == 9
    assert starting_frame({3: silent[0], 1: silent[1]}) == 3


def test_marks_are_not_stamped_on_unrelated_pictures(model, tracker):
    frames, key = torch.stack([GROUND, OTHER_SCENE]), Key(mask=balls([80]))
    for keys, message in [
        ({0: key}, "unrelated"),
        ({2: key}, "frames 0 to 1"),
        ({0: Key(mask=balls([80, 90]))}, "is a batch"),
    ]:
        with pytest.raises(InputError, match=message):
            matte_clip(model, frames, keys, tracker=tracker)


def test_frames_stream_and_progress_can_cancel(model, tracker):
    class Frames:
        alive, most = weakref.WeakSet(), 0

        def __len__(self):
            return 40

        def __iter__(self):
            for _ in range(len(self)):
                self.alive.add(frame := GROUND.clone())
                self.most = max(self.most, len(self.alive))
                yield frame

    def cancel(share):
        if share > 0.05:
            raise KeyboardInterrupt

    frames = Frames()
    with pytest.raises(KeyboardInterrupt):
        next(
            stream_mattes(
                model, frames, {39: Key(mask=balls([80]))}, tracker=tracker, progress=cancel
            )
        )
    assert sum(1 for _ in stream_mattes(model, frames, masks=torch.zeros(40, *SIZE))) == 40
    assert frames.most <= 3
