"""MobileNetV4-Conv-Small, and its ImageNet weights."""

import os

from torch import nn

from herdmark.training.layers import Residual

_REPOSITORY = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
_BOTTLENECKS = (
    (96, [(5, 192, 5), (0, 192, 3), (0, 192, 3), (0, 192, 3), (0, 192, 3), (3, 384, 0)]),
    (128, [(3, 576, 3), (5, 512, 5), (0, 512, 5), (0, 384, 5), (0, 512, 3), (0, 512, 3)]),
)
"""Each later stage's channels, and for each block: its first kernel, width and second kernel."""


def stages() -> list[nn.Sequential]:
    """Four stages, which end at strides 4, 8, 16 and 32 with 32, 64, 96 and 128 channels."""
    built = [
        nn.Sequential(_unit(3, 32, 3, 2), _unit(32, 32, 3, 2), _unit(32, 32)),
        nn.Sequential(_unit(32, 96, 3, 2), _unit(96, 64)),
    ]
    inputs = 64
    for outputs, blocks in _BOTTLENECKS:
        built.append(nn.Sequential())
        for place, (first, width, second) in enumerate(blocks):
            units = [_unit(inputs, inputs, first, groups=inputs, relu=False)] if first else []
            units.append(_unit(inputs, width))
            units += [_unit(width, width, second, 1 if place else 2, width)] if second else []
            units.append(_unit(width, outputs, relu=False))
            built[-1].append(Residual(*units) if place else nn.Sequential(*units))
            inputs = outputs
    return built


def load_imagenet(backbone: nn.Module) -> None:
    """Download the weights of `stages`. Only a rebuild from nothing needs them."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read once, as the client is imported
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    weights = load_file(hf_hub_download(_REPOSITORY, "model.safetensors"))
    names = ["conv_stem", "bn1"]
    names += [f"blocks.{s}.{b}.{part}" for s in (0, 1) for b in (0, 1) for part in ("conv", "bn1")]
    names += [
        f"{unit}.{part}"
        for stage in (2, 3)
        for block in range(6)
        for unit in (
            f"blocks.{stage}.{block}.{u}" for u in ("dw_start", "pw_exp", "dw_mid", "pw_proj")
        )
        if f"{unit}.conv.weight" in weights
        for part in ("conv", "bn")
    ]
    layers = (m for m in backbone.modules() if isinstance(m, nn.Conv2d | nn.BatchNorm2d))
    for layer, name in zip(layers, names, strict=True):
        layer.load_state_dict({key: weights[f"{name}.{key}"] for key in layer.state_dict()})


def _unit(
    inputs: int,
    outputs: int,
    kernel: int = 1,
    stride: int = 1,
    groups: int = 1,
    *,
    relu: bool = True,
) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, 1, groups, False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), *[nn.ReLU(inplace=True)] * relu)
