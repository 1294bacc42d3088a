//! Takes upstream's webhooks over, and gives them back.
//!
//! They fail closed, so at each moment the registered ones must have someone answering: the new side is registered
//! before the old is removed. What was asked, what was saved and how it went are annotations on upstream's
//! configurations, so any replica can go on from any write.

pub mod commands;
mod keeper;
pub mod plan;
mod survey;
pub mod upstream;

pub(crate) use keeper::{UNREGISTERED, start};
pub(crate) use survey::Usage;
