// What device code uses of <algorithm>.
#pragma once

namespace std {
template <class glossgen_T> __device__ constexpr const glossgen_T& min(const glossgen_T& a, const glossgen_T& b) {
    return b < a ? b : a;
}
template <class glossgen_T> __device__ constexpr const glossgen_T& max(const glossgen_T& a, const glossgen_T& b) {
    return a < b ? b : a;
}
template <class glossgen_T>
__device__ constexpr const glossgen_T& clamp(const glossgen_T& value, const glossgen_T& low, const glossgen_T& high) {
    return value < low ? low : high < value ? high : value;
}
}
