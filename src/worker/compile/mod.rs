//! Compiles a run's CUDA source, and reads what the compiler made of it. None of this needs a GPU.

pub mod build;
pub mod cache;
pub mod log;
pub mod signature;
