//! `config.openshift.io/v1`: where nodes pull images from, and the settings that other kinds embed.

mod dns;
mod image;
mod infrastructure;
mod mirrors;
mod platform_spec;
mod platform_status;
mod tls;

pub use dns::*;
pub use image::*;
pub use infrastructure::*;
pub use mirrors::*;
pub use platform_spec::*;
pub use platform_status::*;
pub use tls::*;
