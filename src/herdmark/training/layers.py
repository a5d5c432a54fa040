"""Building blocks that the networks share."""

from torch import Tensor, nn

Size = int | tuple[int, int]


def conv(
    inputs: int, outputs: int, kernel: int = 3, stride: Size = 1, dilation: int = 1
) -> nn.Sequential:
    padding = (kernel - 1) // 2 * dilation
    return normed(nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False))


def normed(layer: nn.Conv2d) -> nn.Sequential:
    return nn.Sequential(layer, nn.BatchNorm2d(layer.out_channels), nn.ReLU(inplace=True))


class Residual(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)  # type: ignore[no-untyped-call]


def standardise(crops: Tensor) -> Tensor:
    """Bytes (batch, rows, columns) to one channel, with exposure and contrast taken out."""
    centred = crops.float()[:, None]
    centred = centred - centred.mean((2, 3), keepdim=True)
    return centred / ((centred * centred).mean((2, 3), keepdim=True) + 4).sqrt()
