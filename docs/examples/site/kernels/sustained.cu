#include <cublas_v2.h>
#include <cuda_fp16.h>

static cublasHandle_t handle;

extern "C" int make_handle(cudaStream_t stream, half*, const half*, const half*, int) {
  return cublasCreate(&handle) || cublasSetStream(handle, stream);
}

// cuBLAS is column-major, so the factors change places.
extern "C" int run(cudaStream_t, half* c, const half* a, const half* b, int n) {
  const float one = 1, zero = 0;
  return cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, CUDA_R_16F, n, a, CUDA_R_16F, n, &zero, c,
                      CUDA_R_16F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}
