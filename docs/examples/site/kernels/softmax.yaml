source: softmax.py
host: $how
params: { how: eager, rows: 4096, columns: 2048 }
args:
  - { name: out, type: float, shape: [rows, columns], role: output }
  - { name: x, type: float, shape: [rows, columns], fill: { normal: [0, 1] } }
check:
  out: { reference: { source: softmax_reference.py, host: truth }, rtol: 1e-5 }
work: { bytes: 8 * rows * columns }
timeout: 3 min
