//! Decides how many samples to take, and what they say. It knows nothing of CUDA.

use std::cell::Cell;

use super::clock_guard::ClockGuard;
use super::timer::Timer;
use crate::model::outcome::Failure;
use crate::model::{Method, Samples};
use crate::worker::error::Result;
use crate::worker::estimate::{Estimate, MIN_SAMPLES};

/// So that a record holds the distribution, and stays small.
const QUANTILES: usize = 21;
/// GPU events tick in steps of 32 ns or more, so no median is known better than to half of that.
const RESOLUTION: f64 = 16e-9;
/// A coarse timer cannot give the clock during a sample of fewer steps than this.
const STEPS_FOR_CLOCK: f64 = 100.0;

/// Sampling stops at the first of these that is met. Later goals ask for less precision.
const GOALS: [Goal; 5] = [
    Goal { after_seconds: 0.004, samples: 10, share: 0.002, or_seconds: 0.04e-6 },
    Goal { after_seconds: 0.04, samples: MIN_SAMPLES, share: 0.005, or_seconds: 0.1e-6 },
    // A short kernel may alternate between two times, and then no number of samples narrows the interval.
    Goal { after_seconds: 0.04, samples: 300, share: 0.0, or_seconds: 0.6e-6 },
    Goal { after_seconds: 0.25, samples: MIN_SAMPLES, share: 0.015, or_seconds: 0.3e-6 },
    Goal { after_seconds: 1.0, samples: 12, share: 0.04, or_seconds: 0.8e-6 },
];
/// More goals for a time that depends on the host. It differs by half between hosts, and a busy host is no error.
const HOST_GOALS: [Goal; 3] = [
    Goal { after_seconds: 0.04, samples: 10, share: 0.02, or_seconds: 0.0 },
    Goal { after_seconds: 0.25, samples: MIN_SAMPLES, share: 0.05, or_seconds: 0.0 },
    Goal { after_seconds: 1.0, samples: MIN_SAMPLES, share: 0.3, or_seconds: 0.0 },
];
/// With no goal met after this time and this many samples, the run is too noisy.
const GIVE_UP_SECONDS: f64 = 2.0;
const GIVE_UP_SAMPLES: usize = 20;

/// The median's interval must reach no further than a share of it, or else than a time.
struct Goal {
    after_seconds: f64,
    samples: usize,
    share: f64,
    or_seconds: f64,
}

pub fn method() -> Method {
    Method { name: "gated events".to_owned(), version: 2 }
}

#[derive(Debug)]
pub struct Timing {
    pub median: f64,
    /// The relative half-width of the median's 95% interval.
    pub noise: f64,
    pub clock: Option<f64>,
    pub samples: Samples,
}

