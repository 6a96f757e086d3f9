//! Compares a run's outputs with their references: after its first launch, and again whenever their bits differ.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::Loaded;
use super::passed::PassedOutputs;
use crate::base::types::Element;
use crate::model::outcome::{Failure, Outcome};
use crate::model::spec::Reference;
use crate::model::{Metric, Readings, Record};
use crate::worker::device::buffers::{Guarded, Slot};
use crate::worker::device::open_gpu::STAGING_BYTES;
use crate::worker::device::{quick_check, steps};
use crate::worker::error::Result;
use crate::worker::reference::compare::{self, Comparison, Tally};
use crate::worker::reference::encoding;
use crate::worker::reference::node::Node;

/// After the samples, launches are repeated and compared this often, or for this long if that comes first.
const MAX_REPEATS: usize = 16;
const MAX_REPEAT_TIME: Duration = Duration::from_millis(3);

/// Where a check's reference values come from.
pub enum Expected<'a> {
    Host(&'a Node),
    /// Doubles on the GPU.
    Device(Guarded),
}

pub struct Checked<'a> {
    loaded: Loaded<'a>,
    /// One for each check.
    expected_values: &'a [Expected<'a>],
    /// The digests of the outputs that passed first.
    pub first: Vec<u64>,
    is_deterministic: Cell<bool>,
}

impl<'a> Checked<'a> {
    /// Launches once and checks the outputs. The record gets their errors.
    pub fn first_launch(
        loaded: Loaded<'a>,
        expected_values: &'a [Expected<'a>],
        passed: &mut PassedOutputs,
        record: &mut Record,
    ) -> Result<Self> {
        loaded.launch()?;
        loaded.buffers.check_guards(loaded.noun())?;
        let checked =
            Self { loaded, expected_values, first: loaded.buffers.results()?, is_deterministic: Cell::new(true) };
        record.readings.extend(checked.compare(Some(passed))?);
        Ok(checked)
    }

    /// The outputs must now be the same bits as at first, or pass as well.
    pub fn again(&self) -> Result<()> {
        if self.loaded.buffers.results()? != self.first {
            self.compare(None).map_err(on_a_later_launch)?;
            self.is_deterministic.set(false);
        }
        Ok(())
    }

    /// Checks what the last sample left, and what a few more launches write.
    pub fn after_samples(&self, record: &mut Record) -> Result<()> {
        let started = Instant::now();
        self.again()?;
        for _ in 0..MAX_REPEATS {
            self.loaded.launch()?;
            self.again()?;
            if !self.is_deterministic.get() || self.first.is_empty() || started.elapsed() > MAX_REPEAT_TIME {
                break;
            }
        }
        if !self.first.is_empty() {
            record.readings.set(Metric::Deterministic, self.is_deterministic.get().into());
        }
        Ok(())
    }

    /// Judges the outputs, and gives their errors.
    fn compare(&self, mut passed: Option<&mut PassedOutputs>) -> Result<Readings> {
        let Loaded { spec, buffers, .. } = self.loaded;
        let mut outputs = Vec::new();
        for (check, expected) in spec.checks.iter().zip(self.expected_values) {
            let slot = buffers.slot(&check.output).expect("a check is of a buffer");
            let low_part = match (&check.reference, expected) {
                (Reference::Constant { low, .. }, _) => *low,
                (_, Expected::Host(Node::Aggregate(aggregate))) => aggregate.low_part(),
                _ => 0.0,
            };
            let comparison = Comparison { check, element: slot.arg.ty.element, low_part };
            outputs.push((comparison, self.judge(slot, comparison, expected, passed.as_deref_mut())?));
        }
        Ok(compare::metrics(&outputs))
    }

    /// Judges one output in the quickest way: on the GPU, by an earlier output with the same bytes, or on the CPU.
    fn judge(
        &self,
        slot: &Slot,
        comparison: Comparison,
        expected: &Expected,
        passed: Option<&mut PassedOutputs>,
    ) -> Result<Tally> {
        let (gpu, output) = (self.loaded.gpu, slot.buffer());
        let (steps, key) = match expected {
            Expected::Host(node) => (steps::of_node(node), PassedOutputs::key(slot.arg, comparison.check, node)),
            Expected::Device(doubles) => (Some(steps::of_doubles(doubles.address())), None),
        };
        if let Some(steps) = steps
            && let Some(tally) = quick_check::tally(gpu, output, comparison, &steps)?
        {
            comparison.judge(&tally)?;
            return Ok(tally);
        }
        let kept = passed.zip(key);
        if let Some((passed, key)) = &kept
            && let Some(tally) = passed.find(gpu, key, output)?
        {
            return Ok(tally);
        }
        let tally = self.tally_on_cpu(slot, comparison, expected)?;
        comparison.judge(&tally)?;
        if let Some((passed, key)) = kept {
            passed.keep(gpu, key, output, tally)?;
        }
        Ok(tally)
    }

    /// Brings an output to the host piece by piece, and compares every element.
    fn tally_on_cpu(&self, slot: &Slot, comparison: Comparison, expected: &Expected) -> Result<Tally> {
        let gpu = self.loaded.gpu;
        let (mut staging, mut tally) = (gpu.staging.borrow_mut(), Tally::default());
        let width = comparison.element.bytes() as usize;
        let step = STAGING_BYTES / if matches!(expected, Expected::Host(_)) { width } else { 2 * width.max(8) };
        for start in (0..slot.arg.elements()).step_by(step) {
            let count = step.min((slot.arg.elements() - start) as usize);
            let (piece, rest) = staging.bytes()?.split_at_mut(count * width);
            slot.buffer().read(gpu, start * width as u64, piece)?;
            match expected {
                Expected::Host(node) => comparison.add(&mut tally, piece, |first, count| node.range(first, count)),
                Expected::Device(doubles) => {
                    doubles.read(gpu, 8 * start, &mut rest[..8 * count])?;
                    comparison.add(&mut tally, piece, |first, count| {
                        let mut numbers = vec![0.0; count];
                        encoding::decode(Element::F64, &rest[8 * (first - start) as usize..], &mut numbers);
                        numbers
                    });
                }
            }
        }
        Ok(tally)
    }
}

fn on_a_later_launch(outcome: Outcome) -> Outcome {
    let Outcome::Failed(failure) = outcome else { return outcome };
    let message = format!("the first launch was right, but in a later one {}", failure.message);
    Failure { message, ..failure }.hint("the code has a race, or keeps state from one launch to the next").failed()
}
