//! From the runs that entries name (`plan`), by way of their `records`, to figures and verdicts (`resolve`).

pub mod plan;
pub mod records;
pub mod resolve;
