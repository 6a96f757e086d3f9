source: strided.cu
function: strided
params: { n: 2^22, stride: 1 }
grid: n / 256
block: 256
args:
  - { name: out, type: float, shape: n, role: output }
  - { name: x, type: float, shape: n * stride }
  - { name: step, type: int, value: stride }
check:
  out: { reference: "x[i * step]" }
counters:
  - sectors_per_request
  - dram_read
  - sectors: l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum
