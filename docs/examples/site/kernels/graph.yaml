source: graph.cu
params: { how: as_graph }
setup: capture
host: $how
args:
  - { name: x, type: int, shape: 32, role: inout, fill: { integers: [0, 1000] } }
  - { name: launches, type: int, value: 200 }
check:
  x: { reference: x + launches }
l2: warm
wall_time: true
