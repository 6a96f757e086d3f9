//! The large matrix products of references, on the GPU. Its FP64 units are faster than a CPU's on every model.

use super::buffers::Guarded;
use super::open_gpu::OpenGpu;
use super::steps;
use crate::base::types::Element;
use crate::worker::error::Result;
use crate::worker::reference::elementwise::zeros;
use crate::worker::reference::node::Node;
use crate::worker::reference::product::Product;

/// What [`Product::tiles`] gives, with the same bits as a CPU that has fused multiply-add. `None` if memory is short.
pub fn tiles(gpu: &OpenGpu, product: &Product) -> Result<Option<Vec<Vec<f64>>>> {
    let &Product { matrices, rows, depth, columns, .. } = product;
    let counts = [matrices * rows * depth, matrices * depth * columns].map(|count| count as u64);
    if 8 * (counts[0] + counts[1]) > gpu.context.free_bytes()? / 2 {
        return Ok(product.tiles());
    }
    let factor = |which: usize| doubles(gpu, counts[which], &product.factors[which]);
    let (a, b) = (factor(0)?, factor(1)?);
    let result = Guarded::new(gpu, 8 * product.tile_side().pow(2) as u64)?;
    let mut tiles = Vec::new();
    // One launch for each tile also stays within the time limit of a GPU that drives a display.
    for number in 0..product.tile_count() {
        let tile = product.tile(number);
        let Some(mut numbers) = zeros(tile.height * tile.width) else { return Ok(None) };
        let a_corner = a.address() + 8 * ((tile.matrix * rows + tile.top) * depth) as u64;
        let b_corner = b.address() + 8 * (tile.matrix * depth * columns + tile.left) as u64;
        let sizes = [tile.height, tile.width, depth, columns].map(|size| size as u64);
        gpu.instruments.multiply(&gpu.context, [result.address(), a_corner, b_corner], sizes)?;
        result.read(gpu, 0, bytemuck::cast_slice_mut(&mut numbers))?;
        tiles.push(numbers);
    }
    Ok(Some(tiles))
}

/// A factor's numbers. The GPU makes them itself if it can.
fn doubles(gpu: &OpenGpu, count: u64, factor: &Node) -> Result<Guarded> {
    let Some(steps) = steps::of_node(factor) else { return Guarded::of_values(gpu, count, Element::F64, factor) };
    let (buffer, stored_steps) = (Guarded::new(gpu, 8 * count)?, Guarded::of_words(gpu, &steps::words(&steps))?);
    gpu.instruments.evaluate(&gpu.context, [buffer.address(), count, stored_steps.address(), steps.len() as u64])?;
    // The steps are freed on return.
    gpu.context.wait()?;
    Ok(buffer)
}
