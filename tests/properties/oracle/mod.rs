//! A second reading of the semantics, which shares no code with the product.
//!
//! It is written to be plainly right. Nothing here may call `wfcheck`: a fault that both
//! sides shared would go unseen.

pub mod ast;
pub mod clash;
pub mod duty;
pub mod enumerate;
pub mod eval;
pub mod firing;
pub mod force;
pub mod game;
pub mod generate;
pub mod machine;
pub mod memory;
pub mod moment;
pub mod parts;
pub mod player;
pub mod print;
pub mod priority;
pub mod shrink;
pub mod situations;
pub mod step;
pub mod trace;
