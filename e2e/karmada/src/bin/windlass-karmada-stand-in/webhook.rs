//! Admits everything, and converts by changing only the version.

use std::path::Path;

use anyhow::Result;
use axum::Json;
use axum::routing::post;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kube::Client;
use serde_json::{Value, json};

use crate::flags::Flags;
use crate::{api, serve};

/// The hooks that the real one serves, by kind. Any other path is not found.
const MUTATED: &str = "clusterpropagationpolicy clusterresourcebinding federatedhpa multiclusterservice overridepolicy \
    propagationpolicy resourcebinding work";
const VALIDATED: &str = "clusteroverridepolicy clusterpropagationpolicy clustertaintpolicy cronfederatedhpa federatedhpa \
    federatedresourcequota multiclusteringress multiclusterservice overridepolicy propagationpolicy resourcebinding \
    resourcedeletionprotection resourceinterpretercustomization resourceinterpreterwebhookconfiguration";

pub async fn run(client: Client, flags: &Flags) -> Result<()> {
    api::get(&client, "/apis").await?;

    let mut router = serve::probes().route("/convert", post(convert));
    for kind in MUTATED.split(' ') {
        let handler = if kind == "propagationpolicy" { post(identify) } else { post(admit) };
        router = router.route(&format!("/mutate-{kind}"), handler);
    }
    for kind in VALIDATED.split(' ') {
        router = router.route(&format!("/validate-{kind}"), post(admit));
    }
    let folder = Path::new(flags.get("cert-dir")?);
    let tls = serve::tls(&folder.join("tls.crt"), &folder.join("tls.key"), None)?;
    let (address, health) = (flags.secure_address("8443")?, flags.get("health-probe-bind-address")?);
    tokio::try_join!(serve::secure(&address, tls, router), serve::plain(health, serve::probes())).map(drop)
}

async fn admit(Json(review): Json<Value>) -> Json<Value> {
    respond(&review, json!({"allowed": true}))
}

/// Labels a policy as the real one does, which shows that it came through here.
async fn identify(Json(review): Json<Value>) -> Json<Value> {
    let mut labels = review["request"]["object"]["metadata"]["labels"].clone();
    let id = &mut labels["propagationpolicy.karmada.io/permanent-id"];
    if id.is_null() {
        *id = review["request"]["uid"].clone();
    }
    let patch = json!([{"op": "add", "path": "/metadata/labels", "value": labels}]).to_string();
    respond(&review, json!({"allowed": true, "patchType": "JSONPatch", "patch": STANDARD.encode(patch)}))
}

async fn convert(Json(review): Json<Value>) -> Json<Value> {
    let mut objects = review["request"]["objects"].clone();
    for object in objects.as_array_mut().into_iter().flatten() {
        object["apiVersion"] = review["request"]["desiredAPIVersion"].clone();
    }
    respond(&review, json!({"result": {"status": "Success"}, "convertedObjects": objects}))
}

fn respond(review: &Value, mut response: Value) -> Json<Value> {
    response["uid"] = review["request"]["uid"].clone();
    Json(json!({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}))
}
