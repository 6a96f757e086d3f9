//! Launches glossgen's own kernels, which are in instruments.cu and references.cu. They take one sample, hash memory,
//! look for other processes on the GPU, and work on references.
//!
//! The *gate* is a kernel that blocks the stream until the host opens it. Work is queued behind the closed gate, so the
//! time that the host needs for queuing is not part of a sample.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::random_fill::RandomFill;
use crate::base::diag::Source;
use crate::cuda::{Context, DeviceMemory, Event, Geometry, Kernel, Mailbox, Module};
use crate::model::Compute;
use crate::worker::compile::binary::Binary;
use crate::worker::compile::build::Build;
use crate::worker::error::Result;

const SOURCE: &str = concat!(include_str!("instruments.cu"), include_str!("references.cu"));
const KERNELS: [&str; 10] =
    ["gate", "stamp", "watch", "digest", "differ", "fill", "swap", "multiply", "evaluate", "compare"];

/// The gate holds at least this long, to read the clock well.
const GATE_MIN_TIME: Duration = Duration::from_micros(10);
/// The gate opens by itself after this long: the host may be waiting for the GPU inside a call.
pub const GATE_PATIENCE: Duration = Duration::from_millis(500);
/// A shorter jump of the GPU's timer is only its resolution.
const MIN_JUMP: Duration = Duration::from_micros(100);

// The slots of the mailbox. What the gate polls lies apart from what the GPU writes.
const OPEN: usize = 0;
const HELD: usize = 16;
const LOST: usize = 24;
const BEFORE: usize = 32;
const AFTER: usize = 48;
const SLOTS: usize = 64;

/// One timed launch.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub seconds: f64,
    /// The SM clock just before it, in Hz. A sample timed by the host has none.
    pub idle_clock: Option<f64>,
    /// The SM clock during it, where that is known.
    pub clock: Option<f64>,
}

pub struct Instruments {
    gate: Kernel,
    stamp: Kernel,
    watch: Kernel,
    digest: Kernel,
    differ: Kernel,
    fill: Kernel,
    swap: Kernel,
    multiply: Kernel,
    evaluate: Kernel,
    compare: Kernel,
    mailbox: Mailbox,
    total: DeviceMemory,
    /// As large as the L2 cache: writing it pushes all else out.
    flush: DeviceMemory,
    /// Twice as large: reading it leaves no dirty line.
    clean: OnceCell<DeviceMemory>,
    events: [Event; 2],
}

/// The build of these kernels for a GPU. Nothing is compiled yet.
pub fn build(compute: Compute) -> Arc<Build> {
    Build::of_own_kernels(Source::new("instruments.cu", SOURCE), &KERNELS, compute)
}

/// The kernel that the configuration calls `name`, in a module of this binary.
pub fn kernel_of(module: &Rc<Module>, binary: &Binary, name: &str) -> Result<Kernel> {
    let function = &binary.functions[name];
    Ok(module.kernel(&function.symbol, function.parameters.iter().map(|parameter| parameter.bytes).collect())?)
}

impl Instruments {
    pub fn new(context: &Context, binary: &Binary) -> Result<Self> {
        let module = Module::load(context, &binary.image)?;
        let [gate, stamp, watch, digest, differ, fill, swap, multiply, evaluate, compare] =
            KERNELS.map(|name| kernel_of(&module, binary, name));
        let instruments = Self {
            gate: gate?,
            stamp: stamp?,
            watch: watch?,
            digest: digest?,
            differ: differ?,
            fill: fill?,
            swap: swap?,
            multiply: multiply?,
            evaluate: evaluate?,
            compare: compare?,
            clean: OnceCell::new(),
            mailbox: context.mailbox(SLOTS)?,
            total: context.allocate(8)?,
            flush: context.allocate(context.properties.gpu.l2_bytes)?,
            events: [context.event()?, context.event()?],
        };
        // A kernel is loaded at its first launch, which must not be behind the gate.
        instruments.sample(context, None, |_| Ok(()))?;
        Ok(instruments)
    }

    fn single(context: &Context, kernel: &Kernel, args: &[u64]) -> Result<()> {
        let args: Vec<_> = args.iter().map(|arg| arg.to_ne_bytes()).collect();
        Ok(kernel.launch(context, &Geometry::line(1, 1), &args)?)
    }

    pub fn flush_l2(&self, context: &Context) -> Result<()> {
        Ok(context.set_bytes(&self.flush, 0..self.flush.bytes(), 0)?)
    }

    /// Leaves the cache with none of the run's data, and with no line that must be written back.
    pub fn clean_l2(&self, context: &Context) -> Result<()> {
        if self.clean.get().is_none() {
            let _ = self.clean.set(context.allocate(2 * self.flush.bytes())?);
        }
        self.flush_l2(context)?;
        self.clean.get().into_iter().try_for_each(|clean| self.queue_digest(context, clean))
    }

    /// Waits for the stream, and then holds it while `queue` queues work, but for `patience` at most. With no patience
    /// the gate stays open. `queue` is handed a function that opens the gate early.
    pub fn behind_gate(
        &self,
        context: &Context,
        patience: Option<Duration>,
        queue: impl FnOnce(&dyn Fn()) -> Result<()>,
    ) -> Result<()> {
        let open = || self.mailbox.set(OPEN, 1);
        let [least, most] = [GATE_MIN_TIME, patience.unwrap_or_default()].map(|time| time.as_nanos() as u64);
        context.wait()?;
        self.mailbox.set(OPEN, patience.is_none().into());
        Self::single(context, &self.gate, &[self.mailbox.address(OPEN), self.mailbox.address(HELD), least, most])?;
        let queued = queue(&open);
        open();
        queued
    }

