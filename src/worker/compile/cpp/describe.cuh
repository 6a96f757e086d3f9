// Describes a function's parameters as a type, which ends up in the name of a symbol. A variable would be simpler, but
// would move the site's own variables, and so change its machine code.
//
// This is compiled after a site's source, whose macros may have any name, so every name here has a prefix.

// A type's kind of number, by its place in NUMBERS in signature.rs (0 for none), and how many of them it holds.
template <class glossgen_T> struct glossgen_number { enum { glossgen_kind = 0, glossgen_count = 1 }; };
template <class glossgen_T> struct glossgen_number<const glossgen_T> : glossgen_number<glossgen_T> {};
template <class glossgen_T> struct glossgen_number<volatile glossgen_T> : glossgen_number<glossgen_T> {};
template <class glossgen_T> struct glossgen_number<const volatile glossgen_T> : glossgen_number<glossgen_T> {};

#define GLOSSGEN_NUMBER(type, kind, count) \
    template <> struct glossgen_number<type> { enum { glossgen_kind = kind, glossgen_count = count }; };
#define GLOSSGEN_VECTORS(type, kind) \
    GLOSSGEN_NUMBER(type, kind, 1) GLOSSGEN_NUMBER(::type##2, kind, 2) GLOSSGEN_NUMBER(::type##3, kind, 3)

GLOSSGEN_VECTORS(double, 1)
GLOSSGEN_VECTORS(float, 2)
GLOSSGEN_NUMBER(::float4, 2, 4)
#ifdef __CUDA_FP16_TYPES_EXIST__
GLOSSGEN_NUMBER(::__half, 3, 1)
GLOSSGEN_NUMBER(::__half2, 3, 2)
#endif
#ifdef __CUDA_BF16_TYPES_EXIST__
GLOSSGEN_NUMBER(::__nv_bfloat16, 4, 1)
GLOSSGEN_NUMBER(::__nv_bfloat162, 4, 2)
#endif
#ifdef __CUDA_FP8_TYPES_EXIST__
GLOSSGEN_NUMBER(::__nv_fp8_e4m3, 5, 1)
GLOSSGEN_NUMBER(::__nv_fp8_e5m2, 6, 1)
#endif
GLOSSGEN_NUMBER(char, 7, 1)
GLOSSGEN_NUMBER(signed char, 7, 1)
GLOSSGEN_NUMBER(unsigned char, 8, 1)
GLOSSGEN_NUMBER(bool, 8, 1)
GLOSSGEN_NUMBER(short, 9, 1)
GLOSSGEN_NUMBER(unsigned short, 10, 1)
GLOSSGEN_NUMBER(int, 11, 1)
GLOSSGEN_NUMBER(unsigned int, 12, 1)
GLOSSGEN_NUMBER(long, (sizeof(long) == 4 ? 11 : 13), 1)
GLOSSGEN_NUMBER(unsigned long, (sizeof(long) == 4 ? 12 : 14), 1)
GLOSSGEN_NUMBER(long long, 13, 1)
GLOSSGEN_NUMBER(unsigned long long, 14, 1)

// From the lowest byte up: the kind of number, their count, the form, a zero, and the size in four bytes.
template <unsigned long long glossgen_size, int glossgen_form, class glossgen_Number> struct glossgen_pack {
    enum : unsigned long long {
        glossgen_code = glossgen_size << 32 | glossgen_form << 16 | glossgen_Number::glossgen_count << 8 |
                        glossgen_Number::glossgen_kind
    };
};

// The forms are 0 for a value, 1 for a pointer, 2 for an enum and 3 for a stream.
template <class glossgen_T> struct glossgen_parameter
    : glossgen_pack<sizeof(glossgen_T), (__is_enum(glossgen_T) ? 2 : 0), glossgen_number<glossgen_T> > {};
template <class glossgen_T> struct glossgen_parameter<glossgen_T*> : glossgen_pack<8, 1, glossgen_number<glossgen_T> > {};
template <class glossgen_T> struct glossgen_parameter<glossgen_T* __restrict__> : glossgen_parameter<glossgen_T*> {};
template <class glossgen_T> struct glossgen_parameter<const glossgen_T> : glossgen_parameter<glossgen_T> {};
template <class glossgen_T> struct glossgen_parameter<glossgen_T&> : glossgen_parameter<glossgen_T> {};
template <> struct glossgen_parameter<struct CUstream_st*> : glossgen_pack<8, 3, glossgen_number<void> > {};

// The function's index in the program, and then a code for each of its parameters.
template <unsigned long long... glossgen_values> struct glossgen_codes {};

template <unsigned long long glossgen_index, class glossgen_R, class... glossgen_P>
__host__ __device__ glossgen_codes<glossgen_index, glossgen_parameter<glossgen_P>::glossgen_code...>
glossgen_describe(glossgen_R (*)(glossgen_P...));
