"""MobileNetV4-Conv-Small with its ImageNet weights, built from the shapes in the weights file."""

import os

from safetensors.torch import load_file
from torch import Tensor, nn

from herdmark.training.layers import Residual

_REPOSITORY = "timm/mobilenetv4_conv_small.e2400_r224_in1k"


def pretrained_stages() -> list[nn.Sequential]:
    """Four stages, which end at strides 4, 8, 16 and 32 with 32, 64, 96 and 128 channels."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read once, as the client is imported
    from huggingface_hub import hf_hub_download

    weights = load_file(hf_hub_download(_REPOSITORY, "model.safetensors"))

    def plain(stage: int) -> list[nn.Module]:
        names = (f"blocks.{stage}.{block}" for block in range(2))
        return [
            _unit(weights, f"{n}.conv", f"{n}.bn1", stride)
            for n, stride in zip(names, (2, 1), strict=True)
        ]

    def bottleneck(stage: int, block: int) -> nn.Module:
        units = []
        for part in ("dw_start", "pw_exp", "dw_mid", "pw_proj"):
            name = f"blocks.{stage}.{block}.{part}"
            if f"{name}.conv.weight" in weights:
                stride = 2 if block == 0 and part == "dw_mid" else 1
                units.append(
                    _unit(
                        weights,
                        f"{name}.conv",
                        f"{name}.bn",
                        stride,
                        relu=part in ("pw_exp", "dw_mid"),
                    )
                )
        return Residual(*units) if block else nn.Sequential(*units)

    return [
        nn.Sequential(_unit(weights, "conv_stem", "bn1", 2), *plain(0)),
        nn.Sequential(*plain(1)),
        *(nn.Sequential(*(bottleneck(stage, block) for block in range(6))) for stage in (2, 3)),
    ]


def _unit(
    weights: dict[str, Tensor], conv: str, norm: str, stride: int, *, relu: bool = True
) -> nn.Module:
    outputs, inputs, kernel, _ = weights[f"{conv}.weight"].shape
    groups = outputs if inputs == 1 else 1
    layers = (
        nn.Conv2d(inputs * groups, outputs, kernel, stride, kernel // 2, 1, groups, False),
        nn.BatchNorm2d(outputs),
    )
    for layer, name in zip(layers, (conv, norm), strict=True):
        layer.load_state_dict({key: weights[f"{name}.{key}"] for key in layer.state_dict()})
    return nn.Sequential(*layers, *[nn.ReLU(inplace=True)] * relu)
