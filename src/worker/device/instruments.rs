//! The host's side of instruments.cu: takes one sample, digests memory, and looks out for other processes.

use std::time::Duration;

use crate::cuda::{Context, DeviceMemory, Event, Geometry, Kernel, Mailbox, Module};
use crate::worker::code::workload::load;
use crate::worker::compile::build::Binary;
use crate::worker::fault::Result;
use crate::worker::passes::sampler::Sample;

pub const SOURCE: &str = include_str!("instruments.cu");
pub const KERNELS: [&str; 4] = ["gate", "stamp", "watch", "digest"];

/// The gate holds at least this long, to read the clock well.
const GATE_LEAST: Duration = Duration::from_micros(10);
/// The gate opens by itself after this long: the host may be waiting for the GPU inside a call.
const GATE_PATIENCE: Duration = Duration::from_millis(500);
/// A shorter jump of the GPU's timer is only its resolution.
const LEAST_JUMP: Duration = Duration::from_micros(100);

// The slots of the mailbox. What the gate polls lies apart from what the GPU writes.
const OPEN: usize = 0;
const HELD: usize = 16;
const LOST: usize = 24;
const BEFORE: usize = 32;
const AFTER: usize = 48;
const SLOTS: usize = 64;

pub struct Instruments {
    gate: Kernel,
    stamp: Kernel,
    watch: Kernel,
    digest: Kernel,
    mailbox: Mailbox,
    total: DeviceMemory,
    /// As large as the L2 cache: writing it pushes all else out.
    flush: DeviceMemory,
    events: [Event; 2],
}

impl Instruments {
    pub fn new(context: &Context, binary: &Binary) -> Result<Self> {
        let module = Module::load(context, &binary.image)?;
        let [gate, stamp, watch, digest] = KERNELS.map(|name| load(&module, binary, name));
        let instruments = Self {
            gate: gate?,
            stamp: stamp?,
            watch: watch?,
            digest: digest?,
            mailbox: context.mailbox(SLOTS)?,
            total: context.allocate(8)?,
            flush: context.allocate(context.properties.gpu.l2_bytes)?,
            events: [context.event()?, context.event()?],
        };
        // A kernel is loaded at its first launch, which must not be behind the gate.
        instruments.sample(context, false, |_| Ok(()))?;
        Ok(instruments)
    }

    fn single(context: &Context, kernel: &Kernel, args: &[u64]) -> Result<()> {
        let args: Vec<_> = args.iter().map(|arg| arg.to_ne_bytes()).collect();
        Ok(kernel.launch(context, &Geometry::line(1, 1), &args)?)
    }

    pub fn flush_l2(&self, context: &Context) -> Result<()> {
        Ok(context.set_bytes(&self.flush, 0..self.flush.bytes(), 0)?)
    }

    /// Times the work that `queue` queues, on an otherwise idle GPU. It is handed a function that opens the gate early.
    /// There is no sample if the gate gave up, since the time may then include a wait for the host.
    pub fn sample(
        &self,
        context: &Context,
        gated: bool,
        queue: impl FnOnce(&dyn Fn()) -> Result<()>,
    ) -> Result<Option<Sample>> {
        let Self { mailbox, events: [start, end], .. } = self;
        let [least, patience] = [GATE_LEAST, GATE_PATIENCE].map(|time| time.as_nanos() as u64);
        let open = || mailbox.set(OPEN, 1);
        context.wait()?;
        mailbox.set(OPEN, (!gated).into());
        let queued: Result<()> = (|| {
            Self::single(context, &self.gate, &[mailbox.address(OPEN), mailbox.address(HELD), least, patience])?;
            Self::single(context, &self.stamp, &[mailbox.address(BEFORE)])?;
            context.record(start)?;
            queue(&open)?;
            context.record(end)?;
            Self::single(context, &self.stamp, &[mailbox.address(AFTER)])
        })();
        open();
        queued?;
        context.wait()?;
        let hertz = |time: u64, cycles: u64| 1e9 * cycles as f64 / time as f64;
        let [time, cycles, sm] = [0, 1, 2].map(|at| mailbox.get(AFTER + at).wrapping_sub(mailbox.get(BEFORE + at)));
        let sample = Sample {
            seconds: end.seconds_since(start)?,
            idle_clock: hertz(mailbox.get(HELD), mailbox.get(HELD + 1)),
            clock: (sm == 0 && time > 0).then(|| hertz(time, cycles)),
        };
        Ok((!gated || mailbox.get(HELD) < patience).then_some(sample))
    }

    /// The share of this long a time that the GPU gives to other processes.
    pub fn foreign_share(&self, context: &Context, duration: Duration) -> Result<f64> {
        let (duration, least) = (duration.as_nanos() as u64, LEAST_JUMP.as_nanos() as u64);
        Self::single(context, &self.watch, &[self.mailbox.address(LOST), duration, least])?;
        context.wait()?;
        Ok((self.mailbox.get(LOST) as f64 / duration as f64).min(1.0))
    }

    /// A digest of memory whose size is a multiple of 16.
    pub fn digest(&self, context: &Context, memory: &DeviceMemory) -> Result<u64> {
        let args = [self.total.address(), memory.address(), memory.bytes() / 16].map(u64::to_ne_bytes);
        context.set_bytes(&self.total, 0..8, 0)?;
        self.digest.launch(context, &Geometry::line(8 * context.properties.gpu.sm_count, 256), &args)?;
        let mut total = [0; 8];
        context.download(&mut total, &self.total, 0)?;
        Ok(u64::from_ne_bytes(total))
    }
}
