//! What the webhooks decide about our kinds.

pub mod convert;
pub mod defaults;
pub mod rules;
