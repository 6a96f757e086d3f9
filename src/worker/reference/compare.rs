//! Compares an output with its reference, element by element.

use rayon::prelude::*;

use super::encoding;
use super::node::CHUNK;
use crate::base::types::Element;
use crate::cuda::host::vectorised;
use crate::model::outcome::Failure;
use crate::model::spec::Check;
use crate::model::{Metric, Readings};
use crate::worker::error::Result;

/// The digits that an exact result is given: all that a double reference, or a double-double one, can confirm.
const MAX_DIGITS: [f64; 2] = [17.0, 32.0];

/// A chunk's sum is taken in this many chains, which can share a vector.
const CHAINS: usize = 16;

/// What is known of some elements of one output.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    elements: u64,
    overflows: u64,
    max_error: f64,
    squared_errors: f64,
    /// The largest error, as a share of what the check allows.
    of_tolerance: f64,
    largest_reference: f64,
    /// Whether some element would fail if it were zero.
    rejects_zeros: bool,
    first_value: Option<f64>,
    mismatches: u64,
    first_mismatch: Option<Mismatch>,
}

/// The part of a [`Tally`] that the GPU writes for a chunk whose elements all pass.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct PassedChunk {
    pub elements: u64,
    rejects_zeros: u64,
    max_error: f64,
    squared_errors: f64,
    of_tolerance: f64,
    largest_reference: f64,
}

#[derive(Clone, Copy, Debug)]
struct Mismatch {
    index: u64,
    found: f64,
    expected: f64,
    unwritten: bool,
}

/// One output and how it is judged.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub check: &'a Check,
    pub element: Element,
    /// The low part of a reference that is more precise than a double. It is the same for every element.
    pub low_part: f64,
}

impl Comparison<'_> {
    /// Adds the elements in `bytes`, which come next. `reference` gives the values of a count of elements from an index.
    pub fn add(&self, tally: &mut Tally, bytes: &[u8], reference: impl Fn(u64, usize) -> Vec<f64> + Sync) {
        let (width, start) = (self.element.bytes() as usize, tally.elements);
        let chunk = |(number, bytes): (usize, &[u8])| {
            let first = start + (number * CHUNK) as u64;
            let reference = reference(first, bytes.len() / width);
            vectorised(
                #[inline(always)]
                || self.chunk(first, bytes, &reference),
            )
        };
        let chunks: Vec<Tally> = bytes.par_chunks(CHUNK * width).enumerate().with_min_len(16).map(chunk).collect();
        chunks.iter().for_each(|chunk| tally.merge(chunk));
    }

    #[inline(always)]
    fn chunk(&self, first: u64, bytes: &[u8], reference: &[f64]) -> Tally {
        let width = self.element.bytes() as usize;
        let (mut highs, mut lows) = ([0.0; CHUNK], [0.0; CHUNK]);
        encoding::decode(self.element, bytes, &mut highs);
        if self.element == Element::DoubleDouble {
            for (low, pair) in lows.iter_mut().zip(bytes.chunks_exact(width)) {
                *low = bytemuck::pod_read_unaligned(&pair[8..]);
            }
        }
        let (count, low_part, &Check { atol, rtol, .. }) = (reference.len(), self.low_part, self.check);
        let mut tally = Tally { elements: count as u64, first_value: Some(highs[0] + lows[0]), ..Tally::default() };
        // Elements that are left out of the figures have zeros here.
        let (mut errors, mut sizes) = ([0.0; CHUNK], [0.0; CHUNK]);
        let allowed = |size: f64| atol + rtol * size;
        let passes = |error: f64, size: f64| (error <= allowed(size)) & (error < f64::INFINITY);
        let mut all_pass = true;
        for at in 0..count.min(CHUNK) {
            errors[at] = ((highs[at] - reference[at]) + (lows[at] - low_part)).abs();
            sizes[at] = reference[at].abs();
            all_pass &= passes(errors[at], sizes[at]);
            tally.rejects_zeros |= sizes[at] > allowed(sizes[at]);
        }
        let to_examine = if all_pass { 0 } else { count };
        for at in 0..to_examine {
            if passes(errors[at], sizes[at]) {
                continue;
            }
            (errors[at], sizes[at]) = (0.0, 0.0);
            let (found, expected) = (highs[at], reference[at]);
            let unwritten = bytes[at * width..][..width].iter().all(|&byte| byte == encoding::poison(self.element));
            if self.check.overflow_expected && !found.is_finite() && !unwritten && !expected.is_nan() {
                tally.overflows += 1;
            } else {
                tally.mismatches += 1;
                tally.first_mismatch.get_or_insert(Mismatch { index: first + at as u64, found, expected, unwritten });
            }
        }
        let larger = |most: f64, value: f64| if value > most { value } else { most };
        tally.squared_errors = fold(|at| errors[at] * errors[at], |sum, square| sum + square);
        tally.max_error = fold(|at| errors[at], larger);
        tally.largest_reference = fold(|at| sizes[at], larger);
        tally.of_tolerance = fold(|at| errors[at] / allowed(sizes[at]), larger);
        tally
    }

    /// Fails if an element is wrong, or if the tolerance is so wide that an output of zeros would pass.
    pub fn judge(&self, tally: &Tally) -> Result<()> {
        let name = &self.check.output;
        let fail = |message: String, hint: &str| Err(Failure::new(message).hint(hint).key(&["check", name]).failed());
        let Some(Mismatch { index, found, expected, unwritten }) = tally.first_mismatch else {
            if !tally.rejects_zeros && tally.largest_reference > 0.0 {
                let most = tally.largest_reference;
                let message =
                    format!("an output of zeros would pass the check of `{name}`, whose largest value is {most:.3e}");
                return fail(message, "tighten `atol` and `rtol`");
            }
            return Ok(());
        };
        let share = format!("`{name}` fails its check in {} of {} elements", tally.mismatches, tally.elements);
        if !expected.is_finite() {
            let message = format!("the reference for `{name}[{index}]` is {expected}");
            fail(
                message,
                "it may divide by zero or index outside a buffer; a reference kernel must write every element",
            )
        } else if unwritten {
            fail(format!("{share}: `{name}[{index}]` was never written"), "check that the grid covers the whole output")
        } else if !found.is_finite() {
            let hint = "the kernel may read its output or outside a buffer; an experiment on overflow says `overflow: expected`";
            fail(format!("{share}: `{name}[{index}]` is {found}, not {expected:?}"), hint)
        } else {
            let (error, allowed) = ((found - expected).abs(), self.check.atol + self.check.rtol * expected.abs());
            let hint = format!("that is off by {error:.3e}, where `atol` and `rtol` allow {allowed:.3e}");
            fail(format!("{share}: `{name}[{index}]` is {found:?}, not {expected:?}"), &hint)
        }
    }

    fn digits(&self, tally: &Tally) -> Option<f64> {
        let most = MAX_DIGITS[usize::from(self.low_part != 0.0)];
        let digits = if tally.max_error == 0.0 { most } else { libm::log10(tally.largest_reference / tally.max_error) };
        (tally.elements > tally.overflows).then(|| digits.clamp(0.0, most))
    }
}

