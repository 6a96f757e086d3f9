//! Decides how many samples to take, and what they say. It knows nothing of CUDA.

use super::estimate::{Estimate, FEWEST};
use crate::model::outcome::Failure;
use crate::model::{Method, Samples};
use crate::worker::fault::Result;

/// A sample is dropped if the GPU was below this share of its rated clock just before it. What the clock does during the
/// sample is the kernel's own doing: heavy tensor-core work pulls it down by a quarter at once.
const THROTTLED: f64 = 0.75;
/// How long in all the sampler waits for the clock to recover.
const THROTTLE_PATIENCE: f64 = 3.0;
/// So that a record holds the distribution, and stays small.
const QUANTILES: usize = 21;
/// GPU events tick in steps of 32 ns or more, so no median is known better than to half of that.
const RESOLUTION: f64 = 16e-9;

/// Sampling stops at the first of these that is met. The longer it has taken, the less it asks.
const GOALS: [Goal; 5] = [
    Goal { after_seconds: 0.008, samples: 10, share: 0.002, or_seconds: 0.04e-6 },
    Goal { after_seconds: 0.04, samples: FEWEST, share: 0.005, or_seconds: 0.1e-6 },
    // A short kernel may alternate between two times, and then no number of samples narrows the interval.
    Goal { after_seconds: 0.04, samples: 300, share: 0.0, or_seconds: 0.6e-6 },
    Goal { after_seconds: 0.25, samples: FEWEST, share: 0.015, or_seconds: 0.3e-6 },
    Goal { after_seconds: 1.0, samples: 12, share: 0.04, or_seconds: 0.8e-6 },
];
/// With no goal met after this time and this many samples, the run is too noisy.
const GIVE_UP: (f64, usize) = (2.0, 20);

/// The median's interval must reach no further than a share of it, or else than a time.
struct Goal {
    after_seconds: f64,
    samples: usize,
    share: f64,
    or_seconds: f64,
}

pub fn method() -> Method {
    Method { name: "gated events".to_owned(), version: 1 }
}

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub seconds: f64,
    /// The SM clock just before it, in Hz. The host's clock knows none.
    pub idle_clock: Option<f64>,
    /// The SM clock during it, where that is known.
    pub clock: Option<f64>,
}

/// A run that is ready to be timed.
pub trait Timer {
    fn sample(&mut self) -> Result<Sample>;
    fn pause(&mut self, seconds: f64);
    /// Wall time since the timer was made.
    fn elapsed(&self) -> f64;
}

#[derive(Debug)]
pub struct Timing {
    pub median: f64,
    /// The relative half-width of the median's 95% interval.
    pub noise: f64,
    pub clock: Option<f64>,
    pub samples: Samples,
}

pub fn measure(timer: &mut impl Timer, rated_clock: f64) -> Result<Timing> {
    let (mut times, mut clocks) = (Vec::new(), Vec::new());
    let (mut dropped, mut pause, mut paused) = (0, 0.0, 0.0);
    // The first sample only warms up, unless it is so long that this cannot matter.
    let mut first = Some(timer.sample()?).filter(|sample| sample.seconds > 0.02);
    loop {
        let sample = first.take().map_or_else(|| timer.sample(), Ok)?;
        if let Some(clock) = sample.idle_clock.filter(|clock| *clock < THROTTLED * rated_clock) {
            if paused > THROTTLE_PATIENCE {
                let (clock, rated) = (clock / 1e6, rated_clock / 1e6);
                let message = format!("the GPU is throttled: it runs at {clock:.0} MHz, and is rated {rated:.0} MHz");
                let hint = "`nvidia-smi -q -d PERFORMANCE` says why; let it cool, or unlock its clocks";
                return Err(Failure::new(message).hint(hint).unchecked());
            }
            dropped += 1;
            pause = f64::clamp(2.0 * pause, 0.001, 0.25);
            paused += pause + sample.seconds;
            timer.pause(pause);
            continue;
        }
        pause = 0.0;
        times.insert(times.partition_point(|&time| time < sample.seconds), sample.seconds);
        clocks.extend(sample.clock);
        if times.len() < FEWEST {
            continue;
        }
        let estimate = Estimate::of_sorted(&times);
        let (median, reach) = (estimate.median.max(RESOLUTION), estimate.reach.max(RESOLUTION));
        let (elapsed, count) = (timer.elapsed(), times.len());
        let met = |goal: &Goal| {
            elapsed >= goal.after_seconds && count >= goal.samples && reach <= goal.or_seconds.max(goal.share * median)
        };
        if GOALS.iter().any(met) {
            let clock = (!clocks.is_empty()).then(|| Estimate::of(&clocks).median);
            let samples = Samples { count: count as u32, dropped, quantiles: quantiles(&times) };
            return Ok(Timing { median, noise: Estimate { median, reach }.noise(), clock, samples });
        }
        if elapsed >= GIVE_UP.0 && count >= GIVE_UP.1 {
            let noise = 100.0 * reach / median;
            let message =
                format!("its time is too noisy: after {count} samples the median is known only to {noise:.0}%");
            return Err(Failure::new(message).hint("see that it does the same work in every launch").unchecked());
        }
    }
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
    use crate::worker::reference::fill::Generator;

    const RATED: f64 = 2e9;

    /// A device whose script gives each sample's time and idle clock from its number. Its kernel halves the clock.
    struct Scripted<F> {
        script: F,
        taken: u64,
        now: f64,
    }

    impl<F: Fn(u64) -> (f64, f64)> Timer for Scripted<F> {
        fn sample(&mut self) -> Result<Sample> {
            let (seconds, clock) = (self.script)(self.taken);
            self.taken += 1;
            self.now += seconds + 60e-6;
            Ok(Sample { seconds, idle_clock: Some(clock), clock: Some(clock / 2.0) })
        }

        fn pause(&mut self, seconds: f64) {
            self.now += seconds;
        }

        fn elapsed(&self) -> f64 {
            self.now
        }
    }

    /// The timing or the reason why there is none, and the time spent.
    fn run(script: impl Fn(u64) -> (f64, f64)) -> (std::result::Result<Timing, String>, f64) {
        let mut device = Scripted { script, taken: 0, now: 0.0 };
        let timing = measure(&mut device, RATED).map_err(|outcome| match outcome {
            Outcome::Unchecked(failure) => failure.message,
            other => panic!("{other:?}"),
        });
        (timing, device.now)
    }

    fn jitter(seed: usize, width: f64) -> impl Fn(u64) -> f64 {
        let generator = Generator::new(&seed.to_string(), &Fill::Uniform(1.0 - width, 1.0 + width));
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
        assert_eq!(timing.unwrap_err(), "the GPU is throttled: it runs at 1000 MHz, and is rated 2000 MHz");
        assert!(spent < 4.0);
    }

    #[test]
    fn a_time_that_never_settles_is_refused() {
        let (timing, spent) = run(|number| (if number % 2 == 0 { 1e-3 } else { 2e-3 }, RATED));
        assert!(timing.unwrap_err().contains("too noisy") && spent < 2.1);
    }
}