/// `usual_clock` is the rated clock at first. It becomes the one that the GPU holds, so that later runs need not wait.
pub fn measure(timer: &mut impl Timer, rated_clock: f64, usual_clock: &Cell<f64>) -> Result<Timing> {
    let (mut times, mut clocks, mut idle_clocks) = (Vec::new(), Vec::new(), Vec::new());
    let mut guard = ClockGuard::new(usual_clock.get());
    let mut dropped = 0;
    let step = timer.step();
    // The first sample only warms up, unless it is so long that this cannot matter.
    let mut first = Some(timer.sample()?).filter(|sample| sample.seconds > 0.02);
    loop {
        let sample = first.take().map_or_else(|| timer.sample(), Ok)?;
        if let Some(clock) = sample.idle_clock.filter(|clock| !guard.accepts(*clock)) {
            dropped += 1;
            if guard.wait(timer, clock, sample.seconds)? {
                dropped += times.len() as u32;
                (times, clocks, idle_clocks) = (Vec::new(), Vec::new(), Vec::new());
            }
            continue;
        }
        guard.end_pause();
        if !guard.has_settled(timer, &sample, times.is_empty())? {
            dropped += 1;
            continue;
        }
        times.insert(times.partition_point(|&time| time < sample.seconds), sample.seconds);
        clocks.extend(sample.clock);
        idle_clocks.extend(sample.idle_clock);
        if times.len() < MIN_SAMPLES {
            continue;
        }
        let estimate = Estimate::of_sorted(&times);
        let (median, half_width) =
            (estimate.median.max(step.unwrap_or(RESOLUTION)), estimate.half_width.max(RESOLUTION));
        let (elapsed, count) = (timer.elapsed() - guard.seconds_spent(), times.len());
        // More samples cannot narrow an interval that spans two neighbouring steps.
        let is_within_step = step.is_some_and(|step| half_width < 0.75 * step);
        let met = |goal: &Goal| {
            let is_narrow = is_within_step || half_width <= goal.or_seconds.max(goal.share * median);
            elapsed >= goal.after_seconds && count >= goal.samples && is_narrow
        };
        if GOALS.iter().any(met) || (timer.depends_on_host() && HOST_GOALS.iter().any(met)) {
            let idle_clock = median_of(&idle_clocks);
            usual_clock.set(guard.usual.max(idle_clock.unwrap_or(0.0).min(rated_clock)));
            let is_too_short = step.is_some_and(|step| median < STEPS_FOR_CLOCK * step);
            let is_low_and_unseen = clocks.is_empty() && guard.usual < rated_clock;
            let clock = if is_too_short || is_low_and_unseen { idle_clock } else { median_of(&clocks) };
            // Samples start just after a tick, so all of them may be off by most of a step, and in the same direction.
            let noise = Estimate { median, half_width: half_width.max(step.unwrap_or(0.0)) }.noise();
            let samples = Samples { count: count as u32, dropped, step, quantiles: quantiles(&times) };
            return Ok(Timing { median, noise, clock, samples });
        }
        if elapsed >= GIVE_UP_SECONDS && count >= GIVE_UP_SAMPLES {
            let noise = 100.0 * half_width / median;
            let message =
                format!("its time is too noisy: after {count} samples the median is known only to {noise:.0}%");
            return Err(Failure::new(message).hint("check that it does the same work in every launch").unchecked());
        }
    }
}

fn median_of(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| Estimate::of(values).median)
}

