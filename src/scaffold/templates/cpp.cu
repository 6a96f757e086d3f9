#include <cuda_runtime.h>

__global__ void add(float* out, const float* x, const float* y, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = x[i] + y[i];
}

// Queues the work on `stream`, and need not wait for it. A result other than 0 is an error.
extern "C" int run(cudaStream_t stream, float* out, const float* x, const float* y, int count) {
    add<<<(count + 255) / 256, 256, 0, stream>>>(out, x, y, count);
    return cudaGetLastError();
}
