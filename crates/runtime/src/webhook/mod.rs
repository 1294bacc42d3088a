//! Admission and conversion webhooks: serving them, their certificate, and their registration.
//!
//! Every replica [serves](Listener::serve) and may renew the certificate. The replica that holds the program's
//! own Lease keeps the registration, through a [`Registrar`]. No manifest carries a `caBundle`.

mod configuration;
mod conversion;
mod credentials;
mod endpoint;
mod entry;
mod keep;
mod owner;
mod registrar;
mod renewal;
mod review;
mod routes;
mod server;

pub use conversion::Custody;
pub use credentials::{Certificates, Credentials};
pub use endpoint::{Endpoint, accepts_connections};
pub use entry::{Entry, Registration};
pub use keep::keep;
pub use owner::Owner;
pub use registrar::{Claim, Registrar};
pub use renewal::Lifetimes;
pub use review::{Admitted, Denial, Handler, Operation, Request};
pub use server::Listener;

#[cfg(test)]
mod tests;
