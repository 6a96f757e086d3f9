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

// Gives host code other inputs at the same addresses.
extern "C" __global__ void swap(uint4* first, uint4* second, u64 count) {
  for (u64 i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const uint4 kept = first[i];
    first[i] = second[i];
    second[i] = kept;
  }
}

// c = a b, for references. The rows of b are `b_stride` apart. Each block makes 64 by 64 numbers of c. Like the CPU, it
// sums 256 terms at a time and then adds that to the total, so that both give the same bits.
extern "C" __global__ void multiply(double* c, const double* a, const double* b, u64 rows, u64 columns, u64 depth,
                                    u64 b_stride) {
  __shared__ double a_part[64][17], b_part[16][64];
  const u64 across = (columns + 63) / 64, top = blockIdx.x / across * 64, left = blockIdx.x % across * 64;
  const int down = threadIdx.x / 16, right = threadIdx.x % 16;
  double total[4][4] = {}, sum[4][4] = {};
  for (u64 start = 0; start < depth; start += 16) {
    for (int i = 0; i < 4; i++) {
      const u64 row = top + down + 16 * i, column = left + right + 16 * i;
      a_part[down + 16 * i][right] = row < rows && start + right < depth ? a[row * depth + start + right] : 0;
      b_part[down][right + 16 * i] = column < columns && start + down < depth ? b[(start + down) * b_stride + column] : 0;
    }
    __syncthreads();
#pragma unroll 2
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) sum[i][j] = fma(a_part[down + 16 * i][k], b_part[k][right + 16 * j], sum[i][j]);
    __syncthreads();
    if ((start + 16) % 256 != 0 && start + 16 < depth) continue;
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++) {
        total[i][j] += sum[i][j];
        sum[i][j] = 0;
      }
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) {
      const u64 row = top + down + 16 * i, column = left + right + 16 * j;
      if (row < rows && column < columns) c[row * columns + column] = total[i][j];
    }
}
