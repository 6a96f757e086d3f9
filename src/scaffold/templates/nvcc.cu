// An ordinary CUDA file: it may hold host code and include any header. glossgen launches only the kernel.
#include <cuda_runtime.h>

#include <vector>

__global__ void add(float* out, const float* x, const float* y, int count) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        out[i] = x[i] + y[i];
    }
}
