//! Every state that a kind went through, so that a test can say "never" and mean it.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::pin::pin;
use std::sync::Arc;

use futures::StreamExt;
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Resource, ResourceExt};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;

use super::{Turn, eventually};

type State<K> = BTreeMap<String, Arc<K>>;

pub struct History<K> {
    api: Api<K>,
    states: Arc<Mutex<Vec<State<K>>>>,
}

impl Turn {
    /// Records every object of kind `K`, in all namespaces, from now on.
    pub async fn record<K>(&self) -> History<K>
    where
        K: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static,
    {
        let history = History { api: Api::all(self.client.clone()), states: Arc::default() };
        let (listed, first_list) = oneshot::channel();
        tokio::spawn(follow(history.api.clone(), history.states.clone(), listed));
        first_list.await.unwrap();
        history
    }
}

async fn follow<K>(api: Api<K>, states: Arc<Mutex<Vec<State<K>>>>, listed: oneshot::Sender<()>)
where
    K: Resource + Clone + Debug + DeserializeOwned + Send + 'static,
{
    let mut events = pin!(watcher(api, Default::default()).default_backoff());
    let (mut state, mut listed) = (State::new(), Some(listed));
    while let Some(event) = events.next().await {
        // The watcher mends its own errors.
        let Ok(event) = event else { continue };
        let mid_list = matches!(event, watcher::Event::Init | watcher::Event::InitApply(_));
        match event {
            watcher::Event::Init => state.clear(),
            watcher::Event::InitApply(object) | watcher::Event::Apply(object) => {
                state.insert(object.uid().unwrap(), Arc::new(object));
            }
            watcher::Event::Delete(object) => drop(state.remove(&object.uid().unwrap())),
            watcher::Event::InitDone => {}
        }
        if !mid_list {
            states.lock().push(state.clone());
            listed.take().map(|listed| listed.send(()));
        }
    }
}

impl<K: Resource + Clone + Debug + DeserializeOwned> History<K> {
    /// For each moment up to now, the number of objects that passed `test`.
    pub async fn counts(&self, test: impl Fn(&K) -> bool) -> Vec<usize> {
        self.catch_up().await;
        let states = self.states.lock();
        states.iter().map(|state| state.values().filter(|object| test(object)).count()).collect()
    }

    /// The objects at each moment up to now.
    pub async fn moments(&self) -> Vec<Vec<Arc<K>>> {
        self.catch_up().await;
        self.states.lock().iter().map(|state| state.values().cloned().collect()).collect()
    }

    /// Whether any object ever passed `test`.
    pub async fn ever(&self, test: impl Fn(&K) -> bool) -> bool {
        self.counts(test).await.into_iter().any(|count| count > 0)
    }

    async fn catch_up(&self) {
        eventually("the watch to catch up", async || {
            let present = self.api.list(&Default::default()).await?;
            let present: BTreeMap<_, _> =
                present.iter().map(|it| (it.uid(), it.resource_version())).collect();
            let last = self.states.lock().last().cloned().unwrap_or_default();
            let recorded: BTreeMap<_, _> =
                last.values().map(|it| (it.uid(), it.resource_version())).collect();
            anyhow::ensure!(recorded == present, "it is behind");
            Ok(())
        })
        .await;
    }
}
