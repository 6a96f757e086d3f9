"""One row softmax, written three ways."""

import torch
import triton
import triton.language as tl


def eager(x: torch.Tensor) -> torch.Tensor:
    return torch.softmax(x, dim=1)


@torch.compile
def compiled(x: torch.Tensor) -> torch.Tensor:
    exponentials = torch.exp(x - x.amax(dim=1, keepdim=True))
    return exponentials / exponentials.sum(dim=1, keepdim=True)


@triton.jit
def softmax_row(out: tl.tensor, x: tl.tensor, COLUMNS: tl.constexpr) -> None:
    offsets = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)
    row = tl.load(x + offsets)
    exponentials = tl.exp(row - tl.max(row))
    tl.store(out + offsets, exponentials / tl.sum(exponentials))


def in_triton(out: torch.Tensor, x: torch.Tensor) -> None:
    rows, columns = x.shape
    softmax_row[(rows,)](out, x, columns)
