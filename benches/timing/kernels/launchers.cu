// Launches timing.cu's kernels from a C++ function.
#include "timing.cu"

extern "C" int run(cudaStream_t stream, float* out, const float* x, int number, int blocks) {
  KERNEL<<<blocks, 256, 0, stream>>>(out, x, number);
  return 0;
}
