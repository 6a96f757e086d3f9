//! The opened GPU, the runs' buffers on it, and glossgen's own kernels, which are called instruments.

pub mod buffers;
pub mod instruments;
pub mod open_gpu;
pub mod products;
pub mod quick_check;
mod random_fill;
pub mod steps;
