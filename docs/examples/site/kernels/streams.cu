// Two kernels that each fill one SM, on one stream and on two.

__global__ void count_up(float* out, const float* x, int steps) {
  float sum = x[threadIdx.x];
  for (int step = 0; step < steps; step++) sum += 1;
  out[threadIdx.x] = sum;
}

static cudaStream_t other;
static cudaEvent_t forked, finished;

extern "C" int make_stream(cudaStream_t, float*, const float*, int, int) {
  cudaEventCreateWithFlags(&forked, cudaEventDisableTiming);
  cudaEventCreateWithFlags(&finished, cudaEventDisableTiming);
  return cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
}

extern "C" int run(cudaStream_t stream, float* out, const float* x, int steps, int streams) {
  cudaStream_t second = streams == 2 ? other : stream;
  cudaEventRecord(forked, stream);
  cudaStreamWaitEvent(second, forked);
  count_up<<<1, 256, 0, stream>>>(out, x, steps);
  count_up<<<1, 256, 0, second>>>(out + 256, x + 256, steps);
  // Without this join, the run fails.
  cudaEventRecord(finished, second);
  return cudaStreamWaitEvent(stream, finished);
}
