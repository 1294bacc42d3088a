//! Refuses upgrades that Kubernetes, etcd or Karmada do not support.

use windlass_runtime::Wait;

use super::{
    Pass,
    member::{Member, find},
};
use crate::{
    component::Component,
    names::option::ALLOW_VERSION_SKEW,
    version::{Minor, tag_of},
};

/// While an upgrade is refused no image changes, and no CRD: half of one is worse than none.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Upgrade {
    Allowed,
    Refused,
}

impl Pass<'_> {
    pub(super) fn skew(&mut self, members: &[Member]) -> Upgrade {
        let is_checked = self.observed.resource.has_been_ready() && !self.instance.has(ALLOW_VERSION_SKEW);
        let Some(fault) =
            members.iter().find_map(bad_step).or_else(|| bad_pairing(members)).filter(|_| is_checked)
        else {
            return Upgrade::Allowed;
        };
        self.report.hold(Wait::new(
            "VersionSkew",
            format!("{fault}; change the tag, or annotate with {ALLOW_VERSION_SKEW}=true"),
        ));
        Upgrade::Refused
    }
}

fn wanted(member: &Member) -> Option<Minor> {
    Minor::of(tag_of(member.wanted.image()))
}

fn bad_step(member: &Member) -> Option<String> {
    let live = member.live.filter(|_| member.changes_image())?;
    let (from, to) = (Minor::of(live.tag())?, wanted(member)?);
    let fault = if !from.is_next_to(to) {
        "that skips a minor version"
    } else if to > from && !live.is_updated() {
        "some of its pods do not run the former yet"
    } else if to < from && member.component() == Component::Etcd && live.is_rolled_out() {
        "its data may be in the newer format"
    } else {
        return None;
    };
    Some(format!("{} cannot go from {from} to {to}: {fault}", member.component().program()))
}

fn bad_pairing(members: &[Member]) -> Option<String> {
    let (server, manager) =
        (find(members, Component::ApiServer)?, find(members, Component::KubeControllerManager)?);
    let (limit, version) = (wanted(server)?, wanted(manager)?);
    let is_made_so = version > limit && (server.changes_image() || manager.changes_image());
    is_made_so
        .then(|| format!("kube-controller-manager {version} cannot be newer than kube-apiserver {limit}"))
}
