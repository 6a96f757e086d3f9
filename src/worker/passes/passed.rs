//! Outputs that the CPU has found right, and that stay on the GPU for later runs with the same check.
//!
//! The runs of a sweep often give the very same bits. The GPU compares two buffers byte for byte in a millisecond, where
//! the CPU would need a second to work out the reference again. Equal bytes have equal errors, so nothing is lost.

use std::collections::HashMap;

use crate::model::spec::{Arg, Check};
use crate::worker::device::buffers::{Guarded, Input};
use crate::worker::device::open_gpu::OpenGpu;
use crate::worker::error::Result;
use crate::worker::key::Key;
use crate::worker::reference::compare::Tally;
use crate::worker::reference::node::Node;

/// A smaller output is quickly checked on the CPU.
const MIN_ELEMENTS: u64 = 1 << 18;

#[derive(Default)]
pub struct PassedOutputs {
    /// For each check, the last output that passed it.
    outputs: HashMap<Key, Passed>,
    /// The keys that the current run shares with later runs.
    pub needed_later: Vec<Key>,
}

struct Passed {
    output: Input,
    tally: Tally,
}

impl PassedOutputs {
    /// Covers all that decides the result of a check, except the output's bytes.
    pub fn key(output: &Arg, check: &Check, reference: &Node) -> Option<Key> {
        let Check { atol, rtol, overflow_expected, .. } = check;
        let is_worth_keeping = output.elements() >= MIN_ELEMENTS && !matches!(reference, Node::Number(_));
        let rule = (atol.to_bits(), rtol.to_bits(), overflow_expected);
        is_worth_keeping.then(|| Key::of(("output", output.elements(), output.ty.element, rule, reference)))
    }

    pub fn retain(&mut self, wanted: impl Fn(&Key) -> bool) {
        self.outputs.retain(|key, _| wanted(key));
    }

    /// What the check found in an earlier output with the same bytes.
    pub fn find(&self, gpu: &OpenGpu, key: &Key, output: &Guarded) -> Result<Option<Tally>> {
        let Some(passed) = self.outputs.get(key) else { return Ok(None) };
        let Some(kept) = passed.output.if_unchanged(gpu)? else { return Ok(None) };
        Ok(kept.has_same_bytes(gpu, output)?.then_some(passed.tally))
    }

    /// Keeps a copy, if a later run has this check and the GPU has plenty of room.
    pub fn keep(&mut self, gpu: &OpenGpu, key: Key, output: &Guarded, tally: Tally) -> Result<()> {
        self.outputs.remove(&key);
        if self.needed_later.contains(&key) && output.bytes() <= gpu.context.free_bytes()? / 8 {
            self.outputs.insert(key, Passed { output: Input::new(gpu, output.copy(gpu)?)?, tally });
        }
        Ok(())
    }
}
