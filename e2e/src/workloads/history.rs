//! A record of every state that some pods pass through, for promises that must hold throughout.

use std::{collections::BTreeMap, sync::Arc};

use futures::{StreamExt, TryStreamExt};
use kube::api::{ListParams, WatchEvent, WatchParams};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::task::JoinSet;

use super::objects::{has_ended, is_serving, is_terminating, name};
use crate::{Admin, Kind, eventually};

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub fewest_serving: usize,
    /// Of pods that have not ended and are not being deleted.
    pub most_active: usize,
    /// Names, in order.
    pub created: Vec<String>,
    pub deleted: Vec<String>,
}

#[derive(Default)]
struct Seen {
    pods: BTreeMap<String, Value>,
    record: Record,
}

impl Seen {
    fn count(&mut self) {
        let serving = self.pods.values().filter(|pod| is_serving(pod)).count();
        let active = self.pods.values().filter(|pod| !has_ended(pod) && !is_terminating(pod)).count();
        self.record.fewest_serving = self.record.fewest_serving.min(serving);
        self.record.most_active = self.record.most_active.max(active);
    }

    fn note(&mut self, pod: Value, exists: bool) {
        let name = name(&pod).to_owned();
        if !exists {
            self.pods.remove(&name);
            self.record.deleted.push(name);
        } else if self.pods.insert(name.clone(), pod).is_none() {
            self.record.created.push(name);
        }
        self.count();
    }
}

pub struct History {
    admin: Admin,
    labels: String,
    seen: Arc<Mutex<Seen>>,
    _watch: JoinSet<()>,
}

impl History {
    /// Follows the pods that `labels` select, from their present state on.
    pub async fn begin(admin: &Admin, labels: &str) -> Self {
        let (api, params) = (admin.api(Kind::Pod), WatchParams::default().labels(labels));
        let list = api.list(&ListParams::default().labels(labels)).await.expect("pods can be listed");
        let mut version = list.metadata.resource_version.clone().unwrap_or_default();
        let mut seen = Seen::default();
        seen.pods.extend(list.iter().map(|pod| json!(pod)).map(|pod| (name(&pod).to_owned(), pod)));
        seen.record.fewest_serving = usize::MAX;
        seen.count();

        let seen = Arc::new(Mutex::new(seen));
        let notes = seen.clone();
        // Not a watcher, which would list again after a break and so skip states unnoticed.
        let watch = async move {
            loop {
                let mut events = api.watch(&params, &version).await.expect("pods can be watched").boxed();
                while let Ok(Some(event)) = events.try_next().await {
                    let (pod, exists) = match event {
                        WatchEvent::Added(pod) | WatchEvent::Modified(pod) => (pod, true),
                        WatchEvent::Deleted(pod) => (pod, false),
                        WatchEvent::Bookmark(_) => continue,
                        WatchEvent::Error(error) => panic!("the history of pods has a gap: {error:?}"),
                    };
                    version = pod.metadata.resource_version.clone().unwrap_or_default();
                    notes.lock().note(json!(pod), exists);
                }
            }
        };
        Self { admin: admin.clone(), labels: labels.into(), seen, _watch: JoinSet::from_iter([watch]) }
    }

    /// All that has happened up to now.
    pub async fn record(&self) -> Record {
        eventually("the history of pods to catch up", async || {
            let (pods, seen) = (self.admin.list(Kind::Pod, &self.labels).await, self.seen.lock());
            let version = |pod: &Value| pod["metadata"]["resourceVersion"].clone();
            let is_seen = |pod: &Value| seen.pods.get(name(pod)).map(version) == Some(version(pod));
            (pods.len() == seen.pods.len() && pods.iter().all(is_seen)).then(|| seen.record.clone())
        })
        .await
    }
}
