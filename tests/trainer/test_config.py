from pathlib import Path

import pytest

from comfyui_fgi_matting import InputError
from training.config import Source
from training.train import config_from


def from_text(folder, text, *flags):
    (folder / "run.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return config_from(["--config", str(folder / "run.toml"), *flags])


def test_the_papers_recipe():
    config = config_from(["--config", "paper"])
    assert (config.preset, config.crops, config.crop_sizes) == ("paper", 10, (512,))
    assert (config.optimizer, config.betas, config.learning_rate) == ("adam", (0.5, 0.999), 5e-4)
    assert [round(config.steps * share, -2) for share in (1, config.ptd_decay, config.warm_up)] == [
        600_000,
        530_000,
        5000,
    ]


def test_a_file_from_notepad_with_flags_on_top(tmp_path):
    text = b"\xef\xbb\xbfsteps = 1e3\r\ncrops = 2 # few\r\n"
    text += b"[[sources]]\r\nkind = 'cutouts'\r\nimages = 'my pics'\r\n"
    config = from_text(tmp_path, text, "--crops", "3", "--backgrounds", "walls")
    assert (config.steps, config.crops, config.data) == (1000, 3, tmp_path)
    assert config.sources == (
        Source("cutouts", "my pics"),
        Source("backgrounds", str(Path("walls").absolute())),
    )
    assert from_text(tmp_path, text, "--minutes", "2").steps == 0


def test_a_files_paths_start_from_its_folder(tmp_path):
    config = from_text(tmp_path, "init = 'start.safetensors'\noutput = 'runs'")
    assert (config.init, config.output) == (str(tmp_path / "start.safetensors"), tmp_path / "runs")
    assert from_text(tmp_path, "init = 'imagenet'").init == "imagenet"
    assert from_text(tmp_path, "init = 'a.pth'", "--init", "b.pth").init == "b.pth"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("learning-rate = 0.1", "no key `learning-rate`.*Did you mean `learning_rate`"),
        ("Steps = 5", "Did you mean `steps`"),
        ('steps = "5"', "`steps` must be a whole number"),
        ("steps = true", "`steps` must be a whole number"),
        ("minutes = nan", "`minutes` must be a number"),
        ("minutes = -1", "`minutes` must not be negative"),
        ("minutes = 1,5", "not valid TOML.*line 1"),
        ("name = \u201cmine\u201d", "straight quotes"),
        (r'data = "C:\Users\me"', "Windows path"),
        ("steps = 5".encode("utf-16"), "Save it again as UTF-8"),
        ('preset = "large"', "one of small, paper"),
        ("crop_sizes = 256", "`crop_sizes` must be a list"),
        ("crop_sizes = [200]", "multiples of 32"),
        ("crop_guidance = { lasso = 1 }", "one of trimap"),
        ('name = "../up"', "plain file name"),
        ('[sources]\nkind = "cutouts"', "`sources` must be a list"),
        ('[[sources]]\nkind = "masks"\nimages = "a"', "`labels` goes with"),
        ('[[sources]]\nkind = "procedural"\nsteps = 5', "no key `steps` in `sources`"),
        ('[[sources]]\nkind = "backgrounds"\nimages = "a"', "some source must"),
    ],
)
def test_mistakes_name_their_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        from_text(tmp_path, text)
