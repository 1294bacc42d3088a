//! The `install` subcommand, which a chart's hook runs. It keeps CRDs out of any Helm release.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, bail};
use http::StatusCode;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{Patch, PatchParams, PostParams};
use semver::Version;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::{Kind, Reader, View, client::Client};

const VERSION_ANNOTATION: &str = "windlass.dev/version";
const FIELD_MANAGER: &str = "windlass";
const ESTABLISH_TIMEOUT: Duration = Duration::from_secs(60);
/// Hooks of several charts may race for one CRD.
const TRIES: u32 = 5;

#[derive(clap::Args)]
pub(crate) struct Install {
    /// Then create each object in this YAML file, unless it exists. Its kinds must be among the CRDs
    #[arg(long, value_name = "FILE")]
    create_missing: Vec<PathBuf>,
    /// The Service that converts between versions. A new CRD with several refuses to convert until that answers
    #[arg(long, value_name = "NAMESPACE/NAME", value_parser = parse_conversion)]
    conversion_service: Option<Value>,
}

impl Install {
    pub const NAME: &str = "install";

    pub fn command() -> clap::Command {
        <Self as clap::Args>::augment_args(clap::Command::new(Self::NAME))
            .about("Apply this program's CRDs, never downgrading one, and exit")
    }

    pub async fn run(self, client: Client, crds: &[&str], dry_run: bool) -> anyhow::Result<()> {
        let crds: Vec<Value> =
            crds.iter().map(|yaml| serde_saphyr::from_str(yaml)).collect::<Result<_, _>>()?;
        let mut objects = Vec::new();
        for path in &self.create_missing {
            objects.extend(read_objects(path, &crds).with_context(|| path.display().to_string())?);
        }
        let reader = Reader::new(client.clone(), &[], Default::default());
        let installer = Installer { reader, client, dry_run, conversion: self.conversion_service };
        for crd in &crds {
            let name = text(&crd["metadata"]["name"]);
            installer.apply_crd(name, crd).await.with_context(|| format!("cannot install the CRD {name}"))?;
        }
        for (kind, object) in &objects {
            let name = format!("{} {}", kind.name(), text(&object["metadata"]["name"]));
            installer
                .create_missing(kind, &name, object)
                .await
                .with_context(|| format!("cannot create {name}"))?;
        }
        Ok(())
    }
}

fn parse_conversion(service: &str) -> anyhow::Result<Value> {
    let (namespace, name) = service.split_once('/').context("expected NAMESPACE/NAME")?;
    let service = json!({"namespace": namespace, "name": name, "path": "/convert"});
    let webhook = json!({"clientConfig": {"service": service}, "conversionReviewVersions": ["v1"]});
    Ok(json!({"strategy": "Webhook", "webhook": webhook}))
}

fn versions(crd: &Value) -> &[Value] {
    crd["spec"]["versions"].as_array().map_or(&[], Vec::as_slice)
}

