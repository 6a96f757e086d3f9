import torch


def run(out: torch.Tensor, x: torch.Tensor, y: torch.Tensor) -> None:
    """Writes the output in place. A function may also return its outputs."""
    torch.add(x, y, out=out)
