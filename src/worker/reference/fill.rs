//! The numbers in a random input. Each is a function of its index alone, so any thread can make any part at any time, and
//! the host never holds a whole input. No release may change them.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, PI};
use std::hash::{Hash, Hasher};

use super::elementwise::map;
use crate::model::spec::Fill;

#[derive(Clone, Debug)]
pub enum Generator {
    Uniform { seed: u64, low: f64, high: f64 },
    Integers { seed: u64, low: i64, high: i64 },
    Normal { seed: u64, mean: f64, deviation: f64 },
    Permutation { seed: u64, count: u64 },
}

/// Written by hand only because `f64` has no `Hash`.
impl Hash for Generator {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Uniform { seed, low, high } => (seed, low.to_bits(), high.to_bits()).hash(state),
            Self::Integers { seed, low, high } => (seed, low, high).hash(state),
            Self::Normal { seed, mean, deviation } => (seed, mean.to_bits(), deviation.to_bits()).hash(state),
            Self::Permutation { seed, count } => (seed, count).hash(state),
        }
    }
}

impl Generator {
    /// `None` for a fill that is not random.
    pub fn new(name: &str, fill: &Fill) -> Option<Self> {
        let seed = u64::from_le_bytes(*blake3::hash(name.as_bytes()).as_bytes().first_chunk().expect("32 bytes"));
        Some(match *fill {
            Fill::Uniform(low, high) => Self::Uniform { seed, low, high },
            Fill::Integers(low, high) => Self::Integers { seed, low, high },
            Fill::Normal(mean, deviation) => Self::Normal { seed, mean, deviation },
            Fill::Permutation(count) => Self::Permutation { seed, count },
            Fill::Expression(_) => return None,
        })
    }

