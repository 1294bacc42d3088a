//! Reading the cluster: caches of small views that follow a watch, and direct reads.
//!
//! A cache may lag behind other writers, but shows this process's own writes as soon as they return.

mod follow;
mod on_demand;
mod sketch;
mod store;

use std::{
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use http::StatusCode;
use kube::api::GetParams;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::task::JoinSet;

pub(crate) use self::sketch::{Layers, MADE_UP};
use self::{
    follow::{Follower, Source},
    store::{IndexTable, Scope, Sink, Store},
};
pub use self::{on_demand::OnDemand, sketch::Sketch};
use crate::{
    Access, ApiError, Key, Kind, Object, ObjectRef, Queue, Selector, Undecodable, View, Write,
    client::Client, object::Header, outside, remote::Link,
};

/// How long a pass waits for a remote cluster's first lists.
const FIRST_CONTACT: Duration = Duration::from_secs(10);

/// The views of one kind, kept current until the last clone is dropped.
pub struct Cache<V> {
    store: Arc<Store<V>>,
    served: Arc<AtomicBool>,
    followers: Arc<JoinSet<()>>,
}

impl<V> Clone for Cache<V> {
    fn clone(&self) -> Self {
        Self { store: self.store.clone(), served: self.served.clone(), followers: self.followers.clone() }
    }
}

/// A difference in a view. An object that is absent or undecodable has none.
pub struct Change<V> {
    pub key: Key,
    pub old: Option<Arc<Object<V>>>,
    pub new: Option<Arc<Object<V>>>,
}

impl<V> Change<V> {
    /// The object before and after, so that a handler also wakes what it left.
    pub fn sides(&self) -> impl Iterator<Item = &Object<V>> {
        self.old.as_deref().into_iter().chain(self.new.as_deref())
    }
}

impl<V: View> Cache<V> {
    pub fn get(&self, key: impl Into<Key>) -> Option<Arc<Object<V>>> {
        self.store.contents.read().objects.get(&key.into()).cloned()
    }

    /// In key order.
    pub fn all(&self) -> Vec<Arc<Object<V>>> {
        self.store.contents.read().objects.values().cloned().collect()
    }

    /// In name order, and without a scan of the other namespaces.
    pub fn in_namespace(&self, namespace: &str) -> Vec<Arc<Object<V>>> {
        let contents = self.store.contents.read();
        let from = contents.objects.range(Key::namespaced(namespace, "")..).map(|(_, object)| object);
        from.take_while(|object| object.namespace() == Some(namespace)).cloned().collect()
    }

    /// Objects that exist but do not fit the view. Code that acts on an absence must look here too.
    pub fn undecodable(&self) -> Vec<Arc<Undecodable>> {
        self.store.contents.read().undecodable.values().cloned().collect()
    }

    /// False while an [optional](Watch::optional) cache cannot list its kind, and so may lack objects.
    pub fn is_complete(&self) -> bool {
        self.store.contents.read().is_complete()
    }

    /// Whether an [optional](Watch::optional) cache has ever found its kind.
    pub fn is_served(&self) -> bool {
        self.served.load(Ordering::Relaxed)
    }

    /// All its objects, for a decision that would be wrong without one of them.
    pub fn whole(&self) -> Result<Vec<Arc<Object<V>>>, ApiError> {
        match self.undecodable().first() {
            Some(bad) => Err(Box::new((**bad).clone()).into()),
            None if self.is_complete() => Ok(self.all()),
            None => Err(ApiError::Unlisted(Kind::of::<V::Of>().resource())),
        }
    }

    /// Files each object under its `terms`.
    pub fn index(&self, terms: impl Fn(&Object<V>) -> Vec<String> + Send + Sync + 'static) -> Index<V> {
        let mut contents = self.store.contents.write();
        let mut table = IndexTable::new(Box::new(terms));
        contents.objects.values().for_each(|object| table.insert(object));
        contents.indexes.push(table);
        Index { cache: self.clone(), position: contents.indexes.len() - 1 }
    }

    /// Calls `handler` after each change, including those that only a fresh list reveals, but not for
    /// the first list. It runs on the watch's task, so it should only look things up and enqueue.
    pub fn on_change(&self, handler: impl Fn(&Change<V>) + Send + Sync + 'static) {
        self.store.handlers.write().push(Box::new(handler));
    }

    /// After each change, gives every one of `subjects` a pass.
    pub fn wake_all<S: View>(&self, subjects: &Cache<S>, queue: &Queue) {
        let (subjects, queue) = (subjects.clone(), queue.clone());
        self.on_change(move |_| subjects.enqueue_all(&queue));
    }

    pub fn enqueue_all(&self, queue: &Queue) {
        self.all().iter().for_each(|subject| queue.add(subject.key()));
    }

    /// Wakes a background task after each change.
    pub fn notify(&self, task: &Arc<tokio::sync::Notify>) {
        let task = task.clone();
        self.on_change(move |_| task.notify_one());
    }

    /// Waits for the first list. The runtime does this for caches opened in `Program::start`.
    pub async fn synced(&self) {
        self.store.progress().synced().await;
    }

    pub(crate) fn lookup(&self, key: &Key) -> Option<Result<Arc<Object<V>>, Arc<Undecodable>>> {
        let contents = self.store.contents.read();
        contents.objects.get(key).cloned().map(Ok).or_else(|| contents.undecodable.get(key).cloned().map(Err))
    }

    pub(crate) fn keys(&self, wanted: impl Fn(&V) -> bool) -> Vec<Key> {
        let contents = self.store.contents.read();
        let keys = contents.objects.iter().filter(|(_, object)| wanted(object)).map(|(key, _)| key);
        keys.chain(contents.undecodable.keys()).cloned().collect()
    }
}

/// Finds a cache's objects by a term, without a scan.
pub struct Index<V> {
    cache: Cache<V>,
    position: usize,
}

impl<V> Clone for Index<V> {
    fn clone(&self) -> Self {
        Self { cache: self.cache.clone(), position: self.position }
    }
}

impl<V> Index<V> {
    /// In key order.
    pub fn get(&self, term: &str) -> Vec<Arc<Object<V>>> {
        let contents = self.cache.store.contents.read();
        let keys = contents.indexes[self.position].keys.get(term).into_iter().flatten();
        keys.filter_map(|key| contents.objects.get(key).cloned()).collect()
    }

    pub fn contains(&self, term: &str) -> bool {
        self.cache.store.contents.read().indexes[self.position].keys.contains_key(term)
    }
}

/// Says which objects to read. By default, all of the kind within `--namespace`.
#[must_use]
pub struct Watch<V> {
    reader: Reader,
    source: Source,
    scopes: Vec<Scope>,
    confirm: bool,
    optional: bool,
    view: std::marker::PhantomData<V>,
}

impl<V: View> Watch<V> {
    /// Only objects that match `--selector`.
    pub fn selected(self) -> Self {
        let selector = self.reader.shared.selector.clone();
        self.labels(&selector)
    }

    pub fn labels(mut self, selector: &Selector) -> Self {
        self.source.labels = self.source.labels.and(selector);
        self
    }

    /// Only objects whose `field`, such as `spec.nodeName`, is `value`. Once set, the field must never change.
    pub fn field(mut self, field: &str, value: &str) -> Self {
        let value = value.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=");
        let earlier = self.source.fields.map(|fields| fields + ",").unwrap_or_default();
        self.source.fields = Some(format!("{earlier}{field}={value}"));
        self
    }

    pub fn named(self, name: &str) -> Self {
        self.field("metadata.name", name)
    }

    /// Overrides `--namespace`.
    pub fn in_namespace(self, namespace: &str) -> Self {
        Self { scopes: vec![Some(namespace.into())], ..self }
    }

    /// Overrides `--namespace`.
    pub fn in_all_namespaces(self) -> Self {
        Self { scopes: vec![None], ..self }
    }

    /// For a view that fits several kinds: reads this one, in all namespaces.
    pub fn of_kind(self, kind: Kind) -> Self {
        self.as_kind(kind).in_all_namespaces()
    }

    /// The same within `--namespace`, for a kind of the same scope as the view's own.
    pub fn as_kind(mut self, kind: Kind) -> Self {
        self.source.kind = kind;
        self
    }

    /// Lists again before this replica first writes, so that it has seen all that its predecessor did.
    /// For decisions that span objects, such as a budget, which no write precondition can guard.
    pub fn confirmed_on_takeover(self) -> Self {
        Self { confirm: true, ..self }
    }

    /// For a kind that the program can do without. If it has no CRD, the cache is empty; if it cannot be listed,
    /// the cache [says so](Cache::is_complete). Neither holds up the start, and both are tried again.
    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    pub fn start(self) -> Cache<V> {
        let Self { reader, source, scopes, confirm, optional, .. } = self;
        let store = Arc::new(Store::new(source.clone(), reader.shared.selector.clone(), &scopes));
        let sink: Arc<dyn Sink> = store.clone();
        reader.client.sketch.iter().for_each(|sketch| sketch.feed(&sink));
        let mut open = reader.shared.open.lock();
        open.retain(|cache| cache.sink.strong_count() > 0);
        open.push(OpenCache { sink: Arc::downgrade(&sink), confirm });
        let (mut followers, served) = (JoinSet::new(), Arc::<AtomicBool>::default());
        for namespace in scopes {
            let (client, source, sink) = (reader.client.clone(), source.clone(), sink.clone());
            let link = reader.shared.link.clone();
            followers.spawn(
                Follower { client, source, namespace, sink, optional, served: served.clone(), link }.run(),
            );
        }
        if let Some(link) = reader.shared.link.clone() {
            store.handlers.write().push(Box::new(move |_| (link.wake)()));
        }
        Cache { store, served, followers: Arc::new(followers) }
    }

    /// Reads the objects once, as they are now, and keeps nothing.
    pub async fn list(self) -> Result<Vec<Arc<Object<V>>>, ApiError> {
        let mut found = Vec::new();
        for scope in &self.scopes {
            let each = |header: &Header, json: &str| {
                found.push(Object::decode(&self.source.kind, header, json, &self.reader.shared.selector));
            };
            self.source.list(&self.reader.client, scope.as_deref(), each).await?;
        }
        found.into_iter().map(|object| Ok(Arc::new(object?))).collect()
    }
}

/// Read access to the cluster.
#[derive(Clone)]
pub struct Reader {
    pub(crate) client: Client,
    shared: Arc<Shared>,
}

struct Shared {
    namespaces: Vec<Scope>,
    selector: Selector,
    open: Mutex<Vec<OpenCache>>,
    /// Only for a remote cluster.
    link: Option<Arc<Link>>,
}

struct OpenCache {
    sink: Weak<dyn Sink>,
    confirm: bool,
}

impl Reader {
    pub(crate) fn new(client: Client, namespaces: &[String], selector: Selector) -> Self {
        let named = namespaces.iter().filter(|name| !name.is_empty());
        let namespaces: std::collections::BTreeSet<_> =
            named.map(|name| Some(name.as_str().into())).collect();
        let namespaces = Vec::from_iter(namespaces);
        Self { client, shared: Arc::new(Shared { namespaces, selector, open: Mutex::default(), link: None }) }
    }

    /// A reader for another cluster, which may have one cache of each kind. `wake` is called when one of them changes,
    /// and when the cluster is lost or found.
    pub fn remote(&self, access: &Access, wake: impl Fn() + Send + Sync + 'static) -> anyhow::Result<Self> {
        anyhow::ensure!(!self.is_preview(), "a preview uses no stored credentials");
        let link = Some(Arc::new(Link::new(wake)));
        let shared =
            Shared { namespaces: Vec::new(), selector: Selector::default(), open: Mutex::default(), link };
        Ok(Self { client: self.client.for_remote(access)?, shared: Arc::new(shared) })
    }

    /// Whether a remote cluster's caches can be believed, or else why not. It waits a little for their first lists.
    pub async fn is_in_touch(&self) -> Result<(), String> {
        let Some(link) = &self.shared.link else { return Ok(()) };
        let listed = outside(tokio::time::timeout(FIRST_CONTACT, self.all_synced())).await;
        link.state().and(listed.map_err(|_| "no answer from the API server".into()))
    }

    /// Whether it serves a [`Preview`](crate::Preview), which asks nothing of any system but the API server.
    pub fn is_preview(&self) -> bool {
        self.client.sketch.is_some()
    }

    /// Those of `--namespace`. None means all.
    pub fn namespaces(&self) -> impl Iterator<Item = &str> {
        self.shared.namespaces.iter().flatten().map(|name| &**name)
    }

    pub fn watch<V: View>(&self) -> Watch<V> {
        let kind = Kind::of::<V::Of>();
        let namespaces = &self.shared.namespaces;
        let scopes =
            if kind.is_namespaced() && !namespaces.is_empty() { namespaces.clone() } else { vec![None] };
        let labels = Selector::default();
        let source = Source { kind, metadata_only: V::METADATA_ONLY, labels, fields: None };
        Watch {
            reader: self.clone(),
            source,
            scopes,
            confirm: false,
            optional: false,
            view: std::marker::PhantomData,
        }
    }

    /// Reads one object as it is now.
    pub async fn get<V: View>(&self, key: impl Into<Key>) -> Result<Option<Object<V>>, ApiError> {
        let kind = Kind::of::<V::Of>();
        let Some(json) = self.fetch(&kind, &key.into(), V::METADATA_ONLY).await? else { return Ok(None) };
        Ok(Some(Object::decode(&kind, &Header::read(&json)?, &json, &self.shared.selector)?))
    }

    /// Reads one whole object as it is now.
    pub async fn get_whole(&self, id: &ObjectRef) -> Result<Option<Value>, ApiError> {
        Ok(self.fetch(&id.kind, &id.key, false).await?.as_deref().map(serde_json::from_str).transpose()?)
    }

    /// What the server would answer to a write, by its dry run. Nothing is stored.
    pub async fn rehearse(&self, write: &Write) -> Result<Value, ApiError> {
        Ok(serde_json::from_slice(&self.client.send_patiently(write.request(true)?, || true).await?)?)
    }

    /// Reads what is no object of a known kind, such as discovery or a `scale` subresource. The path is sent as it is.
    pub async fn get_path<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, ApiError> {
        let request = http::Request::get(path).body(Vec::new());
        let request = request.map_err(kube::core::request::Error::BuildRequest)?;
        match self.client.send_patiently(request, || true).await {
            Ok(body) => Ok(Some(serde_json::from_slice(&body)?)),
            Err(error) if error.is(StatusCode::NOT_FOUND) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The API server's clock, in whole seconds: a second witness for what cannot be undone.
    pub async fn server_time(&self) -> Result<jiff::Timestamp, ApiError> {
        self.client.server_time().await
    }

    pub(crate) async fn fetch(
        &self,
        kind: &Kind,
        key: &Key,
        metadata: bool,
    ) -> Result<Option<String>, ApiError> {
        // A name that someone typed into an annotation must stay one path segment.
        if key.name.is_empty() || key.name.starts_with('.') || key.name.contains(['/', '?', '#', '%', ' ']) {
            return Ok(None);
        }
        if let Some(known) = self.client.sketch.as_ref().and_then(|sketch| sketch.get(kind, key)) {
            return Ok(known.as_deref().map(Into::into));
        }
        let (collection, params) = (kind.collection(key.namespace.as_deref()), GetParams::default());
        let request = match metadata {
            true => collection.get_metadata(&key.name, &params)?,
            false => collection.get(&key.name, &params)?,
        };
        match self.client.send_patiently(request, || true).await {
            Ok(body) => Ok(Some(str::from_utf8(&body)?.to_owned())),
            Err(error) if error.is(StatusCode::NOT_FOUND) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn sinks(&self, wanted: impl Fn(&OpenCache) -> bool) -> Vec<Arc<dyn Sink>> {
        self.shared
            .open
            .lock()
            .iter()
            .filter(|cache| wanted(cache))
            .filter_map(|cache| cache.sink.upgrade())
            .collect()
    }

    fn sinks_of(&self, kind: &Kind) -> Vec<Arc<dyn Sink>> {
        self.sinks(|_| true).into_iter().filter(|sink| sink.kind() == kind).collect()
    }

    /// Shows the caches an object that the server has just returned.
    pub(crate) fn learn(&self, kind: &Kind, json: &str) -> Result<(), ApiError> {
        let header = Header::read(json)?;
        self.sinks_of(kind).iter().for_each(|sink| sink.learned(&header, json));
        Ok(())
    }

    /// Brings the caches up to date on one object, after a write to it went wrong.
    pub(crate) async fn refresh(&self, id: &ObjectRef) -> Result<(), ApiError> {
        let sinks = self.sinks_of(&id.kind);
        if sinks.is_empty() {
            return Ok(());
        }
        match self.fetch(&id.kind, &id.key, false).await? {
            Some(json) => self.learn(&id.kind, &json)?,
            None => sinks.iter().for_each(|sink| sink.learned_gone(id)),
        }
        Ok(())
    }

    /// Whether the object exists, and the labels that its kind is watched by leave it out.
    pub(crate) async fn is_hidden(&self, id: &ObjectRef) -> bool {
        let sinks = self.sinks_of(&id.kind);
        let Ok(Some(json)) = self.fetch(&id.kind, &id.key, true).await else { return false };
        let left_out = |header: Header| !sinks.iter().any(|sink| header.matches(sink.labels()));
        !sinks.is_empty() && Header::read(&json).is_ok_and(left_out)
    }

    /// Waits for every open cache.
    pub async fn all_synced(&self) {
        for sink in self.sinks(|_| true) {
            sink.progress().synced().await;
        }
    }

    /// Has the caches that asked for it list again, and waits for them.
    pub(crate) async fn confirm(&self) {
        for sink in self.sinks(|cache| cache.confirm) {
            sink.progress().wanted.send_modify(|round| *round += 1);
        }
        self.all_synced().await;
    }
}
