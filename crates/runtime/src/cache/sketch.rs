//! The cluster as it would be: what was read from the server, once, with supposed changes laid over it.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{
        Arc, Weak,
        atomic::{AtomicU64, Ordering},
    },
};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::{follow::Source, store::Sink};
use crate::{ApiError, Key, Kind, ObjectRef, Reader, Write, client::Client, object::Header};

/// Above any version that a server has given out, so that caches take a supposed object for the newer.
const FIRST_VERSION: u64 = 1 << 62;
/// How the UID of an object starts that exists only here.
pub(crate) const MADE_UP: &str = "supposed-";
/// All is kept anyway, so pages need not be small.
const PAGE_SIZE: u32 = 2000;

/// Changes to it reach the caches and readers of a [`Preview`](crate::Preview), and never the cluster.
#[derive(Clone)]
pub struct Sketch {
    pub(crate) reader: Reader,
    pub(crate) layers: Arc<Layers>,
}

/// A list with its version, read by whoever asks first.
type Listed = (Vec<Arc<str>>, u64);
type List = Arc<OnceCell<Listed>>;
/// `None` is an object that is supposed gone.
type Supposed = BTreeMap<Key, Option<Arc<str>>>;

#[derive(Default)]
pub(crate) struct Layers {
    lists: Mutex<HashMap<(Kind, String), List>>,
    /// The whole objects of those lists.
    seen: Mutex<HashMap<(Kind, Key), Arc<str>>>,
    supposed: Mutex<HashMap<Kind, Supposed>>,
    changes: AtomicU64,
    caches: Mutex<Vec<Weak<dyn Sink>>>,
    /// The first list that a cache could not do without.
    pub failure: Mutex<Option<(Kind, ApiError)>>,
}

impl Sketch {
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// Supposes that `id` names this object. It gains what an API server adds to every object.
    pub fn put(&self, id: &ObjectRef, mut object: Value) -> Result<(), ApiError> {
        let version = FIRST_VERSION + self.layers.changes.fetch_add(1, Ordering::Relaxed);
        let now = format!("{:.0}", Timestamp::now());
        let mut metadata =
            json!({"uid": format!("{MADE_UP}{version}"), "generation": 1, "creationTimestamp": now});
        let given = object["metadata"].as_object().into_iter().flatten().filter(|(_, it)| !it.is_null());
        given.for_each(|(key, value)| metadata[key] = value.clone());
        metadata["name"] = json!(id.key.name);
        id.key.namespace.iter().for_each(|namespace| metadata["namespace"] = json!(namespace));
        metadata["resourceVersion"] = json!(version.to_string());
        (object["apiVersion"], object["kind"]) = (json!(id.kind.api_version()), json!(id.kind.name()));
        object["metadata"] = metadata;

        let json: Arc<str> = object.to_string().into();
        let header = Header::read(&json)?;
        self.layers.suppose(id, Some(json.clone())).iter().for_each(|cache| cache.learned(&header, &json));
        Ok(())
    }

    /// Supposes that an object is gone, whatever its finalizers. `id` needs its UID.
    pub fn remove(&self, id: &ObjectRef) {
        self.layers.suppose(id, None).iter().for_each(|cache| cache.learned_gone(id));
    }

    /// Supposes that a write has succeeded, and returns whether that changed anything.
    pub async fn carry_out(&self, write: &Write) -> Result<bool, ApiError> {
        let target = write.target();
        let edit = async |edit: &(dyn Fn(&mut Value) + Sync)| {
            let Some(before) = self.reader.get_whole(target).await? else { return Ok(false) };
            let mut after = before.clone();
            edit(&mut after);
            if after["spec"] != before["spec"] {
                after["metadata"]["generation"] =
                    json!(before["metadata"]["generation"].as_i64().unwrap_or(0) + 1);
            }
            if after == before { Ok(false) } else { self.put(target, after).map(|()| true) }
        };
        match write {
            Write::Create { object, .. } => self.put(target, object.clone())?,
            Write::CreateRaw { json, .. } | Write::Apply { json, .. } => self.put(target, json.parse()?)?,
            Write::Patch(patch) => return edit(&|object| patch.apply_to(object)).await,
            Write::Delete { .. } | Write::Evict { .. } => self.remove(target),
        }
        Ok(true)
    }
}

impl Layers {
    /// Returns the caches that must hear of it.
    fn suppose(&self, id: &ObjectRef, json: Option<Arc<str>>) -> Vec<Arc<dyn Sink>> {
        self.supposed.lock().entry(id.kind.clone()).or_default().insert(id.key.clone(), json);
        self.caches.lock().iter().filter_map(Weak::upgrade).filter(|cache| *cache.kind() == id.kind).collect()
    }

    pub(super) fn feed(&self, cache: &Arc<dyn Sink>) {
        self.caches.lock().push(Arc::downgrade(cache));
    }

    /// `None` if only the server can tell.
    pub(super) fn get(&self, kind: &Kind, key: &Key) -> Option<Option<Arc<str>>> {
        let supposed = self.supposed.lock().get(kind).and_then(|objects| objects.get(key).cloned());
        supposed.or_else(|| self.seen.lock().get(&(kind.clone(), key.clone())).cloned().map(Some))
    }

    pub(super) async fn list(
        &self,
        source: &Source,
        client: &Client,
        namespace: Option<&str>,
        mut each: impl FnMut(&Header, &str),
    ) -> Result<u64, ApiError> {
        let Source { kind, metadata_only, labels, fields } = source;
        let query = format!("{namespace:?} {labels} {fields:?} {metadata_only}");
        let list = self.lists.lock().entry((kind.clone(), query)).or_default().clone();
        let (objects, version) = list.get_or_try_init(|| self.read(source, client, namespace)).await?;

        let mut supposed = self.supposed.lock().get(kind).cloned().unwrap_or_default();
        let mut offer = |json: &str| {
            let header = Header::read(json)?;
            if header.matches(labels) {
                each(&header, json);
            }
            Ok::<_, ApiError>(())
        };
        for json in objects {
            let replaced =
                if supposed.is_empty() { None } else { supposed.remove(&Header::read(json)?.key()) };
            replaced.unwrap_or_else(|| Some(json.clone())).iter().try_for_each(|json| offer(json))?;
        }
        let is_within = |key: &Key| {
            source.fields_admit(key) && namespace.is_none_or(|it| key.namespace.as_deref() == Some(it))
        };
        let mut added =
            supposed.iter().filter(|(key, _)| is_within(key)).filter_map(|(_, json)| json.as_deref());
        added.try_for_each(offer)?;
        Ok(*version)
    }

    async fn read(
        &self,
        source: &Source,
        client: &Client,
        namespace: Option<&str>,
    ) -> Result<Listed, ApiError> {
        let mut objects = Vec::new();
        let keep = |header: &Header, json: &str| {
            let json = Arc::<str>::from(json);
            if !source.metadata_only {
                self.seen.lock().insert((source.kind.clone(), header.key()), json.clone());
            }
            objects.push(json);
        };
        let version = source.list_live(client, namespace, PAGE_SIZE, keep).await?;
        Ok((objects, version))
    }
}
