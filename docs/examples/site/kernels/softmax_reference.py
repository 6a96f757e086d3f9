import torch


def truth(x: torch.Tensor) -> torch.Tensor:
    return torch.softmax(x, dim=1)
