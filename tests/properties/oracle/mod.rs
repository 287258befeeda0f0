//! A second reading of the semantics, which shares no code with the product.
//!
//! It is written to be plainly right, not fast. Nothing here may call `wfcheck`: a fault that both
//! sides shared would go unseen.

pub mod ast;
pub mod clash;
pub mod enumerate;
pub mod eval;
pub mod generate;
pub mod print;
pub mod shrink;
pub mod trace;
