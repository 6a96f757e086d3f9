//! What every other module uses: diagnostics, YAML, expressions, units, number types, paths and text tables.

pub mod diag;
pub mod expr;
pub mod paths;
pub mod table;
pub mod types;
pub mod units;
pub mod yaml;