/// Combines the values of a chunk's elements.
#[inline(always)]
fn fold(value: impl Fn(usize) -> f64, combine: impl Fn(f64, f64) -> f64) -> f64 {
    let mut chains = [0.0; CHAINS];
    for start in (0..CHUNK).step_by(CHAINS) {
        for (at, chain) in chains.iter_mut().enumerate() {
            *chain = combine(*chain, value(start + at));
        }
    }
    chains.into_iter().fold(0.0, combine)
}

impl Tally {
    pub fn add_passed(&mut self, chunk: &PassedChunk) {
        self.merge(&Self {
            elements: chunk.elements,
            rejects_zeros: chunk.rejects_zeros != 0,
            max_error: chunk.max_error,
            squared_errors: chunk.squared_errors,
            of_tolerance: chunk.of_tolerance,
            largest_reference: chunk.largest_reference,
            ..Self::default()
        });
    }

    fn merge(&mut self, next: &Self) {
        *self = Self {
            elements: self.elements + next.elements,
            overflows: self.overflows + next.overflows,
            max_error: self.max_error.max(next.max_error),
            squared_errors: self.squared_errors + next.squared_errors,
            of_tolerance: self.of_tolerance.max(next.of_tolerance),
            largest_reference: self.largest_reference.max(next.largest_reference),
            rejects_zeros: self.rejects_zeros || next.rejects_zeros,
            first_value: self.first_value.or(next.first_value),
            mismatches: self.mismatches + next.mismatches,
            first_mismatch: self.first_mismatch.or(next.first_mismatch),
        };
    }
}

