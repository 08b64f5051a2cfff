"""The GPU's paths, on a device that is simulated: the CPU's results, with few waits."""

import pytest
import torch
from scenes import disc

from benchmarks.simulated_device import DEVICE, SimulatedDevice
from comfyui_fgi_matting import Edge, Finish, Framing, Outline, Shadow, compose
from comfyui_fgi_matting.ops import transfers

IMAGE, ALPHA, _ = disc(96, 128, grain=0.02)


def test_the_simulation_sees_every_kind_of_wait_and_refuses_mixed_devices():
    with SimulatedDevice() as counts:
        values = torch.arange(4.0).to(DEVICE)
        mask = (values + 1)[1:] > 2
        assert [counts.operations.total(), counts.uploads.total(), counts.waits.total()] == [
            2,
            1,
            0,
        ]
        assert values[1:][mask].tolist() == [2, 3]
        assert [bool(mask[0]), len(mask.nonzero()), len(mask.unique())] == [False, 2, 2]
        assert counts.waits.total() == 5
        with pytest.raises(RuntimeError, match="two devices"):
            values + torch.ones(4)


@pytest.mark.parametrize("resident_pixels", [2**25, 96 * 128])
def test_finishing_gives_the_cpus_result_for_short_and_long_clips(monkeypatch, resident_pixels):
    monkeypatch.setattr(transfers, "RESIDENT_PIXELS", resident_pixels)
    finish = Finish(
        edge=Edge(choke=1, feather=2), framing=Framing(), outline=Outline(), shadow=Shadow("both")
    )
    options = {"finish": finish, "backdrop": "blurred original", "light_wrap": 0.5}
    inputs = torch.cat([IMAGE, IMAGE.flip(2)]), ALPHA[:, ::2, ::2]
    with SimulatedDevice() as counts:
        results = compose(*inputs, **options, device=DEVICE)
    torch.testing.assert_close(results, compose(*inputs, **options), atol=1e-4, rtol=0)
    places = {place.split(".")[0] for place in counts.operations}
    assert "foreground" in places
    assert ("edge" in places) == (resident_pixels > 96 * 128)


def test_composing_goes_on_at_home_when_the_device_is_full():
    class Full(SimulatedDevice):
        def _count(self, *_, **__):
            raise torch.OutOfMemoryError("CUDA out of memory.")

    with Full():
        result = compose(IMAGE, ALPHA, device=DEVICE)
    assert torch.equal(result.composite, compose(IMAGE, ALPHA).composite)
