# The defaults, which an entry's runs override. `$name` puts a parameter in its place.
params: { n: 2^25 }

# Both are lists of words, and run in a temporary copy of `files`. `prepare` runs once.
files: [NAME.cu]
prepare: [nvcc, -O3, -arch=native, -o, bench, NAME.cu]
command: [./bench, $n]

# A run is recorded only if the program exits with status 0, and its output matches this pattern.
expect: PASSED

# The group in each pattern holds the number.
readings:
  time: { match: 'took ([0-9.]+) ms', unit: ms }

# The rates follow from this and the reading `time`.
work: { flops: n, bytes: 2 * n * sizeof(float) }
