//! `operator.openshift.io/v1`: cluster-wide settings for machine configuration.

mod boot_images;
mod disruption;
mod machine_configuration;
#[cfg(feature = "schema")]
mod rules;

pub use boot_images::*;
pub use disruption::*;
pub use machine_configuration::*;
