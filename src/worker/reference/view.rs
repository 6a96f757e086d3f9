//! Index arithmetic: where an element of a transposed or broadcast tensor lies in the stored one.

use crate::model::shapes;

/// Splits indexes into a row and a column. It divides only when the row changes.
pub struct Splitter {
    columns: u64,
    row: u64,
    row_start: u64,
}

impl Splitter {
    pub fn new(columns: u64) -> Self {
        Self { columns, row: 0, row_start: 0 }
    }

    #[inline(always)]
    pub fn split(&mut self, index: u64) -> (u64, u64) {
        if index.wrapping_sub(self.row_start) >= self.columns {
            self.row = index / self.columns;
            self.row_start = self.row * self.columns;
        }
        (self.row, index - self.row_start)
    }
}

/// A tensor that shows another's elements in new places.
#[derive(Clone, Debug, Hash)]
pub struct View {
    /// For each dimension, outermost first: its size, and how far one step along it moves in the stored tensor.
    pub axes: Vec<(u64, u64)>,
}

impl View {
    fn plain(stored: &[u64]) -> Self {
        let axis = |at: usize| (stored[at], shapes::elements(&stored[at + 1..]));
        Self { axes: (0..stored.len()).map(axis).collect() }
    }

    /// Swaps the last two dimensions.
    pub fn transposed(stored: &[u64]) -> Self {
        let mut view = Self::plain(stored);
        view.axes.swap(stored.len() - 2, stored.len() - 1);
        view
    }

    pub fn broadcast(stored: &[u64], shown: &[u64]) -> Self {
        let mut axes: Vec<(u64, u64)> = shown.iter().map(|&size| (size, 0)).collect();
        for (axis, (size, step)) in axes.iter_mut().rev().zip(Self::plain(stored).axes.into_iter().rev()) {
            if size > 1 {
                axis.1 = step;
            }
        }
        Self { axes }
    }

    pub fn stored_indexes(&self, indexes: &[u64]) -> Vec<u64> {
        let (&(columns, column_step), outer) = self.axes.split_last().expect("a tensor has a dimension");
        let mut splitter = Splitter::new(columns);
        let (mut known_row, mut row_start) = (0, 0);
        let stored_index = |&index: &u64| {
            let (row, column) = splitter.split(index);
            if row != known_row {
                (known_row, row_start) = (row, start_of_row(outer, row));
            }
            row_start + column * column_step
        };
        indexes.iter().map(stored_index).collect()
    }
}

fn start_of_row(outer_axes: &[(u64, u64)], mut row: u64) -> u64 {
    let mut start = 0;
    for &(size, step) in outer_axes.iter().rev() {
        start += row % size * step;
        row /= size;
    }
    start
}
