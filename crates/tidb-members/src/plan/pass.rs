//! What every decision of one pass can see.

use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use windlass_api::tidb::TidbClusterSpec;
use windlass_runtime::{Object, Patch, Timestamp, parse_duration};
use windlass_tidb_children::{Component, Names, Wanted};

use crate::{
    Action, Call, Settings,
    observe::{Observed, Servers},
    view::Cluster,
};

pub(super) struct Pass<'a> {
    pub observed: &'a Observed,
    pub cluster: &'a Object<Cluster>,
    pub spec: &'a TidbClusterSpec,
    pub servers: &'a Servers,
    pub names: Names<'a>,
    /// `None` if the spec is invalid. Only status and drains are then looked after.
    pub wanted: Option<&'a Wanted<'a>>,
    pub settings: &'a Settings,
    pub now: Timestamp,
}

impl<'a> Pass<'a> {
    pub fn new(
        observed: &'a Observed,
        wanted: Option<&'a Wanted<'a>>,
        settings: &'a Settings,
        now: Timestamp,
    ) -> Self {
        let cluster = &*observed.cluster;
        let (spec, servers) = (&cluster.spec, &observed.servers);
        Self { observed, cluster, spec, servers, names: cluster.names(), wanted, settings, now }
    }

    /// Whether the components are to be brought to what the spec says.
    pub fn manages(&self) -> bool {
        self.wanted.is_some() && self.spec.paused != Some(true)
    }

    /// The reason of a wait for PD's answer.
    pub fn unreachable(&self) -> &'static str {
        if self.names.is_dm() { "DMMasterUnreachable" } else { "PDUnreachable" }
    }

    /// Says that PD is silent, to end a sentence.
    pub fn while_silent(&self) -> String {
        format!("while {} does not answer", self.names.coordinator())
    }

    pub fn is_set(&self, annotation: &str) -> bool {
        self.cluster.annotation(annotation) == Some("true")
    }

    /// The time as Kubernetes stores it, in whole seconds.
    pub fn time(&self) -> Time {
        Time(Timestamp::from_second(self.now.as_second()).unwrap_or(self.now))
    }

    pub fn stamp(&self, patch: Patch, annotation: &str) -> Patch {
        patch.annotate(annotation, self.time().0.to_string())
    }

    /// False if there is no time to count from.
    pub fn has_passed(&self, since: impl Into<Option<Timestamp>>, period: Duration) -> bool {
        since.into().is_some_and(|since| self.age(since) >= period)
    }

    pub fn age(&self, since: Timestamp) -> Duration {
        self.now.duration_since(since).try_into().unwrap_or_default()
    }

    /// A call to the PD that answered in this pass.
    pub fn ask_pd(&self, component: Component, action: Action) -> Call {
        let url = self.servers.pd.as_ref().map_or_else(|| self.names.pd_url(), |pd| pd.url.clone());
        Call { cluster: self.cluster.key().clone(), component, url, action }
    }

    pub fn ask_member(&self, component: Component, ordinal: u32, action: Action) -> Call {
        Call {
            cluster: self.cluster.key().clone(),
            component,
            url: self.names.server_url(component, ordinal),
            action,
        }
    }
}

/// A duration from the spec.
pub(super) fn duration_or(text: Option<&String>, default: Duration) -> Duration {
    text.and_then(|text| parse_duration(text).ok()).unwrap_or(default)
}

pub(super) const fn minutes(count: u64) -> Duration {
    Duration::from_secs(60 * count)
}
