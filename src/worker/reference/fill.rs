//! The numbers in an input. Each is a function of its index alone, so any thread can make any part at any time, and
//! the host never holds a whole input. No release may change them.

use super::node::{Node, Scope, map};
use crate::model::spec::Fill;

#[derive(Clone, Debug)]
pub enum Generator {
    Uniform { seed: u64, low: f64, high: f64 },
    Integers { seed: u64, low: i64, high: i64 },
    Expression(Box<Node>),
}

impl Generator {
    pub fn new(name: &str, fill: &Fill) -> Self {
        let seed = u64::from_le_bytes(*blake3::hash(name.as_bytes()).as_bytes().first_chunk().expect("32 bytes"));
        match *fill {
            Fill::Uniform(low, high) => Self::Uniform { seed, low, high },
            Fill::Integers(low, high) => Self::Integers { seed, low, high },
            Fill::Expression(ref expr) => Self::Expression(Box::new(Scope::empty(&mut Default::default()).node(expr))),
        }
    }

    /// The numbers at these indexes, before they are rounded to a type.
    pub fn at(&self, indexes: &[u64]) -> Vec<f64> {
        match *self {
            Self::Uniform { seed, low, high } => {
                let share = |index| (random(seed, index) >> 11) as i64 as f64 / (1u64 << 53) as f64;
                map(indexes, |index| low + (high - low) * share(index))
            }
            Self::Integers { seed, low, high } => {
                let choices = u128::from(high.abs_diff(low)) + 1;
                let step = |index| ((u128::from(random(seed, index)) * choices) >> 64) as u64;
                map(indexes, |index| low.wrapping_add_unsigned(step(index)) as f64)
            }
            Self::Expression(ref node) => node.at(indexes),
        }
    }
}

/// The output of the generator SplitMix64 at any position.
#[inline(always)]
fn random(seed: u64, index: u64) -> u64 {
    let z = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generator_is_splitmix64() {
        assert_eq!([0, 1].map(|index| random(0, index)), [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4]);
    }

    /// Every stored error figure rests on these.
    #[test]
    fn inputs_never_change() {
        let indexes = [0, 1, 1 << 40];
        assert_eq!(
            Generator::new("x", &Fill::Uniform(-1.0, 1.0)).at(&indexes),
            [-0.15061343986224518, -0.0661952549539302, -0.24415942365592302]
        );
        assert_eq!(Generator::new("b", &Fill::Integers(-1000, 1000)).at(&indexes), [579.0, -687.0, 761.0]);
    }

    #[test]
    fn integers_reach_both_ends_evenly() {
        let numbers = Generator::new("x", &Fill::Integers(-1, 1)).at(&Vec::from_iter(0..3000));
        let counts = [-1.0, 0.0, 1.0].map(|value| numbers.iter().filter(|&&number| number == value).count());
        assert_eq!(counts.iter().sum::<usize>(), 3000);
        assert!(counts.iter().all(|count| (900..1100).contains(count)), "{counts:?}");
    }
}
