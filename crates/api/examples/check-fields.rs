//! Checks that every field of upstream's CRDs survives decoding into our types and encoding again.
//!
//! It takes the folder that holds `tidb/crds` and `karmada/crds`, makes an object of each kind that sets all of its fields,
//! and lists those that come back changed or not at all.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use kube::Resource;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use windlass_api::{
    karmada::Karmada,
    tidb::{
        Backup, BackupSchedule, ClusterInitializer, CompactBackup, DmCluster, Restore, TidbCluster,
        TidbClusterAutoScaler, TidbDashboard, TidbMonitor, TidbNgMonitoring,
    },
};

/// Kubernetes dropped this field of ephemeral volumes in 1.29, and it never had an effect.
const GONE_FROM_KUBERNETES: &str = ".volumeClaimTemplate.spec.resources.claims";

fn main() -> Result<()> {
    let upstream: PathBuf = std::env::args_os().nth(1).context("pass the folder of upstream's files")?.into();
    let crds = upstream.join("tidb/crds");
    check::<TidbCluster>(&crds)?;
    check::<Backup>(&crds)?;
    check::<Restore>(&crds)?;
    check::<BackupSchedule>(&crds)?;
    check::<CompactBackup>(&crds)?;
    check::<DmCluster>(&crds)?;
    check::<ClusterInitializer>(&crds)?;
    check::<TidbClusterAutoScaler>(&crds)?;
    check::<TidbMonitor>(&crds)?;
    check::<TidbNgMonitoring>(&crds)?;
    check::<TidbDashboard>(&crds)?;
    check::<Karmada>(&upstream.join("karmada/crds"))
}

fn check<K: Resource<DynamicType = ()> + Serialize + DeserializeOwned>(crds: &Path) -> Result<()> {
    let (kind, path) = (K::kind(&()), crds.join(format!("{}_{}.yaml", K::group(&()), K::plural(&()))));
    let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let crd: Value =
        serde_saphyr::from_str(&text).with_context(|| format!("cannot parse {}", path.display()))?;
    let schema = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"];
    let (spec, status) = (filled(&schema["spec"])?, filled(&schema["status"])?);
    let sent = json!({ "metadata": { "name": "whole" }, "spec": spec, "status": status });

    let decoded: K =
        serde_json::from_value(sent.clone()).with_context(|| format!("cannot decode a {kind}"))?;
    let returned = serde_json::to_value(decoded)?;

    let mut lost = Vec::new();
    let count = compare("", &sent, &returned, &mut lost);
    lost.retain(|path| !path.contains(GONE_FROM_KUBERNETES));
    ensure!(lost.is_empty(), "these fields of {kind} do not survive:\n{}", lost.join("\n"));
    println!("{kind}: checked {count} fields");
    Ok(())
}

/// A value with every field set, and none to its default.
fn filled(schema: &Value) -> Result<Value> {
    Ok(match schema["type"].as_str() {
        None if schema["x-kubernetes-int-or-string"] == true => json!("2"),
        None if schema["x-kubernetes-preserve-unknown-fields"] == true => {
            json!({ "whole": 1, "fraction": 1.0 })
        }
        Some("string") if schema["format"] == "date-time" => json!("2001-02-03T04:05:06Z"),
        Some("string") => json!("text"),
        Some("integer") => json!(2),
        Some("number") => json!(2.5),
        Some("boolean") => json!(true),
        Some("array") => json!([filled(&schema["items"])?]),
        Some("object") if schema["additionalProperties"].is_object() => {
            json!({ "key": filled(&schema["additionalProperties"])? })
        }
        Some("object") => {
            let fields = schema["properties"].as_object().into_iter().flatten();
            Value::Object(
                fields.map(|(name, field)| Ok((name.clone(), filled(field)?))).collect::<Result<_>>()?,
            )
        }
        _ => bail!("cannot make a value for the schema {schema}"),
    })
}

/// Returns how many values it compared.
fn compare(path: &str, sent: &Value, returned: &Value, lost: &mut Vec<String>) -> usize {
    match sent {
        Value::Object(fields) if !fields.is_empty() => fields
            .iter()
            .map(|(name, field)| compare(&format!("{path}.{name}"), field, &returned[name], lost))
            .sum(),
        Value::Array(items) => compare(&format!("{path}[]"), &items[0], &returned[0], lost),
        _ => {
            lost.extend((sent != returned).then(|| path.to_owned()));
            1
        }
    }
}
