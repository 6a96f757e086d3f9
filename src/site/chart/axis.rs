//! Scales and their ticks.

use serde::Serialize;

use crate::base::units::{Dimension, Quantity, Style};
use crate::model::Metric;

/// The widths of a plot on a phone and on a desk, in characters of a tick's label.
const WIDTHS: [f64; 2] = [38.0, 84.0];

pub struct Axis {
    low: f64,
    high: f64,
    pub log: bool,
    /// What the ticks' bare numbers count. Empty where each tick says that itself.
    pub unit: String,
    ticks: Vec<(f64, String)>,
}

#[derive(Serialize)]
pub struct Tick {
    /// In percent of the axis.
    pub at: f64,
    pub label: String,
    /// A phone has no room for its label.
    minor: bool,
}

/// The least and the greatest of some numbers.
pub fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)))
}

/// A share as a percentage that prints briefly.
pub fn percent(share: f64) -> f64 {
    (share * 1000.0).round() / 10.0 + 0.0
}

impl Axis {
    /// From zero; but logarithmic where the figures span a wide range, and either the other axis is logarithmic or
    /// most of them would lie flat.
    pub fn fitting(mut values: Vec<f64>, metric: &Metric, other_is_log: bool) -> Self {
        values.sort_by(f64::total_cmp);
        let (low, middle, high) = (values[0], values[(values.len() - 1) / 2], values[values.len() - 1]);
        if low > 0.0 && high / low >= 30.0 && (other_is_log || middle < high / 5.0) && !metric.is_share() {
            Self::log((low, high), metric.dimension())
        } else {
            Self::linear((low.min(0.0), high.max(0.0)), metric.dimension(), metric.is_share())
        }
    }

    /// Reaches from a round number to a round number, in about four steps.
    pub fn linear((low, high): (f64, f64), dimension: Dimension, is_share: bool) -> Self {
        let size = high.abs().max(low.abs());
        let (unit, scale) = if is_share { ("%".into(), 0.01) } else { Quantity::new(size, dimension).fitting_unit() };
        let margin = if high - low > size * 1e-9 { 0.0 } else { if size > 0.0 { size / 100.0 } else { 1.0 } };
        let (low, high) = ((low - margin) / scale, (high + margin) / scale);
        let rough = (high - low) / 5.0;
        let power = 10f64.powi(rough.log10().floor() as i32);
        let step = [1.0, 2.0, 5.0].into_iter().find(|step| step * power >= rough * 0.999).unwrap_or(10.0) * power;
        let (first, last) = ((low / step + 1e-6).floor() as i64, (high / step - 1e-6).ceil() as i64);
        let tick = |count: i64| {
            let value = count as f64 * step;
            (value * scale, Quantity::plain(value).print(Style { digits: 7, ..Style::EXACT }))
        };
        let ticks = (first..=last).take(12).map(tick).collect();
        Self {
            low: first as f64 * step * scale,
            high: last as f64 * step * scale,
            log: false,
            unit: unit.into_owned(),
            ticks,
        }
    }

    /// Has ticks at powers of ten, and over a short span at their doubles and fivefolds too.
    pub fn log((low, high): (f64, f64), dimension: Dimension) -> Self {
        let (first, last) = (low.log10().floor() as i32, high.log10().ceil() as i32);
        let (multiples, stride): (&[f64], _) =
            if high / low < 80.0 { (&[1.0, 2.0, 5.0], 1) } else { (&[1.0], (last - first) / 7 + 1) };
        let powers = (first - stride..=last + stride).filter(|power| power.rem_euclid(stride) == 0);
        let values: Vec<f64> =
            powers.flat_map(|power| multiples.iter().map(move |times| times * 10f64.powi(power))).collect();
        let start = values.iter().rposition(|value| *value <= low * 1.001).unwrap_or(0);
        let end =
            values.iter().position(|value| *value >= high * 0.999).unwrap_or(0).max(start + 1).min(values.len() - 1);
        let label = |value: f64| Quantity::new(value, dimension).print(Style::EXACT).replace("1\u{a0}×\u{a0}", "");
        let ticks = values[start..=end].iter().map(|value| (*value, label(*value))).collect();
        Self { low: values[start], high: values[end], log: true, unit: String::new(), ticks }
    }

