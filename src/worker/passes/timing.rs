//! Times a run by the GPU's events and, if it asks, by the host's clock. The sampler decides how many samples to take.

use std::time::{Duration, Instant};

use super::Loaded;
use super::own_readings::OwnReadings;
use super::sampler::{self, Timing};
use super::settling::{SHORT_PAUSE, is_lightly_pulled};
use super::timer::Timer;
use crate::model::spec::{GATED_LAUNCHES, L2, Memory};
use crate::model::{Metric, Record};
use crate::worker::device::instruments::{GATE_PATIENCE, Sample};
use crate::worker::device::open_gpu::OpenGpu;
use crate::worker::error::Result;
use crate::worker::protocol::{trace, under_timeout};

/// Adds `time`, and the readings of the code's own. A host function may be unable to wait behind the gate.
pub fn time(loaded: Loaded, can_be_gated: bool, record: &mut Record) -> Result<()> {
    let step = loaded.gpu.event_step()?;
    let started = Instant::now();
    // The driver does a copy of pageable memory before it returns, so a gate would only hold it up.
    let is_pageable = loaded.buffers.slots().iter().any(|slot| slot.memory == Memory::Pageable);
    let includes_host = |is_gated: bool| !is_gated || loaded.spec.launch_count() > GATED_LAUNCHES;
    let depends_on_host = loaded.spec.time_depends_on_host(includes_host(can_be_gated));
    let (timing, events) = loaded.gpu.undisturbed(|| {
        let mut events = Events { loaded, is_gated: can_be_gated && !is_pageable, own: OwnReadings::new(loaded) };
        Ok((sample(loaded, step, depends_on_host, || events.sample())?, events))
    })?;
    record.timing_seconds = started.elapsed().as_secs_f64();
    under_timeout(|| loaded.finish())?;
    trace(format_args!("  timed: {:.3} us, {} samples", 1e6 * timing.median, timing.samples.count));
    events.own.add_to(record, timing.samples.count as usize)?;
    record.readings.set_with_noise(Metric::Time, whole_nanoseconds(timing.median), timing.noise);
    record.includes_host = includes_host(events.is_gated);
    record.clocks.sm = timing.clock.map(|clock| (clock / 1e6).round() * 1e6);
    record.method = sampler::method();
    record.samples = timing.samples;
    record.samples.quantiles.iter_mut().for_each(|time| *time = whole_nanoseconds(*time));
    Ok(())
}

/// Adds `wall_time`: from the call until the host knows that the GPU is done.
pub fn wall_time(loaded: Loaded, record: &mut Record) -> Result<()> {
    let context = &loaded.gpu.context;
    let one_sample = || {
        prepare_sample(loaded)?;
        context.wait()?;
        let started = Instant::now();
        loaded.workload.queue(&|| ())?;
        context.wait()?;
        Ok(Sample { seconds: started.elapsed().as_secs_f64(), idle_clock: None, clock: None })
    };
    let timing = loaded.gpu.undisturbed(|| sample(loaded, None, true, one_sample))?;
    record.readings.set_with_noise(Metric::WallTime, whole_nanoseconds(timing.median), timing.noise);
    Ok(())
}

/// Clocks give whole nanoseconds; further digits would be artefacts of the conversion.
pub fn whole_nanoseconds(seconds: f64) -> f64 {
    (seconds * 1e9).round() / 1e9
}

fn prepare_sample(loaded: Loaded) -> Result<()> {
    // Poisoning the outputs would disturb a warm cache, and take long in host memory.
    loaded.buffers.reset(loaded.spec.l2 != L2::Warm && !loaded.spec.uses_host_memory())?;
    match loaded.spec.l2 {
        L2::Cold => loaded.gpu.instruments.flush_l2(&loaded.gpu.context),
        L2::Clean => loaded.gpu.instruments.clean_l2(&loaded.gpu.context),
        L2::Warm => Ok(()),
    }
}

struct Events<'a> {
    loaded: Loaded<'a>,
    is_gated: bool,
    own: OwnReadings<'a>,
}

impl Events<'_> {
    fn sample(&mut self) -> Result<Sample> {
        let Loaded { gpu, spec, workload, .. } = self.loaded;
        prepare_sample(self.loaded)?;
        let sample = gpu.instruments.sample(&gpu.context, self.is_gated.then_some(GATE_PATIENCE), |open_gate| {
            if self.is_gated || !spec.program.is_host_function() {
                return workload.queue(open_gate);
            }
            // Work on other streams must lie between the two events.
            gpu.context.wait()?;
            workload.queue(open_gate)?;
            Ok(gpu.context.wait_for_all_streams()?)
        })?;
        let Some(sample) = sample else {
            self.is_gated = false;
            return self.sample();
        };
        self.own.note()?;
        let [before, during] = [sample.idle_clock, sample.clock].map(|clock| clock.unwrap_or(0.0) / 1e6);
        trace(format_args!("    {:.3} us at {during:.0} MHz, {before:.0} before", 1e6 * sample.seconds));
        Ok(sample)
    }
}

fn sample(
    loaded: Loaded,
    step: Option<f64>,
    depends_on_host: bool,
    one_sample: impl FnMut() -> Result<Sample>,
) -> Result<Timing> {
    let gpu = loaded.gpu;
    let follows_tensor_work = gpu.last_tensor_work.take().is_some_and(|end| end.elapsed().as_secs_f64() < SHORT_PAUSE);
    let highest_clock = gpu.highest_clock();
    let mut timer = RealTimer {
        gpu,
        step,
        highest_clock,
        follows_tensor_work,
        depends_on_host,
        one_sample,
        started: Instant::now(),
    };
    let timing = under_timeout(|| sampler::measure(&mut timer, gpu.context.properties.sm_clock, &gpu.usual_clock))?;
    if timing.clock.is_some_and(|during| is_lightly_pulled(gpu.usual_clock.get(), during)) {
        gpu.last_tensor_work.set(Some(Instant::now()));
    }
    Ok(timing)
}

struct RealTimer<'a, F> {
    gpu: &'a OpenGpu,
    step: Option<f64>,
    highest_clock: f64,
    follows_tensor_work: bool,
    depends_on_host: bool,
    one_sample: F,
    started: Instant,
}

impl<F: FnMut() -> Result<Sample>> Timer for RealTimer<'_, F> {
    fn sample(&mut self) -> Result<Sample> {
        (self.one_sample)()
    }

    fn pause(&mut self, seconds: f64) {
        std::thread::sleep(Duration::from_secs_f64(seconds));
    }

    fn keep_busy(&mut self, seconds: f64) -> Result<()> {
        self.gpu.keep_busy(Duration::from_secs_f64(seconds))
    }

    fn throttling(&self) -> Option<&'static str> {
        self.gpu.throttling()
    }

    fn highest_clock(&self) -> f64 {
        self.highest_clock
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
        self.started.elapsed().as_secs_f64()
    }
}
