//! What the workloads have in common in making, ordering, stopping and looking after pods.

pub mod actions;
pub mod adoption;
pub mod allowance;
pub mod conditions;
pub mod draft;
pub mod lifecycle;
pub mod order;
pub mod placement;
