// The kernels that make inputs and references, and compare outputs with them. Each gives the same bits as the CPU does.
// This file is compiled after instruments.cu, as one source, and with `--fmad=false`.

// random_fill.rs explains the fields.
struct Random {
  u64 seed, choices;
  double offset, scale;
  u64 fraction_bits, bias, is_normal;
};

// These are the functions of reference/fill.rs, which explains them.
__device__ u64 random(u64 seed, u64 i) { return mix(seed + (i + 1) * 0x9e3779b97f4a7c15ull); }

__device__ double uniform(u64 seed, u64 i) { return (random(seed, i) >> 11) * 0x1p-53; }

__device__ double series_log(double x) {
  const long long exponent = (__double_as_longlong(x) - __double_as_longlong(0.7071067811865476)) >> 52;
  const double near_one = __longlong_as_double(__double_as_longlong(x) - ((u64)exponent << 52));
  const double s = (near_one - 1) / (near_one + 1);
  double series = 0;
#pragma unroll
  for (int term = 9; term >= 0; term--) series = series * (s * s) + 1.0 / (2 * term + 1);
  return exponent * 0.6931471805599453 + 2 * s * series;
}

__device__ double series_sin(double x) {
  double series = 1;
#pragma unroll
  for (int term = 10; term >= 1; term--) series = 1 - series * (x * x) * (1.0 / (2 * term * (2 * term + 1)));
  return x * series;
}

__device__ double normal(u64 seed, u64 i) {
  const double radius = sqrt(-2 * series_log(1 - uniform(seed, 2 * i)));
  return radius * series_sin(3.141592653589793 * (uniform(seed, 2 * i + 1) - 0.5));
}

__device__ double random_number(const Random& fill, u64 i) {
  if (fill.choices > 0) return fill.offset + __umul64hi(random(fill.seed, i), fill.choices);
  return fill.offset + fill.scale * (fill.is_normal ? normal(fill.seed, i) : uniform(fill.seed, i));
}

// The bits of a random input's number `i` when it is stored in `width` bytes.
__device__ u64 random_bits(const Random& fill, u64 i, u64 width) {
  const double number = random_number(fill, i);
  if (fill.fraction_bits == 0) return (long long)number;
  if (fill.fraction_bits == 52) return __double_as_longlong(number);
  // Adding the shifter leaves the rounded significand in the low bits of the sum.
  const u64 least = 1024 - fill.bias, exponent = max((u64)__double_as_longlong(fabs(number)) >> 52, least);
  const u64 shifter_bits = (exponent + 52 - fill.fraction_bits) << 52;
  const double shifter = __longlong_as_double(shifter_bits), sum = fabs(number) + shifter;
  const u64 sign = (u64)__double_as_longlong(number) >> 63 << (8 * width - 1);
  if (width == 8) return sign | __double_as_longlong(sum - shifter);
  return sign | (((exponent - least) << fill.fraction_bits) + __double_as_longlong(sum) - shifter_bits);
}

// Makes the numbers of a random input.
extern "C" __global__ void fill(void* out, u64 count, u64 width, u64 seed, u64 choices, double offset, double scale,
                                u64 fraction_bits, u64 bias, u64 is_normal) {
  for (u64 i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const u64 bits = random_bits({seed, choices, offset, scale, fraction_bits, bias, is_normal}, i, width);
    if (width == 1) ((unsigned char*)out)[i] = bits;
    if (width == 2) ((unsigned short*)out)[i] = bits;
    if (width == 4) ((unsigned*)out)[i] = bits;
    if (width == 8) ((u64*)out)[i] = bits;
  }
}

// c = a b, for references. The rows of b are `b_stride` apart. Each block makes 64 by 64 numbers of c. Like the CPU, it
// sums 256 terms at a time and then adds that to the total, so that both give the same bits.
extern "C" __global__ void multiply(double* c, const double* a, const double* b, u64 rows, u64 columns, u64 depth,
                                    u64 b_stride) {
  __shared__ double a_part[64][17], b_part[16][64];
  const u64 across = (columns + 63) / 64, top = blockIdx.x / across * 64, left = blockIdx.x % across * 64;
  const int down = threadIdx.x / 16, right = threadIdx.x % 16;
  double total[4][4] = {}, sum[4][4] = {};
  for (u64 start = 0; start < depth; start += 16) {
    for (int i = 0; i < 4; i++) {
      const u64 row = top + down + 16 * i, column = left + right + 16 * i;
      a_part[down + 16 * i][right] = row < rows && start + right < depth ? a[row * depth + start + right] : 0;
      b_part[down][right + 16 * i] = column < columns && start + down < depth ? b[(start + down) * b_stride + column] : 0;
    }
    __syncthreads();
#pragma unroll 2
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) sum[i][j] = fma(a_part[down + 16 * i][k], b_part[k][right + 16 * j], sum[i][j]);
    __syncthreads();
    if ((start + 16) % 256 != 0 && start + 16 < depth) continue;
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++) {
        total[i][j] += sum[i][j];
        sum[i][j] = 0;
      }
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) {
      const u64 row = top + down + 16 * i, column = left + right + 16 * j;
      if (row < rows && column < columns) c[row * columns + column] = total[i][j];
    }
}

