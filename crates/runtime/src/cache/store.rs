//! The contents of one cache.
//!
//! Two things feed it: the ordered stream of lists and watch events, and the replies to our own
//! writes, which may be ahead of that stream. An entry that is ahead never moves back.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use parking_lot::RwLock;
use tokio::sync::watch;

use super::{Change, follow::Source};
use crate::{Key, Kind, Object, ObjectRef, Selector, Undecodable, View, object::Header};

/// The namespace that one stream covers; `None` is all of them.
pub(super) type Scope = Option<Arc<str>>;

/// A store with its view's type erased.
pub(super) trait Sink: Send + Sync {
    fn kind(&self) -> &Kind;
    fn labels(&self) -> &Selector;
    /// Counts the requests for a fresh list.
    fn relists(&self) -> watch::Receiver<u64>;
    fn begin_list(&self, scope: &Scope);
    fn listed(&self, scope: &Scope, header: &Header, json: &str);
    fn end_list(&self, scope: &Scope, version: u64, round: u64);
    /// Counts a list as done though it failed. What is held stays, and may be out of date.
    fn fail_list(&self, scope: &Scope, round: u64);
    /// A watch event. A deletion has no `json`.
    fn watched(&self, scope: &Scope, header: &Header, json: Option<&str>);
    /// An object that the server returned outside the stream.
    fn learned(&self, header: &Header, json: &str);
    /// The server said that this incarnation no longer exists.
    fn learned_gone(&self, id: &ObjectRef);
    fn progress(&self) -> &Progress;
}

/// How far the streams have come with the lists asked of them.
pub(super) struct Progress {
    pub wanted: watch::Sender<u64>,
    /// The last round that every stream has listed.
    pub listed: watch::Sender<Option<u64>>,
}

impl Progress {
    pub async fn synced(&self) {
        let wanted = Some(*self.wanted.borrow());
        // The sender is `self`, so this cannot fail.
        let _ = self.listed.subscribe().wait_for(|listed| *listed >= wanted).await;
    }
}

type Entry<V> = Result<Arc<Object<V>>, Arc<Undecodable>>;
type Handler<V> = Box<dyn Fn(&Change<V>) + Send + Sync>;
type Terms<V> = Box<dyn Fn(&Object<V>) -> Vec<String> + Send + Sync>;

pub(super) struct Store<V> {
    source: Source,
    /// `--selector`.
    selector: Selector,
    pub contents: RwLock<Contents<V>>,
    pub handlers: RwLock<Vec<Handler<V>>>,
    progress: Progress,
}

pub(super) struct Contents<V> {
    pub objects: BTreeMap<Key, Arc<Object<V>>>,
    pub undecodable: BTreeMap<Key, Arc<Undecodable>>,
    pub indexes: Vec<IndexTable<V>>,
    /// Versions learned outside the stream, until the stream reaches them.
    ahead: HashMap<Key, u64>,
    streams: BTreeMap<Scope, Stream>,
}

#[derive(Default)]
struct Stream {
    version: u64,
    round: Option<u64>,
    /// Its last list came to an end.
    complete: bool,
    /// Known keys that the list under way has not shown yet.
    unlisted: HashSet<Key>,
}

pub(super) struct IndexTable<V> {
    terms: Terms<V>,
    pub keys: HashMap<String, BTreeSet<Key>>,
}

impl<V> IndexTable<V> {
    pub fn new(terms: Terms<V>) -> Self {
        Self { terms, keys: HashMap::new() }
    }

    pub fn insert(&mut self, object: &Object<V>) {
        for term in (self.terms)(object) {
            self.keys.entry(term).or_default().insert(object.key().clone());
        }
    }

    fn remove(&mut self, object: &Object<V>) {
        for term in (self.terms)(object) {
            if self.keys.get_mut(&term).is_some_and(|keys| keys.remove(object.key()) && keys.is_empty()) {
                self.keys.remove(&term);
            }
        }
    }
}

impl<V: View> Contents<V> {
    pub fn is_complete(&self) -> bool {
        self.streams.values().all(|stream| stream.complete)
    }

    fn stream(&mut self, scope: &Scope) -> &mut Stream {
        self.streams.entry(scope.clone()).or_default()
    }

    /// Whether the stream's news of `key` at `version` is older than what we know.
    fn outdates(&mut self, key: &Key, version: u64) -> bool {
        let ahead = self.ahead.get(key).is_some_and(|known| *known > version);
        if !ahead {
            self.ahead.remove(key);
        }
        ahead
    }

    /// Returns the change, unless no controller could tell the difference.
    fn put(&mut self, key: Key, entry: Option<Entry<V>>) -> Option<Change<V>> {
        let (old, was_bad) = (self.objects.remove(&key), self.undecodable.remove(&key));
        let (new, bad) = (entry.clone().and_then(Result::ok), entry.and_then(Result::err));
        self.objects.extend(new.clone().map(|new| (key.clone(), new)));
        self.undecodable.extend(bad.clone().map(|bad| (key.clone(), bad)));
        let same = match (&old, &new) {
            (Some(old), Some(new)) if Arc::ptr_eq(old, new) => true,
            (Some(old), Some(new)) => {
                old.id.uid == new.id.uid && old.selected == new.selected && old.view == new.view
            }
            (None, None) => was_bad == bad,
            _ => false,
        };
        if same {
            return None;
        }
        for index in &mut self.indexes {
            old.iter().for_each(|old| index.remove(old));
            new.iter().for_each(|new| index.insert(new));
        }
        Some(Change { key, old, new })
    }
}

