source: NAME.cu
compiler: nvcc

# The defaults, which an entry's runs override.
params: { n: 2^25 }

function: add
grid: 32 * sm_count
block: 256

# In the kernel's order. Inputs get seeded numbers from [-1, 1), unless they have a `fill`.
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
