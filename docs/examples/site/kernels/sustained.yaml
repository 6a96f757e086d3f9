source: sustained.cu
setup: make_handle
host: run
link: [cublas]
params: { n: 4096 }
args:
  - { name: c, type: half, shape: [n, n], role: output }
  - { name: a, type: half, shape: [n, n] }
  - { name: b, type: half, shape: [n, n] }
  - { name: side, type: int, value: n }
check:
  c: { reference: "matmul(a, b)", atol: 0.01, rtol: 0.001 }
work: { flops: 2 * n^3, pipe: tensor_fp16 }
sustain: 2 s