/// The error figures of a run's outputs together: the worst of each, over the elements that did not overflow.
pub fn metrics(outputs: &[(Comparison, Tally)]) -> Readings {
    let mut all = Tally::default();
    outputs.iter().for_each(|(_, tally)| all.merge(tally));
    let compared = all.elements - all.overflows;
    let figure = |value: f64| (compared > 0 && value.is_finite()).then_some(value);
    let single = outputs.iter().find(|(_, tally)| tally.elements == 1);
    let figures = [
        (Metric::MaxError, figure(all.max_error)),
        (Metric::RmsError, figure((all.squared_errors / compared as f64).sqrt())),
        (Metric::Gate, figure(all.of_tolerance)),
        (Metric::Digits, outputs.iter().filter_map(|(comparison, tally)| comparison.digits(tally)).reduce(f64::min)),
        (Metric::Value, single.and_then(|(_, tally)| tally.first_value)),
        (Metric::Overflows, outputs.iter().any(|(it, _)| it.check.overflow_expected).then_some(all.overflows as f64)),
    ];
    let mut readings = Readings::default();
    for (metric, value) in figures {
        if let Some(value) = value {
            readings.set(metric, value);
        }
    }
    readings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::outcome::Outcome;
    use crate::model::spec::Reference;

    const POISON: f64 = f64::from_bits(u64::MAX);

    fn check(atol: f64, overflow_expected: bool) -> Check {
        let reference = Reference::Constant { high: 0.0, low: 0.0 };
        Check { output: "out".to_owned(), reference, atol, rtol: 0.0, unrounded_inputs: false, overflow_expected }
    }

    fn compare(comparison: Comparison, found: &[f64], expected: &[f64]) -> std::result::Result<Readings, String> {
        let mut tally = Tally::default();
        comparison
            .add(&mut tally, bytemuck::cast_slice(found), |first, count| expected[first as usize..][..count].to_vec());
        match comparison.judge(&tally) {
            Err(Outcome::Failed(failure)) => Err(failure.message),
            _ => Ok(metrics(&[(comparison, tally)])),
        }
    }

    fn doubles(check: Check, found: &[f64], expected: &[f64]) -> std::result::Result<Readings, String> {
        compare(Comparison { check: &check, element: Element::F64, low_part: 0.0 }, found, expected)
    }

    #[test]
    fn errors_are_summed_up() {
        let metrics = doubles(check(2.0, false), &[99.0, 5.0, 6.0, 7.0], &[100.0, 5.0, 6.0, 7.0]).unwrap();
        assert_eq!(
            [
                metrics.get(&Metric::MaxError),
                metrics.get(&Metric::RmsError),
                metrics.get(&Metric::Gate),
                metrics.get(&Metric::Digits)
            ],
            [1.0, 0.5, 0.5, 2.0].map(Some)
        );
        assert_eq!((metrics.get(&Metric::Value), metrics.get(&Metric::Overflows)), (None, None));
        let exact = doubles(check(0.0, false), &[3.0], &[3.0]).unwrap();
        assert_eq!(
            [exact.get(&Metric::Gate), exact.get(&Metric::Digits), exact.get(&Metric::Value)],
            [0.0, 17.0, 3.0].map(Some)
        );
    }

    #[test]
    fn the_first_wrong_element_is_named() {
        let failure = |value: f64| {
            let mut found = vec![1.0; 3000];
            (found[2000], found[2999]) = (value, 9.0);
            doubles(check(0.1, false), &found, &[1.0; 3000]).unwrap_err()
        };
        assert_eq!(failure(2.0), "`out` fails its check in 2 of 3000 elements: `out[2000]` is 2.0, not 1.0");
        assert!(failure(POISON).ends_with("`out[2000]` was never written"));
        assert!(failure(f64::NAN).ends_with("`out[2000]` is NaN, not 1.0"));
    }

    #[test]
    fn expected_overflows_are_counted_but_unwritten_elements_are_not() {
        let metrics = doubles(check(0.5, true), &[f64::INFINITY, f64::NAN, 1.25], &[1.0; 3]).unwrap();
        assert_eq!((metrics.get(&Metric::Overflows), metrics.get(&Metric::RmsError)), (Some(2.0), Some(0.25)));
        assert_eq!(doubles(check(0.5, true), &[f64::INFINITY], &[1.0]).unwrap().get(&Metric::MaxError), None);
        assert!(doubles(check(0.5, true), &[POISON], &[1.0]).is_err());
    }

    #[test]
    fn a_check_must_prove_something() {
        assert!(doubles(check(2.0, false), &[1.0], &[1.0]).unwrap_err().contains("zeros would pass"));
        assert!(doubles(check(2.0, false), &[0.0], &[0.0]).is_ok());
        let relative = Check { rtol: 0.1, ..check(0.0, false) };
        assert_eq!(doubles(relative, &[1.0], &[f64::INFINITY]).unwrap_err(), "the reference for `out[0]` is inf");
    }

    #[test]
    fn double_doubles_show_digits_beyond_a_double() {
        let comparison = Comparison { check: &check(1e-15, false), element: Element::DoubleDouble, low_part: 2e-20 };
        let digits = compare(comparison, &[1.0, 3e-20], &[1.0]).unwrap().get(&Metric::Digits).unwrap();
        assert!((digits - 20.0).abs() < 1e-9, "{digits}");
    }
}
