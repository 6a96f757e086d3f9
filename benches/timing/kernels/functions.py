"""Ten PyTorch and Triton functions of one square matrix."""

import torch
import triton
import triton.language as tl
from torch import Tensor


def add(x: Tensor) -> Tensor:
    return x + x


def gelu(x: Tensor) -> Tensor:
    return torch.nn.functional.gelu(x)


def softmax(x: Tensor) -> Tensor:
    return torch.softmax(x, 1)


def layer_norm(x: Tensor) -> Tensor:
    return torch.nn.functional.layer_norm(x, x.shape[1:])


def running_sum(x: Tensor) -> Tensor:
    return x.cumsum(1)


def product(x: Tensor) -> Tensor:
    return x @ x


def transposed(x: Tensor) -> Tensor:
    return x.t().contiguous()


def swish(x: Tensor) -> Tensor:
    return x * torch.sigmoid(x) + 1


compiled_swish = torch.compile(swish)


@triton.jit
def row_kernel(out: tl.tensor, x: tl.tensor, COLUMNS: tl.constexpr, NORMALISE: tl.constexpr) -> None:
    offsets = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)
    row = tl.load(x + offsets)
    if NORMALISE:
        row = tl.exp(row - tl.max(row))
        tl.store(out + offsets, row / tl.sum(row))
    else:
        tl.store(out + offsets, row + row)


def in_triton(x: Tensor, normalise: bool) -> Tensor:
    out = torch.empty_like(x)
    row_kernel[(x.shape[0],)](out, x, x.shape[1], normalise)
    return out


def triton_add(x: Tensor) -> Tensor:
    return in_triton(x, False)


def triton_softmax(x: Tensor) -> Tensor:
    return in_triton(x, True)
