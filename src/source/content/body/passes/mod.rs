//! Each pass checks or changes the list of items for one purpose. `reader` gives their order.

pub mod autolinks;
pub mod fences;
pub mod footnotes;
pub mod gaps;
pub mod headings;
pub mod hidden;
pub mod images;
pub mod summary;
pub mod tables;
pub mod tags;
pub mod typed;
