//! Ties what is made at run time to a release.

use anyhow::Context;
use k8s_openapi::{api::rbac::v1::ClusterRole, apimachinery::pkg::apis::meta::v1::OwnerReference};
use serde::Deserialize;

use crate::{Cache, Runtime, View};

/// The ClusterRole, if any, with which the configurations and the Secret are deleted.
#[derive(Clone)]
pub struct Owner(Option<(String, Cache<AnyRole>)>);

#[derive(PartialEq, Deserialize)]
struct AnyRole {}

impl View for AnyRole {
    type Of = ClusterRole;
    const METADATA_ONLY: bool = true;
}

impl Owner {
    pub fn follow(runtime: &Runtime, name: Option<String>) -> Self {
        Self(name.map(|name| (name.clone(), runtime.watch().named(&name).start())))
    }

    pub(super) async fn references(&self) -> anyhow::Result<Option<Vec<OwnerReference>>> {
        let Some((name, roles)) = &self.0 else { return Ok(None) };
        roles.synced().await;
        let role =
            roles.get(&**name).with_context(|| format!("the owner, ClusterRole {name}, does not exist"))?;
        Ok(Some(vec![OwnerReference {
            api_version: role.id.kind.api_version().into(),
            kind: role.id.kind.name().into(),
            name: name.clone(),
            uid: role.id.uid.to_string(),
            ..OwnerReference::default()
        }]))
    }
}
