use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{Canned, Route, http};
use crate::{Cause, Labels, MemberHealth, Pd, PumpNode, Replication, Store, StoreState};

const NOT_BOOTSTRAPPED: &str =
    r#""[PD:cluster:ErrNotBootstrapped]TiKV cluster not bootstrapped, please start TiKV first""#;
const MEMBERS: Route = (
    "GET /pd/api/v1/members",
    200,
    r#"{"header": {"cluster_id": 18446744073709551614}, "members": [{"name": "a", "member_id": 1}, {"member_id": 2}], "leader": {}}"#,
);
const EVICTOR_RUNS: Route =
    ("GET /pd/api/v1/schedulers", 200, r#"["balance-leader-scheduler", "evict-leader-scheduler"]"#);
const EVICTS_4: Route = (
    "GET /pd/api/v1/scheduler-config/evict-leader-scheduler/list",
    200,
    r#"{"store-id-ranges": {"4": [{}]}}"#,
);

async fn pd(routes: &[Route<'_>]) -> Pd {
    Pd::new(&http(), &Canned::new(routes).await.url)
}

fn range(entries: &[(&str, &str)]) -> String {
    let entries = entries.iter().map(
        |(key, value)| json!({ "key": BASE64_STANDARD.encode(key), "value": BASE64_STANDARD.encode(value) }),
    );
    json!({ "kvs": Vec::from_iter(entries) }).to_string()
}

#[tokio::test]
async fn ids_have_their_full_range_and_members_that_have_not_started_are_kept() {
    let health = r#"[{"name": "", "member_id": 18446744073709551615, "client_urls": null, "health": false}]"#;
    let pd = pd(&[MEMBERS, ("GET /pd/api/v1/health", 200, health)]).await;

    let members = pd.members().await.unwrap();

    assert_eq!((members.cluster_id, members.leader, members.members.len()), (u64::MAX - 1, None, 2));
    assert_eq!(pd.health().await.unwrap(), [MemberHealth { id: u64::MAX, ..MemberHealth::default() }]);
}

#[tokio::test]
async fn stores_come_with_their_tombstones_and_times() {
    let list = r#"{"count": 2, "stores": [
        {"store": {"id": 1, "address": "a:20160", "labels": [{"key": "zone", "value": "z"}], "state_name": "Up"},
         "status": {"leader_count": 3, "region_count": 9, "start_ts": "2020-01-01T08:00:00+08:00",
                    "last_heartbeat_ts": "1970-01-01T00:00:00Z"}},
        {"store": {"id": 2, "state_name": "Tombstone"}, "status": {}}]}"#;

    let stores = pd(&[("GET /pd/api/v1/stores?state=0&state=1&state=2", 200, list)])
        .await
        .stores()
        .await
        .unwrap()
        .unwrap();

    let up = Store {
        id: 1,
        address: "a:20160".into(),
        labels: Labels::from([("zone".into(), "z".into())]),
        state: StoreState::Up,
        leader_count: 3,
        region_count: 9,
        started: "2020-01-01T00:00:00Z".parse().ok(),
        last_heartbeat: None,
    };
    assert_eq!((&stores[0], stores[1].state), (&up, StoreState::Tombstone));
}

#[tokio::test]
async fn only_pds_own_word_means_that_there_are_no_stores() {
    let new = pd(&[("GET", 500, NOT_BOOTSTRAPPED)]).await;

    assert_eq!((new.stores().await, new.evicted_stores().await), (Ok(None), Ok(BTreeSet::new())));
    assert!(pd(&[("GET", 500, "[PD:apiutil:ErrRedirect]redirect failed")]).await.stores().await.is_err());
    assert!(pd(&[("GET", 200, "{}")]).await.stores().await.is_err());
}

#[tokio::test]
async fn replication_settings_are_read_from_their_strings() {
    for (labels, location_labels) in [("", vec![]), ("zone,host", vec!["zone".to_owned(), "host".to_owned()])]
    {
        let config =
            json!({ "max-replicas": 3, "location-labels": labels, "enable-placement-rules": "true" })
                .to_string();

        let replication = pd(&[("GET /pd/api/v1/config/replicate", 200, &config)]).await.replication().await;

        assert_eq!(replication, Ok(Replication { max_replicas: 3, location_labels, placement_rules: true }));
    }
}

