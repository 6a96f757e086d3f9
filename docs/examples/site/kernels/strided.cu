__global__ void strided(float* out, const float* x, int stride) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = x[i * stride];
}
