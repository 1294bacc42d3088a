//! `operator.openshift.io`: cluster-wide settings for machine configuration, and the older kind of mirror set.

mod boot_images;
mod content_source;
mod disruption;
mod machine_configuration;
#[cfg(feature = "schema")]
mod rules;

pub use boot_images::*;
pub use content_source::*;
pub use disruption::*;
pub use machine_configuration::*;
