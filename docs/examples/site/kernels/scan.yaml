source: scan.cu
host: run
params: { n: 2^24 }
args:
  - { name: out, type: int, shape: n, role: output }
  - { name: x, type: int, shape: n, fill: { integers: [0, 3] } }
  - { name: temp, type: char, shape: 2^20, role: scratch }
  - { name: temp_bytes, type: size_t, value: 2^20 }
  - { name: count, type: int, value: n }
check:
  out: { reference: cumsum(x) }
work: { bytes: 8 * n }
