//! The parts of a reference that depend on whole buffers: matrix products and sums. They give the same bits with any
//! number of threads.

use std::sync::OnceLock;
use std::time::Instant;

use rayon::ThreadPool;
use rayon::prelude::*;

use super::node::{CHUNK, Node, Shape};
use crate::cuda::host::{Factor, add_product};
use crate::model::outcome::Failure;
use crate::worker::fault::Result;
use crate::worker::protocol::trace;

/// The most operations that one product may take: a little over 16,384 cubed, twice.
const MOST_OPERATIONS: f64 = 1e13;
/// How much of the inner dimension a thread makes and multiplies at once.
const DEPTH: usize = 256;
/// The terms that one thread sums.
const STRETCH: u64 = 1 << 18;

#[derive(Debug)]
pub enum Operation {
    /// The factors, and the rows, depth and columns.
    Product([Node; 2], [usize; 3]),
    /// The terms, and their number.
    Sum(Node, u64),
}

/// An operation, which the first thread that needs it computes.
pub struct Whole {
    operation: Operation,
    result: OnceLock<Result<Computed>>,
}

struct Computed {
    /// A product's square tiles, row by row, each of them row-major; or a sum's high and low part.
    tiles: Vec<Vec<f64>>,
    seconds: f64,
}

impl std::fmt::Debug for Whole {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.operation.fmt(f)
    }
}

impl Whole {
    pub fn new(operation: Operation) -> Self {
        Self { operation, result: OnceLock::new() }
    }

    pub fn operands(&self) -> &[Node] {
        match &self.operation {
            Operation::Product(factors, _) => factors,
            Operation::Sum(terms, _) => std::slice::from_ref(terms),
        }
    }

    /// A sum has none.
    pub fn shape(&self) -> Option<Shape> {
        let Operation::Product(_, [rows, _, columns]) = self.operation else { return None };
        Some(Shape { rows: rows as u64, columns: columns as u64 })
    }

    pub fn bytes(&self) -> u64 {
        self.shape().map_or(0, |shape| shape.lanes().saturating_mul(8))
    }

    pub fn operations(&self) -> f64 {
        match self.operation {
            Operation::Product(_, sides) => 2.0 * sides.map(|side| side as f64).iter().product::<f64>(),
            Operation::Sum(_, terms) => terms as f64,
        }
    }

    /// Computes it on the pool's threads, or waits for the thread that is doing so, and gives the time that it took.
    /// The wholes among its operands must be computed, and the caller must be no thread of a pool.
    pub fn compute(&self, pool: Option<&ThreadPool>) -> Result<f64> {
        let result = self.result.get_or_init(|| {
            if self.operations() > MOST_OPERATIONS {
                let message = format!("the reference takes more than the limit of {MOST_OPERATIONS:e} operations");
                return Err(Failure::new(message).hint("use a reference kernel").key(&["check"]).failed());
            }
            let started = Instant::now();
            let work = || match &self.operation {
                Operation::Product(factors, sides) => product(factors, *sides),
                Operation::Sum(terms, count) => Some(vec![sum(terms, *count).to_vec()]),
            };
            let tiles = pool.map_or_else(work, |pool| pool.install(work));
            let tiles =
                tiles.ok_or_else(|| Failure::new("the host has too little memory for the reference").unchecked())?;
            let seconds = started.elapsed().as_secs_f64();
            trace(format_args!("computed a reference of {:.1e} operations in {seconds:.2} s", self.operations()));
            Ok(Computed { tiles, seconds })
        });
        result.as_ref().map(|computed| computed.seconds).map_err(Clone::clone)
    }

    fn tiles(&self) -> &[Vec<f64>] {
        self.result.get().and_then(|result| result.as_ref().ok()).map_or(&[], |computed| &computed.tiles)
    }

    /// What a sum has beyond the double that [`Self::at`] gives.
    pub fn low_part(&self) -> f64 {
        self.tiles().first().filter(|_| self.shape().is_none()).map_or(0.0, |parts| parts[1])
    }

    pub fn at(&self, indexes: &[u64]) -> Vec<f64> {
        let tiles = self.tiles();
        let (Operation::Product(_, [rows, _, columns]), false) = (&self.operation, tiles.is_empty()) else {
            return vec![tiles.first().map_or(f64::NAN, |parts| parts[0]); indexes.len()];
        };
        let side = tile_side(*rows, *columns);
        let (shift, across) = (side.ilog2(), columns.div_ceil(side));
        let value = |&index: &u64| {
            let (row, column) = (index as usize / columns, index as usize % columns);
            let width = side.min(columns - (column >> shift << shift));
            let within = (row & (side - 1)) * width + (column & (side - 1));
            if row < *rows { tiles[(row >> shift) * across + (column >> shift)][within] } else { f64::NAN }
        };
        indexes.iter().map(value).collect()
    }
}

