//! The kinds of code that a run can be.

pub mod workload;
