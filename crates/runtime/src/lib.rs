//! What every Windlass controller runs on. It knows no controller.
//!
//! A binary is a [`Program`]: flags, CRDs, and a `start` that opens [`Cache`]s and hands
//! [`Controller`]s to the [`Runtime`]. A controller **observes**, then **plans** as a pure function,
//! and the runtime **applies** the [`Plan`]. Controllers hold no client that can write, so the
//! leadership fence and `--dry-run` cover every effect.
//!
//! ```no_run
//! use std::{convert::Infallible, sync::Arc};
//!
//! use k8s_openapi::api::core::v1::ConfigMap;
//! use windlass_runtime::{Controller, Object, Patch, Plan, Program, Runtime, Timestamp, View};
//!
//! /// All that is kept in memory of each ConfigMap.
//! #[derive(PartialEq, serde::Deserialize)]
//! struct Settings {
//!     immutable: Option<bool>,
//! }
//!
//! impl View for Settings {
//!     type Of = ConfigMap;
//! }
//!
//! #[derive(clap::Args)]
//! struct Freezer {}
//!
//! impl Controller for Freezer {
//!     const NAME: &str = "freezer";
//!     type Subject = Settings;
//!     type Observed = Arc<Object<Settings>>;
//!     type Call = Infallible;
//!     type Error = Infallible;
//!
//!     async fn observe(&self, settings: Arc<Object<Settings>>) -> Result<Self::Observed, Infallible> {
//!         Ok(settings)
//!     }
//!
//!     fn plan(&self, settings: &Self::Observed, _now: Timestamp) -> Plan {
//!         let mut plan = Plan::new();
//!         if settings.immutable != Some(true) {
//!             plan.write(Patch::new(settings).set(&["immutable"], true));
//!         }
//!         plan
//!     }
//!
//!     async fn call(&self, call: &Infallible) -> Result<(), Infallible> {
//!         match *call {}
//!     }
//! }
//!
//! impl Program for Freezer {
//!     const NAME: &str = "freezer";
//!     const ABOUT: &str = "Makes ConfigMaps immutable";
//!
//!     fn start(self, runtime: &Runtime) -> anyhow::Result<()> {
//!         runtime.run(&runtime.watch::<Settings>().selected().start(), self);
//!         Ok(())
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     windlass_runtime::main::<Freezer>()
//! }
//! ```

mod allocator;
mod apply;
mod background;
mod cache;
mod canonical;
pub mod certificates;
mod client;
pub mod condition;
mod contents;
mod controller;
pub mod cron;
mod discovered;
mod dns;
mod download;
mod election;
mod flags;
mod forecast;
pub mod grpc;
mod install;
mod object;
mod plan;
mod preview;
mod program;
pub mod quantity;
mod queue;
mod remote;
mod runtime;
mod seat;
mod selector;
mod symbol;
mod telemetry;
pub mod webhook;
mod worker;
mod writer;
pub mod yaml;

pub use background::{Attempt, Job, Jobs};
pub use cache::{Cache, Change, Index, OnDemand, Reader, Sketch, Watch};
pub use canonical::{Digest, canonical};
pub use client::{ApiError, connect};
pub use contents::{ConfigData, Secret};
pub use controller::Controller;
pub use dns::{is_dns_label, is_dns_subdomain};
pub use download::{Download, http_url};
pub use election::{Lock, LockKind, Standing, Timings};
pub use flags::{LeaseNamespace, UpstreamFlags, parse_duration, parse_period};
pub use forecast::{Action, Effect, Forecast, Verdict, field_path};
pub use jiff::{SignedDuration, Timestamp};
pub use kube;
pub use object::{Annotated, Key, Kind, Object, ObjectRef, Undecodable, View};
pub use plan::{Deletion, Event, Patch, Plan, Step, Wait, WaitedOn, Write, merge_strategically};
pub use preview::{Preview, Submission, Understudy};
pub use program::{Program, main, main_without_controllers};
pub use prometheus_client;
pub use queue::Queue;
pub use remote::{Access, AccessError};
pub use runtime::Runtime;
pub use seat::outside;
pub use selector::{Labels, Selector, SelectorError};
pub use symbol::{Interner, Symbol};
pub use telemetry::{health::Readiness, logs::LogLevels};
pub use writer::Writer;
