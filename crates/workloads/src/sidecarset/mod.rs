//! SidecarSets: containers that a webhook adds to new pods, and that a controller then updates in place.
//!
//! A pod says in its annotations which version of each SidecarSet it has, in upstream's form. Versions are told apart
//! only by the hashes stored there and on the SidecarSet, so either controller can take over from the other.

mod admission;
mod annotations;
mod caches;
mod clashes;
mod controller;
mod defaults;
mod expression;
mod history;
mod hot;
mod inject;
mod joiners;
mod json;
mod member;
mod plan;
mod resources;
mod rollout;
mod rules;
mod sharing;
mod stamps;
mod update;
mod view;
mod whitelist;

pub use admission::{Admission, Reach};
pub use caches::Caches;
pub use clashes::check_among;
pub use controller::start;
pub use defaults::default;
pub use expression::Expression;
pub use inject::{Source, inject};
pub use plan::{Observed, plan};
pub use rules::check;
pub use stamps::are_replaced;
pub use view::SidecarSet;
pub use whitelist::check_whitelist;
