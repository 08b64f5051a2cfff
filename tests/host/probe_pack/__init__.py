"""A node pack for the tests: any value in and out of a graph, and a stand-in for a sampler."""

import time
from pathlib import Path

import folder_paths
import torch
from comfy_api.latest import ComfyExtension, io

clock = {}


class ProbeLoad(io.ComfyNode):
    @classmethod
    def define_schema(cls):
        return io.Schema(
            "ProbeLoad", inputs=[io.String.Input("path")], outputs=[io.AnyType.Output()]
        )

    @classmethod
    def execute(cls, path):
        value = torch.load(path)
        clock["loaded"] = time.perf_counter()
        return io.NodeOutput(value)


class ProbeSeconds(io.ComfyNode):
    """How long `value` took to make, since the last tensor was loaded."""

    @classmethod
    def define_schema(cls):
        return io.Schema(
            "ProbeSeconds", inputs=[io.AnyType.Input("value")], outputs=[io.Float.Output()]
        )

    @classmethod
    def execute(cls, value):
        return io.NodeOutput(time.perf_counter() - clock["loaded"])


class ProbeSave(io.ComfyNode):
    @classmethod
    def define_schema(cls):
        inputs = [io.AnyType.Input("value"), io.String.Input("path")]
        return io.Schema("ProbeSave", inputs=inputs, is_output_node=True)

    @classmethod
    def execute(cls, value, path):
        torch.save(value, path)
        return io.NodeOutput()


class ProbeSampler(io.ComfyNode):
    """Has a seed that the frontend re-rolls, and logs each of its runs."""

    @classmethod
    def define_schema(cls):
        seed = io.Int.Input("seed", default=0, min=0, max=2**50, control_after_generate=True)
        return io.Schema(
            "ProbeSampler", inputs=[io.Image.Input("image"), seed], outputs=[io.Image.Output()]
        )

    @classmethod
    def execute(cls, image, seed):
        with Path(folder_paths.base_path, "sampler_runs.txt").open("a") as log:
            print(seed, file=log)
        return io.NodeOutput(image.clone())


class Extension(ComfyExtension):
    async def get_node_list(self):
        return [ProbeLoad, ProbeSeconds, ProbeSave, ProbeSampler]


async def comfy_entrypoint():
    return Extension()
