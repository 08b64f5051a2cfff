import io
import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
import torch
from bad_weights import write_bad_weights
from PIL import Image, ImageCms
from scenes import (
    ASTRONAUT,
    OFF_ASTRONAUT,
    ON_ASTRONAUT,
    RED,
    SAMPLES,
    assert_is_astronaut,
    clicks,
    disc,
    error,
    read,
    write,
)

from comfyui_fgi_matting import cut_out
from comfyui_fgi_matting.cli import main
from comfyui_fgi_matting.io.cutouts import write_cutout
from comfyui_fgi_matting.io.pictures import Picture, as_floats, read_picture

IMAGE, ALPHA, TRIMAP = disc()


def alpha_of(name="disc"):
    return read(f"out/{name}.png")[None, ..., 3]


@pytest.mark.parametrize("finder", ["fgi", "sam2"])
def test_the_sample_is_cut_out_from_clicks(run, tmp_path, sam_folder, finder):
    (tmp_path / "clicks.json").write_text(clicks(ON_ASTRONAUT, OFF_ASTRONAUT))
    run(ASTRONAUT, "--clicks", "clicks.json", "--finder", finder, "--sam-folder", sam_folder)
    assert_is_astronaut(alpha_of(ASTRONAUT.stem)[0])


def test_by_default_the_finder_chooses(run, sam_folder):
    assert main([str(ASTRONAUT), "-o", "out", "--sam-folder", str(sam_folder)]) == 0
    assert_is_astronaut(alpha_of(ASTRONAUT.stem)[0])


def test_layers_are_numbered_files_and_an_earlier_runs_extra_ones_go(run, tmp_path):
    write(tmp_path / "pair.png", torch.cat([IMAGE, IMAGE], dim=2))
    foreign = write(tmp_path / "out" / "pair-3.png", IMAGE)
    for points in ([(80, 64), (240, 64)], [(80, 64)]):
        (tmp_path / "clicks.json").write_text(clicks(points))
        run("pair.png", "--clicks", "clicks.json", "--layers")
        layers = sorted(set((tmp_path / "out").iterdir()) - {foreign})
        assert [path.name for path in layers] == ["pair-1.png", "pair-2.png"][: len(points)]
        for path in layers:
            assert alpha_of(path.stem).sum() == pytest.approx(float(ALPHA.sum()), rel=0.02)
    assert foreign.exists()
    assert "--layers needs" in run("disc.png", "--mask", "trimap.png", "--layers", status=2)


