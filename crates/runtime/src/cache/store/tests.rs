use k8s_openapi::api::core::v1::Node;
use parking_lot::Mutex;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use super::*;

#[derive(Debug, PartialEq, serde::Deserialize)]
struct Counted {
    count: u8,
}

impl View for Counted {
    type Of = Node;
}

struct Fixture {
    store: Store<Counted>,
    woken: Arc<Mutex<Vec<String>>>,
}

fn node(name: &str, version: u64, count: impl serde::Serialize) -> String {
    let metadata = json!({"name": name, "uid": name, "resourceVersion": version.to_string()});
    json!({"metadata": metadata, "count": count}).to_string()
}

impl Fixture {
    fn holding(nodes: &[String], version: u64) -> Self {
        let labels = Selector::default();
        let source = Source { kind: Kind::of::<Node>(), metadata_only: false, labels, fields: None };
        let fixture = Self { store: Store::new(source, Selector::default(), &[None]), woken: Arc::default() };
        let woken = fixture.woken.clone();
        fixture
            .store
            .handlers
            .write()
            .push(Box::new(move |change| woken.lock().push(change.key.to_string())));
        fixture.store.begin_list(&None);
        fixture.finish_list(nodes, version);
        fixture
    }

    fn finish_list(&self, nodes: &[String], version: u64) {
        nodes.iter().for_each(|json| self.store.listed(&None, &Header::read(json).unwrap(), json));
        self.store.end_list(&None, version, 0);
    }

    fn watched(&self, json: &str, exists: bool) {
        self.store.watched(&None, &Header::read(json).unwrap(), exists.then_some(json));
    }

    fn wrote(&self, json: &str) {
        self.store.learned(&Header::read(json).unwrap(), json);
    }

    fn seen(&self, name: &str) -> Option<(u64, u8)> {
        self.store.contents.read().objects.get(&name.into()).map(|node| (node.version, node.count))
    }
}

#[test]
fn a_relist_reports_what_changed_or_vanished_and_nothing_else() {
    let cache = Fixture::holding(&[node("same", 1, 0), node("changed", 2, 0), node("gone", 3, 0)], 3);

    cache.store.begin_list(&None);
    cache.finish_list(&[node("same", 4, 0), node("changed", 5, 1)], 6);

    assert_eq!(*cache.woken.lock(), ["changed", "gone"]);
    assert_eq!((cache.seen("same"), cache.seen("gone")), (Some((4, 0)), None));
}

#[test]
fn one_undecodable_object_hides_no_other_and_names_its_field() {
    let cache = Fixture::holding(&[node("bad", 1, "many"), node("good", 2, 7)], 2);

    assert_eq!(cache.seen("good"), Some((2, 7)));
    let bad = cache.store.contents.read().undecodable[&"bad".into()].to_string();
    assert!(bad.starts_with("Node bad cannot be read: count: invalid type"), "{bad}");

    cache.watched(&node("bad", 3, 1), true);
    assert!(cache.store.contents.read().undecodable.is_empty());
}

#[test]
fn our_own_write_shows_at_once_and_older_news_does_not_undo_it() {
    let cache = Fixture::holding(&[node("a", 1, 0)], 1);

    cache.wrote(&node("a", 5, 2));
    cache.watched(&node("a", 3, 1), true);

    assert_eq!(cache.seen("a"), Some((5, 2)));
}

#[test]
fn a_late_reply_does_not_bring_back_a_deleted_object() {
    let cache = Fixture::holding(&[], 1);

    cache.watched(&node("a", 2, 0), true);
    cache.watched(&node("a", 3, 0), false);
    cache.wrote(&node("a", 2, 0));

    assert_eq!(cache.seen("a"), None);
}

#[test]
fn a_successor_of_the_same_name_does_not_slip_past_a_field_selector() {
    let mut cache = Fixture::holding(&[node("db-0", 1, 0)], 1);
    cache.store.source.fields = Some("spec.nodeName=here".into());

    cache.wrote(&node("db-0", 3, 1).replace(r#""uid":"db-0""#, r#""uid":"elsewhere""#));
    assert_eq!(cache.seen("db-0"), None);

    cache.watched(&node("db-0", 2, 0), false);
    assert_eq!(cache.seen("db-0"), None);
}

#[test]
fn an_object_created_during_a_list_outlives_it_only_if_it_is_newer() {
    let cache = Fixture::holding(&[], 1);

    cache.store.begin_list(&None);
    cache.wrote(&node("deleted-since", 2, 0));
    cache.wrote(&node("newer", 5, 0));
    cache.finish_list(&[], 4);

    assert_eq!((cache.seen("deleted-since"), cache.seen("newer")), (None, Some((5, 0))));
}

#[test]
fn a_list_after_an_etcd_restore_is_believed() {
    let cache = Fixture::holding(&[node("a", 90, 0)], 90);
    cache.wrote(&node("a", 99, 1));

    cache.store.begin_list(&None);
    cache.finish_list(&[node("a", 10, 2)], 10);

    assert_eq!(cache.seen("a"), Some((10, 2)));
}

#[test]
fn an_index_follows_changes_and_keeps_no_empty_term() {
    let cache = Fixture::holding(&[], 1);
    cache.store.contents.write().indexes.push(IndexTable::new(Box::new(|node| vec![node.count.to_string()])));

    cache.watched(&node("a", 2, 1), true);
    cache.watched(&node("a", 3, 2), true);

    assert_eq!(
        cache.store.contents.read().indexes[0].keys,
        HashMap::from([("2".into(), ["a".into()].into())])
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// However replies interleave with the stream, no write is unseen and the cache ends as the server is.
    #[test]
    fn replies_in_any_order_never_move_the_cache_back(
        history in prop::collection::vec((prop::sample::select(&["a", "b"]), prop::option::of(0..3u8)), 1..12),
        replies in prop::collection::vec((0..12usize, 0..12usize), 0..12),
    ) {
        let cache = Fixture::holding(&[], 0);
        let json = |at: usize| node(history[at].0, at as u64 + 1, history[at].1.unwrap_or(0));
        for (at, (_, count)) in history.iter().enumerate() {
            for &(_, write) in replies.iter().filter(|(when, write)| *when == at && *write < history.len()) {
                if history[write].1.is_some() {
                    cache.wrote(&json(write));
                    let deleted_since = history[write..].contains(&(history[write].0, None));
                    let seen = cache.seen(history[write].0);
                    prop_assert!(seen.map_or(deleted_since, |(version, _)| version > write as u64));
                }
            }
            cache.watched(&json(at), count.is_some());
        }
        for name in ["a", "b"] {
            let truth = history.iter().rfind(|(written, _)| *written == name).and_then(|(_, count)| *count);
            prop_assert_eq!(cache.seen(name).map(|(_, count)| count), truth);
        }
    }
}