/// A power of two. Large tiles make each number of the factors less often; small ones give every thread some.
fn tile_side(rows: usize, columns: usize) -> usize {
    [1024, 512, 256].into_iter().find(|side| rows.div_ceil(*side) * columns.div_ceil(*side) >= 64).unwrap_or(128)
}

fn product([a, b]: &[Node; 2], [rows, depth, columns]: [usize; 3]) -> Option<Vec<Vec<f64>>> {
    let side = tile_side(rows, columns);
    let across = columns.div_ceil(side);
    let tile = |number: usize| {
        let (top, left) = (number / across * side, number % across * side);
        let (height, width) = (side.min(rows - top), side.min(columns - left));
        let mut tile = Vec::new();
        tile.try_reserve_exact(height * width).ok()?;
        tile.resize(height * width, 0.0);
        let (mut a_panel, mut b_panel) = (Vec::new(), Vec::new());
        for start in (0..depth).step_by(DEPTH) {
            let length = DEPTH.min(depth - start);
            let a = panel(a, [rows, depth], [top, start], [height, length], &mut a_panel);
            let b = panel(b, [depth, columns], [start, left], [length, width], &mut b_panel);
            add_product(&mut tile, a, b, [height, length, width]);
        }
        Some(tile)
    };
    (0..rows.div_ceil(side) * across).into_par_iter().with_max_len(1).map(tile).collect()
}

/// Makes the part of a matrix of shape `whole` that has this corner and size.
fn panel<'a>(
    of: &Node,
    whole: [usize; 2],
    corner: [usize; 2],
    size: [usize; 2],
    numbers: &'a mut Vec<f64>,
) -> Factor<'a> {
    let (of, by_columns) = if let Node::Transpose(stored, _) = of { (&**stored, true) } else { (of, false) };
    let (outer, inner) = if by_columns { (1, 0) } else { (0, 1) };
    numbers.clear();
    for line in corner[outer]..corner[outer] + size[outer] {
        numbers.extend(of.from((line * whole[inner] + corner[inner]) as u64, size[inner]));
    }
    Factor { numbers, by_columns }
}

/// Adds to a high part, and keeps what rounding loses in a low part (Knuth's two-sum).
fn add([high, low]: [f64; 2], term: f64) -> [f64; 2] {
    let sum = high + term;
    let taken = sum - high;
    [sum, low + ((high - (sum - taken)) + (term - taken))]
}

fn sum(terms: &Node, count: u64) -> [f64; 2] {
    let stretch = |number: u64| {
        let end = count.min((number + 1) * STRETCH);
        let chunks = (number * STRETCH..end).step_by(CHUNK);
        chunks.flat_map(|first| terms.from(first, CHUNK.min((end - first) as usize))).fold([0.0; 2], add)
    };
    let stretches: Vec<_> = (0..count.div_ceil(STRETCH)).into_par_iter().map(stretch).collect();
    let [high, low] = stretches.into_iter().flatten().fold([0.0; 2], add);
    add([high, 0.0], low)
}

#[cfg(test)]
mod tests {
    use super::super::node::tests::{input, node};
    use super::*;

    #[test]
    fn a_product_of_ragged_tiles_matches_the_plain_loops() {
        let (rows, depth, columns) = (130, 260, 131);
        let args = [input("a", "half", &[rows, depth], ""), input("b", "float", &[columns, depth], "")];
        let [a, b] = ["a", "b"].map(|name| node(name, &args, false));
        let (straight, turned) = ("matmul(a, transpose(b))", "transpose(matmul(b, 1 * transpose(a)))");
        for product in [straight, turned].map(|text| node(text, &args, false)) {
            for (row, column) in [(0, 0), (0, 130), (127, 128), (128, 127), (129, 130)] {
                let (a, b) = (a.from(row * depth, 260), b.from(column * depth, 260));
                let plain: f64 = a.iter().zip(b).map(|(a, b)| a * b).sum();
                assert!((product.from(row * columns + column, 1)[0] - plain).abs() < 1e-12, "{row} {column}");
            }
            assert!(product.from(rows * columns, 1)[0].is_nan());
        }
    }

    #[test]
    fn products_nest() {
        let args = [input("a", "float", &[2, 2], "i + 1")];
        assert_eq!(node("matmul(matmul(a, a), a) - a", &args, false).from(0, 4), [36.0, 52.0, 78.0, 114.0]);
    }

    #[test]
    fn a_sum_keeps_what_doubles_lose() {
        let args = [input("x", "double", &[STRETCH + 2], "if(i == 0, 1, 1 / 2^80)")];
        let Node::Whole(sum) = node("sum(x)", &args, false) else { panic!("a sum is a whole") };
        assert_eq!((sum.at(&[0, 9]), sum.low_part()), (vec![1.0; 2], (STRETCH + 1) as f64 / 2f64.powi(80)));
    }

    #[test]
    fn a_product_past_the_limit_is_refused_at_once() {
        let whole = Whole::new(Operation::Product([Node::Index, Node::Index], [1 << 16; 3]));
        assert!(format!("{:?}", whole.compute(None)).contains("more than the limit"));
    }
}
