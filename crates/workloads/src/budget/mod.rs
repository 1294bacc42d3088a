//! PodUnavailableBudget.

pub mod ledger;