    /// For the values of a swept parameter, which are sorted and distinct, and at least two.
    pub fn swept(values: &[f64]) -> Self {
        let (low, high, middle) = (values[0], values[values.len() - 1], values[(values.len() - 1) / 2]);
        // Logarithmic where that puts the middle value nearer to the middle.
        let is_geometric = || (middle / low).ln() / (high / low).ln() - 0.5 < 0.5 - (middle - low) / (high - low);
        let log = low > 0.0 && high / low >= 4.0 && is_geometric();
        match (values.len() <= 12, log) {
            (true, _) => {
                let ticks = values.iter().map(|value| (*value, swept_label(*value, high))).collect();
                Self { low, high, log, unit: String::new(), ticks }
            }
            (false, true) => Self::log((low, high), Dimension::NONE),
            (false, false) => Self::linear((low, high), Dimension::NONE, false),
        }
    }

    pub fn range(&self) -> (f64, f64) {
        (self.low, self.high)
    }

    /// In percent of the axis.
    pub fn place(&self, value: f64) -> f64 {
        let scaled = |value: f64| if self.log { value.max(f64::MIN_POSITIVE).ln() } else { value };
        percent((scaled(value) - scaled(self.low)) / (scaled(self.high) - scaled(self.low)))
    }

    /// Where labels stand side by side, those that would collide are left out.
    pub fn ticks(&self, side_by_side: bool) -> Vec<Tick> {
        let mut ends = [f64::NEG_INFINITY; 2];
        let tick = |(value, label): &(f64, String)| {
            let at = self.place(*value);
            let mut fits = |screen: usize| {
                let (middle, half) = (at / 100.0 * WIDTHS[screen], label.chars().count() as f64 / 2.0 + 0.5);
                let fits = !side_by_side || middle - half >= ends[screen];
                ends[screen] = if fits { middle + half } else { ends[screen] };
                fits
            };
            fits(1).then(|| Tick { at, label: label.clone(), minor: !fits(0) })
        };
        self.ticks.iter().filter_map(tick).collect()
    }
}

/// On an axis that reaches large numbers, a power of two is written as one.
fn swept_label(value: f64, greatest: f64) -> String {
    if greatest >= 1e5 && value > 1.0 && value.fract() == 0.0 && (value as u64).is_power_of_two() {
        return format!("2{}", crate::base::units::superscript((value as u64).ilog2()));
    }
    Quantity::plain(value).print(Style::EXACT)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn labels(axis: &Axis) -> Vec<String> {
        axis.ticks(false).into_iter().map(|tick| tick.label.replace('\u{a0}', " ")).collect()
    }

    #[test]
    fn a_narrow_span_starts_at_zero_and_a_wide_one_is_logarithmic() {
        let narrow = Axis::fitting(vec![1.2e12, 2.9e12], &Metric::Bandwidth, true);
        assert_eq!((labels(&narrow).join(" "), narrow.unit.as_str()), ("0 1 2 3".to_owned(), "TB/s"));
        assert_eq!(
            labels(&Axis::fitting(vec![3e-6, 2e-3], &Metric::Time, false)),
            ["1 µs", "10 µs", "100 µs", "1 ms", "10 ms"]
        );
        assert!(!Axis::fitting((1..500).map(f64::from).collect(), &Metric::Time, false).log);
    }

    #[test]
    fn a_sweep_that_doubles_is_logarithmic_and_one_that_adds_is_not() {
        assert!(Axis::swept(&[256.0, 1024.0, 4096.0]).log);
        assert!(!Axis::swept(&[1.0, 2.0, 3.0, 4.0, 5.0]).log);
        assert!(!Axis::swept(&[0.0, 1.0, 2.0, 4.0, 8.0]).log);
        assert_eq!(labels(&Axis::swept(&[1024.0, 1048576.0])), ["2¹⁰", "2²⁰"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_figure_lies_on_its_axis(power in -30.0..30.0, span in prop_oneof![Just(0.0), 0.0..20.0]) {
            let (low, high) = (10f64.powf(power), 10f64.powf(power + span));
            for axis in [Axis::fitting(vec![low, high], &Metric::Time, false), Axis::linear((low, high), Dimension::NONE, false), Axis::log((low, high), Dimension::FLOPS)] {
                prop_assert!([low, high].iter().all(|value| (-0.2..=100.2).contains(&axis.place(*value))));
                prop_assert!((2..=10).contains(&axis.ticks(false).len()));
            }
        }
    }
}
