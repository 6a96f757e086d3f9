// A whole program: it makes its own buffers, times its own kernel and checks its own result.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void twice(float* out, const float* x, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = 2 * x[i];
}

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

int main(int argc, char** argv) {
    const int count = argc > 1 ? std::atoi(argv[1]) : 1 << 25;
    const int blocks = (count + 255) / 256, launches = 20;
    const size_t bytes = count * sizeof(float);
    std::vector<float> numbers(count);
    for (int i = 0; i < count; ++i) numbers[i] = i % 1000;

    float *x, *out;
    check(cudaMalloc(&x, bytes));
    check(cudaMalloc(&out, bytes));
    check(cudaMemcpy(x, numbers.data(), bytes, cudaMemcpyHostToDevice));
    cudaEvent_t start, stop;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));

    // The first launch loads the code, so it is not timed.
    twice<<<blocks, 256>>>(out, x, count);
    check(cudaEventRecord(start));
    for (int launch = 0; launch < launches; ++launch) twice<<<blocks, 256>>>(out, x, count);
    check(cudaGetLastError());
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    float milliseconds;
    check(cudaEventElapsedTime(&milliseconds, start, stop));

    check(cudaMemcpy(numbers.data(), out, bytes, cudaMemcpyDeviceToHost));
    for (int i = 0; i < count; ++i) {
        if (numbers[i] != 2 * (i % 1000)) {
            std::printf("FAILED at element %d\n", i);
            return 1;
        }
    }
    std::printf("one launch took %.6f ms\nPASSED\n", milliseconds / launches);
}
