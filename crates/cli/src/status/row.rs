//! One object's line: how far it has come, and what holds it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use windlass_machine_config_protocol::{DrainRequest, Progress};
use windlass_runtime::{ObjectRef, Timestamp};

use crate::{
    json::{self, Name, condition, count, fields, holds, is_unobserved, items, text},
    why::advice,
};

/// Of the five steps of a node's update.
pub const APPLYING: u64 = 2;
/// Waits that say only how things are meant to be.
const REMARKS: [&str; 2] = ["WithoutEffect", "Ignored"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum State {
    Failed,
    Waiting,
    Working,
    Paused,
    Ready,
    Done,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub name: Name,
    pub state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress: Option<Share>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Share {
    pub done: u64,
    pub total: u64,
}

impl Row {
    /// `None` for an object with nothing to show, such as a node at rest.
    pub fn of(id: &ObjectRef, object: &Value) -> Option<Self> {
        let (state, progress, message) = match id.kind.name() {
            kind if json::is_silent(kind) => return None,
            "KubeletConfig" | "ContainerRuntimeConfig" | "ControllerConfig" => {
                (State::Ready, None, String::new())
            }
            "Node" => node(object)?,
            "MachineConfigPool" => pool(object),
            "TidbCluster" | "DMCluster" => tidb(object),
            "TidbMonitor" | "TidbDashboard" => one_set(&object["status"]["statefulSet"]),
            "TidbNGMonitoring" => one_set(&object["status"]["ngMonitoring"]["statefulSet"]),
            "TidbClusterAutoScaler" => {
                let groups = ["tidb", "tikv"].map(|component| fields(&object["status"][component]).count());
                (State::Ready, None, format!("groups: {}", groups.iter().sum::<usize>()))
            }
            "Karmada" => karmada(object),
            "IstioOperator" => istio(&object["status"]),
            "Backup" | "Restore" | "CompactBackup" | "BroadcastJob" | "TidbInitializer" => job(object),
            "BackupSchedule" | "AdvancedCronJob" | "PodUnavailableBudget" => {
                standing(id.kind.name(), &object["status"])
            }
            kind => workload(kind, object),
        };
        let mut row = Self { name: id.into(), state, progress, message, since: None };
        if is_unobserved(object) && id.kind.name() != "Node" {
            row.state = state.min(State::Working);
            if object["status"].is_null() {
                (row.progress, row.message) = (None, "no controller has reported".into());
            }
        }
        if let Some(wait) =
            json::wait(object).filter(|it| state != State::Failed && !REMARKS.contains(&&*it.reason))
        {
            row.state = match &*wait.reason {
                "Paused" | "NodeHeld" | "OutsideWindow" => State::Paused,
                reason if advice::is_fault(reason) => State::Failed,
                reason if advice::is_ordinary(reason) => State::Working,
                _ => State::Waiting,
            };
            row.since = wait.since;
            // A node's own steps read better than its agent's words for them.
            if id.kind.name() != "Node" || row.state != State::Working {
                row.message = wait.message;
            }
        }
        Some(row)
    }
}

type Standing = (State, Option<Share>, String);

fn rolling(is_settled: bool, done: u64, total: u64) -> Standing {
    let state = if is_settled { State::Ready } else { State::Working };
    (state, Some(Share { done: done.min(total), total }), String::new())
}

fn node(object: &Value) -> Option<Standing> {
    let progress = Progress::deserialize(&object["metadata"]["annotations"]).ok()?;
    if progress.state.is_error() {
        return Some((State::Failed, None, progress.reason));
    }
    let (done, step) = match DrainRequest::parse(&progress.desired_drain) {
        _ if !progress.is_enrolled() || progress.is_done() => return None,
        Some(DrainRequest::Drain(_)) if progress.pending_drain().is_some() => (1, "draining"),
        _ if progress.post_config_action == "Rebooting" => (3, "rebooting"),
        Some(DrainRequest::Uncordon(config)) if config == progress.desired_config => {
            (4, "returning to service")
        }
        _ if progress.state == windlass_machine_config_protocol::State::Done => (0, "starting"),
        _ if json::wait(object).is_some_and(|wait| wait.reason == "Confirming") => {
            (4, "checking the kubelet")
        }
        _ => (APPLYING, "applying the config"),
    };
    Some((State::Working, Some(Share { done, total: 5 }), step.into()))
}

fn pool(object: &Value) -> Standing {
    let status = &object["status"];
    let (state, share, _) = rolling(
        holds(object, "Updated"),
        count(&status["updatedMachineCount"]),
        count(&status["machineCount"]),
    );
    match ["RenderDegraded", "NodeDegraded"].into_iter().find(|name| holds(object, name)) {
        Some(name) => (State::Failed, share, text(&condition(object, name)["message"]).into()),
        None => (state, share, String::new()),
    }
}

fn tidb(object: &Value) -> Standing {
    let components = fields(&object["status"]).chain(fields(&object["status"]["pdms"]));
    let sets = Vec::from_iter(components.filter_map(|(_, component)| component.get("statefulSet")));
    let done = sets.iter().map(|set| count(&set["updatedReplicas"]).min(count(&set["readyReplicas"])));
    rolling(holds(object, "Ready"), done.sum(), sets.iter().map(|set| count(&set["replicas"])).sum())
}

fn one_set(set: &Value) -> Standing {
    let (done, total) =
        (count(&set["updatedReplicas"]).min(count(&set["readyReplicas"])), count(&set["replicas"]));
    rolling(set.is_object() && done == total, done, total)
}

fn karmada(object: &Value) -> Standing {
    let reasons = items(&object["status"]["conditions"]).iter().map(|condition| text(&condition["reason"]));
    let of_components = ["Available", "RollingOut", "Degraded", "Unavailable", "NotCreated"];
    let reasons = Vec::from_iter(reasons.filter(|reason| of_components.contains(reason)));
    let done = reasons.iter().filter(|reason| **reason == "Available").count();
    rolling(holds(object, "Ready"), done as u64, reasons.len() as u64)
}

fn istio(status: &Value) -> Standing {
    let components = Vec::from_iter(fields(&status["componentStatus"]));
    let done = components.iter().filter(|(_, component)| component["status"] == "HEALTHY").count();
    let (state, share, _) = rolling(status["status"] == "HEALTHY", done as u64, components.len() as u64);
    match status["status"] == "ERROR" {
        true => (State::Failed, share, text(&status["message"]).into()),
        false => (state, share, text(&status["version"]).into()),
    }
}

fn job(object: &Value) -> Standing {
    let status = &object["status"];
    let phase = status["phase"].as_str().or(status["state"].as_str()).unwrap_or_default();
    let percent = items(&status["progresses"]).last().and_then(|step| step["progress"].as_f64());
    let share = match status["desired"].as_u64() {
        Some(total) => Some(Share { done: count(&status["succeeded"]).min(total), total }),
        None => percent.map(|percent| Share { done: (percent as u64).min(100), total: 100 }),
    };
    match &*phase.to_lowercase() {
        "complete" | "completed" | "stopped" | "prunecomplete" => (State::Done, None, String::new()),
        "failed" | "invalid" | "prunefailed" => {
            let message = condition(object, phase)["message"].as_str().or(status["message"].as_str());
            (State::Failed, None, message.unwrap_or(phase).into())
        }
        "paused" => (State::Paused, share, String::new()),
        "running" if object["spec"]["backupMode"] == "log" => {
            (State::Ready, None, "following the log".into())
        }
        _ => (State::Working, share, phase.to_lowercase()),
    }
}

/// For the kinds that have no rollout.
fn standing(kind: &str, status: &Value) -> Standing {
    let last = status["lastBackupTime"].as_str().or(status["lastScheduleTime"].as_str());
    let message = match last {
        _ if kind == "PodUnavailableBudget" => {
            format!("disruptions allowed: {}", count(&status["unavailableAllowed"]))
        }
        Some(time) => format!("last ran at {time}"),
        None => "has not run yet".into(),
    };
    (State::Ready, None, message)
}

fn workload(kind: &str, object: &Value) -> Standing {
    let status = &object["status"];
    let [updated, ready, total] = match kind {
        "DaemonSet" => {
            ["updatedNumberScheduled", "numberReady", "desiredNumberScheduled"].map(|it| count(&status[it]))
        }
        "SidecarSet" => ["updatedReadyPods", "readyPods", "matchedPods"].map(|it| count(&status[it])),
        _ => [
            count(&status["updatedReadyReplicas"]),
            count(&status["readyReplicas"]),
            object["spec"]["replicas"].as_u64().unwrap_or(1),
        ],
    };
    // Under a partition it rests short of all pods.
    let (state, share, _) = rolling(status.is_object() && ready == total, updated.min(ready), total);
    let is_partial = state == State::Ready && updated < total;
    (
        state,
        share,
        if is_partial { format!("on an older revision: {}", total - updated) } else { String::new() },
    )
}
