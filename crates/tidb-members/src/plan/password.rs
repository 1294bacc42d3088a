//! `tidb.initializer.createPassword`: gives root a random password, once.

use k8s_openapi::{ByteString, api::core::v1::Secret, apimachinery::pkg::apis::meta::v1::ObjectMeta};
use windlass_runtime::{Patch, Write};
use windlass_tidb_children::Component;

use super::{Plan, pass::Pass, roster::Group};
use crate::{Action, view::Cluster};

pub(crate) fn password_secret(cluster: &str) -> String {
    format!("{cluster}-init")
}

pub(crate) fn wants_password(cluster: &Cluster) -> bool {
    let initializer = cluster.spec.tidb.as_ref().and_then(|tidb| tidb.initializer.as_ref());
    initializer.is_some_and(|initializer| initializer.create_password == Some(true))
        && cluster.status.as_ref().is_none_or(|status| status.tidb.password_initialized != Some(true))
}

/// The Secret is stored before the password is set, so the password is never lost. It has no owner, as
/// it must last as long as the volumes do.
pub(super) fn initialise(pass: &Pass, group: &Group) -> Plan {
    let mut plan = Plan::new();
    let is_due = group.component == Component::TiDb && wants_password(pass.cluster);
    let Some(server) = group.members.iter().find(|member| is_due && member.is_healthy()) else { return plan };
    if !pass.observed.secrets.has_password {
        let password = pass.observed.random.get(32..).unwrap_or_default();
        plan.write(Write::create(&Secret {
            metadata: ObjectMeta {
                name: Some(password_secret(pass.cluster.name())),
                namespace: pass.cluster.metadata.namespace.clone(),
                ..ObjectMeta::default()
            },
            data: Some([("root".into(), ByteString(password.into()))].into()),
            ..Secret::default()
        }));
    }
    plan.call(pass.ask_member(Component::TiDb, server.ordinal, Action::SetRootPassword))
        .write(Patch::new(pass.cluster).set(&["status", "tidb", "passwordInitialized"], true));
    plan
}
