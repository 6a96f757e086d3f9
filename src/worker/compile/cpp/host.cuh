// Calls a site's host function, for the two functions that a library exports:
//
//     const char* glossgen_run(void* stream, void** args);
//     const char* glossgen_setup(void* stream, void** args);
//
// args[k] points at the bytes of argument k, at any alignment. The result is null, or the text of an error, which lasts
// until the next call. Any parameters compile here; signature.rs refuses those that do not fit the run.

template <class glossgen_T> struct glossgen_argument {
    static glossgen_T& glossgen_in(void* glossgen_place) { return *(glossgen_T*)glossgen_place; }
    struct glossgen_copy {
        alignas(glossgen_T) char glossgen_bytes[sizeof(glossgen_T)];
        glossgen_copy(const void* glossgen_from) { __builtin_memcpy(glossgen_bytes, glossgen_from, sizeof(glossgen_T)); }
        glossgen_T& glossgen_value() { return glossgen_in(glossgen_bytes); }
    };
};
template <class glossgen_T> struct glossgen_argument<glossgen_T&> : glossgen_argument<glossgen_T> {};

// The numbers from 0 up to, but without, N.
template <int... glossgen_I> struct glossgen_indices {};
template <int glossgen_N, int... glossgen_I>
struct glossgen_count_to : glossgen_count_to<glossgen_N - 1, glossgen_N - 1, glossgen_I...> {};
template <int... glossgen_I> struct glossgen_count_to<0, glossgen_I...> : glossgen_indices<glossgen_I...> {};

// `(call, glossgen_status())` has the call's result, or 0 if it returns void.
struct glossgen_status { long long glossgen_value = 0; };
template <class glossgen_R> glossgen_status operator,(glossgen_R glossgen_result, glossgen_status glossgen_outcome) {
    glossgen_outcome.glossgen_value = (long long)glossgen_result;
    return glossgen_outcome;
}

template <class glossgen_R, class... glossgen_P, int... glossgen_I>
long long glossgen_apply(glossgen_R (*glossgen_function)(glossgen_P...), void* glossgen_stream, void** glossgen_args,
                         glossgen_indices<glossgen_I...>) {
    return (glossgen_function(typename glossgen_argument<glossgen_P>::glossgen_copy(
                                  glossgen_I == 0 ? &glossgen_stream : glossgen_args[glossgen_I == 0 ? 0 : glossgen_I - 1])
                                  .glossgen_value()...),
            glossgen_status())
        .glossgen_value;
}

template <class glossgen_R, class... glossgen_P>
const char* glossgen_call(glossgen_R (*glossgen_function)(glossgen_P...), void* glossgen_stream, void** glossgen_args) {
    static char glossgen_text[1024];
    try {
        long long glossgen_result =
            glossgen_apply(glossgen_function, glossgen_stream, glossgen_args, glossgen_count_to<sizeof...(glossgen_P)>());
        cudaError_t glossgen_error = cudaGetLastError();
        if (glossgen_result != 0 && glossgen_error != 0) {
            __builtin_snprintf(glossgen_text, sizeof glossgen_text, "it returned %lld, and left the CUDA error \"%s\"",
                               glossgen_result, cudaGetErrorString(glossgen_error));
        } else if (glossgen_result != 0) {
            __builtin_snprintf(glossgen_text, sizeof glossgen_text, "it returned %lld", glossgen_result);
        } else if (glossgen_error != 0) {
            __builtin_snprintf(glossgen_text, sizeof glossgen_text, "it left the CUDA error \"%s\"",
                               cudaGetErrorString(glossgen_error));
        } else {
            return nullptr;
        }
    } catch (const std::exception& glossgen_thrown) {
        __builtin_snprintf(glossgen_text, sizeof glossgen_text, "it threw an exception: %s", glossgen_thrown.what());
    } catch (...) {
        return "it threw an exception";
    }
    return glossgen_text;
}
