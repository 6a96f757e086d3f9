source: chase.cu
function: chase
grid: 1
block: 1
params: { kib: 16 }
args:
  - { name: latency, type: double, shape: 1, role: reading, unit: cycles }
  - { name: next, type: unsigned, shape: 256 * kib, fill: permutation }
  - { name: warm_up, type: int, value: "min(256 * kib, 2^15)" }
  - { name: hops, type: int, value: 4096 }
