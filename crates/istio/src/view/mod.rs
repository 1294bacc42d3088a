//! What is kept in memory of resources, of their objects, and of proxies.

mod child;
mod proxy;
mod resource;

pub use child::{Autoscaler, Child, Hook};
pub use proxy::Proxy;
pub use resource::{Peer, Resource};
