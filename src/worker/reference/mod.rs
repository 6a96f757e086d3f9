//! Computes a run's inputs, and the outputs that it should give. All of this works on the CPU;
//! `device` takes large random inputs, matrix products and comparisons to the GPU.
//!
//! A reference is a tree. A [`node::Node`] may hold a product or a sum, whose operands are nodes again. So `node`,
//! `aggregate`, `product` and `sums` define one recursive type together, and name each other.

pub mod aggregate;
pub mod builder;
pub mod compare;
pub mod elementwise;
pub mod encoding;
pub mod fill;
pub mod node;
pub mod product;
mod sums;
pub mod view;
