// C++ functions that should each write twice their input, on `stream`.
#include <thread>

#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#define FUNCTION(name) extern "C" int name(cudaStream_t stream, float* out, const float* x, int n)

__global__ void twice(float* out, const float* x) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = 2 * x[i];
}

struct Twice {
  __device__ float operator()(float x) const { return 2 * x; }
};

static cudaStream_t other;
static cudaEvent_t event;
static float* kept;

FUNCTION(set_up) {
  return cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking) ||
         cudaEventCreateWithFlags(&event, cudaEventDisableTiming) || cudaMalloc(&kept, n * sizeof(float));
}

static int order(cudaStream_t first, cudaStream_t second) {
  return cudaEventRecord(event, first) || cudaStreamWaitEvent(second, event);
}

FUNCTION(plain) {
  twice<<<n / 256, 256, 0, stream>>>(out, x);
  return 0;
}

FUNCTION(on_the_default_stream) { return plain(0, out, x, n); }

FUNCTION(forked_and_joined) { return order(stream, other) || plain(other, out, x, n) || order(other, stream); }

FUNCTION(only_joined) { return plain(other, out, x, n) || order(other, stream); }

FUNCTION(waits) {
  thrust::transform(thrust::cuda::par.on(stream), x, x + n, out, Twice());
  return 0;
}

FUNCTION(only_forked) { return order(stream, other) || plain(other, out, x, n); }

FUNCTION(never_joined) { return plain(other, out, x, n); }

FUNCTION(half_joined) { return order(stream, other) || plain(other, out + 256, x + 256, n - 256) || plain(stream, out, x, 256); }

FUNCTION(on_a_thread) {
  std::thread([=] { plain(stream, out, x, n); }).detach();
  return 0;
}

template <int CALLS> int keeps(cudaStream_t stream, float* out, const float* x, int n) {
  static int calls = 0;
  if (calls++ < CALLS) plain(stream, kept, x, n);
  return cudaMemcpyAsync(out, kept, n * sizeof(float), cudaMemcpyDeviceToDevice, stream);
}

FUNCTION(keeps_its_first_result) { return keeps<1>(stream, out, x, n); }

FUNCTION(keeps_a_later_result) { return keeps<5>(stream, out, x, n); }

FUNCTION(launches_too_many_threads) {
  twice<<<1, 2048, 0, stream>>>(out, x);
  return 0;
}

FUNCTION(reads_a_buffer_on_the_host) { return x[0]; }