    /// The numbers at these indexes, before they are rounded to a type.
    pub fn at(&self, indexes: &[u64]) -> Vec<f64> {
        match *self {
            Self::Uniform { seed, low, high } => map(indexes, |index| low + (high - low) * uniform(seed, index)),
            Self::Integers { seed, low, high } => {
                let choices = u128::from(high.abs_diff(low)) + 1;
                let step = |index| ((u128::from(random(seed, index)) * choices) >> 64) as u64;
                map(indexes, |index| low.wrapping_add_unsigned(step(index)) as f64)
            }
            Self::Normal { seed, mean, deviation } => map(
                indexes,
                #[inline(always)]
                |index| mean + deviation * normal(seed, index),
            ),
            Self::Permutation { seed, count } => {
                let order = Shuffle::new(seed, count);
                map(indexes, |index| order.at((order.place_of(index % count) + 1) % count) as f64)
            }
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

/// A random number that is at least 0 and less than 1.
#[inline(always)]
fn uniform(seed: u64, index: u64) -> f64 {
    (random(seed, index) >> 11) as i64 as f64 / (1u64 << 53) as f64
}

/// The Box-Muller transform. Its logarithm and sine are series of plain arithmetic, which vectorises, and which gives
/// the same bits on any processor.
#[inline(always)]
fn normal(seed: u64, index: u64) -> f64 {
    let radius = (-2.0 * log(1.0 - uniform(seed, 2 * index))).sqrt();
    radius * sin(PI * (uniform(seed, 2 * index + 1) - 0.5))
}

/// For a positive number that is not subnormal.
#[inline(always)]
fn log(x: f64) -> f64 {
    // `x` is `near_one * 2^exponent`, and log(near_one) is 2 * atanh(s).
    let exponent = (x.to_bits() as i64 - FRAC_1_SQRT_2.to_bits() as i64) >> 52;
    let near_one = f64::from_bits((x.to_bits() as i64 - (exponent << 52)) as u64);
    let s = (near_one - 1.0) / (near_one + 1.0);
    let mut series = 0.0;
    for term in (0..10).rev() {
        series = series * (s * s) + 1.0 / f64::from(2 * term + 1);
    }
    exponent as f64 * LN_2 + 2.0 * s * series
}

/// For an angle from -pi/2 to pi/2.
#[inline(always)]
fn sin(x: f64) -> f64 {
    let mut series = 1.0;
    for term in (1..11).rev() {
        series = 1.0 - series * (x * x) * (1.0 / f64::from(2 * term * (2 * term + 1)));
    }
    x * series
}

/// The numbers below `count` in a random order. A permutation leads from each to the next, and so is one cycle.
///
/// A Feistel network shuffles the numbers up to a power of two. It is applied again until the result is below `count`.
struct Shuffle {
    seed: u64,
    count: u64,
    low_bits: u32,
    high_bits: u32,
}

impl Shuffle {
    fn new(seed: u64, count: u64) -> Self {
        let bits = count.next_power_of_two().ilog2();
        Self { seed, count, low_bits: bits / 2, high_bits: bits - bits / 2 }
    }

    fn at(&self, place: u64) -> u64 {
        self.walk(place, [0, 1, 2, 3])
    }

    fn place_of(&self, number: u64) -> u64 {
        self.walk(number, [3, 2, 1, 0])
    }

    fn walk(&self, start: u64, rounds: [u64; 4]) -> u64 {
        let (low_mask, high_mask) = ((1 << self.low_bits) - 1, (1 << self.high_bits) - 1);
        let (mut high, mut low) = (start >> self.low_bits, start & low_mask);
        loop {
            for round in rounds {
                if round % 2 == 0 {
                    high ^= random(self.seed, 4 * low + round) & high_mask;
                } else {
                    low ^= random(self.seed, 4 * high + round) & low_mask;
                }
            }
            let number = high << self.low_bits | low;
            if number < self.count {
                return number;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generator_is_splitmix64() {
        assert_eq!([0, 1].map(|index| random(0, index)), [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4]);
    }

    /// Every stored error figure depends on these.
    #[test]
    fn inputs_never_change() {
        let indexes = [0, 1, 1 << 40];
        assert_eq!(
            Generator::new("x", &Fill::Uniform(-1.0, 1.0)).unwrap().at(&indexes),
            [-0.15061343986224518, -0.0661952549539302, -0.24415942365592302]
        );
        assert_eq!(Generator::new("b", &Fill::Integers(-1000, 1000)).unwrap().at(&indexes), [579.0, -687.0, 761.0]);
        assert_eq!(
            Generator::new("x", &Fill::Normal(1.0, 2.0)).unwrap().at(&indexes),
            [0.7817203261889318, 3.5564942782392093, 2.0047187231426684]
        );
        assert_eq!(Generator::new("x", &Fill::Permutation(1000)).unwrap().at(&[0, 1, 999]), [865.0, 950.0, 424.0]);
    }

    #[test]
    fn normal_numbers_follow_the_bell_curve() {
        for step in 1..=1000 {
            let x = f64::from(step) / 1000.0;
            assert!(
                (log(x.powi(5)) - x.powi(5).ln()).abs() < 1e-14
                    && (sin(x * PI / 2.0) - (x * PI / 2.0).sin()).abs() < 1e-15
            );
        }
        let numbers = Generator::new("x", &Fill::Normal(3.0, 2.0)).unwrap().at(&Vec::from_iter(0..100_000));
        for deviations in [-3.0, -2.0, -1.0, -0.3, 0.0, 0.5, 1.0, 2.0, 3.0] {
            let below = numbers.iter().filter(|&&number| number < 3.0 + 2.0 * deviations).count() as f64 / 1e5;
            let expected = (1.0 + libm::erf(deviations * FRAC_1_SQRT_2)) / 2.0;
            assert!((below - expected).abs() < 4.0 * (expected * (1.0 - expected) / 1e5).sqrt(), "{deviations}");
        }
    }

    #[test]
    fn a_permutation_is_one_cycle_with_long_steps() {
        for count in [1, 2, 3, 5, 64, 1000, 4097, 1 << 15] {
            let next = Generator::new("x", &Fill::Permutation(count)).unwrap().at(&Vec::from_iter(0..count));
            let (mut at, mut steps, mut distance) = (0, 0, 0);
            while steps == 0 || (at != 0 && steps <= count) {
                distance += (next[at] as usize).abs_diff(at);
                (at, steps) = (next[at] as usize, steps + 1);
            }
            assert_eq!(steps, count);
            // Two random places are a third of the buffer apart, on average.
            let mean = distance as f64 / (count * count) as f64;
            assert!(count < 1000 || (mean - 1.0 / 3.0).abs() < 0.03, "{count}: {mean}");
        }
    }

    #[test]
    fn integers_reach_both_ends_evenly() {
        let numbers = Generator::new("x", &Fill::Integers(-1, 1)).unwrap().at(&Vec::from_iter(0..3000));
        let counts = [-1.0, 0.0, 1.0].map(|value| numbers.iter().filter(|&&number| number == value).count());
        assert_eq!(counts.iter().sum::<usize>(), 3000);
        assert!(counts.iter().all(|count| (900..1100).contains(count)), "{counts:?}");
    }
}
