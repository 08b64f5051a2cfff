import numpy as np
import pytest
import torch
from PIL import Image, ImageCms
from scenes import GREEN, clicks, disc, error, read, write

from comfyui_fgi_matting import Edge, Finish, Framing, Outline, Shadow, compose
from comfyui_fgi_matting.io.pictures import as_floats, read_picture

IMAGE, ALPHA, TRIMAP = disc()
GUIDED = ("disc.png", "--trimap", "trimap.png")


def test_every_finishing_flag_reaches_the_library(run, tmp_path):
    scene = read(write(tmp_path / "scene.png", IMAGE.flip(3)[:, :50]))
    flags = """--background scene.png --fit stretch --light-wrap 0.7 --choke 2 --feather 3
        --black-point 0.1 --white-point 0.9 --crop --pad 30 --size 90x70 --outline 4
        --outline-colour gold --shadow both --shadow-opacity 0.8 --shadow-softness 5
        --shadow-distance 9 --shadow-angle -30"""
    run(*GUIDED, *flags.split())
    finish = Finish(
        Edge(2, 3, 0.1, 0.9),
        Framing(True, 30, "90x70"),
        Outline(4, "gold"),
        Shadow("both", 0.8, 5, 9, -30),
    )
    expected = compose(IMAGE, ALPHA, scene, finish=finish, fit="stretch", light_wrap=0.7)
    assert error(read("out/disc.png"), expected.composite[0]) < 0.002


def test_backgrounds_and_formats(run, tmp_path):
    write(tmp_path / "clear.png", torch.zeros(1, 8, 8, 4))
    for flags, file, kind, corner in [
        ("--background 0,0,255 --format jpg", "disc.jpg", "JPEG", [0, 0, 1]),
        ("--background blur --blur 4 --format webp", "disc.webp", "WEBP", GREEN.tolist()),
        ("--background clear.png -o out/a.jpeg", "a.jpeg", "JPEG", [1, 1, 1]),
        ("--background white -o out/a.TIF", "a.TIF", "TIFF", [1, 1, 1]),
    ]:
        run(*GUIDED, *flags.split())
        assert Image.open(f"out/{file}").format == kind
        assert read(f"out/{file}")[0, 0].tolist() == pytest.approx(corner, abs=0.02)
    run(*GUIDED, "--background", "clear.png")
    run(*GUIDED, "--format", "webp", "--quality", 100)
    assert error(read("out/disc.png")[None, ..., 3], ALPHA) < 0.004
    assert torch.equal(read("out/disc.webp"), read("out/disc.png"))


def test_the_matte_alone_cropped_in_16_bits(run, tmp_path):
    run(*GUIDED, "--matte", "--crop", "--bits", 16)
    samples = read_picture(tmp_path / "out" / "disc.png").samples
    assert (samples.dtype, samples.shape) == (np.uint16, (78, 78, 1))
    assert error(as_floats(samples)[..., 0], ALPHA[:, 25:103, 41:119]) < 0.004


def test_what_is_added_is_brought_into_the_pictures_profile(run, tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    write(tmp_path / "disc.png", IMAGE, icc_profile=swapped)
    Image.new("RGB", (8, 8), "red").save("red.png")
    for background in ("red", "red.png"):
        run(*GUIDED, "--background", background)
        assert read("out/disc.png")[0, 0].tolist() == pytest.approx([0, 0, 1], abs=0.02)


def test_subfolders_are_mirrored_and_finished_work_is_skipped(run, tmp_path):
    for name in ("a.png", "shoes/a.png", "shoes/red/b.png", ".hidden/c.png"):
        write(tmp_path / "in" / name, IMAGE)
    for name in ("a.png", "shoes/a.png"):
        write(tmp_path / "in" / "guides" / name, TRIMAP)
    command, out = ("in", "--trimap", "in/guides", "-o", "in/out"), tmp_path / "in" / "out"
    assert "shoes is a folder. --recursive" in run(*command)
    (out / "a.png").write_text("retouched")
    assert "shoes/red/b.png: There is no file" in run(*command, "-r", "--skip-existing", status=1)
    write(tmp_path / "in" / "guides" / "shoes" / "red" / "b.png", TRIMAP)
    assert run(*command, "-r", "--skip-existing") == ""
    assert run(*command, "-r", "--skip-existing", "--model", "never-loaded") == ""
    files = sorted(path.relative_to(out).as_posix() for path in out.rglob("*.png"))
    assert files == ["a.png", "shoes/a.png", "shoes/red/b.png"]
    assert (out / "a.png").read_text() == "retouched"


def test_clicks_correct_a_mask_and_the_material_reaches_the_matte(run, tmp_path):
    image = disc(grain=0.03)[0]
    write(tmp_path / "grainy.png", image)
    write(tmp_path / "mask.png", 1 - ALPHA.round())
    (tmp_path / "clicks.json").write_text(clicks(negative=[(80, 64)]))
    masked = ("grainy.png", "--mask", "mask.png", "--invert", "--matte", "--bits", 16)
    mattes = []
    for flags in ([], ["--clicks", "clicks.json"], ["--material", "see-through"]):
        run(*masked, *flags)
        mattes.append(as_floats(read_picture(tmp_path / "out" / "grainy.png").samples)[0, ..., 0])
    assert (mattes[0][64, 80], mattes[1][64, 80]) == (1, 0)
    assert not torch.equal(mattes[0], mattes[2])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--background 255", "--background is '255', which could be"),
        ("--background scene.jpg", "scene.jpg is not a file"),
        ("--background trimap.png -o trimap.png --overwrite", "one of the inputs"),
        ("--outline-colour bleu", "Write --outline-colour like"),
        ("--pad -3", "--pad is -3"),
        ("--size 800", "--size is '800'"),
        ("--black-point 1", "--black-point must be below --white-point"),
        ("--format jpg", "--background white"),
        ("--format webp --bits 16", "only 8 bits"),
        ("--format webp -o a.png", "not a webp file"),
        ("-o a.bmp", "must end in"),
        ("--quality 80", "for jpg and webp"),
        ("--matte --shadow drop", "--matte has no"),
        ("--light-wrap 1", "needs a --background"),
        ("--blur 2", "needs --background blur"),
        ("-r", "needs a folder"),
    ],
)
def test_mistakes_are_named_before_any_work(run, tmp_path, flags, words):
    assert words in run("disc.png", *flags.split(), status=2)
    assert not (tmp_path / "out").exists()
