//! The ways in which a workload is measured. Each adds its readings to the run's record.

pub mod rates;
pub mod sampler;
