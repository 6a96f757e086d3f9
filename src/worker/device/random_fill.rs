//! The inputs that the GPU can make by itself, far faster than a CPU: evenly spread random numbers that fit their type.

use crate::base::types::Element;
use crate::worker::reference::encoding;
use crate::worker::reference::fill::Generator;
use crate::worker::reference::node::Node;

/// A buffer of fewer numbers is quickly made on the CPU.
pub const MIN_COUNT: u64 = 1 << 20;
/// A double holds every whole number up to this size.
const EXACT_INTEGERS: u64 = 1 << 52;

/// The parameters of the kernel `fill`.
#[derive(Debug, PartialEq)]
pub struct RandomFill {
    /// The bytes of each stored number. A float that is stored in 8 bytes is a double, whatever it was rounded to.
    pub width: u64,
    seed: u64,
    /// How many whole numbers there are to choose from; 0 for real numbers.
    choices: u64,
    low: f64,
    /// The distance from `low` to the upper end.
    range: f64,
    /// Those of the float type that the numbers are rounded to; 0 for an integer type.
    fraction_bits: u64,
    bias: u64,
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
            _ => return None,
        };
        let (fraction_bits, bias) = if let Some((least, most)) = rounded.integer_range() {
            (choices > 0 && stored == rounded && least <= low && high <= most).then_some((0, 0))?
        } else {
            let format = encoding::float_format(rounded)?;
            let fits = low.abs().max(high.abs()) <= format.greatest;
            (fits && (stored == rounded || stored == Element::F64)).then_some((format.fraction_bits, format.bias))?
        };
        Some(Self { width: stored.bytes(), seed, choices, low, range: high - low, fraction_bits, bias })
    }

    /// As `Random` of references.cu.
    pub fn words(&self) -> [u64; 6] {
        [self.seed, self.choices, self.low.to_bits(), self.range.to_bits(), self.fraction_bits, self.bias]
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
        assert!(!is_for_gpu(Fill::Normal(0.0, 1.0), Element::F32));
    }
}
