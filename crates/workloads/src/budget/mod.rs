//! PodUnavailableBudget.
//!
//! The controller counts the available pods and publishes an allowance. Whoever disrupts a pod first takes one from
//! it and leaves a reservation, by the rules of the [`ledger`]. Both write the status conditionally, so neither
//! loses what the other did.

mod admission;
mod controller;
pub(crate) mod finder;
mod guard;
pub mod ledger;
mod plan;
mod reservations;
mod scope;
mod update;

pub use admission::{Admission, overlaps};
pub use controller::start;
pub use plan::{Observed, plan};
pub use scope::{Members, Scope};
pub use update::disruption_by_update;
