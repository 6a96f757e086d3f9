source: NAME.cu

# The function to time. Name its libraries as in `link: [cublas]`, and make their handles in a `setup` function.
host: run

# The defaults, which an entry's runs override.
params: { n: 2^25 }

# In the function's order, after the stream. Inputs get seeded numbers from [-1, 1), unless they have a `fill`.
args:
  - { name: out, type: float, shape: n, role: output }
  - { name: x, type: float, shape: n }
  - { name: y, type: float, shape: n }
  - { name: count, type: int, value: n }

# A run is recorded only if |out - reference| <= atol + rtol * |reference| everywhere.
check:
  out: { reference: x + y, rtol: 1e-7 }

# The rates follow from this.
work: { flops: n, bytes: 3 * n * sizeof(float) }
