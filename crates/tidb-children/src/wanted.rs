//! An owner whose spec is valid.

use windlass_api::tidb::TidbCluster;
use windlass_runtime::Write;

use crate::component::Declared;
use crate::{Component, DiscoveryObjects, Invalid, Member, Names, discovery, servers, unsupported, validate};

pub struct Wanted<'a> {
    names: Names<'a>,
    members: Vec<Member<'a>>,
}

impl<'a> Wanted<'a> {
    /// Validates and resolves the spec. It renders no pod template and no script.
    pub fn new(cluster: &'a TidbCluster) -> Result<Self, Invalid> {
        Self::of(Names::of(cluster))
    }

    /// The same for an owner of any family.
    pub fn of(names: Names<'a>) -> Result<Self, Invalid> {
        validate::cluster(names)?;
        let mut members = Vec::new();
        for declared in Declared::all(names) {
            let locate = |invalid: Invalid| invalid.under(|field| declared.component.field(field));
            validate::component(names, &declared).map_err(locate)?;
            if let Some(description) = servers::describe(names, &declared).transpose().map_err(locate)? {
                members.push(Member::new(names, declared, description));
            }
        }
        Ok(Self { names, members })
    }

    pub fn member(&self, component: Component) -> Option<&Member<'a>> {
        self.members.iter().find(|member| member.component() == component)
    }

    pub fn members(&self) -> &[Member<'a>] {
        &self.members
    }

    /// The paths of the fields that are set and have no effect.
    pub fn unsupported(&self) -> Vec<String> {
        unsupported::fields(self.names)
    }

    /// Empty for a cluster that needs no discovery: one with no PD of its own, within one Kubernetes cluster.
    pub fn discovery_writes(&self, live: &DiscoveryObjects, image: &str) -> Vec<Write> {
        discovery::writes(self.names, live, image)
    }
}
