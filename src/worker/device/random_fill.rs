//! The inputs that the GPU can make by itself, far faster than a CPU: random numbers that fit their type.

use crate::base::types::Element;
use crate::worker::reference::encoding;
use crate::worker::reference::fill::Generator;
use crate::worker::reference::node::Node;

/// A buffer of fewer numbers is quickly made on the CPU.
pub const MIN_COUNT: u64 = 1 << 20;
/// A double holds every whole number up to this size.
const EXACT_INTEGERS: u64 = 1 << 52;

/// No normal number is further from the mean than this many deviations, since it is made from 53 random bits.
const MAX_DEVIATIONS: f64 = 8.6;

/// The parameters of the kernel `fill`.
#[derive(Debug, PartialEq)]
pub struct RandomFill {
    /// The bytes of each stored number. A float that is stored in 8 bytes is a double, whatever it was rounded to.
    pub width: u64,
    seed: u64,
    /// How many whole numbers there are to choose from; 0 for real numbers.
    choices: u64,
    /// The lower end, or the mean of normal numbers.
    offset: f64,
    /// The distance between the ends, or the deviation of normal numbers.
    scale: f64,
    /// Those of the float type that the numbers are rounded to; 0 for an integer type.
    fraction_bits: u64,
    bias: u64,
    is_normal: bool,
}

/// The generator of a node that is a random input, and the type that it is rounded to, if any.
pub fn as_random(node: &Node) -> Option<(&Generator, Option<Element>)> {
    match node {
        Node::Random(generator) => Some((generator, None)),
        Node::Rounded(inner, element) => match &**inner {
            Node::Random(generator) => Some((generator, Some(*element))),
            _ => None,
        },
        _ => None,
    }
}

impl RandomFill {
    /// `None` for numbers that only the CPU can make. They are rounded to `rounded`, and then stored as `stored`.
    pub fn new(generator: &Generator, rounded: Element, stored: Element) -> Option<Self> {
        let (seed, low, high, choices) = match *generator {
            Generator::Uniform { seed, low, high } => (seed, low, high, 0),
            Generator::Integers { seed, low, high } if low.unsigned_abs().max(high.unsigned_abs()) < EXACT_INTEGERS => {
                (seed, low as f64, high as f64, high.abs_diff(low) + 1)
            }
            Generator::Normal { seed, mean, deviation } => {
                let reach = MAX_DEVIATIONS * deviation.abs();
                (seed, mean - reach, mean + reach, 0)
            }
            _ => return None,
        };
        let (offset, scale, is_normal) = match *generator {
            Generator::Normal { mean, deviation, .. } => (mean, deviation, true),
            _ => (low, high - low, false),
        };
        let (fraction_bits, bias) = if let Some((least, most)) = rounded.integer_range() {
            (choices > 0 && stored == rounded && least <= low && high <= most).then_some((0, 0))?
        } else {
            let format = encoding::float_format(rounded)?;
            let fits = low.abs().max(high.abs()) <= format.greatest;
            (fits && (stored == rounded || stored == Element::F64)).then_some((format.fraction_bits, format.bias))?
        };
        Some(Self { width: stored.bytes(), seed, choices, offset, scale, fraction_bits, bias, is_normal })
    }

    /// As `Random` of references.cu.
    pub fn words(&self) -> [u64; 7] {
        let &Self { seed, choices, offset, scale, fraction_bits, bias, is_normal, .. } = self;
        [seed, choices, offset.to_bits(), scale.to_bits(), fraction_bits, bias, is_normal.into()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::spec::Fill;

    #[test]
    fn numbers_that_would_overflow_or_be_rounded_down_are_left_to_the_cpu() {
        let is_for_gpu =
            |fill, element| RandomFill::new(&Generator::new("x", &fill).unwrap(), element, element).is_some();
        assert!(is_for_gpu(Fill::Uniform(-448.0, 448.0), Element::E4m3));
        assert!(!is_for_gpu(Fill::Uniform(0.0, 449.0), Element::E4m3));
        assert!(is_for_gpu(Fill::Integers(-128, 127), Element::I8));
        assert!(!is_for_gpu(Fill::Integers(-1, 1), Element::U8));
        assert!(!is_for_gpu(Fill::Integers(0, i64::MAX), Element::I64));
        assert!(!is_for_gpu(Fill::Uniform(0.0, 9.0), Element::I32));
        assert!(!is_for_gpu(Fill::Uniform(0.0, 1.0), Element::DoubleDouble));
        assert!(is_for_gpu(Fill::Normal(0.0, 50.0), Element::E4m3));
        assert!(!is_for_gpu(Fill::Normal(-20.0, 50.0), Element::E4m3));
        assert!(!is_for_gpu(Fill::Normal(0.0, 1.0), Element::I32));
    }
}