impl<V: View> Store<V> {
    pub fn new(source: Source, selector: Selector, scopes: &[Scope]) -> Self {
        let contents = Contents {
            objects: BTreeMap::new(),
            undecodable: BTreeMap::new(),
            indexes: Vec::new(),
            ahead: HashMap::new(),
            streams: scopes.iter().map(|scope| (scope.clone(), Stream::default())).collect(),
        };
        let progress = Progress { wanted: watch::Sender::new(0), listed: watch::Sender::new(None) };
        Self { source, selector, contents: RwLock::new(contents), handlers: RwLock::default(), progress }
    }

    fn decode(&self, header: &Header, json: &str) -> Entry<V> {
        Object::decode(&self.source.kind, header, json, &self.selector).map(Arc::new).map_err(Arc::from)
    }

    /// Each write of ours arrives twice, as a reply and as an event, and is decoded once.
    fn decode_once(&self, key: &Key, header: &Header, json: &str) -> Entry<V> {
        let held = self.contents.read().objects.get(key).cloned();
        let same = held.filter(|held| held.version == header.version() && *held.id.uid == *header.uid());
        same.map_or_else(|| self.decode(header, json), Ok)
    }

    fn announce_round(&self) {
        let slowest = self.contents.read().streams.values().map(|stream| stream.round).min().flatten();
        self.progress.listed.send_modify(|listed| *listed = slowest.max(*listed));
    }

    /// Runs handlers with no lock on the contents, so that they may read any cache.
    fn update<I: IntoIterator<Item = Change<V>>>(&self, edit: impl FnOnce(&mut Contents<V>) -> I) {
        let changes = edit(&mut self.contents.write());
        // The first list is no change: every subject gets a pass at start anyway.
        if self.progress.listed.borrow().is_some() {
            for change in changes {
                self.handlers.read().iter().for_each(|handler| handler(&change));
            }
        }
    }
}

fn covers(scope: &Scope, key: &Key) -> bool {
    scope.is_none() || *scope == key.namespace
}

impl<V: View> Sink for Store<V> {
    fn kind(&self) -> &Kind {
        &self.source.kind
    }

    fn labels(&self) -> &Selector {
        &self.source.labels
    }

    fn relists(&self) -> watch::Receiver<u64> {
        self.progress.wanted.subscribe()
    }

    fn progress(&self) -> &Progress {
        &self.progress
    }

    fn begin_list(&self, scope: &Scope) {
        let mut contents = self.contents.write();
        // A list shows all that happened before it began, even if a restore has wound versions back.
        contents.ahead.retain(|key, _| !covers(scope, key));
        let known = contents.objects.keys().chain(contents.undecodable.keys());
        contents.stream(scope).unlisted = known.filter(|key| covers(scope, key)).cloned().collect();
    }

    fn listed(&self, scope: &Scope, header: &Header, json: &str) {
        let (key, entry) = (header.key(), self.decode(header, json));
        self.update(|contents| {
            contents.stream(scope).unlisted.remove(&key);
            if contents.outdates(&key, header.version()) { None } else { contents.put(key, Some(entry)) }
        });
    }

    fn end_list(&self, scope: &Scope, version: u64, round: u64) {
        self.update(|contents| {
            let listed = Stream { version, round: Some(round), complete: true, unlisted: HashSet::new() };
            let mut vanished = std::mem::replace(contents.stream(scope), listed).unlisted;
            // What we learned during the list, and the list did not confirm, was deleted before it.
            vanished.extend(contents.ahead.keys().filter(|key| covers(scope, key)).cloned());
            vanished.retain(|key| !contents.outdates(key, version));
            vanished.into_iter().filter_map(|key| contents.put(key, None)).collect::<Vec<_>>()
        });
        self.announce_round();
    }

    fn fail_list(&self, scope: &Scope, round: u64) {
        self.update(|contents| {
            let stream = contents.stream(scope);
            (stream.round, stream.complete) = (Some(round), false);
            None
        });
        self.announce_round();
    }

    fn watched(&self, scope: &Scope, header: &Header, json: Option<&str>) {
        let key = header.key();
        let entry = json.map(|json| self.decode_once(&key, header, json));
        self.update(|contents| {
            contents.stream(scope).version = header.version();
            if contents.outdates(&key, header.version()) { None } else { contents.put(key, entry) }
        });
    }

    fn learned(&self, header: &Header, json: &str) {
        let (key, version) = (header.key(), header.version());
        let entry = header.matches(&self.source.labels).then(|| self.decode_once(&key, header, json));
        self.update(|contents| {
            let (_, stream) = contents.streams.iter().find(|(scope, _)| covers(scope, &key))?;
            let held = contents.objects.get(&key);
            let known = held.map(|held| held.version).max(contents.ahead.get(&key).copied());
            if version <= known.unwrap_or(0).max(stream.version) || (held.is_none() && entry.is_none()) {
                return None;
            }
            if !self.source.fields_admit(&key) && held.is_none_or(|held| *held.id.uid != *header.uid()) {
                return contents.put(key, None);
            }
            contents.ahead.insert(key.clone(), version);
            contents.put(key, entry)
        });
    }

    fn learned_gone(&self, id: &ObjectRef) {
        self.update(|contents| {
            contents.objects.get(&id.key).filter(|object| object.id.uid == id.uid)?;
            contents.put(id.key.clone(), None)
        });
    }
}

#[cfg(test)]
mod tests;
