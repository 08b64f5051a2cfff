"""The paper's protocol and its four tables, on a tiny stand-in with Composition-1k's layout."""

import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from scenes import disc, read, write
from stand_in import DATA, released_tensors

from comfyui_fgi_matting import InputError
from training import ablate, evaluate
from training.engine.networks import starting_network
from training.evaluation.metrics import score
from training.evaluation.protocol import Composition, Guidance
from training.examples.gca import GuidedAttention
from training.train import config_from

IMAGE, ALPHA, TRIMAP = disc(70, 90, softness=6)


def lay_out(folder, image=IMAGE, alpha=ALPHA, trimap=TRIMAP):
    for name, pixels in (("merged", image), ("alpha_copy", alpha), ("trimaps", trimap)):
        write(folder / name / "thing_0.png", pixels)
    return folder


def rows_of(text):
    """Each printed row's four metrics, by its other cells."""
    rows = [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("|")]
    return {tuple(row[:-4]): [float(c) for c in row[-4:]] for row in rows if row[-1][0].isdigit()}


def test_tables_1_and_2_score_the_authors_own_output(tmp_path, capsys):
    known = np.load(DATA / "released_expected.npz")
    image, marks = (torch.from_numpy(known[name]) / 255 for name in ("image", "guidance"))
    _, alpha, trimap = disc(*marks.shape, softness=6)
    write(lay_out(tmp_path, image, alpha, trimap) / "DIM_test_scribble" / "thing_0.png", marks)
    torch.save({"state_dict": released_tensors()}, weights := tmp_path / "Weight_DIM.pth")
    evaluate.main(["--paper", "--data", str(tmp_path), "--model", str(weights), "--device", "cpu"])
    rows = rows_of(capsys.readouterr().out)

    truth = (alpha[0] * 255).round().byte().numpy()
    [theirs] = score((known["alpha"] * 255).astype(np.uint8), truth, trimap[0].numpy() == 0.5)
    assert rows["scribbles",] == pytest.approx(theirs, abs=0.0051)
    assert rows["scribbles",][1] == pytest.approx(theirs.mse, abs=6e-5)
    assert len({tuple(rows[kind,]) for kind in ("trimap", "scribbles", "clicks", "none")}) == 4
    for kind in ("scribbles", "clicks"):
        sets = [rows[kind, number] for number in "123"]
        assert sets[0] == rows[kind,] != sets[1]
        assert rows[kind, "sigma"][1] == pytest.approx(np.std(sets, axis=0)[1], abs=6e-5)


def test_marks_are_40_pixels_in_a_picture_of_any_size(tmp_path):
    pictures, trimap = Composition(lay_out(tmp_path)), np.full((1500, 1900), 128, np.uint8)
    trimap[200:-200, 200:800], trimap[200:-200, 1100:-200] = 255, 0
    clicks = pictures.guidance("a", {"trimap": trimap}, Guidance("clicks"))
    assert (clicks != 128).sum() == pytest.approx(10 * np.pi * 20**2, rel=0.01)
    scribbles = pictures.guidance("a", {"trimap": trimap}, Guidance("scribbles"))
    assert set(np.unique(scribbles)) == {0, 128, 255}
    assert (scribbles == trimap)[scribbles != 128].all()


def test_only_the_unknown_region_is_scored_and_bytes_are_cut(tmp_path):
    pictures = Composition(lay_out(tmp_path))
    truth = read(tmp_path / "alpha_copy" / "thing_0.png")[None]
    guess = torch.where(TRIMAP == 0.5, truth + 0.9 / 255, 1 - truth)
    assert not pictures.scores(lambda *_: guess, [Guidance("none")])[0, :2].any()


@pytest.mark.parametrize(
    ("name", "pixels", "message"),
    [
        ("merged/thing_1.png", IMAGE, "alpha_copy has nothing for 1 .* thing_1.png"),
        ("DIM_test_click/other.png", TRIMAP, "DIM_test_click has nothing for 1"),
        ("trimaps/thing_0.png", TRIMAP[:, 1:], "thing_0.png is not the size"),
        ("trimaps/thing_0.png", TRIMAP.round(), "no grey of 128"),
    ],
)
def test_a_faulty_test_set_is_named(tmp_path, name, pixels, message):
    write(lay_out(tmp_path) / name, pixels)
    with pytest.raises(InputError, match=message):
        Composition(tmp_path).read("thing_0")


def test_tables_3_and_4_train_each_variant_once(tmp_path, capsys):
    for name, pixels in (("fg", IMAGE), ("alpha", ALPHA), ("bg", IMAGE.flip(-1))):
        write(tmp_path / name / "a.png", pixels)
    variants = ["fpn-trimaps", "sfm-ptd", "gca-ptd", "dim-trimaps", "dim-ptd"]
    flags = f"--config ablation --steps 2 --crops 2 --crop-sizes 64 --device cpu --data {tmp_path} "
    flags += f"--output {tmp_path} --test {lay_out(tmp_path / 'test')} --variants"

    def tables(*names):
        ablate.main([*flags.split(), *names])
        return [rows_of(part) for part in capsys.readouterr().out.split("Table 4")]

    third, fourth = tables(*variants)
    assert [variant for variant, kind in (*third, *fourth) if kind == "none"] == variants
    assert (len(third), len(fourth)) == (8, 12)
    files = {name: tmp_path / f"{name}-0" / f"{name}-0.safetensors" for name in variants}
    weights = {name: load_file(path) for name, path in files.items()}
    assert [any(".jpu." in key for key in weights[name]) for name in variants[:2]] == [False, True]
    assert not torch.equal(weights["dim-ptd"]["out.weight"], weights["dim-trimaps"]["out.weight"])
    # Two steps leave alpha near one half, which in the band has a known error.
    undecided = float((0.5 - ALPHA)[TRIMAP == 0.5].abs().sum()) / 1000
    assert fourth["dim-ptd", "none"][0] == pytest.approx(undecided, rel=0.25)

    written = files["dim-ptd"].stat().st_mtime_ns
    assert tables("dim-ptd")[1]["dim-ptd", "none"] == fourth["dim-ptd", "none"]
    shutil.copy(tmp_path / "test/trimaps/thing_0.png", tmp_path / "test/alpha_copy")
    assert tables("dim-ptd")[1]["dim-ptd", "none"][0] < undecided / 2
    assert files["dim-ptd"].stat().st_mtime_ns == written


@pytest.mark.parametrize("variant", ["gca-ptd", "dim-ptd"])
def test_the_papers_recipe_gets_networks_of_full_size(variant):
    base = config_from(["--config", "paper", "--init", "scratch", "--no-spectral-norm"])
    with torch.device("meta"):
        network, _ = starting_network(ablate.variant_config(base, variant, 0))
    assert sum(weight.numel() for weight in network.parameters()) > 20e6


def test_attention_borrows_from_the_place_that_looks_alike():
    torch.manual_seed(0)
    attention = GuidedAttention(32).eval()
    attention.out = torch.nn.Identity()
    looks = 30 * torch.randn(1, 32, 12, 12).repeat(1, 1, 1, 2)
    features, unknown = torch.zeros(1, 32, 12, 24), torch.zeros(1, 1, 12, 24)
    features[..., :12], unknown[..., 12:] = torch.rand(1, 32, 12, 12), 1
    borrowed = attention(features, looks, unknown)
    torch.testing.assert_close(borrowed[..., 4:8, 16:20], features[..., 4:8, 4:8])
