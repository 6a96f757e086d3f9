// A program with its own buffers, check and timer.
#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int, char** argv) {
  const size_t bytes = std::atoll(argv[1]);
  char* buffer;
  cudaEvent_t start, end;
  float milliseconds;
  cudaMalloc(&buffer, bytes);
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  cudaMemset(buffer, 1, bytes);
  cudaEventRecord(start);
  cudaMemset(buffer, 7, bytes);
  cudaEventRecord(end);
  std::vector<char> copy(bytes);
  cudaMemcpy(copy.data(), buffer, bytes, cudaMemcpyDeviceToHost);
  cudaEventElapsedTime(&milliseconds, start, end);
  std::printf("it took %f ms\n%s\n", milliseconds, copy == std::vector<char>(bytes, 7) ? "PASSED" : "FAILED");
}
