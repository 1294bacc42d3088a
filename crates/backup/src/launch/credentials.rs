//! The environment that leads a Job to its storage and its database. Secrets are referred to, never copied.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::{EnvVar, EnvVarSource, SecretKeySelector};
use windlass_api::tidb::{AzblobStorage, GcsStorage, S3Storage, StorageProvider, TidbAccess};
use windlass_backup_protocol::pod::{ENCRYPTED_PASSWORD, PASSWORD};

use super::{Obstacle, Owner, Supplies};
use crate::view::{Cluster, SqlTls};

const AZURE_APPLICATION: [&str; 3] = ["AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET", "AZURE_TENANT_ID"];

/// All that any of its Jobs may need.
pub fn secret_names(owner: Owner, cluster: Option<&Cluster>) -> BTreeSet<String> {
    let storage = &owner.settings().storage;
    let named = [
        storage.s3.as_ref().map(|s3| s3.secret_name.clone()),
        storage.gcs.as_ref().map(|gcs| gcs.secret_name.clone()),
        storage.azblob.as_ref().map(|blob| blob.secret_name.clone()),
        owner.sql().map(|sql| sql.secret_name.clone()),
        cluster.and_then(|cluster| cluster.client_secret.clone()),
        sql_tls_secret(owner, cluster),
    ];
    named.into_iter().flatten().filter(|name| !name.is_empty()).collect()
}

/// With br the cluster says whether SQL has TLS. Without, naming a Secret does.
pub fn sql_tls_secret(owner: Owner, cluster: Option<&Cluster>) -> Option<String> {
    let named = owner.sql()?.tls_client_secret_name.clone().filter(|name| !name.is_empty());
    let Some(br) = &owner.settings().br else { return named };
    (cluster?.sql_tls != SqlTls::Off)
        .then(|| named.unwrap_or_else(|| format!("{}-tidb-client-secret", br.cluster)))
}

pub fn plain(name: &str, value: &str) -> EnvVar {
    EnvVar { name: name.into(), value: Some(literal(value)), ..Default::default() }
}

/// The kubelet would expand `$(NAME)` in arguments and values, which could put a credential in either.
pub fn literal(text: &str) -> String {
    text.replace('$', "$$")
}

impl Supplies {
    pub(super) fn secret(&self, name: &str) -> Result<&BTreeSet<String>, Obstacle> {
        self.secrets
            .get(name)
            .ok_or_else(|| Obstacle::new("SecretMissing", format!("Secret {name} does not exist")))
    }

    fn refer(&self, variable: &str, secret: &str, key: &str) -> Result<EnvVar, Obstacle> {
        if !self.secret(secret)?.contains(key) {
            return Err(Obstacle::new("SecretIncomplete", format!("Secret {secret} has no key {key}")));
        }
        let selector = SecretKeySelector { name: secret.into(), key: key.into(), optional: None };
        let source = EnvVarSource { secret_key_ref: Some(selector), ..Default::default() };
        Ok(EnvVar { name: variable.into(), value: None, value_from: Some(source) })
    }
}

pub fn password(sql: &TidbAccess, is_encrypted: bool, supplies: &Supplies) -> Result<EnvVar, Obstacle> {
    supplies.refer(if is_encrypted { ENCRYPTED_PASSWORD } else { PASSWORD }, &sql.secret_name, "password")
}

pub fn storage(storage: &StorageProvider, supplies: &Supplies) -> Result<Vec<EnvVar>, Obstacle> {
    match storage {
        StorageProvider { s3: Some(spec), .. } => s3(spec, supplies),
        StorageProvider { gcs: Some(spec), .. } => gcs(spec, supplies),
        StorageProvider { azblob: Some(spec), .. } => azure(spec, supplies),
        _ => Ok(Vec::new()),
    }
}

/// An empty variable would hide what the platform injects, such as the region.
fn given<const N: usize>(values: [(&str, &str); N]) -> Vec<EnvVar> {
    values
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| plain(name, value))
        .collect()
}

fn s3(spec: &S3Storage, supplies: &Supplies) -> Result<Vec<EnvVar>, Obstacle> {
    let mut variables = given([
        ("S3_PROVIDER", &spec.provider),
        ("S3_ENDPOINT", &spec.endpoint),
        ("AWS_REGION", &spec.region),
        ("AWS_ACL", &spec.acl),
        ("AWS_STORAGE_CLASS", &spec.storage_class),
    ]);
    if !spec.secret_name.is_empty() {
        variables.push(supplies.refer("AWS_ACCESS_KEY_ID", &spec.secret_name, "access_key")?);
        variables.push(supplies.refer("AWS_SECRET_ACCESS_KEY", &spec.secret_name, "secret_key")?);
    }
    Ok(variables)
}

fn gcs(spec: &GcsStorage, supplies: &Supplies) -> Result<Vec<EnvVar>, Obstacle> {
    let mut variables = given([
        ("GCS_PROJECT_ID", &spec.project_id),
        ("GCS_OBJECT_ACL", &spec.object_acl),
        ("GCS_BUCKET_ACL", &spec.bucket_acl),
        ("GCS_LOCATION", &spec.location),
        ("GCS_STORAGE_CLASS", &spec.storage_class),
    ]);
    if !spec.secret_name.is_empty() {
        variables.push(supplies.refer("GCS_SERVICE_ACCOUNT_JSON_KEY", &spec.secret_name, "credentials")?);
    }
    Ok(variables)
}

fn azure(spec: &AzblobStorage, supplies: &Supplies) -> Result<Vec<EnvVar>, Obstacle> {
    let mut variables =
        given([("AZURE_STORAGE_ACCOUNT", &spec.storage_account), ("AZURE_ACCESS_TIER", &spec.access_tier)]);
    if spec.secret_name.is_empty() {
        return Ok(variables);
    }
    let held = supplies.secret(&spec.secret_name)?;
    let proof: &[&str] = if !spec.sas_token.is_empty() {
        &[]
    } else if AZURE_APPLICATION.iter().all(|key| held.contains(*key)) {
        &AZURE_APPLICATION
    } else {
        &["AZURE_STORAGE_KEY"]
    };
    for key in spec.storage_account.is_empty().then_some(&"AZURE_STORAGE_ACCOUNT").into_iter().chain(proof) {
        variables.push(supplies.refer(key, &spec.secret_name, key)?);
    }
    Ok(variables)
}
