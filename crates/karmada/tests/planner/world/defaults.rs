//! What an API server fills in.

use serde_json::{Value, json};

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn each<'a>(object: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object.pointer_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}

fn fill(object: &mut Value, pointer: &str, defaults: Value) {
    let (Some(Value::Object(fields)), Value::Object(defaults)) = (object.pointer_mut(pointer), defaults)
    else {
        return;
    };
    defaults.into_iter().for_each(|(key, value)| _ = fields.entry(key).or_insert(value));
}

/// `serial` makes what is allocated unique.
pub fn complete(object: &mut Value, serial: u64) {
    match object["kind"].as_str().unwrap() {
        "Karmada" => karmada(object),
        "Deployment" | "StatefulSet" => workload(object),
        "Service" => service(object, serial),
        _ => each(object, "/webhooks").for_each(|hook| fill(hook, "", json!({"objectSelector": {}}))),
    }
}

fn karmada(object: &mut Value) {
    let components = object.pointer_mut("/spec/components").and_then(Value::as_object_mut);
    for (name, component) in components.into_iter().flatten() {
        let settings = if name == "etcd" { "/local" } else { "" };
        fill(component, settings, json!({"priorityClassName": "system-node-critical"}));
    }
}

fn workload(object: &mut Value) {
    for claim in each(object, "/spec/volumeClaimTemplates") {
        fill(claim, "", json!({"status": {"phase": "Pending"}}));
        fill(claim, "/spec", json!({"volumeMode": "Filesystem"}));
    }
    for metadata in ["/metadata", "/spec/template/metadata"] {
        let fields = object.pointer_mut(metadata).and_then(Value::as_object_mut).unwrap();
        fields.retain(|_, field| *field != json!({}));
    }
    let pod = &mut object["spec"]["template"]["spec"];
    let defaults = json!({
        "dnsPolicy": "ClusterFirst",
        "restartPolicy": "Always",
        "schedulerName": "default-scheduler",
        "securityContext": {},
        "terminationGracePeriodSeconds": 30,
    });
    fill(pod, "", defaults);
    for volume in each(pod, "/volumes") {
        fill(volume, "/secret", json!({"defaultMode": 420}));
        fill(volume, "/configMap", json!({"defaultMode": 420}));
        fill(volume, "/hostPath", json!({"type": ""}));
    }
    each(pod, "/containers").for_each(container);
}

fn container(container: &mut Value) {
    let image = container["image"].as_str().unwrap();
    let is_floating = image.ends_with(":latest") || !image.contains(':');
    let defaults = json!({
        "imagePullPolicy": if is_floating { "Always" } else { "IfNotPresent" },
        "resources": {},
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "File",
    });
    fill(container, "", defaults);
    for probe in ["/livenessProbe", "/readinessProbe", "/startupProbe"] {
        let timing =
            json!({"failureThreshold": 3, "periodSeconds": 10, "successThreshold": 1, "timeoutSeconds": 1});
        fill(container, probe, timing);
    }
    each(container, "/ports").for_each(|port| fill(port, "", json!({"protocol": "TCP"})));
    each(container, "/env").for_each(|it| fill(it, "/valueFrom/fieldRef", json!({"apiVersion": "v1"})));
}

fn service(object: &mut Value, serial: u64) {
    fill(object, "/spec", json!({"type": "ClusterIP", "sessionAffinity": "None"}));
    let kind = object["spec"]["type"].clone();
    if kind != "ExternalName" {
        fill(object, "/spec", json!({"clusterIP": format!("10.96.0.{}", serial % 256)}));
    }
    for port in each(object, "/spec/ports") {
        fill(port, "", json!({"protocol": "TCP"}));
        if kind != "ClusterIP" {
            fill(port, "", json!({"nodePort": 30000 + serial}));
        }
    }
}
