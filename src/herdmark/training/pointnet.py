"""PointNet with both T-Nets, at the widths that the TARA authors use."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as f

_ORTHOGONALITY = 0.001


class _Dense(nn.Sequential):
    """Linear, batch norm and ReLU for each pair of `widths`, on the last axis."""

    def __init__(self, *widths: int) -> None:
        super().__init__()
        for inputs, outputs in pairwise(widths):
            self.extend(
                nn.Sequential(
                    nn.Linear(inputs, outputs, bias=False),
                    nn.BatchNorm1d(outputs),
                    nn.ReLU(inplace=True),
                )
            )

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.flatten(0, -2)).unflatten(0, input.shape[:-1])  # type: ignore[no-untyped-call]


class Pooled(nn.Module):
    """One more dense layer on every point, and then each feature's maximum over the points.

    Only the winning points have a gradient, and the batch's statistics follow from those of the
    input. So the wide layer is never stored, and the result is the same in half the time.
    """

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear, self.norm = nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs)

    def forward(self, points: Tensor) -> Tensor:
        weight, norm = self.linear.weight, self.norm
        assert norm.running_mean is not None and norm.running_var is not None
        with torch.no_grad():
            signed = weight * norm.weight.sign()[:, None]
            winners = torch.stack(
                [f.adaptive_max_pool1d(signed @ cloud.T, 1, True)[1][:, 0] for cloud in points]
            )
        peaks = (points[torch.arange(len(points))[:, None], winners] * weight).sum(2)
        mean, variance = norm.running_mean, norm.running_var
        if self.training:
            flat = points.flatten(0, 1)
            centre = flat.mean(0)
            covariance = flat.T @ flat / len(flat) - centre.outer(centre)
            mean, variance = weight @ centre, (weight @ covariance * weight).sum(1).clamp(min=0)
            norm.running_mean.lerp_(mean.detach(), 0.1)
            norm.running_var.lerp_(variance.detach(), 0.1)
        return f.relu((peaks - mean) / (variance + norm.eps).sqrt() * norm.weight + norm.bias)


class _TNet(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(_Dense(width, 32, 64), Pooled(64, 512), _Dense(512, 256, 128))
        self.head = nn.Linear(128, width * width)
        nn.init.zeros_(self.head.weight)
        self.head.bias = nn.Parameter(torch.eye(width).flatten())

    def forward(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The transformed points, and how far the transforms are from orthogonal."""
        width = points.shape[2]
        matrices = self.head(self.body(points)).reshape(-1, width, width)
        skew = matrices @ matrices.mT - torch.eye(width, device=points.device)
        return points @ matrices, (skew**2).sum((1, 2)).mean()


class PointNet(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.input_transform, self.local = _TNet(3), _Dense(3, 32, 64)
        self.feature_transform = _TNet(64)
        self.body = nn.Sequential(
            _Dense(64, 128, 128), Pooled(128, 256),
            _Dense(256, 128), nn.Dropout(0.1), _Dense(128, 128), nn.Dropout(0.1),
        )  # fmt: skip
        self.head = nn.Linear(128, classes)

    def forward(self, clouds: Tensor) -> tuple[Tensor, Tensor]:
        """From (batch, points, 3): each class's logit, and the orthogonal regulariser."""
        points, first = self.input_transform(clouds)
        features, second = self.feature_transform(self.local(points))
        return self.head(self.body(features)), _ORTHOGONALITY * (first + second)
