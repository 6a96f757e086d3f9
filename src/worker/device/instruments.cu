// The kernels with which glossgen watches other kernels.

typedef unsigned long long u64;

__device__ u64 nanoseconds() {
  u64 now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// The timer may tick as seldom as once a microsecond, so it is exact only just after a tick.
__device__ u64 next_tick() {
  const u64 last = nanoseconds();
  u64 now;
  do now = nanoseconds();
  while (now == last);
  return now;
}

// Holds the stream until the host has queued a whole sample, so that the host's pace is no part of the time. It reports
// how long that took, in time and in cycles: their ratio is the clock of the idle GPU.
extern "C" __global__ void gate(const volatile u64* open, u64* time_cycles, u64 least, u64 patience) {
  const u64 start = next_tick(), first_cycle = clock64();
  for (u64 waited = 0; waited < least || (!*open && waited < patience);) waited = nanoseconds() - start;
  const u64 end = next_tick(), last_cycle = clock64();
  time_cycles[0] = end - start;
  time_cycles[1] = last_cycle - first_cycle;
}

// Two stamps from the same SM give its clock rate between them.
extern "C" __global__ void stamp(u64* time_cycles_sm) {
  const u64 time = nanoseconds(), cycles = clock64();
  unsigned sm;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
  time_cycles_sm[0] = time;
  time_cycles_sm[1] = cycles;
  time_cycles_sm[2] = sm;
}

// Reads the time over and over. It jumps only where the GPU has turned to another process.
extern "C" __global__ void watch(u64* lost, u64 duration, u64 least_jump) {
  const u64 start = nanoseconds();
  u64 jumps = 0;
  for (u64 last = start; last - start < duration;) {
    const u64 now = nanoseconds();
    if (now - last > least_jump) jumps += now - last;
    last = now;
  }
  *lost = jumps;
}

__device__ u64 mix(u64 z) {
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ull;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebull;
  return z ^ (z >> 31);
}

// Adds up a hash of every word and its place, so that buffers are compared without leaving the GPU.
extern "C" __global__ void digest(u64* total, const ulonglong2* pairs, u64 count) {
  u64 sum = 0;
  for (u64 i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const ulonglong2 pair = pairs[i];
    sum += mix(mix(pair.x + i * 0x9e3779b97f4a7c15ull) ^ pair.y);
  }
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

// Sets `*found` if two buffers differ in any of their first `bytes` bytes.
extern "C" __global__ void differ(u64* found, const u64* first, const u64* second, u64 bytes) {
  const u64 thread = blockIdx.x * blockDim.x + threadIdx.x;
  u64 bits = 0;
  for (u64 i = thread; i < bytes / 8; i += gridDim.x * blockDim.x) bits |= first[i] ^ second[i];
  if (thread < bytes % 8) bits |= ((const char*)first)[bytes - 1 - thread] != ((const char*)second)[bytes - 1 - thread];
  if (bits != 0) *found = 1;
}

// Gives host code other inputs at the same addresses.
extern "C" __global__ void swap(uint4* first, uint4* second, u64 count) {
  for (u64 i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const uint4 kept = first[i];
    first[i] = second[i];
    second[i] = kept;
  }
}
