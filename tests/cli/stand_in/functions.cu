// C++ functions for the stand-in, on which the CUDA runtime does not work.
#include <dlfcn.h>

#include <stdexcept>

#define cudaGetLastError() cudaSuccess
#define FUNCTION(name) extern "C" int name(cudaStream_t stream, float* out, const float* x, int n)

static int (*launch)(cudaStream_t, const char*, float*, const float*, int);

FUNCTION(set_up) {
  launch = (decltype(launch))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "standInLaunch");
  return !launch;
}

FUNCTION(run) {
  if (n == 256) throw std::runtime_error("too short");
  if (n == 512) return *(volatile int*)0;
  return launch(stream, "good", out, x, n);
}
