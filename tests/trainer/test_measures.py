"""Losses and metrics, against their definitions."""

import numpy as np
import pytest
import torch
from scenes import disc, write
from scipy.ndimage import correlate

from training import evaluate
from training.data.augment import Batch
from training.engine.losses import detail_loss, paper_loss
from training.engine.objective import corrected
from training.engine.optimizers import orthogonalised, schedule
from training.evaluation.metrics import score

IMAGE, ALPHA, TRIMAP = disc(softness=8)
BATCH = Batch(IMAGE.movedim(-1, 1), TRIMAP[None], ALPHA[None], torch.ones_like(ALPHA)[None])
Y, X = np.mgrid[-4:5, -4:5]
KERNEL = X * np.exp(-(X**2 + Y**2) / (2 * 1.4**2))
KERNEL /= np.sqrt((KERNEL**2).sum())


def test_the_off_pixels_are_not_the_largest_region():
    guess, truth = np.zeros((2, 4, 4), np.uint8)
    guess[:2, :2] = 255
    [scores] = score(guess, truth, np.ones((4, 4), bool))
    assert (scores.sad, scores.mse, scores.conn) == pytest.approx((0.004, 0.25, 0.004))


def test_conn_counts_a_detached_island_and_regions_limit_every_metric():
    truth = np.zeros((6, 12), np.uint8)
    truth[:, :5] = truth[2, 9] = 255
    guess = truth.copy()
    guess[2, 9] = 153
    island, elsewhere = score(guess, truth, guess != truth, np.arange(12) + 0 * truth < 3)
    assert (island.sad, island.conn) == pytest.approx((0.0004, 0.0004))
    assert elsewhere == (0, 0, 0, 0)


def test_grad_agrees_with_a_plain_two_dimensional_filter():
    mattes = np.random.default_rng(0).integers(40, 200, (2, 30, 40), np.uint8)
    first, second = (
        np.hypot(
            *(correlate((m - m.min()) / np.ptp(m), k, mode="nearest") for k in (KERNEL, KERNEL.T))
        )
        for m in mattes
    )
    assert score(*mattes, np.ones((30, 40), bool))[0].grad == pytest.approx(
        ((first - second) ** 2).sum() / 1000
    )


def test_the_papers_loss_is_l2_where_known_and_l1_in_transition():
    assert float(paper_loss(BATCH.alpha + 0.1, BATCH)) == pytest.approx(0.1**2 + 0.1, abs=1e-5)
    noise = 0.1 * np.random.default_rng(0).choice([-1.0, 1], ALPHA.shape[1:])
    gradient = sum(abs(correlate(noise, k, mode="nearest")).mean() for k in (KERNEL, KERNEL.T))
    loss = paper_loss(BATCH.alpha + torch.from_numpy(noise).float(), BATCH)
    assert float(loss) == pytest.approx(0.1**2 + 0.1 + gradient, abs=1e-5)


def test_our_loss_forgives_what_clamping_mends_and_what_is_unlabelled():
    overshoot = torch.where(BATCH.alpha % 1 == 0, 3 * BATCH.alpha - 1, BATCH.alpha)
    assert detail_loss(overshoot, BATCH) == 0
    assert detail_loss(1 - BATCH.alpha, BATCH) > 0.5
    assert (
        detail_loss(
            1 - BATCH.alpha, Batch(BATCH.image, BATCH.guidance, BATCH.alpha, 0 * BATCH.labelled)
        )
        == 0
    )


def test_a_corrective_click_lands_in_the_mistake():
    blank = Batch(BATCH.image, 0 * BATCH.guidance + 0.5, BATCH.alpha, BATCH.labelled)
    logits = 20 * BATCH.alpha[..., ::2, ::2] - 10
    logits[..., 2:12, 4:14] = 10
    guidance = corrected(blank, logits).guidance[0, 0]
    assert (guidance != 0.5).sum() == (guidance[4:24, 8:28] == 0).sum() > 0


def test_muon_evens_out_singular_values_and_the_schedule_is_a_cosine():
    matrices = torch.randn(2, 64, 16, generator=torch.Generator().manual_seed(0))
    matrices *= torch.logspace(0, 1.5, 16) * torch.tensor([1, 1e-3])[:, None, None]
    assert (torch.linalg.svdvals(orthogonalised(matrices)) - 1).abs().max() < 0.35
    assert [schedule(p, 0.1) for p in (0.05, 0.1, 0.55, 1)] == pytest.approx([0.5, 1, 0.5, 0])
    assert [schedule(p, 0.1, 0.2) for p in (0.5, 0.8, 0.9, 1)] == pytest.approx([1, 1, 0.5, 0])


def test_evaluate_reads_or_generates_guidance(tmp_path, capsys):
    write(tmp_path / "image" / "disc.jpg", IMAGE, quality=95)
    write(tmp_path / "alpha" / "disc.png", ALPHA)
    write(tmp_path / "trimap" / "disc.png", TRIMAP)
    (tmp_path / "clicks").mkdir()
    (tmp_path / "clicks" / "disc.json").write_text(
        '{"positive": [{"x": 5, "y": 5}], "negative": [{"x": 80, "y": 64}]}'
    )

    def whole_sad(*arguments):
        evaluate.main(["--data", str(tmp_path), "--device", "cpu", *arguments])
        header, _, *rows = (
            line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines()
        )
        return {row[0]: row[header.index("SAD whole")] for row in rows}

    from_files = whole_sad()
    assert all(float(from_files[kind]) < 0.3 for kind in ("trimap", "scribbles", "none"))
    assert float(from_files["clicks"]) > 2  # the file's clicks are the wrong way round
    mean, _spread = whole_sad("--guidance", "clicks", "--seeds", "1", "2")["clicks"].split(" ± ")
    assert float(mean) < 0.3
