source: streams.cu
setup: make_stream
host: run
params: { streams: 2 }
args:
  - { name: out, type: float, shape: 512, role: output }
  - { name: x, type: float, shape: 512, fill: { integers: [0, 1000] } }
  - { name: steps, type: int, value: 100000 }
  - { name: stream_count, type: int, value: streams }
check:
  out: { reference: x + steps }
