//! Numbers to and from the bytes of each type. Floats round once, to nearest even; integers round down.

use super::elementwise::update;
use crate::base::types::Element;
use crate::cuda::host::for_pairs;

/// A binary floating-point format of at most 16 bits.
struct Narrow {
    bits: u32,
    fraction: u32,
    bias: u64,
    /// The code of the greatest finite number.
    greatest: u64,
    /// Whether the next code is infinity.
    infinity: bool,
}

const F16: Narrow = Narrow { bits: 16, fraction: 10, bias: 15, greatest: 0x7bff, infinity: true };
const BF16: Narrow = Narrow { bits: 16, fraction: 7, bias: 127, greatest: 0x7f7f, infinity: true };
const E4M3: Narrow = Narrow { bits: 8, fraction: 3, bias: 7, greatest: 0x7e, infinity: false };
const E5M2: Narrow = Narrow { bits: 8, fraction: 2, bias: 15, greatest: 0x7b, infinity: true };

impl Narrow {
    #[inline(always)]
    fn encode(&self, x: f64) -> u16 {
        let sign = 1 << (self.bits - 1);
        let least = 1024 - self.bias;
        let exponent = (x.abs().to_bits() >> 52).clamp(least, 1024 + self.bias);
        // Adding this leaves the number's significand, rounded, in the low bits of the sum.
        let shifter = f64::from_bits((exponent + u64::from(52 - self.fraction)) << 52);
        let significand = (x.abs() + shifter).to_bits() - shifter.to_bits();
        // CUDA's 8-bit types saturate, and its 16-bit types overflow to infinity.
        let highest = self.greatest + u64::from(self.bits > 8);
        let code = (((exponent - least) << self.fraction) + significand).min(highest);
        (if x.is_nan() { sign - 1 } else { code | ((x.to_bits() >> 63) * sign) }) as u16
    }

    #[inline(always)]
    fn decode(&self, code: u16) -> f64 {
        let (negative, code) = (u64::from(code) >> (self.bits - 1), u64::from(code) & ((1 << (self.bits - 1)) - 1));
        let exponent = (code >> self.fraction).max(1);
        let significand = code - ((exponent - 1) << self.fraction);
        let unit = f64::from_bits((exponent + 1023 - self.bias - u64::from(self.fraction)) << 52);
        let beyond = if self.infinity && code == self.greatest + 1 { f64::INFINITY } else { f64::NAN };
        let size = if code > self.greatest { beyond } else { f64::from(significand as i32) * unit };
        f64::from_bits(size.to_bits() | negative << 63)
    }
}

/// What it takes to round a number to a float type.
#[derive(Default)]
pub struct FloatFormat {
    pub fraction_bits: u64,
    pub bias: u64,
    /// The greatest finite number.
    pub greatest: f64,
}

/// `None` for an integer type or a double-double.
pub fn float_format(element: Element) -> Option<FloatFormat> {
    let narrow = match element {
        Element::F64 => return Some(FloatFormat { fraction_bits: 52, bias: 1023, greatest: f64::MAX }),
        Element::F32 => return Some(FloatFormat { fraction_bits: 23, bias: 127, greatest: f32::MAX.into() }),
        Element::F16 => F16,
        Element::Bf16 => BF16,
        Element::E4m3 => E4M3,
        Element::E5m2 => E5M2,
        _ => return None,
    };
    let greatest = narrow.decode(narrow.greatest as u16);
    Some(FloatFormat { fraction_bits: narrow.fraction.into(), bias: narrow.bias, greatest })
}

/// Expands `$each!(stored type, to it, from it)` for the element's type, so that each gets a tight loop of its own.
macro_rules! by_element {
    ($element:expr, $each:ident) => {
        match $element {
            Element::DoubleDouble => $each!([f64; 2], |x| [x, 0.0], |[high, _]: [f64; 2]| high),
            Element::F64 => $each!(f64, |x| x, |x| x),
            Element::F32 => $each!(f32, |x| x as f32, f64::from),
            Element::F16 => $each!(u16, |x| F16.encode(x), |code| F16.decode(code)),
            Element::Bf16 => $each!(u16, |x| BF16.encode(x), |code| BF16.decode(code)),
            Element::E4m3 => $each!(u8, |x| E4M3.encode(x) as u8, |code| E4M3.decode(u16::from(code))),
            Element::E5m2 => $each!(u8, |x| E5M2.encode(x) as u8, |code| E5M2.decode(u16::from(code))),
            Element::I8 => $each!(i8, |x: f64| x.floor() as i8, f64::from),
            Element::U8 => $each!(u8, |x| x as u8, f64::from),
            Element::I16 => $each!(i16, |x: f64| x.floor() as i16, f64::from),
            Element::U16 => $each!(u16, |x| x as u16, f64::from),
            Element::I32 => $each!(i32, |x: f64| x.floor() as i32, f64::from),
            Element::U32 => $each!(u32, |x| x as u32, f64::from),
            Element::I64 => $each!(i64, |x: f64| x.floor() as i64, |x| x as f64),
            Element::U64 => $each!(u64, |x| x as u64, |x| x as f64),
        }
    };
}