fn quantiles(sorted: &[f64]) -> Vec<f64> {
    let count = sorted.len().min(QUANTILES);
    (0..count).map(|rank| sorted[rank * (sorted.len() - 1) / (count - 1)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::outcome::Outcome;
    use crate::model::spec::Fill;
    use crate::worker::device::instruments::Sample;
    use crate::worker::reference::fill::Generator;

    const RATED: f64 = 2e9;

    /// A device whose script gives each sample's time and idle clock from its number.
    struct Scripted<F> {
        script: F,
        /// The share of the idle clock that is left during its kernel.
        pull: f64,
        follows_tensor_work: bool,
        depends_on_host: bool,
        taken: u64,
        now: f64,
        throttling: Option<&'static str>,
        step: Option<f64>,
    }

    impl<F: Fn(u64) -> (f64, f64)> Timer for Scripted<F> {
        fn sample(&mut self) -> Result<Sample> {
            let (seconds, clock) = (self.script)(self.taken);
            self.taken += 1;
            self.now += seconds + 60e-6;
            Ok(Sample { seconds, idle_clock: Some(clock), clock: Some(clock * self.pull) })
        }

        fn pause(&mut self, seconds: f64) {
            self.now += seconds;
        }

        fn keep_busy(&mut self, seconds: f64) -> Result<()> {
            self.now += seconds;
            Ok(())
        }

        fn throttling(&self) -> Option<&'static str> {
            self.throttling
        }

        fn highest_clock(&self) -> f64 {
            RATED
        }

        fn follows_tensor_work(&self) -> bool {
            self.follows_tensor_work
        }

        fn depends_on_host(&self) -> bool {
            self.depends_on_host
        }

        fn step(&self) -> Option<f64> {
            self.step
        }

        fn elapsed(&self) -> f64 {
            self.now
        }
    }

    fn device<F: Fn(u64) -> (f64, f64)>(script: F) -> Scripted<F> {
        Scripted {
            script,
            pull: 0.5,
            follows_tensor_work: false,
            depends_on_host: false,
            taken: 0,
            now: 0.0,
            throttling: Some("it is too hot"),
            step: None,
        }
    }

    /// The timing or the reason why there is none, and the time spent.
    fn run(script: impl Fn(u64) -> (f64, f64)) -> (std::result::Result<Timing, String>, f64) {
        let mut device = device(script);
        let timing = measure(&mut device, RATED, &Cell::new(RATED)).map_err(|outcome| match outcome {
            Outcome::Unchecked(failure) => failure.message,
            other => panic!("{other:?}"),
        });
        (timing, device.now)
    }

    fn jitter(seed: usize, width: f64) -> impl Fn(u64) -> f64 {
        let generator = Generator::new(&seed.to_string(), &Fill::Uniform(1.0 - width, 1.0 + width)).unwrap();
        move |number| generator.at(&[number])[0]
    }

    #[test]
    fn a_steady_kernel_is_done_quickly_and_its_first_sample_left_out() {
        for seconds in [4e-6, 1e-4, 2e-3] {
            let (timing, spent) = run(|number| (if number == 0 { 3.0 * seconds } else { seconds }, RATED));
            let timing = timing.unwrap();
            assert_eq!((timing.median, timing.clock), (seconds, Some(RATED / 2.0)));
            assert_eq!(timing.samples.quantiles.last(), Some(&seconds));
            assert!(spent < 0.03 && timing.noise > 0.0, "{spent}");
        }
    }

    #[test]
    fn a_slow_kernel_gets_the_fewest_samples() {
        let (timing, spent) = run(|_| (1.0, RATED));
        assert_eq!((timing.unwrap().samples.count, spent.round()), (6, 6.0));
    }

    #[test]
    fn outliers_do_not_move_the_median() {
        let (timing, _) = run(|number| (if number % 5 == 0 { 9e-4 } else { 1e-4 }, RATED));
        assert_eq!(timing.unwrap().median, 1e-4);
    }

    #[test]
    fn the_interval_holds_the_true_median_nine_times_in_ten_or_more() {
        let holds = |&seed: &usize| {
            let jitter = jitter(seed, 0.02);
            let timing = run(|number| (2e-4 * jitter(number), RATED)).0.unwrap();
            (timing.median - 2e-4).abs() <= timing.noise * timing.median
        };
        let held = (0..200).filter(holds).count();
        assert!(held >= 180, "{held}");
    }

    #[test]
    fn throttled_samples_are_dropped() {
        let timing = run(|number| if number < 5 { (2e-3, 1e9) } else { (1e-3, RATED) }).0.unwrap();
        assert_eq!((timing.samples.dropped, timing.samples.quantiles.last()), (4, Some(&1e-3)));
    }

    #[test]
    fn a_gpu_that_stays_throttled_gives_no_time() {
        let (timing, spent) = run(|_| (1e-3, 1e9));
        assert_eq!(timing.unwrap_err(), "the GPU is throttled: it runs at 1000 MHz, not 2000 MHz, and it is too hot");
        assert!(spent < 4.0);
    }

    #[test]
    fn three_quarters_of_the_clock_are_enough_where_rest_does_not_help() {
        let (timing, spent) = run(|number| (1e-3, if number < 3 { RATED } else { 0.8 * RATED }));
        assert!(timing.unwrap().samples.count >= 10 && spent < 0.6, "{spent}");
    }

    #[test]
    fn samples_under_the_power_limit_are_dropped() {
        let timing = run(|number| if number % 8 < 6 { (1e-3, RATED) } else { (1.1e-3, 0.87 * RATED) }).0.unwrap();
        assert_eq!(timing.samples.quantiles.last(), Some(&1e-3));
    }

    #[test]
    fn a_clock_that_an_earlier_run_left_low_or_high_is_waited_for() {
        for share in [0.9, 1.04] {
            let clock = |number: u64| if number < 20 { share * RATED } else { RATED };
            let mut gpu = Scripted { pull: 1.0, ..device(|number| (2e6 / clock(number), clock(number))) };
            let timing = measure(&mut gpu, RATED, &Cell::new(RATED)).unwrap();
            assert_eq!((timing.samples.dropped, timing.median), (19, 1e-3));
        }
    }

    #[test]
    fn light_tensor_work_is_timed_after_the_regulator_has_reacted() {
        let mut gpu = Scripted { pull: 0.9, ..device(|number| (if number < 160 { 1.02e-3 } else { 1e-3 }, RATED)) };
        assert_eq!(measure(&mut gpu, RATED, &Cell::new(RATED)).unwrap().median, 1e-3);
        assert!(gpu.now < 0.22, "{}", gpu.now);
        let mut next = Scripted { pull: 0.9, follows_tensor_work: true, ..device(|_| (1e-3, RATED)) };
        assert_eq!(measure(&mut next, RATED, &Cell::new(RATED)).unwrap().samples.dropped, 0);
    }

    #[test]
    fn a_clock_that_is_set_a_little_low_is_waited_for_only_once() {
        let usual = Cell::new(RATED);
        let time_spent = || {
            let mut gpu = Scripted { throttling: None, ..device(|_| (1e-3, 0.85 * RATED)) };
            measure(&mut gpu, RATED, &usual).unwrap();
            gpu.now
        };
        assert!((0.5..0.6).contains(&time_spent()));
        assert!(time_spent() < 0.02);
    }

    #[test]
    fn no_sample_is_kept_while_the_clock_rises() {
        let clock = |number: u64| RATED * f64::min(0.3 + 0.25 * number.saturating_sub(7) as f64, 1.0);
        let timing = run(|number| (2e6 / clock(number), clock(number))).0.unwrap();
        assert!(timing.samples.quantiles.iter().all(|time| *time < 1.001e-3), "{timing:?}");
    }

    #[test]
    fn a_locked_clock_is_waited_for_once_and_forgotten_when_it_rises() {
        let usual = Cell::new(RATED);
        let dropped_at = |clock: f64| {
            let mut locked = Scripted { throttling: None, ..device(|_| (1e-3, clock)) };
            measure(&mut locked, RATED, &usual).unwrap().samples.dropped
        };
        assert!(dropped_at(1e9) > 0);
        assert_eq!((dropped_at(1e9), usual.get()), (0, 1e9));
        assert_eq!((dropped_at(RATED), usual.get()), (0, RATED));
    }

    #[test]
    fn times_on_two_neighbouring_steps_are_done_quickly_and_known_to_one_step() {
        let step = 1.024e-6;
        let mut coarse = Scripted { step: Some(step), ..device(|number| (step * (4 + number % 2) as f64, RATED)) };
        let timing = measure(&mut coarse, RATED, &Cell::new(RATED)).unwrap();
        assert!(timing.noise * timing.median >= step && coarse.now < 0.01, "{timing:?}");
        assert_eq!(timing.clock, Some(RATED));
    }

    #[test]
    fn a_noisy_time_is_accepted_only_where_it_depends_on_the_host() {
        let script = |number: u64| (if number.is_multiple_of(2) { 1e-2 } else { 1.2e-2 }, RATED);
        assert!(run(script).0.unwrap_err().contains("too noisy"));
        let mut busy_host = Scripted { depends_on_host: true, ..device(script) };
        let timing = measure(&mut busy_host, RATED, &Cell::new(RATED)).unwrap();
        assert!(timing.noise > 0.05 && busy_host.now < 1.1, "{timing:?}");
    }

    #[test]
    fn a_time_that_never_settles_is_refused() {
        let (timing, spent) = run(|number| (if number % 2 == 0 { 1e-3 } else { 2e-3 }, RATED));
        assert!(timing.unwrap_err().contains("too noisy") && spent < 2.1);
    }
}
