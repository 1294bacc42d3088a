//! `operator.karmada.io/v1alpha1`: a Karmada control plane.
//!
//! ```
//! use windlass_api::karmada::{Karmada, KarmadaSpec};
//!
//! let karmada = Karmada::new("fleet", KarmadaSpec { suspend: Some(true), ..Default::default() });
//!
//! assert_eq!(serde_json::to_string(&karmada.spec).unwrap(), r#"{"suspend":true}"#);
//! ```

mod components;
mod resource;

pub use components::*;
pub use resource::*;