def test_absent_sam_files_are_named_with_their_folder(run, tmp_path):
    command = [
        sys.executable,
        "-m",
        "comfyui_fgi_matting",
        "disc.png",
        "-o",
        "out",
    ]
    offline = {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path),
        "PYTHONPATH": str(SAMPLES.parents[1]),
    }
    result = subprocess.run(
        command,
        env=os.environ | offline,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 2
    for words in ("config.json and model.safetensors", "models/sam2/sam2.1-hiera-tiny"):
        assert words in result.stderr


def test_each_kind_of_guidance_as_people_save_it(run, tmp_path):
    strokes = torch.zeros(1, 128, 160, 4)
    strokes[:, 60:64, 60:100], strokes[:, 4:8, 10:150, 3] = 1, 1
    notepad = b"\xef\xbb\xbf" + clicks([(80, 64)]).replace(", ", ",\r\n\t").encode()
    (tmp_path / "notepad.json").write_bytes(notepad)
    for arguments in [
        (),
        ("--trimap", "trimap.png"),
        (
            "--trimap",
            write(tmp_path / "lossy.jpg", torch.where(TRIMAP == 0.5, 0.4, TRIMAP), quality=80),
        ),
        ("--trimap", write(tmp_path / "half.png", TRIMAP[:, ::2, ::2])),
        ("--scribbles", write(tmp_path / "on-clear.png", strokes)),
        ("--mask", write(tmp_path / "mask.png", ALPHA.round())),
        (
            "--mask",
            write(tmp_path / "rough-cut-out.png", torch.cat([IMAGE, ALPHA[..., None].round()], 3)),
        ),
        ("--clicks", "notepad.json"),
        ("--clicks", "notepad.json", "--precision", "fp32"),
    ]:
        run("disc.png", "--finder", "fgi", *arguments)
        assert error(alpha_of(), ALPHA) < 0.004, arguments


def test_unusable_guidance_is_explained_and_nothing_is_written(run, tmp_path):
    (tmp_path / "far.json").write_text(clicks([(500, 64)]))
    (tmp_path / "broken.json").write_text('{"positive": [')
    (tmp_path / "empty.json").touch()
    (tmp_path / "wide.json").write_text(clicks([(80, 64)]), encoding="utf-16")
    for flag, file, words in [
        ("--trimap", write(tmp_path / "hard.png", ALPHA.round()), "--mask"),
        (
            "--trimap",
            write(tmp_path / "square.png", TRIMAP[:, :, :128]),
            "128x128 and the image is 160x128",
        ),
        ("--clicks", "far.json", "outside the 160x128"),
        ("--clicks", "broken.json", "broken.json is not valid JSON"),
        ("--clicks", "empty.json", "empty.json is empty"),
        ("--clicks", "wide.json", "UTF-8"),
    ]:
        assert words in run("disc.png", flag, file, "--finder", "fgi", status=1)
    assert not list((tmp_path / "out").iterdir())


def test_pictures_come_out_as_a_viewer_shows_them(run, tmp_path):
    (folder := tmp_path / "in").mkdir()
    marked = IMAGE.clone()
    marked[:, 50:58, 62:70] = 1  # shows which way up it is
    upright = Image.open(write(tmp_path / "marked.png", marked))
    exif = Image.Exif()
    exif[0x0112] = 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    upright.rotate(90, expand=True).save(
        folder / "turned.JPG", exif=exif, quality=98, subsampling=0
    )
    upright.convert("CMYK").save(folder / "cmyk.jpg", quality=98)
    upright.quantize(64).save(folder / "palette.png")
    upright.save(folder / "профиль 猫.tiff", icc_profile=profile)
    Image.fromarray(np.array(upright.convert("L")).astype(np.uint16) * 257).save(
        folder / "deep.png"
    )

    run("in", "--trimap", "trimap.png")

    for path in folder.iterdir():
        cutout = (
            torch.from_numpy(read_picture(tmp_path / "out" / f"{path.stem}.png").pixels)[None] / 255
        )
        shown = read_grey(upright) if path.stem == "deep" else marked
        assert error(cutout[..., 3], ALPHA) < 0.004, path.name
        assert (cutout[..., :3] - shown)[TRIMAP == 1].abs().max() < 0.08, path.name
    assert Image.open("out/профиль 猫.png").info["icc_profile"] == profile


def read_grey(image):
    return torch.from_numpy(np.array(image.convert("L")))[None, ..., None] / 255


def test_a_pictures_own_transparency_carries_into_the_cut_out(run, tmp_path):
    write(tmp_path / "faint.png", torch.cat([IMAGE, torch.full((1, 128, 160, 1), 0.6)], 3))
    run("faint.png", "--trimap", "trimap.png")
    assert error(alpha_of("faint"), 0.6 * ALPHA) < 0.004


def test_a_soft_edge_keeps_no_green(run, tmp_path):
    image, _, trimap = disc(softness=10)
    run(write(tmp_path / "soft.png", image), "--trimap", write(tmp_path / "t.png", trimap))
    cutout = read("out/soft.png")
    assert ((cutout[..., :3] - RED) * cutout[..., 3:]).abs().max() < 0.1


@pytest.mark.parametrize("size", [(1, 1), (7, 5000), (333, 61)])
@pytest.mark.parametrize("value", [0, 1])
def test_odd_sizes_with_empty_and_full_masks(run, tmp_path, size, value):
    Image.new("RGB", size, "teal").save("odd.png")
    Image.new("L", size, 255 * value).save("flat.png")
    complaints = run("odd.png", "--mask", "flat.png")
    assert ("flat.png leaves no subject" in complaints) == (value == 0)
    assert torch.equal(alpha_of("odd"), torch.full((1, *size[::-1]), value))


def test_a_folder_is_finished_despite_stray_corrupt_and_unmatched_files(run, tmp_path):
    for name in ("in/a.png", "in/c.jpg", "in/lonely.png"):
        write(tmp_path / name, IMAGE)
    for name in ("guides/A.png", "guides/b.png", "guides/c.bmp"):
        write(tmp_path / name, TRIMAP)
    for name in ("in/b.png", "in/notes.txt", "in/._a.png", "in/Thumbs.db"):
        (tmp_path / name).write_bytes((tmp_path / "in/a.png").read_bytes()[:300])
    complaints = run("in", "--trimap", "guides", status=1)
    assert [line.split(":")[1] for line in complaints.splitlines() if "error" in line] == [
        " b.png",
        " lonely.png",
    ]
    assert "skipped: notes.txt" in complaints
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a.png", "c.png"]


def test_nothing_is_written_over_an_input(run, tmp_path):
    write(tmp_path / "both/a.jpg", IMAGE)
    write(tmp_path / "both/a.png", IMAGE)
    write(tmp_path / "guides/disc.png", TRIMAP)
    (tmp_path / "alias").symlink_to(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.glob("**/*.png")}
    assert "share a name" in run("both", status=2)
    assert "one of the inputs" in run("disc.png", "-o", "alias", status=2)
    assert "one of the inputs" in run("disc.png", "--trimap", "guides", "-o", "guides", status=2)
    assert "one of the inputs" in run("disc.png", "-o", "disc.png", "--overwrite", status=2)
    assert "would be replaced" in run("both/a.jpg", "-o", "both", status=1)
    assert "does not exist" in run("nowhere.png", status=2)
    assert before == {path: path.read_bytes() for path in tmp_path.glob("**/*.png")}


@pytest.mark.parametrize("side", [17_000, 60_000])
def test_a_picture_past_the_limit_is_refused_from_its_header(run, tmp_path, side):
    Image.new("RGB", (1, 1)).save(file := io.BytesIO(), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + file.getvalue()[24:29]
    content = (
        file.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + file.getvalue()[33:]
    )
    (tmp_path / "vast.png").write_bytes(content)
    assert "vast.png is too large" in run("vast.png", status=1)


def test_bad_weights_are_named_and_never_run(run, tmp_path):
    files, witness = write_bad_weights(tmp_path)
    for path in [*files, tmp_path / "absent.safetensors"]:
        assert path.name in run("disc.png", "--model", path, status=2)
    assert not witness.exists()


def test_only_untouched_cut_outs_of_the_same_picture_are_replaced(run, tmp_path):
    result, guided = tmp_path / "out" / "disc.png", ("--trimap", "trimap.png")
    run("disc.png", *guided)
    run("disc.png", "--mask", write(tmp_path / "mask.png", ALPHA.round()))
    assert str(tmp_path).encode() not in (before := result.read_bytes())
    namesake = write(tmp_path / "elsewhere" / "disc.png", IMAGE.flip(3))
    assert "out/disc.png would be replaced" in run(namesake, *guided, status=1)
    assert result.read_bytes() == before

    before = write(result, IMAGE.flip(3)).read_bytes()
    assert "out/disc.png would be replaced" in run("disc.png", *guided, status=1)
    assert result.read_bytes() == before
    run("disc.png", *guided, "--overwrite")
    assert error(alpha_of(), ALPHA) < 0.004


def test_one_pictures_output_may_be_a_file(run, tmp_path):
    run("disc.png", "--trimap", "trimap.png", "-o", "out/result.PNG")
    assert error(read("out/result.PNG")[None, ..., 3], ALPHA) < 0.004
    assert "--background white" in run("disc.png", "-o", "result.jpg", status=2)
    assert "is a folder" in run(".", "-o", "all.png", status=2)


def test_a_black_on_white_mask_needs_invert(run, tmp_path):
    mask = write(tmp_path / "mask.png", 1 - ALPHA.round())
    assert "--invert" in run("disc.png", "--mask", mask, status=1)
    for flag, truth in (("--invert", ALPHA), ("--no-invert", 1 - ALPHA)):
        run("disc.png", "--mask", mask, flag)
        assert error(alpha_of(), truth) < 0.004
    assert "--invert needs" in run("disc.png", "--invert", status=2)


@pytest.mark.parametrize("most_overlapped", [IMAGE[..., 0].numel(), 2**25])
def test_pictures_that_cannot_be_done_are_named_and_the_rest_are_done(
    run, tmp_path, monkeypatch, most_overlapped
):
    monkeypatch.setattr("comfyui_fgi_matting.cli.overlap.MOST_PIXELS", most_overlapped)
    write(tmp_path / "in" / "a.png", IMAGE.repeat(1, 2, 2, 1))
    write(tmp_path / "in" / "b.png", IMAGE)
    (tmp_path / "in" / "b.HEIC").touch()

    def on_a_small_machine(model, image, *arguments, **options):
        if image.numel() > IMAGE.numel():
            torch.empty(2**60, dtype=torch.uint8)
        return cut_out(model, image, *arguments, **options)

    monkeypatch.setattr("comfyui_fgi_matting.cli.cutter.cut_out", on_a_small_machine)
    complaints = run("in", "--trimap", "trimap.png", status=1)
    assert "error: a.png: There is not enough memory" in complaints
    assert "error: b.HEIC" in complaints
    assert error(alpha_of("b"), ALPHA) < 0.004


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P", "RGB"])
def test_the_cut_out_is_the_same_file_whatever_was_erased(run, tmp_path, mode):
    files = []
    for index, secret in enumerate([(255, 0, 255), (0, 0, 90)]):
        picture, options = Image.open("disc.png"), {}
        if mode == "P":
            picture = picture.quantize(8)
            picture.putpalette([*picture.getpalette()[:24], *secret])
            picture.paste(8, (70, 50, 125, 70))
            options = {"transparency": 8}
        elif mode == "RGB":
            picture.paste(secret, (70, 50, 125, 70))
            options = {"transparency": secret}
        else:
            picture.putalpha(255)
            picture.paste((*secret, 0), (70, 50, 125, 70))
        picture.convert(mode).save(
            f"{index}.png", exif=b"Exif\0\0MM\0*\0\0\0\x08\0\0\0\0\0\0" + bytes(secret), **options
        )
        run(f"{index}.png", "--trimap", "trimap.png")
        files.append((tmp_path / "out" / f"{index}.png").read_bytes())
    assert files[0] == files[1]
    assert alpha_of("0")[0, 60, [60, 80]].tolist() == [1, 0]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_png_of_several_strips_is_exact(tmp_path, dtype):
    samples = np.random.default_rng(0).integers(1, np.iinfo(dtype).max, (700, 400, 4), dtype)
    write_cutout(tmp_path / "a.png", as_floats(samples)[0], Picture(samples))
    assert np.array_equal(read_picture(tmp_path / "a.png").samples, samples)


def test_a_mistyped_sam_folder_is_an_error(run):
    flags = ("--scribbles", "trimap.png", "--sam-folder", "typo")
    assert "typo does not exist" in run("disc.png", *flags, status=2)


def test_an_empty_frame_gives_an_empty_cut_out_and_says_so(run):
    Image.new("RGB", (160, 128), "teal").save("wall.png")
    assert "No subject was found" in run("wall.png", "--finder", "fgi")
    assert not alpha_of("wall").any()
