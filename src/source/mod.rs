//! A site's files, read into checked types: its settings, its entries and its kernel configurations.

pub mod content;
pub mod kernels;
mod open;
pub mod project;
