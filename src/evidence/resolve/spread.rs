//! How far a rerun on another GPU of the same model is expected to be from a reading. docs/figures.md has the reasons
//! for these numbers.

use super::Evidence;
use crate::base::units::Dimension;
use crate::model::{Drift, Metric};

/// A GPU time differs between machines by this share, and by this many seconds for each launch.
const TIME_FLOOR: f64 = 0.017;
const LAUNCH_FLOOR: f64 = 0.5e-6;
/// That of the part of a time which depends on the host.
const HOST_FLOOR: f64 = 0.5;
/// That of a command's readings, since nothing is known of its timer.
const COMMAND_FLOOR: f64 = 0.05;
const OTHER_FLOOR: f64 = 0.02;

impl Evidence<'_> {
    /// The relative half-width in which 95% of reruns are expected to fall; 0 for an exact reading.
    pub fn spread(self, metric: &Metric) -> f64 {
        if matches!(metric.drift(), Drift::Exact | Drift::NotCompared) {
            return 0.0;
        }
        // Both the record and a rerun have noise.
        let noise = std::f64::consts::SQRT_2 * self.record.readings.noise(metric);
        let floor = self.floor(metric);
        (floor * floor + noise * noise).sqrt().max(self.seen_spread(metric))
    }

    /// For a counter so near zero that its digits mean nothing, a figure that it and all its reruns are under.
    pub fn bound_near_zero(self, metric: &Metric) -> Option<f64> {
        let (slack, value) = (self.run.spec.slack(metric), self.get(metric)?);
        let is_near_zero = value > 0.0 && value <= slack / 2.0 && self.rerun_values(metric).all(|own| own < slack);
        is_near_zero.then_some(slack)
    }

    /// Whether a reading comes from a time that the CPU, its memory or the link to it has a part in.
    pub fn depends_on_host(self, metric: &Metric) -> bool {
        match metric.source() {
            Metric::WallTime => true,
            source if self.is_listed_as_host_reading(source) => true,
            Metric::Time | Metric::SustainedTime => self.run.spec.time_depends_on_host(self.record.includes_host),
            _ => false,
        }
    }

    pub fn is_listed_as_host_reading(self, metric: &Metric) -> bool {
        let spec = &self.run.spec;
        !spec.host_readings.is_empty() && spec.lists_as_host_reading(&metric.to_string())
    }

    /// What each recorded rerun gave, the failed ones too.
    pub fn rerun_values(self, metric: &Metric) -> impl Iterator<Item = f64> {
        self.record.history.reruns.iter().filter_map(move |rerun| self.get_from(&rerun.readings, metric))
    }

    /// The least spread of a reading. A few reruns that agree do not show that 95% would, so they never lower it.
    fn floor(self, metric: &Metric) -> f64 {
        let (spec, readings) = (&self.run.spec, &self.record.readings);
        let source = if readings.get(metric.source()).is_some() { metric.source() } else { metric };
        let value = readings.get(source).unwrap_or(0.0).abs();
        let slack = spec.slack(source);
        let is_integer = readings.noise(source) == 0.0 && value.fract() == 0.0;
        let is_count = is_integer && is_counted(source) && slack == 0.0 && !self.depends_on_host(source);
        match (source, source.drift()) {
            _ if value == 0.0 || is_count => 0.0,
            (Metric::Intensity, _) | (_, Drift::Output) => 0.0,
            (Metric::WallTime, _) => {
                let on_gpu = readings.get(&Metric::Time).map_or(0.0, |time| (time / value).min(1.0));
                on_gpu * self.floor(&Metric::Time) + (1.0 - on_gpu) * HOST_FLOOR
            }
            _ if self.depends_on_host(source) => HOST_FLOOR,
            (_, Drift::Share(least)) if least > 0.0 => least / 2.0,
            _ if spec.is_command() => COMMAND_FLOOR,
            (Metric::Time, _) => (TIME_FLOOR + LAUNCH_FLOOR * spec.launch_count() as f64 / value).min(HOST_FLOOR),
            _ => (slack / 2.0 / value).clamp(OTHER_FLOOR, 1.0),
        }
    }

    /// The relative distance from the record within which 95% of the recorded reruns lie.
    fn seen_spread(self, metric: &Metric) -> f64 {
        if self.record.history.reruns.is_empty() {
            return 0.0;
        }
        let Some(recorded) = self.get(metric).filter(|value| *value != 0.0) else { return 0.0 };
        let mut distances: Vec<f64> = self.rerun_values(metric).map(|value| (value / recorded - 1.0).abs()).collect();
        let Some(rank) = (distances.len() * 95).div_ceil(100).checked_sub(1) else { return 0.0 };
        *distances.select_nth_unstable_by(rank, f64::total_cmp).1
    }
}

/// Whether it is a plain number or has a unit such as `sectors`.
fn is_counted(metric: &Metric) -> bool {
    let dimension = metric.dimension();
    matches!(metric, Metric::Own(_)) && !metric.is_share() && (dimension == Dimension::NONE || dimension.is_only_open())
}