    /// Whether the last gate, which must have ended, opened by itself.
    pub fn gate_gave_up(&self, patience: Duration) -> bool {
        u128::from(self.mailbox.get(HELD)) >= patience.as_nanos()
    }

    /// Times the work that `queue` queues behind the gate. There is no sample if the gate gave up, since the time may
    /// then include a wait for the host.
    pub fn sample(
        &self,
        context: &Context,
        patience: Option<Duration>,
        queue: impl FnOnce(&dyn Fn()) -> Result<()>,
    ) -> Result<Option<Sample>> {
        let Self { mailbox, events: [start, end], .. } = self;
        self.behind_gate(context, patience, |open_gate| {
            Self::single(context, &self.stamp, &[mailbox.address(BEFORE)])?;
            context.record(start)?;
            queue(open_gate)?;
            context.record(end)?;
            Self::single(context, &self.stamp, &[mailbox.address(AFTER)])
        })?;
        context.wait()?;
        let hertz = |time: u64, cycles: u64| 1e9 * cycles as f64 / time as f64;
        let [time, cycles, sm] = [0, 1, 2].map(|at| mailbox.get(AFTER + at).wrapping_sub(mailbox.get(BEFORE + at)));
        let sample = Sample {
            seconds: end.seconds_since(start)?,
            idle_clock: Some(hertz(mailbox.get(HELD), mailbox.get(HELD + 1))),
            clock: (sm == 0 && time > 0).then(|| hertz(time, cycles)),
        };
        Ok(patience.is_none_or(|patience| !self.gate_gave_up(patience)).then_some(sample))
    }

    /// The share of this long a time that the GPU gives to other processes.
    pub fn foreign_share(&self, context: &Context, duration: Duration) -> Result<f64> {
        let (duration, least) = (duration.as_nanos() as u64, MIN_JUMP.as_nanos() as u64);
        Self::single(context, &self.watch, &[self.mailbox.address(LOST), duration, least])?;
        context.wait()?;
        Ok((self.mailbox.get(LOST) as f64 / duration as f64).min(1.0))
    }

    /// A digest of memory whose size is a multiple of 16.
    pub fn digest(&self, context: &Context, memory: &DeviceMemory) -> Result<u64> {
        self.total_after(context, || self.queue_digest(context, memory))
    }

    /// Whether this many bytes at two addresses are the same.
    pub fn are_same(&self, context: &Context, [first, second]: [u64; 2], bytes: u64) -> Result<bool> {
        let queue = || Self::on_all_sms(context, &self.differ, [self.total.address(), first, second, bytes]);
        Ok(self.total_after(context, queue)? == 0)
    }

    /// What a kernel leaves in `total`, which starts at zero.
    fn total_after(&self, context: &Context, queue: impl FnOnce() -> Result<()>) -> Result<u64> {
        context.set_bytes(&self.total, 0..8, 0)?;
        queue()?;
        let mut total = [0; 8];
        context.download(&mut total, &self.total, 0)?;
        Ok(u64::from_ne_bytes(total))
    }

    /// Queues the filling of `count` numbers at an address.
    pub fn fill(&self, context: &Context, address: u64, count: u64, fill: &RandomFill) -> Result<()> {
        let [seed, choices, offset, scale, fraction_bits, bias, is_normal] = fill.words();
        let args = [address, count, fill.width, seed, choices, offset, scale, fraction_bits, bias, is_normal];
        Self::on_all_sms(context, &self.fill, args)
    }

    fn queue_digest(&self, context: &Context, memory: &DeviceMemory) -> Result<()> {
        Self::on_all_sms(context, &self.digest, [self.total.address(), memory.address(), memory.bytes() / 16])
    }

    /// Exchanges the bytes at two addresses. Their number is rounded up to a multiple of 16.
    pub fn swap(&self, context: &Context, [first, second]: [u64; 2], bytes: u64) -> Result<()> {
        Self::on_all_sms(context, &self.swap, [first, second, bytes.div_ceil(16)])
    }

    /// Queues a product of doubles: the addresses of the result and the factors, and the sizes that `multiply` takes.
    pub fn multiply(&self, context: &Context, addresses: [u64; 3], sizes: [u64; 4]) -> Result<()> {
        let args: Vec<_> = addresses.into_iter().chain(sizes).map(u64::to_ne_bytes).collect();
        let blocks = sizes[0].div_ceil(64) * sizes[1].div_ceil(64);
        Ok(self.multiply.launch(context, &Geometry::line(blocks as u32, 256), &args)?)
    }

    /// Queues the kernel `evaluate`.
    pub fn evaluate(&self, context: &Context, args: [u64; 4]) -> Result<()> {
        Self::on_all_sms(context, &self.evaluate, args)
    }

    /// Queues the kernel `compare`, with a thread for each chunk.
    pub fn compare(&self, context: &Context, chunks: usize, args: [u64; 7]) -> Result<()> {
        let geometry = Geometry::line(chunks.div_ceil(32) as u32, 32);
        Ok(self.compare.launch(context, &geometry, &args.map(u64::to_ne_bytes))?)
    }

    fn on_all_sms<const N: usize>(context: &Context, kernel: &Kernel, args: [u64; N]) -> Result<()> {
        let geometry = Geometry::line(8 * context.properties.gpu.sm_count, 256);
        Ok(kernel.launch(context, &geometry, &args.map(u64::to_ne_bytes))?)
    }
}