// steps.rs explains the actions, and lists them in the same order.
enum Action : u64 {
  NUMBER, INDEX,
  COORDINATE, INSIDE, RANDOM, LOAD, NEGATE, ABS, FLOOR, SQRT,
  ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, MIN, MAX,
};

struct Step {
  Action action;
  union {
    double number;
    const double* doubles;
    u64 stride_and_size[2];
    Random random;
  };
};

constexpr int STACK_SIZE = 16;

__device__ double not_a_number() { return __longlong_as_double(-1); }

__device__ double of_one(const Step& step, double x) {
  switch (step.action) {
    case COORDINATE: return (u64)x / step.stride_and_size[0] % step.stride_and_size[1];
    case INSIDE: return x >= 0 && x < step.number && floor(x) == x ? x : not_a_number();
    case RANDOM: {
      if (isnan(x)) return x;
      const long long bits = random_bits(step.random, (u64)x, 8);
      return step.random.fraction_bits == 0 ? double(bits) : __longlong_as_double(bits);
    }
    case LOAD: return step.doubles[(u64)x];
    case NEGATE: return -x;
    case ABS: return fabs(x);
    case FLOOR: return floor(x);
    case SQRT: return sqrt(x);
    default: return not_a_number();
  }
}

__device__ double of_two(Action action, double a, double b) {
  switch (action) {
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case MULTIPLY: return a * b;
    case DIVIDE: return a / b;
    case REMAINDER: {
      const double rest = fmod(a, b);
      return rest < 0 ? rest + fabs(b) : rest;
    }
    case MIN: return fmin(a, b);
    case MAX: return fmax(a, b);
    default: return not_a_number();
  }
}

// The reference for element `i`.
__device__ double follow(const Step* steps, u64 step_count, u64 i) {
  double stack[STACK_SIZE];
  int top = -1;
  for (const Step* step = steps; step < steps + step_count; step++) {
    if (step->action <= INDEX) {
      top += 1;
      stack[top] = step->action == INDEX ? double(i) : step->number;
    } else if (step->action < ADD) {
      stack[top] = of_one(*step, stack[top]);
    } else {
      top -= 1;
      stack[top] = of_two(step->action, stack[top], stack[top + 1]);
    }
  }
  return stack[0];
}

// Writes the first `count` values of a reference.
extern "C" __global__ void evaluate(double* out, u64 count, const Step* steps, u64 step_count) {
  for (u64 i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    out[i] = follow(steps, step_count, i);
  }
}

// How an output is stored and judged. quick_check.rs fills it in.
struct Rule {
  u64 width, is_signed, fraction_bits, bias;
  double greatest, atol, rtol;
};

// The number in element `i`. An infinity is read as NaN, since neither passes.
__device__ double read_element(const void* output, u64 i, const Rule& rule) {
  const u64 bits = rule.width == 1   ? ((const unsigned char*)output)[i]
                   : rule.width == 2 ? ((const unsigned short*)output)[i]
                   : rule.width == 4 ? ((const unsigned*)output)[i]
                                     : ((const u64*)output)[i];
  const u64 sign = 1ull << (8 * rule.width - 1);
  if (rule.fraction_bits == 52) return __longlong_as_double(bits);
  if (rule.fraction_bits == 0) return rule.is_signed ? double((long long)((bits ^ sign) - sign)) : double(bits);
  const u64 code = bits & ~sign, exponent = max(code >> rule.fraction_bits, 1ull);
  const u64 significand = code - ((exponent - 1) << rule.fraction_bits);
  const double size = significand * __longlong_as_double((exponent + 1023 - rule.bias - rule.fraction_bits) << 52);
  if (size > rule.greatest) return not_a_number();
  return bits & sign ? -size : size;
}

// These are `PassedChunk`, `CHUNK` and `CHAINS` of reference/compare.rs.
struct PassedChunk {
  u64 elements, rejects_zeros;
  double max_error, squared_errors, of_tolerance, largest_reference;
};
constexpr int CHUNK = 1024, CHAINS = 16;

// Compares the elements from `first` up to `end` with their reference. Each thread takes one chunk, and writes its
// figures only if all its elements pass.
extern "C" __global__ void compare(PassedChunk* chunks, const void* output, u64 first, u64 end, const Rule* rule,
                                   const Step* steps, u64 step_count) {
  const u64 thread = blockIdx.x * blockDim.x + threadIdx.x, start = first + thread * CHUNK;
  if (start >= end) return;
  PassedChunk chunk = {min(end - start, (u64)CHUNK)};
  double squares[CHAINS] = {};
  for (u64 at = 0; at < chunk.elements; at++) {
    const double expected = follow(steps, step_count, start + at);
    const double error = fabs(read_element(output, start + at, *rule) - expected), size = fabs(expected);
    const double allowed = rule->atol + rule->rtol * size;
    if (!(error <= allowed && isfinite(error))) return;
    chunk.rejects_zeros |= size > allowed;
    chunk.max_error = fmax(chunk.max_error, error);
    chunk.of_tolerance = fmax(chunk.of_tolerance, error / allowed);
    chunk.largest_reference = fmax(chunk.largest_reference, size);
    squares[at % CHAINS] += error * error;
  }
  for (const double sum : squares) chunk.squared_errors += sum;
  chunks[thread] = chunk;
}
