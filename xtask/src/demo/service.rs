//! How many of the example service's pods are ready. A watch sees every change, however brief.

use std::collections::BTreeSet;
use std::io::BufReader;
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use windlass_cluster::process::{Daemon, Run};
use windlass_cluster::{Cluster, wait};

use super::{PATIENCE, get, items};

const PODS: &str = "/api/v1/namespaces/default/pods?labelSelector=app%3Dhello";

pub struct ReadyCount<'a> {
    cluster: &'a Cluster,
    pub wanted: usize,
    pub budget: usize,
    pub lowest: usize,
    ready: BTreeSet<String>,
    version: String,
    watch: Option<(Daemon, Receiver<Value>)>,
}

impl<'a> ReadyCount<'a> {
    /// Starts counting once all the pods are ready.
    pub fn watch(cluster: &'a Cluster) -> Result<Self> {
        let number = |object, field: &str| -> Result<usize> {
            Ok(cluster
                .kubectl()
                .args(["get", object, &format!("--output=jsonpath={{{field}}}")])
                .read()?
                .parse()?)
        };
        let wanted = number("deployment/hello", ".spec.replicas")?;
        let budget = number("poddisruptionbudget/hello", ".spec.minAvailable")?;
        wait::retry("the service", PATIENCE, || {
            let pods = get(cluster, PODS)?;
            let ready: BTreeSet<_> =
                items(&pods).filter(|pod| serves(pod)).map(|pod| field(pod, "uid")).collect();
            ensure!(ready.len() == wanted, "{} of {wanted} pods are ready", ready.len());
            let version = field(&pods, "resourceVersion");
            Ok(Self { cluster, wanted, budget, lowest: wanted, ready, version, watch: None })
        })
    }

    /// Takes in the changes so far, and returns the present count.
    pub fn update(&mut self) -> Result<usize> {
        loop {
            let (_, events) = match &self.watch {
                Some(watch) => watch,
                None => self.watch.insert(self.resume()?),
            };
            match events.try_recv() {
                Ok(event) => self.count(&event)?,
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => {
                    self.watch = None;
                    break;
                }
            }
        }
        Ok(self.ready.len())
    }

    fn count(&mut self, event: &Value) -> Result<()> {
        let pod = &event["object"];
        if event["type"] == "ERROR" {
            // A restarted API server has no history. It had no evictions while it was down, either.
            let pods = get(self.cluster, PODS)?;
            self.ready = items(&pods).filter(|pod| serves(pod)).map(|pod| field(pod, "uid")).collect();
            self.version = field(&pods, "resourceVersion");
        } else {
            if event["type"] != "DELETED" && serves(pod) {
                self.ready.insert(field(pod, "uid"));
            } else {
                self.ready.remove(&field(pod, "uid"));
            }
            self.version = field(pod, "resourceVersion");
        }
        self.lowest = self.lowest.min(self.ready.len());
        Ok(())
    }

    fn resume(&self) -> Result<(Daemon, Receiver<Value>)> {
        let mut kubectl = self.cluster.kubectl();
        kubectl.args(["get", "--raw", &format!("{PODS}&watch=true&resourceVersion={}", self.version)]);
        let mut kubectl = Daemon(kubectl.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?);
        let output = BufReader::new(kubectl.0.stdout.take().context("kubectl has no output")?);
        let (sender, events) = mpsc::channel();
        thread::spawn(move || {
            let events = serde_json::Deserializer::from_reader(output).into_iter();
            events.map_while(Result::ok).try_for_each(|event| sender.send(event))
        });
        Ok((kubectl, events))
    }
}

/// A pod leaves its Service as soon as it is evicted, while it may still call itself ready.
fn serves(pod: &Value) -> bool {
    pod["metadata"]["deletionTimestamp"].is_null() && super::is_ready(pod)
}

fn field(object: &Value, name: &str) -> String {
    object["metadata"][name].as_str().unwrap_or_default().to_owned()
}
