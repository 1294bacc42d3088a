//! Proof that the kubelet works after a change.
//!
//! That we still run proves nothing, since a container outlives its kubelet, and the Node's `Ready` may be from
//! before the change. So we wait for the kubelet to renew its Lease while every other sign stays good. One that
//! crashes in a loop may renew once in each life, so it takes two renewals from one run of its unit.

use std::time::Duration;

use http::Uri;
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use jiff::Timestamp;
use windlass_runtime::Object;

use super::{Cluster, Node};
use crate::change::Intent;
use crate::disruption::{CONTAINER_RUNTIMES, KUBELET};
use crate::error::Result;
use crate::host::{Boot, Host};

/// A kubelet gives a silent container runtime 30 s, and reports on itself every 10 s.
const RUNTIME_NOTICE: Duration = Duration::from_secs(50);
const RENEWALS: u32 = 2;
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq)]
pub enum Health {
    Proven,
    /// Says what is missing.
    Unproven(String),
    /// Waiting will not help.
    Hopeless(String),
}

/// A run of passes that saw nothing wrong.
#[derive(Clone)]
pub struct Streak {
    since: Timestamp,
    /// systemd's ID for this run of the kubelet.
    invocation: String,
    heartbeat: Option<Timestamp>,
    renewals: u32,
}

pub enum Signs {
    Bad(String),
    Good { heartbeat: Option<Timestamp>, invocation: String },
}

impl Signs {
    pub fn gather(
        host: &Host,
        cluster: &dyn Cluster,
        node: &Object<Node>,
        intent: &Intent,
        boot: &Boot,
    ) -> Result<Self> {
        if let Err(cause) = cluster.kubelet_healthz() {
            return Ok(Self::Bad(format!("the kubelet's health check fails: {cause}")));
        }
        for service in intent.disruption.services() {
            // One that is `activating` after its restart has returned is crashing in a loop.
            let state = host.unit_property(service, "ActiveState")?;
            if matches!(state.as_str(), "failed" | "activating")
                && host.unit_property(service, "LoadState")? == "loaded"
            {
                return Ok(Self::Bad(format!("{service} does not stay up")));
            }
        }
        if !node.is_ready_in_boot(&boot.id) {
            return Ok(Self::Bad("the kubelet does not report the Node as Ready".into()));
        }
        Ok(match cluster.heartbeat(node.name()) {
            Ok(heartbeat) => {
                Self::Good { heartbeat, invocation: host.unit_property(KUBELET, "InvocationID")? }
            }
            Err(error) => Self::Bad(format!("the kubelet's Lease cannot be read: {error}")),
        })
    }

    pub fn judge(self, streak: Option<Streak>, intent: &Intent, now: Timestamp) -> (Health, Option<Streak>) {
        let (heartbeat, invocation) = match self {
            Self::Bad(sign) => return (Health::Unproven(sign), None),
            Self::Good { heartbeat, invocation } => (heartbeat, invocation),
        };
        let mut streak = streak
            .filter(|streak| streak.since <= now && streak.invocation == invocation)
            .unwrap_or(Streak { since: now, invocation, heartbeat, renewals: 0 });
        // Any change will do. Comparing its time with ours would trust two clocks.
        if heartbeat.is_some() && heartbeat != streak.heartbeat {
            (streak.heartbeat, streak.renewals) = (heartbeat, streak.renewals + 1);
        }
        let touches_runtime =
            intent.disruption.services().any(|service| CONTAINER_RUNTIMES.contains(&service));
        let health = if streak.renewals < RENEWALS {
            Health::Unproven("the kubelet has not renewed its Lease twice without a restart".into())
        } else if touches_runtime && now < streak.since + RUNTIME_NOTICE.min(intent.timeout() / 2) {
            Health::Unproven("the kubelet has not had time to notice a broken container runtime".into())
        } else {
            Health::Proven
        };
        (health, Some(streak))
    }
}

/// The kubelet's health endpoint, unless the check is switched off.
#[derive(Clone)]
pub struct Healthz(pub Option<Uri>);

impl Healthz {
    pub async fn probe(&self) -> Result<(), String> {
        let Some(endpoint) = &self.0 else { return Ok(()) };
        let client = Client::builder(TokioExecutor::new()).build_http::<String>();
        match tokio::time::timeout(PROBE_TIMEOUT, client.get(endpoint.clone())).await {
            Ok(Ok(response)) if response.status().is_success() => Ok(()),
            Ok(Ok(response)) => Err(format!("{endpoint} answers {}", response.status())),
            _ => Err(format!("{endpoint} does not answer")),
        }
    }
}
