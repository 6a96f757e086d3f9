//! Which readings of a rerun differ from the record by more than their drift rules allow.

use std::collections::BTreeSet;

use crate::model::spec::Spec;
use crate::model::{Drift, Metric, Readings, Record};
use crate::source::project::Tolerance;

/// Figures that differ by less than this share are the same, since CPUs round a reference's last bits differently.
const ROUNDING: f64 = 1e-6;
/// Noise excuses a move of at most this share, so that a reading which halves always fails.
const MAX_NOISE: f64 = 0.4;

#[derive(Clone, Debug)]
pub struct Difference {
    pub metric: Metric,
    pub kind: Kind,
    pub was: f64,
    /// NaN if it vanished.
    pub is: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// It varies from run to run, but moved by more than this.
    Moved { allowed: f64 },
    /// It should be exactly the same.
    Changed,
    /// The rerun did not give it.
    Vanished,
}

impl Difference {
    pub fn has_fallen(&self) -> bool {
        self.is < self.was
    }

    pub fn has_moved(&self) -> bool {
        matches!(self.kind, Kind::Moved { .. })
    }
}

pub struct Comparison<'a> {
    pub spec: &'a Spec,
    pub recorded: &'a Record,
    pub now: &'a Record,
    /// Those of all the blocks that name the run. The strictest applies.
    pub tolerances: &'a [Tolerance],
}

impl Comparison<'_> {
    pub fn differences(&self) -> Vec<Difference> {
        let (before, after) = (&self.recorded.readings, &self.now.readings);
        let mut metrics: BTreeSet<Metric> = before.metrics().cloned().collect();
        if let Some(counts) = &before.sass {
            metrics
                .extend(counts.keys().chain(after.sass.iter().flat_map(|now| now.keys())).cloned().map(Metric::Sass));
        }
        let mut differences = Vec::new();
        for metric in metrics {
            let (was, is) = (before.get(&metric).unwrap_or(0.0), after.get(&metric).unwrap_or(f64::NAN));
            let kind = match metric.drift() {
                _ if is.is_nan() => Some(Kind::Vanished),
                Drift::Time if metric == Metric::Time && self.is_within_one_step(was, is) => None,
                Drift::Time => self.judge_time(was, is),
                Drift::Share(least) => {
                    let noise = (before.noise(&metric) + after.noise(&metric)).min(MAX_NOISE);
                    let allowed = self.share().max(least).max(noise) * was.abs();
                    moved(was, is, allowed.max(self.spec.slack(&metric)))
                }
                Drift::Rate(time) => self.judge_rate(time, was, is),
                Drift::Exact => (was != is).then_some(Kind::Changed),
                Drift::Output => self.judge_output(&metric, was, is),
                Drift::NotCompared => None,
            };
            differences.extend(kind.map(|kind| Difference { metric, kind, was, is }));
        }
        differences
    }

    fn share(&self) -> f64 {
        self.tolerances.iter().map(|tolerance| tolerance.share()).reduce(f64::min).unwrap_or(0.0)
    }

    /// A coarse timer gives either of two neighbouring steps for the same work. The step is the one seen in the rerun,
    /// so that no record can widen its own tolerance.
    fn is_within_one_step(&self, was: f64, is: f64) -> bool {
        self.now.samples.step.is_some_and(|step| (is - was).abs() <= 1.01 * step)
    }

    /// A record that does not name its GPU gets no extra room.
    fn is_on_another_gpu(&self) -> bool {
        matches!((&self.recorded.machine, &self.now.machine), (Some(first), Some(second)) if first != second)
    }

    fn judge_time(&self, was: f64, is: f64) -> Option<Kind> {
        let default = if self.is_on_another_gpu() { Tolerance::BETWEEN_GPUS } else { Tolerance::default() };
        let allowed =
            self.tolerances.iter().map(|typed| typed.or(default).allowed(was)).reduce(f64::min).unwrap_or(0.0);
        // The default microsecond is for the cost of a launch. It does not excuse a shorter time that halves or doubles.
        let is_default = allowed <= default.allowed(0.0);
        moved(was, is, if is_default && halved_or_doubled(was, is) { self.share() * was } else { allowed })
    }

    /// A rate that follows its time is judged by that time. This finds only a rate that does not match its own time.
    fn judge_rate(&self, time: &Metric, was: f64, is: f64) -> Option<Kind> {
        let (before, after) = (self.recorded.readings.get(time)?, self.now.readings.get(time)?);
        moved(was, is, self.share() * was).filter(|_| moved(was * before, is * after, 0.01 * was * before).is_some())
    }

    fn judge_output(&self, metric: &Metric, was: f64, is: f64) -> Option<Kind> {
        if *metric == Metric::Deterministic {
            // Launches that happen to agree do not disprove a record in which they differed.
            return (is < was).then_some(Kind::Changed);
        }
        let gives_same_bits = |readings: &Readings| readings.get(&Metric::Deterministic) == Some(1.0);
        let is_repeatable = gives_same_bits(&self.recorded.readings) && gives_same_bits(&self.now.readings);
        let is_result = matches!(metric, Metric::Value | Metric::Overflows);
        let rounding = if is_result { 0.0 } else { ROUNDING * was.abs() };
        let is_changed = is_repeatable && (was - is).abs() > rounding;
        let has_same_tools = self.recorded.toolchain.tools == self.now.toolchain.tools;
        // Another compiler may round differently, but that does not excuse another result.
        if is_result && !(is_changed && has_same_tools) {
            return moved(was, is, self.share() * was.abs()).or(is_changed.then_some(Kind::Changed));
        }
        if is_repeatable {
            return is_changed.then_some(Kind::Changed);
        }
        // The worst error of a sum whose order varies is itself random, so it gets more room than any other reading.
        let is_off = halved_or_doubled(was, is) && !self.error_follows_value();
        is_off.then_some(Kind::Moved { allowed: if is < was { was / 2.0 } else { was } })
    }

    /// The error of one number may be anything from one run to the next, but moves no further than that number does.
    fn error_follows_value(&self) -> bool {
        let step = |metric| Some((self.recorded.readings.get(metric)? - self.now.readings.get(metric)?).abs());
        step(&Metric::Value)
            .zip(step(&Metric::MaxError))
            .is_some_and(|(value, error)| error > 0.0 && error <= value * (1.0 + ROUNDING))
    }
}

fn moved(was: f64, is: f64, allowed: f64) -> Option<Kind> {
    ((is - was).abs() > allowed).then_some(Kind::Moved { allowed })
}

fn halved_or_doubled(was: f64, is: f64) -> bool {
    was != is && (is <= was / 2.0 || is >= was * 2.0)
}
