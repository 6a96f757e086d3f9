// One thread follows a chain of indexes, so that each load waits for the one before it.
__global__ void chase(double* latency, const unsigned* next, int warm_up, int hops) {
  unsigned at = 0;
  for (int hop = 0; hop < warm_up; hop++) at = next[at];
  const long long start = clock64();
  for (int hop = 0; hop < hops; hop++) at = next[at];
  // No index is this large, but the compiler cannot know that, and so keeps the loads.
  if (at != ~0u) *latency = double(clock64() - start) / hops;
}
