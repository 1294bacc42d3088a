//! A stand-in for the CRD and the controller of PingCAP's Advanced StatefulSets.
//!
//! It names revisions unlike the native controller, as the real one may, and replaces an outdated pod as soon as the
//! partition lets it. Pods start and stop in parallel.

use std::{
    collections::BTreeMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    time::Duration,
};

use kube::api::{Patch, PatchParams};
use serde_json::{Value, json};
use tokio::task::JoinSet;

use super::{
    objects::{is_ready, merged, name},
    went_through,
};
use crate::{Admin, Kind, objects::condition};

const CRD: &str = "statefulsets.apps.pingcap.com";
const REVISION: &str = "controller-revision-hash";

/// Serves one namespace until it is dropped.
pub struct AdvancedSets {
    _task: JoinSet<()>,
}

impl AdvancedSets {
    pub async fn install(admin: &Admin) {
        let schema =
            json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        let version = json!({"name": "v1", "served": true, "storage": true, "schema": schema, "subresources": {"status": {}}});
        let names = json!({"kind": "StatefulSet", "plural": "statefulsets"});
        let crd = Patch::Apply(json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": CRD},
            "spec": {"group": "apps.pingcap.com", "scope": "Namespaced", "names": names, "versions": [version]},
        }));
        admin.api(Kind::Crd).patch(CRD, &PatchParams::apply("tests"), &crd).await.expect("the CRD is valid");
        admin.until(Kind::Crd, CRD, |crd| condition(crd, "Established")["status"] == "True").await;
    }

    pub fn start(admin: &Admin) -> Self {
        let (admin, mut task) = (admin.clone(), JoinSet::new());
        task.spawn(async move {
            let mut templates = BTreeMap::new();
            loop {
                for set in admin.list(Kind::TidbStatefulSet, "").await {
                    tend(&admin, &set, &mut templates).await;
                }
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        });
        Self { _task: task }
    }
}

fn ordinals(set: &Value) -> Vec<u64> {
    let slots = set["metadata"]["annotations"]["delete-slots"].as_str().unwrap_or("[]");
    let slots: Vec<u64> = serde_json::from_str(slots).expect("delete-slots is a list of numbers");
    (0..)
        .filter(|it| !slots.contains(it))
        .take(set["spec"]["replicas"].as_u64().unwrap_or(1) as usize)
        .collect()
}

/// `templates` are by revision.
async fn tend(admin: &Admin, set: &Value, templates: &mut BTreeMap<String, Value>) {
    let (spec, ordinals) = (&set["spec"], ordinals(set));
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(spec["template"].to_string());
    let latest = format!("{}-{hash:x}", name(set));
    templates.insert(latest.clone(), spec["template"].clone());
    let current = set["status"]["currentRevision"].as_str().unwrap_or(&latest);
    let partition = spec["updateStrategy"]["rollingUpdate"]["partition"].as_u64().unwrap_or(0);
    let owners = json!([{
        "apiVersion": set["apiVersion"], "kind": set["kind"], "name": name(set), "uid": set["metadata"]["uid"], "controller": true,
    }]);
    let ordinal_of = |pod: &Value| name(pod).strip_prefix(name(set))?.strip_prefix('-')?.parse::<u64>().ok();
    let all = admin.list(Kind::Pod, "").await;
    let pods = BTreeMap::from_iter(all.iter().filter_map(|pod| Some((ordinal_of(pod)?, pod))));
    let api = admin.api(Kind::Pod);

    for pod in pods.values().filter(|pod| pod["metadata"]["ownerReferences"].is_null()) {
        let adoption = Patch::Merge(json!({"metadata": {"ownerReferences": owners}}));
        went_through(api.patch(name(pod), &Default::default(), &adoption).await);
    }
    for &ordinal in ordinals.iter().filter(|ordinal| !pods.contains_key(ordinal)) {
        let revision = if ordinal < partition { current } else { &latest };
        let metadata = json!({"labels": {REVISION: revision}, "ownerReferences": owners});
        create_pod(admin, set, ordinal, merged(templates[revision].clone(), json!({"metadata": metadata})))
            .await;
    }
    let is_latest = |pod: &Value| pod["metadata"]["labels"][REVISION] == latest;
    let is_calm = pods.values().all(|pod| pod["metadata"]["deletionTimestamp"].is_null() && is_ready(pod));
    let rolls = is_calm && pods.len() == ordinals.len() && spec["updateStrategy"]["type"] != "OnDelete";
    let outdated = pods.range(partition..).rfind(|(_, pod)| rolls && !is_latest(pod));
    for (_, pod) in pods.iter().filter(|(ordinal, _)| !ordinals.contains(ordinal)).chain(outdated) {
        went_through(api.delete(name(pod), &Default::default()).await);
    }
    let updated = pods.values().filter(|pod| is_latest(pod)).count();
    let status = json!({
        "observedGeneration": set["metadata"]["generation"],
        "replicas": pods.len(),
        "readyReplicas": pods.values().filter(|pod| is_ready(pod)).count(),
        "updatedReplicas": updated,
        "currentRevision": if updated == ordinals.len() { &latest } else { current },
        "updateRevision": latest,
    });
    let report = Patch::Merge(json!({"status": status}));
    went_through(
        admin.api(Kind::TidbStatefulSet).patch_status(name(set), &Default::default(), &report).await,
    );
}

async fn create_pod(admin: &Admin, set: &Value, ordinal: u64, mut pod: Value) {
    let (spec, pod_name) = (&set["spec"], format!("{}-{ordinal}", name(set)));
    let create = async |kind: Kind, mut object: Value| {
        (object["apiVersion"], object["kind"]) = (json!("v1"), json!(kind.resource().kind));
        let object = serde_json::from_value(object).expect("it has metadata");
        went_through(admin.api(kind).create(&Default::default(), &object).await)
    };
    let mut volumes = pod["spec"]["volumes"].as_array().cloned().unwrap_or_default();
    for template in spec["volumeClaimTemplates"].as_array().into_iter().flatten() {
        let claim = format!("{}-{pod_name}", name(template));
        let metadata = json!({"name": claim, "labels": spec["selector"]["matchLabels"]});
        create(Kind::Claim, merged(template.clone(), json!({"metadata": metadata}))).await;
        volumes.push(json!({"name": name(template), "persistentVolumeClaim": {"claimName": claim}}));
    }
    pod["spec"]["volumes"] = volumes.into();
    let identity = json!({"metadata": {"name": pod_name}, "spec": {"hostname": pod_name, "subdomain": spec["serviceName"]}});
    create(Kind::Pod, merged(pod, identity)).await;
}
