//! Compares a large output with its reference on the GPU. That takes a millisecond, where two CPU cores need a second.
//!
//! The GPU only confirms outputs that pass, and gives the same figures as the CPU. Any other output goes to the CPU,
//! which says what is wrong with it.

use super::buffers::Guarded;
use super::open_gpu::OpenGpu;
use super::steps::{self, Step};
use crate::base::types::Element;
use crate::worker::error::Result;
use crate::worker::protocol::trace;
use crate::worker::reference::compare::{Comparison, PassedChunk, Tally};
use crate::worker::reference::encoding;
use crate::worker::reference::node::CHUNK;

/// A smaller output is quickly compared on the CPU.
const MIN_ELEMENTS: u64 = 1 << 18;
/// One launch does this many elements. So it stays within the time limit of a GPU that drives a display.
const PIECE: u64 = 1 << 24;

/// `None` if the CPU must compare this output.
pub fn tally(gpu: &OpenGpu, output: &Guarded, comparison: Comparison, steps: &[Step]) -> Result<Option<Tally>> {
    let elements = output.bytes() / comparison.element.bytes();
    if elements < MIN_ELEMENTS || comparison.element == Element::DoubleDouble || comparison.low_part != 0.0 {
        return Ok(None);
    }
    let rule = Guarded::of_words(gpu, &rule(comparison))?;
    let stored_steps = Guarded::of_words(gpu, &steps::words(steps))?;
    let results = Guarded::new(gpu, PIECE / CHUNK as u64 * size_of::<PassedChunk>() as u64)?;
    let mut tally = Tally::default();
    for first in (0..elements).step_by(PIECE as usize) {
        let end = elements.min(first + PIECE);
        let mut chunks = vec![PassedChunk::default(); (end - first).div_ceil(CHUNK as u64) as usize];
        results.set(gpu, 0)?;
        let args = [
            results.address(),
            output.address(),
            first,
            end,
            rule.address(),
            stored_steps.address(),
            steps.len() as u64,
        ];
        gpu.instruments.compare(&gpu.context, chunks.len(), args)?;
        results.read(gpu, 0, bytemuck::cast_slice_mut(&mut chunks))?;
        if chunks.iter().map(|chunk| chunk.elements).sum::<u64>() != end - first {
            return Ok(None);
        }
        chunks.iter().for_each(|chunk| tally.add_passed(chunk));
    }
    trace(format_args!("    the GPU confirmed `{}`", comparison.check.output));
    Ok(Some(tally))
}

/// As `Rule` of references.cu. An integer type has no fraction bits.
fn rule(comparison: Comparison) -> [u64; 7] {
    let Comparison { check, element, .. } = comparison;
    let is_signed = element.integer_range().is_some_and(|(least, _)| least < 0.0);
    let format = encoding::float_format(element).unwrap_or_default();
    let [greatest, atol, rtol] = [format.greatest, check.atol, check.rtol].map(f64::to_bits);
    [element.bytes(), is_signed.into(), format.fraction_bits, format.bias, greatest, atol, rtol]
}
