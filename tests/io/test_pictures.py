"""Pictures are read as a viewer shows them, and cut-outs keep their depth. OpenCV is the witness."""

import struct
import zlib

import cv2
import numpy as np
import pytest
import torch
from PIL import Image, ImageCms, ImageOps

from comfyui_fgi_matting import InputError
from comfyui_fgi_matting.io.cutouts import is_cutout_of, write_cutout
from comfyui_fgi_matting.io.pictures import Picture, read_picture

DEEP = np.random.default_rng(0).integers(1, 65536, (21, 35, 4), dtype=np.uint16)
PHOTO = Image.fromarray((DEEP[..., :3] >> 8).astype(np.uint8))
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def swapped(samples):
    """Between RGB and OpenCV's BGR."""
    channels = samples.shape[2]
    return samples[..., [2, 1, 0, 3][:channels]] if channels > 1 else samples


@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize(("suffix", "as_float"), [("png", False), ("tif", False), ("tif", True)])
def test_every_bit_of_a_deep_picture_is_read(tmp_path, channels, suffix, as_float):
    samples, path = DEEP[..., :channels], tmp_path / f"deep.{suffix}"
    cv2.imwrite(path, swapped(samples / np.float32(65535) if as_float else samples))
    assert np.array_equal(read_picture(path).samples, samples)


def test_deep_grey_with_alpha(tmp_path):
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in DEEP[..., 2:])
    chunks = [
        b"IHDR" + struct.pack(">2I5B", 35, 21, 16, 4, 0, 0, 0),
        b"IDAT" + zlib.compress(rows),
        b"IEND",
    ]
    framed = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    (tmp_path / "deep.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    assert np.array_equal(read_picture(tmp_path / "deep.png").samples, DEEP[..., [2, 2, 2, 3]])


@pytest.mark.parametrize("value", [255, np.nan])
def test_floats_on_another_scale_are_refused(tmp_path, value):
    Image.new("F", (4, 4), value).save(tmp_path / "float.tif")
    with pytest.raises(InputError, match="between 0 and 1"):
        read_picture(tmp_path / "float.tif")


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_a_deep_file_that_is_cut_short_is_named(tmp_path, suffix):
    cv2.imwrite(path := tmp_path / f"short.{suffix}", DEEP)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match=f"short.{suffix} cannot be read"):
        read_picture(path)


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_undone(tmp_path, orientation, suffix):
    exif = Image.Exif()
    exif[0x0112] = orientation
    for name in ("witness.png", f"turned.{suffix}"):
        PHOTO.save(tmp_path / name, exif=exif, dpi=(300, 150))
    picture = read_picture(tmp_path / f"turned.{suffix}")
    assert np.array_equal(
        picture.samples, ImageOps.exif_transpose(Image.open(tmp_path / "witness.png"))
    )
    assert picture.dpi == pytest.approx((150, 300) if orientation > 4 else (300, 150), abs=0.1)


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png", "a.tif"])
def test_several_frames_are_never_cut_to_the_first(tmp_path, name):
    PHOTO.save(tmp_path / name, save_all=True, append_images=[ImageOps.flip(PHOTO)])
    with pytest.raises(InputError, match="2 frames"):
        read_picture(tmp_path / name)


def test_a_phones_jpeg_with_a_second_picture_inside_is_one_photo(tmp_path):
    path = tmp_path / "phone.jpg"
    PHOTO.save(path, "MPO", save_all=True, append_images=[PHOTO.reduce(2)])
    assert read_picture(path).samples.shape == (21, 35, 3)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_cut_out_keeps_depth_dpi_and_profile(tmp_path, dtype, suffix):
    source, path = Picture(DEEP.astype(dtype) | 1, PROFILE, (300, 150)), tmp_path / f"out{suffix}"
    for channels in (1, 3, 4):
        samples = source.samples[..., :channels].copy()
        if suffix == ".tif" and dtype == np.uint8:
            samples[..., 3:] = 255  # OpenCV would multiply the colours by it
        write_cutout(path, torch.from_numpy(samples / np.iinfo(dtype).max).float(), source)
        theirs = np.atleast_3d(cv2.imread(path, cv2.IMREAD_UNCHANGED))
        assert np.array_equal(
            theirs[..., [2, 1, 0, 3][:channels] if channels > 1 else [0]], samples
        )
        assert np.array_equal(read_picture(path).samples, samples)
        info = Image.open(path).info
        assert info.get("icc_profile") == (PROFILE if channels > 1 else None)
        assert info["dpi"] == pytest.approx((300, 150), abs=0.1)


@pytest.mark.parametrize("suffix", [".png", ".webp", ".jpg", ".tiff"])
def test_a_cut_out_is_recognised_only_untouched_and_with_its_own_picture(tmp_path, suffix):
    path, source = tmp_path / f"out{suffix}", Picture(DEEP, PROFILE)
    write_cutout(path, torch.rand(21, 35, 3), source)
    assert read_picture(path).profile == PROFILE
    assert is_cutout_of(path, source)
    assert not is_cutout_of(path, Picture(DEEP // 2))
    retouched = bytearray(path.read_bytes())
    retouched[200] ^= 1
    path.write_bytes(retouched)
    assert not is_cutout_of(path, source)
