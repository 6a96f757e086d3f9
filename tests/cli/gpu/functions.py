# Python functions that should each give twice their input.
import functools

import torch

other = torch.cuda.Stream()


def in_place(out, x, n):
    torch.add(x, x, out=out)


def returned(x, n):
    return x + x


def waits(x, n):
    return x * (x[0] * 0 + 2).item()


def joined(x, n):
    other.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(other):
        result = x + x
    torch.cuda.current_stream().wait_stream(other)
    return result


def never_joined(x, n):
    with torch.cuda.stream(other):
        return x + x


@functools.cache
def cached(x, n):
    return x + x


def narrow(x, n):
    return (x + x).half()


def raises(x, n):
    return x @ torch.ones(3, 3, device="cuda")


# No run inherits this from the one before it.
assert torch.get_float32_matmul_precision() == "highest"
torch.set_float32_matmul_precision("high")
