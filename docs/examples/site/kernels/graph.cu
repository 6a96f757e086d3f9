// The same short kernels, launched one by one and as a graph.

__global__ void add_one(int* x) { x[threadIdx.x] += 1; }

extern "C" int separately(cudaStream_t stream, int* x, int launches) {
  for (int launch = 0; launch < launches; launch++) add_one<<<1, 32, 0, stream>>>(x);
  return 0;
}

static cudaGraphExec_t instance;

extern "C" int capture(cudaStream_t stream, int* x, int launches) {
  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  separately(stream, x, launches);
  cudaStreamEndCapture(stream, &graph);
  return cudaGraphInstantiate(&instance, graph);
}

extern "C" int as_graph(cudaStream_t stream, int*, int) { return cudaGraphLaunch(instance, stream); }
