//! A stand-in for the kubelets: the next status of a pod, from its spec and its last status.
//!
//! A container's ID ends in the image that it was started from, so nothing else has to be remembered.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde_json::{Value, json};

use super::objects::{gates_are_open, items, name, named};
use crate::{objects::condition, tidb::objects::condition_now};

#[derive(Clone, Default)]
pub(super) struct Faults {
    /// Images and pods whose containers run, but fail their probes.
    pub unready: HashSet<String>,
    pub unpullable: HashSet<String>,
    /// From an image to the name under which the nodes already have it.
    pub aliases: HashMap<String, String>,
}

/// `None` if there is nothing new to report.
pub(super) fn next_status(pod: &Value, faults: &Faults) -> Option<Value> {
    let last = |container: &Value| {
        named(&pod["status"]["containerStatuses"], container["name"].as_str().unwrap_or_default())
    };
    let containers = items(&pod["spec"]["containers"]).iter();
    let statuses: Vec<_> = containers.map(|container| run(pod, container, last(container), faults)).collect();
    let are_ready = statuses.iter().all(|status| status["ready"] == true);
    let have_started = statuses.iter().all(|status| status["containerID"].is_string());

    let mut status = pod["status"].clone();
    status["phase"] = json!(if have_started { "Running" } else { "Pending" });
    status["containerStatuses"] = json!(statuses);
    set_condition(&mut status, pod, "Initialized", true);
    set_condition(&mut status, pod, "ContainersReady", are_ready);
    set_condition(&mut status, pod, "Ready", are_ready && gates_are_open(pod));
    (status != pod["status"]).then_some(status)
}

/// The status of a pod whose containers have all exited with `code`.
pub(super) fn final_status(pod: &Value, code: i32) -> Value {
    let mut status = pod["status"].clone();
    status["phase"] = json!(if code == 0 { "Succeeded" } else { "Failed" });
    for container in status["containerStatuses"].as_array_mut().into_iter().flatten() {
        container["state"] = json!({"terminated": {"exitCode": code, "finishedAt": Time(Timestamp::now())}});
        (container["ready"], container["started"]) = (json!(false), json!(false));
    }
    set_condition(&mut status, pod, "ContainersReady", false);
    set_condition(&mut status, pod, "Ready", false);
    status
}

fn set_condition(status: &mut Value, pod: &Value, kind: &str, holds: bool) {
    let value = if holds { "True" } else { "False" };
    if condition(pod, kind)["status"] != value {
        let others = items(&status["conditions"]).iter().filter(|other| other["type"] != kind);
        status["conditions"] = others.cloned().chain([condition_now(kind, value)]).collect();
    }
}

fn run(pod: &Value, container: &Value, last: &Value, faults: &Faults) -> Value {
    let image = container["image"].as_str().unwrap_or_default();
    let started_from = last["containerID"].as_str().and_then(|id| Some(id.split_once('#')?.1));
    let is_healthy = !faults.unready.contains(image) && !faults.unready.contains(name(pod));
    let mut status = match last {
        Value::Null => json!({"name": container["name"], "image": image, "imageID": "", "restartCount": 0}),
        _ => last.clone(),
    };
    status["resources"] = container["resources"].clone();
    if started_from == Some(image) && last["started"] == true {
        status["ready"] = json!(is_healthy);
    } else if faults.unpullable.contains(image) {
        status["state"] = json!({"waiting": {"reason": "ImagePullBackOff"}});
        (status["ready"], status["started"]) = (json!(false), json!(false));
    } else {
        let restarts =
            status["restartCount"].as_u64().unwrap_or_default() + u64::from(started_from.is_some());
        // Like containerd, it reports the name under which it first had the image.
        let known_as = faults.aliases.get(image).map_or(image, String::as_str);
        status["containerID"] = json!(format!("stand-in://{:016x}#{image}", fastrand::u64(..)));
        (status["image"], status["imageID"]) = (json!(known_as), json!(format!("digest-of/{known_as}")));
        status["state"] = json!({"running": {"startedAt": Time(Timestamp::now())}});
        (status["restartCount"], status["started"]) = (json!(restarts), json!(true));
        // A restart shows as a moment of not being ready.
        status["ready"] = json!(is_healthy && restarts == 0);
    }
    status
}
