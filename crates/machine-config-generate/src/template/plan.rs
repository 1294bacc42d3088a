//! One pass over the ControllerConfig: the base configs, its status, and what pools say of certificates.

use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde_json::Value;
use windlass_api::{
    machine_config::{CertExpiry, ControllerCertificate, ControllerConfigStatus},
    openshift_config::TlsSecurityProfile,
};
use windlass_machine_config_protocol::condition;
use windlass_runtime::{
    Object, ObjectRef, Patch, Plan, Secret, Timestamp, Wait, Write, certificates::Certificate,
};

use super::{Settings, Tree, built_in, values};
use crate::{
    generated::{Configs, Outcome, Wanted},
    kubelet::tls::Tls,
    pool::Pool,
};

const API_SERVER_BUNDLE: &str = "KubeAPIServerServingCAData";
const BUNDLES: [(&str, &str); 4] = [
    ("kubeAPIServerServingCAData", API_SERVER_BUNDLE),
    ("cloudProviderCAData", "CloudProviderCAData"),
    ("rootCAData", "RootCAData"),
    ("additionalTrustBundle", "AdditionalTrustBundle"),
];

pub struct Observed {
    pub subject: Arc<Object<Settings>>,
    pub pools: Vec<Arc<Object<Pool>>>,
    pub configs: Configs,
    /// The Secret that the spec names, if templates may embed it, and what was found.
    pub pull_secret: Option<(ObjectRef, Option<Arc<Object<Secret>>>)>,
    pub cluster_tls: Option<TlsSecurityProfile>,
}

impl Observed {
    pub fn has_configs_from_templates(&self) -> bool {
        let mut owned = self.configs.iter().filter(|(_, config)| config.is_owned_by(&self.subject.id));
        owned.any(|(name, _)| !built_in::ROLES.map(built_in::name).contains(name))
    }
}

pub fn plan(observed: &Observed, tree: Option<&Tree>, now: Timestamp) -> Outcome {
    let (subject, mut plan) = (&observed.subject, Plan::new());
    if subject.metadata.deletion_timestamp.is_some() {
        return Outcome::default();
    }
    let failure = match writes(observed, tree) {
        Ok(writes) => {
            plan.write_together(writes);
            None
        }
        Err(wait) => Some(wait),
    };
    let certificates = certificates(&subject.spec);
    let expiries = certificates.iter().filter(|it| it.bundle_file == API_SERVER_BUNDLE);
    let expiry = |it: &ControllerCertificate| CertExpiry {
        bundle: it.bundle_file.clone(),
        subject: it.subject.clone(),
        expiry: it.not_after.clone(),
    };
    let expiries = Vec::from_iter(expiries.map(expiry));

    let mut status = ControllerConfigStatus {
        observed_generation: Some(subject.metadata.generation),
        conditions: subject.status.conditions.clone(),
        controller_certificates: certificates,
    };
    let remark = if tree.is_none() {
        "Without --templates, only proxy and additionalTrustBundle reach the nodes"
    } else {
        ""
    };
    let fault = failure.as_ref().map_or("", |wait| &wait.message);
    for (name, holds, message) in [
        ("Running", false, ""),
        ("Completed", failure.is_none(), remark),
        ("Failing", failure.is_some(), fault),
    ] {
        condition::set(&mut status.conditions, &format!("TemplateController{name}"), holds, "", message, now);
    }
    if status != subject.status {
        plan.write(Patch::new(subject).on("status").if_unchanged().change(
            &["status"],
            &subject.status,
            &status,
        ));
    }
    let outdated = observed.pools.iter().filter(|pool| pool.status.cert_expirys != expiries);
    plan.write_together(
        outdated.map(|pool| Patch::new(pool).on("status").set(&["status", "certExpirys"], &expiries)),
    );
    if let Some(wait) = failure {
        plan.reject("TemplateControllerFailing", &wait.message).wait(wait);
    }
    Outcome { plan, warnings: Vec::new() }
}

fn writes(observed: &Observed, tree: Option<&Tree>) -> Result<Vec<Write>, Wait> {
    let Observed { subject, configs, .. } = observed;
    let invalid = |fault| Wait::new("InvalidSpec", fault);
    let owned = || configs.values().filter(|config| config.is_owned_by(&subject.id));
    let wanted = match tree {
        Some(tree) => {
            let tls = Tls::of(&observed.cluster_tls.clone().unwrap_or_default()).map_err(invalid)?;
            tree.expand(&subject.spec, &values::of(&subject.spec, &pull_secret(observed)?, &tls))
                .map_err(invalid)?
        }
        // Those have the proxy and the bundle already, and all else that a node needs to boot.
        None if observed.has_configs_from_templates() => {
            let message =
                "The base configs are from a folder of templates, and stay as they are without --templates";
            return Err(Wait::new("TemplatesMissing", message));
        }
        None => {
            let files = built_in::files(&subject.spec).map_err(invalid)?;
            let wanted =
                |role: &str| Wanted { name: built_in::name(role), role: role.into(), spec: files.spec() };
            built_in::ROLES.into_iter().filter(|_| !files.is_empty()).map(wanted).collect()
        }
    };
    let is_settled = subject.status.observed_generation == Some(subject.metadata.generation);
    let mut writes = Vec::new();
    for wanted in &wanted {
        writes.extend(wanted.ensure(&subject.id, configs, is_settled).map_err(invalid)?);
    }
    let stale =
        owned().filter(|config| !config.is_upstreams() && wanted.iter().all(|it| it.name != config.name()));
    Ok(writes.into_iter().chain(stale.map(|config| Write::delete(config))).collect())
}

/// As JSON on one line.
fn pull_secret(observed: &Observed) -> Result<String, Wait> {
    let Some((id, secret)) = &observed.pull_secret else { return Ok(String::new()) };
    let secret = secret
        .as_ref()
        .ok_or_else(|| Wait::new("SecretMissing", format!("spec.pullSecret: {id} does not exist")).on(id))?;
    let json = secret.get(".dockerconfigjson").and_then(|text| serde_json::from_slice::<Value>(text).ok());
    let unusable =
        || Wait::new("SecretUnusable", format!("spec.pullSecret: {id} has no .dockerconfigjson")).on(id);
    json.map(|json| json.to_string()).ok_or_else(unusable)
}

fn certificates(spec: &Value) -> Vec<ControllerCertificate> {
    let lists = ["imageRegistryBundleData", "imageRegistryBundleUserData"]
        .into_iter()
        .filter_map(|list| spec[list].as_array());
    let of_registries = lists.flatten().map(|it| (&it["data"], it["file"].as_str().unwrap_or_default()));
    let bundles = BUNDLES.into_iter().map(|(field, name)| (&spec[field], name)).chain(of_registries);
    let describe = |name: &str, certificate: Certificate| ControllerCertificate {
        bundle_file: name.into(),
        subject: certificate.subject(),
        signer: certificate.issuer(),
        not_before: Some(Time(certificate.not_before())),
        not_after: Some(Time(certificate.not_after())),
    };
    bundles
        .flat_map(|(data, name)| {
            Certificate::all(&values::bytes(data)).into_iter().map(move |it| describe(name, it))
        })
        .collect()
}