#[tokio::test]
async fn removing_what_is_gone_is_done_and_a_refusal_is_not() {
    let pd = pd(&[
        MEMBERS,
        ("DELETE /pd/api/v1/members", 500, ""),
        ("DELETE /pd/api/v1/store/1", 410, ""),
        ("DELETE /pd/api/v1/store/2", 400, ""),
    ])
    .await;

    assert_eq!(
        (pd.delete_member(3).await, pd.delete_store(1).await, pd.delete_store(3).await),
        (Ok(()), Ok(()), Ok(()))
    );
    assert_eq!(pd.delete_member(2).await.unwrap_err().status(), Some(500));
    assert_eq!(pd.delete_store(2).await.unwrap_err().status(), Some(400));
}

#[tokio::test]
async fn evictions_are_confirmed_by_listing_them() {
    let pd =
        pd(&[EVICTOR_RUNS, EVICTS_4, ("POST /pd/api/v1/schedulers", 200, ""), ("DELETE", 500, "")]).await;

    assert_eq!(pd.evicted_stores().await, Ok([4].into()));
    assert_eq!((pd.evict_leaders(4).await, pd.stop_evicting(5).await), (Ok(()), Ok(())));
    assert!(matches!(pd.evict_leaders(5).await.unwrap_err().cause, Cause::Declined(_)));
    assert_eq!(pd.stop_evicting(4).await.unwrap_err().status(), Some(500));
}

#[tokio::test]
async fn an_eviction_that_a_new_leader_has_yet_to_resume_is_not_taken_for_gone() {
    let starting = async |stored: &str| {
        let config = json!({ "schedulers-v2": [{ "type": stored, "args": null }] }).to_string();
        pd(&[("GET /pd/api/v1/schedulers", 200, "[]"), ("GET /pd/api/v1/config/schedule", 200, &config)])
            .await
    };
    let (with, without) = (starting("evict-leader").await, starting("balance-leader").await);

    assert!(with.evicted_stores().await.is_err() && with.stop_evicting(4).await.is_err());
    assert_eq!(
        (without.evicted_stores().await, without.stop_evicting(4).await),
        (Ok(BTreeSet::new()), Ok(()))
    );
}

#[tokio::test]
async fn a_member_is_ready_unless_it_says_that_it_is_not() {
    for (status, ready) in [(200, true), (404, true), (500, false)] {
        assert_eq!(pd(&[("GET /pd/api/v2/ready", status, "")]).await.is_ready().await, Ok(ready));
    }
}

#[tokio::test]
async fn pumps_and_stale_sql_servers_are_read_from_etcd() {
    let pumps = range(&[(
        "/tidb-binlog/v1/pumps/p",
        r#"{"nodeId": "p", "host": "p:8250", "state": "online", "score": 0}"#,
    )]);
    let servers = range(&[
        ("/topology/tidb/a:4000/info", ""),
        ("/topology/tidb/a:4000/ttl", ""),
        ("/topology/tidb/info:4000/info", ""),
    ]);

    let pump = PumpNode { node_id: "p".into(), host: "p:8250".into(), state: "online".into() };
    assert_eq!(pd(&[("POST /v3/kv/range", 200, &pumps)]).await.pumps().await, Ok(vec![pump]));
    assert_eq!(pd(&[("POST /v3/kv/range", 200, "{}")]).await.pumps().await, Ok(vec![]));
    assert_eq!(
        pd(&[("POST /v3/kv/range", 200, &servers)]).await.stale_tidb_entries().await,
        Ok(vec!["info:4000".into()])
    );
}

#[tokio::test]
async fn changes_are_sent_as_pd_expects_them() {
    let server = Canned::new(&[("POST", 200, "")]).await;
    let pd = Pd::new(&http(), &server.url);

    pd.transfer_leader("a b/c").await.unwrap();
    pd.restore_store(4).await.unwrap();
    pd.label_store(4, &Labels::from([("zone".into(), "z".into())])).await.unwrap();
    pd.enable_placement_rules().await.unwrap();
    pd.forget_tidb("a:4000").await.unwrap();

    assert_eq!(
        server.requests(),
        [
            "POST /pd/api/v1/leader/transfer/a%20b%2Fc",
            "POST /pd/api/v1/store/4/state?state=Up",
            r#"POST /pd/api/v1/store/4/label {"zone":"z"}"#,
            r#"POST /pd/api/v1/config/replicate {"enable-placement-rules":"true"}"#,
            &format!(
                r#"POST /v3/kv/deleterange {{"key":"{}"}}"#,
                BASE64_STANDARD.encode("/topology/tidb/a:4000/info")
            ),
        ]
    );
}