pub fn encode(element: Element, numbers: &[f64], bytes: &mut [u8]) {
    fn each<T: bytemuck::Pod, const N: usize>(numbers: &[f64], bytes: &mut [u8], to: impl Fn(f64) -> T) {
        for_pairs(bytes.as_chunks_mut::<N>().0, numbers, |place, number| {
            place.copy_from_slice(bytemuck::bytes_of(&to(number)))
        });
    }
    macro_rules! each {
        ($type:ty, $to:expr, $from:expr) => {
            each::<$type, { size_of::<$type>() }>(numbers, bytes, $to)
        };
    }
    by_element!(element, each);
}

/// Of a double-double, this gives the high part.
pub fn decode(element: Element, bytes: &[u8], numbers: &mut [f64]) {
    fn each<T: bytemuck::Pod, const N: usize>(bytes: &[u8], numbers: &mut [f64], from: impl Fn(T) -> f64) {
        for_pairs(numbers, bytes.as_chunks::<N>().0, |number, place| {
            *number = from(bytemuck::pod_read_unaligned(&place))
        });
    }
    macro_rules! each {
        ($type:ty, $to:expr, $from:expr) => {
            each::<$type, { size_of::<$type>() }>(bytes, numbers, $from)
        };
    }
    by_element!(element, each);
}

/// Makes each number what it would be after being stored.
pub fn round(element: Element, numbers: &mut [f64]) {
    fn each<T>(numbers: &mut [f64], to: impl Fn(f64) -> T, from: impl Fn(T) -> f64) {
        update(numbers, |number| from(to(number)));
    }
    macro_rules! each {
        ($type:ty, $to:expr, $from:expr) => {
            each::<$type>(numbers, $to, $from)
        };
    }
    by_element!(element, each);
}

/// The byte that an output is filled with before a launch. In every float type it makes a NaN, and one that the GPU's
/// arithmetic does not give.
pub fn poison(element: Element) -> u8 {
    if element.is_integer() { 0xa5 } else { 0xff }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_16_bit_code_means_what_the_half_crate_says() {
        for code in 0..=u16::MAX {
            for (ours, theirs) in [
                (F16.decode(code), half::f16::from_bits(code).to_f64()),
                (BF16.decode(code), half::bf16::from_bits(code).to_f64()),
            ] {
                assert!(ours.to_bits() == theirs.to_bits() || ours.is_nan() && theirs.is_nan(), "{code:#x}");
            }
        }
    }

    #[test]
    fn numbers_go_to_the_nearest_code_and_ties_to_the_even_one() {
        for format in [F16, BF16, E4M3, E5M2] {
            for code in 0..format.greatest as u16 {
                let (low, high) = (format.decode(code), format.decode(code + 1));
                let middle = (low + high) / 2.0;
                let codes = [low, middle.next_down(), middle, middle.next_up(), high].map(|x| format.encode(x));
                assert_eq!(codes, [code, code, code + code % 2, code + 1, code + 1]);
                assert_eq!(format.decode(format.encode(-high)), -high);
            }
        }
    }

    #[test]
    fn large_numbers_overflow_or_saturate() {
        let rounded = |element, number| {
            let mut numbers = [number];
            round(element, &mut numbers);
            numbers[0]
        };
        assert_eq!(
            [65519.0, 65520.0, -1e300].map(|x| rounded(Element::F16, x)),
            [65504.0, f64::INFINITY, -f64::INFINITY]
        );
        assert_eq!([1e3, f64::INFINITY].map(|x| rounded(Element::E4m3, x)), [448.0, 448.0]);
        assert_eq!([57344.0, 61440.0, -f64::INFINITY].map(|x| rounded(Element::E5m2, x)), [57344.0, 57344.0, -57344.0]);
        assert_eq!([-0.5, 300.0].map(|x| rounded(Element::I8, x)), [-1.0, 127.0]);
        assert!(rounded(Element::E4m3, f64::NAN).is_nan());
    }

    #[test]
    fn poison_is_nan_in_any_float_type() {
        for element in [
            Element::DoubleDouble,
            Element::F64,
            Element::F32,
            Element::F16,
            Element::Bf16,
            Element::E4m3,
            Element::E5m2,
        ] {
            let mut number = [0.0];
            decode(element, &[poison(element); 16], &mut number);
            assert!(number[0].is_nan(), "{element:?}");
        }
    }
}
