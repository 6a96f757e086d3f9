params: { bytes: 2^28 }
files: [program.cu]
prepare: [nvcc, -O3, -o, program, program.cu]
command: [./program, $bytes]
expect: PASSED
readings:
  time: { match: 'took ([0-9.]+) ms', unit: ms }
work: { bytes: bytes }