/// A version that holds no objects, such as the one that keeps a replaced operator from resetting the conversion.
fn is_unserved(version: &Value) -> bool {
    version["served"] == false && version["storage"] == false
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn read_objects(path: &Path, crds: &[Value]) -> anyhow::Result<Vec<(Kind, Value)>> {
    let documents = crate::yaml::documents(&std::fs::read_to_string(path)?)?;
    let with_kind = |object: Value| {
        let (api_version, kind) = (text(&object["apiVersion"]), text(&object["kind"]));
        let group = api_version.split('/').next().unwrap_or_default();
        let spec = crds
            .iter()
            .map(|crd| &crd["spec"])
            .find(|spec| spec["group"] == group && spec["names"]["kind"] == kind);
        let spec =
            spec.with_context(|| format!("{api_version} {kind:?} is not one of this program's kinds"))?;
        Ok((
            Kind::new(api_version, kind, text(&spec["names"]["plural"]), spec["scope"] == "Namespaced"),
            object,
        ))
    };
    documents.into_iter().filter(|document| !document.is_null()).map(with_kind).collect()
}

struct Installer {
    client: Client,
    reader: Reader,
    dry_run: bool,
    conversion: Option<Value>,
}

impl Installer {
    async fn apply_crd(&self, name: &str, ours: &Value) -> anyhow::Result<()> {
        let (kind, version) =
            (Kind::of::<CustomResourceDefinition>(), Version::parse(env!("CARGO_PKG_VERSION"))?);
        for _ in 0..TRIES {
            let mut crd = ours.clone();
            crd["metadata"]["annotations"][VERSION_ANNOTATION] = version.to_string().into();
            let installed = self.reader.fetch(&kind, &name.into(), false).await?;
            let installed: Option<Value> = installed.map(|json| serde_json::from_str(&json)).transpose()?;
            if let Some(reason) =
                installed.as_ref().and_then(|installed| downgrade(installed, &crd, &version))
            {
                tracing::warn!("leaving the CRD {name} as it is: {reason}");
                return self.established(name).await;
            }
            if self.dry_run {
                tracing::info!("dry run: would apply the CRD {name}");
                return Ok(());
            }
            // Both requests fail if another installer got in since the check.
            let request = match installed {
                Some(installed) => {
                    crd["metadata"]["resourceVersion"] = installed["metadata"]["resourceVersion"].clone();
                    crd["spec"]["versions"] = with_unserved(&installed, ours).into();
                    kind.collection(None).patch(
                        name,
                        &PatchParams::apply(FIELD_MANAGER).force(),
                        &Patch::Apply(&crd),
                    )?
                }
                None => {
                    if let Some(conversion) = self.conversion.as_ref().filter(|_| versions(ours).len() > 1) {
                        crd["spec"]["conversion"] = conversion.clone();
                    }
                    kind.collection(None).create(&PostParams::default(), serde_json::to_vec(&crd)?)?
                }
            };
            match self.client.send_patiently(request, || true).await {
                Err(error) if error.is(StatusCode::CONFLICT) => continue,
                applied => applied?,
            };
            tracing::info!("applied the CRD {name}");
            return self.established(name).await;
        }
        bail!("something else keeps changing it")
    }

    async fn established(&self, name: &str) -> anyhow::Result<()> {
        let (crds, changed) = (self.reader.watch::<CrdState>().named(name).start(), Arc::new(Notify::new()));
        let notify = changed.clone();
        crds.on_change(move |_| notify.notify_one());
        let served = async {
            crds.synced().await;
            while !crds.get(name).is_some_and(|crd| crd.is_established()) {
                changed.notified().await;
            }
        };
        tokio::time::timeout(ESTABLISH_TIMEOUT, served).await.context("the API server does not serve it")
    }

    async fn create_missing(&self, kind: &Kind, name: &str, object: &Value) -> anyhow::Result<()> {
        if self.dry_run {
            tracing::info!("dry run: would create {name} unless it exists");
            return Ok(());
        }
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or(self.client.default_namespace());
        let collection = kind.collection(kind.is_namespaced().then_some(namespace));
        let request = collection.create(&PostParams::default(), serde_json::to_vec(object)?)?;
        match self.client.send_patiently(request, || true).await {
            Ok(_) => tracing::info!("created {name}"),
            Err(error) if error.is(StatusCode::CONFLICT) => {
                tracing::info!("{name} exists and is left as it is")
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }
}

/// Our versions, after the unserved ones that only `installed` has.
fn with_unserved(installed: &Value, ours: &Value) -> Vec<Value> {
    let is_foreign = |theirs: &&Value| versions(ours).iter().all(|ours| ours["name"] != theirs["name"]);
    let kept = versions(installed).iter().filter(|theirs| is_unserved(theirs)).filter(is_foreign);
    kept.chain(versions(ours)).cloned().collect()
}

/// Why replacing `installed` with `ours` would be a step back, if it would.
fn downgrade(installed: &Value, ours: &Value, version: &Version) -> Option<String> {
    let stamp = text(&installed["metadata"]["annotations"][VERSION_ANNOTATION]);
    if Version::parse(stamp).is_ok_and(|installed| installed > *version) {
        return Some(format!("it comes from Windlass {stamp}, which is newer"));
    }
    // Someone else's CRD has no version to compare, and may have been applied over ours.
    versions(installed).iter().filter(|theirs| !is_unserved(theirs)).find_map(|theirs| {
        let name = text(&theirs["name"]);
        let Some(ours) = versions(ours).iter().find(|ours| ours["name"] == name) else {
            return Some(format!("ours lacks its version {name}"));
        };
        let lost = first_lost(&theirs["schema"]["openAPIV3Schema"], &ours["schema"]["openAPIV3Schema"], "")?;
        Some(format!("ours would drop {lost} from stored objects"))
    })
}

fn first_lost(theirs: &Value, ours: &Value, path: &str) -> Option<String> {
    const OPEN: &str = "x-kubernetes-preserve-unknown-fields";
    if ours[OPEN] == true || [".apiVersion", ".kind", ".metadata"].contains(&path) {
        return None;
    }
    if ours.is_null() || theirs[OPEN] == true {
        return Some(path.into());
    }
    let mut fields = theirs["properties"].as_object().into_iter().flatten();
    let mut elements = ["items", "additionalProperties"].into_iter().filter(|key| theirs[key].is_object());
    fields
        .find_map(|(name, field)| first_lost(field, &ours["properties"][name], &format!("{path}.{name}")))
        .or_else(|| elements.find_map(|key| first_lost(&theirs[key], &ours[key], &format!("{path}[]"))))
}

#[derive(PartialEq, Deserialize)]
struct CrdState {
    #[serde(default)]
    status: Value,
}

impl View for CrdState {
    type Of = CustomResourceDefinition;
}

impl CrdState {
    fn is_established(&self) -> bool {
        let mut conditions = self.status["conditions"].as_array().into_iter().flatten();
        conditions.any(|condition| condition["type"] == "Established" && condition["status"] == "True")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crd(stamp: Option<&str>, version: &str, item_fields: &[&str]) -> Value {
        let fields: serde_json::Map<_, _> =
            item_fields.iter().map(|name| (name.to_string(), json!({}))).collect();
        let schema = json!({"properties": {"spec": {"items": {"properties": fields}}}});
        let versions = json!([{"name": version, "schema": {"openAPIV3Schema": schema}}]);
        json!({"metadata": {"annotations": {VERSION_ANNOTATION: stamp}}, "spec": {"versions": versions}})
    }

    #[test]
    fn a_crd_is_replaced_only_when_nothing_would_be_lost() {
        let verdict =
            |installed| downgrade(&installed, &crd(None, "v1", &["a", "b"]), &Version::new(0, 9, 0));

        assert_eq!(verdict(crd(Some("0.8.0"), "v1", &["a"])), None);
        assert_eq!(verdict(crd(None, "v1", &["a", "b"])), None);
        assert_eq!(
            verdict(crd(Some("0.10.0"), "v1", &["a"])).unwrap(),
            "it comes from Windlass 0.10.0, which is newer"
        );
        assert_eq!(
            verdict(crd(None, "v1", &["a", "c"])).unwrap(),
            "ours would drop .spec[].c from stored objects"
        );
        assert_eq!(verdict(crd(None, "v2", &["a"])).unwrap(), "ours lacks its version v2");
    }

    #[test]
    fn an_unserved_version_is_no_obstacle_and_stays_first() {
        let ours = crd(None, "v1", &["a"]);
        let marker = json!({"name": "marker", "served": false, "storage": false});
        let installed = json!({"spec": {"versions": [marker, versions(&ours)[0]]}});

        assert_eq!(downgrade(&installed, &ours, &Version::new(0, 9, 0)), None);
        assert_eq!(with_unserved(&installed, &ours), versions(&installed));
    }
}
