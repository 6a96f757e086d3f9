//! The numbers that go into a run, and those that should come out. All of this works on the CPU.

pub mod compare;
pub mod fill;
pub mod lanes;
pub mod node;
pub mod whole;
