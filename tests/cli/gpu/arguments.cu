#include <cooperative_groups.h>

#include <cstdint>

struct Problem {
  char tag;
  float* out;
  short offset;
  struct {
    const float* x;
    float scale;
  } input;
};

__constant__ float table[4];

// Each block writes its own part, waits for all others, and then reads from the far end.
__global__ void mirrored(Problem problem, float* staged) {
  const uint count = gridDim.x * blockDim.x, i = blockIdx.x * blockDim.x + threadIdx.x;
  staged[i] = problem.input.scale * problem.input.x[i];
  cooperative_groups::this_grid().sync();
  problem.out[i] = staged[count - 1 - i] + table[i % 4] + problem.offset + problem.tag;
}
