use super::{Canned, Route, http};
use crate::{Cause, Labels, Microservice, ProxyHealth, Pump, TiCdc, TiDb, TiFlash, TiKv, TiProxy};

async fn url(routes: &[Route<'_>]) -> String {
    Canned::new(routes).await.url
}

#[tokio::test]
async fn the_leader_count_is_found_among_megabytes_of_metrics() {
    let others = "tikv_raftstore_region_count_total{type=\"leader\"} 1\n".repeat(60_000);
    let metrics = format!(
        "{others}tikv_raftstore_region_count{{type=\"region\"}} 90\ntikv_raftstore_region_count{{type=\"leader\"}} 31\n"
    );

    assert_eq!(
        TiKv::new(&http(), &url(&[("GET /metrics", 200, &metrics)]).await).leader_count().await,
        Ok(31)
    );
}

#[tokio::test]
async fn a_missing_leader_count_is_not_zero() {
    for metrics in ["", "tikv_raftstore_region_count{type=\"leader\"} NaN\n"] {
        assert!(
            TiKv::new(&http(), &url(&[("GET /metrics", 200, metrics)]).await).leader_count().await.is_err()
        );
    }
}

#[tokio::test]
async fn tiflash_runs_only_when_it_says_so() {
    for (status, running) in [("Running", true), ("Ready", false)] {
        assert_eq!(
            TiFlash::new(&http(), &url(&[("GET /tiflash/store-status", 200, status)]).await)
                .is_running()
                .await,
            Ok(running)
        );
    }
}

#[tokio::test]
async fn an_upgrade_switch_that_is_already_set_counts_as_done() {
    let repeated = r#""It's a duplicated operation and the cluster is already in upgrading state.""#;
    for (answer, done) in [(r#""success!""#, true), (repeated, true), ("{}", false)] {
        let tidb = TiDb::new(&http(), &url(&[("POST /upgrade/start", 200, answer)]).await);

        assert_eq!(tidb.start_upgrade().await.is_ok(), done, "{answer}");
    }
}

#[tokio::test]
async fn a_captures_tables_are_counted_in_every_namespace() {
    let processors = ["default", "shop"]
        .map(|space| format!(r#"{{"namespace": "{space}", "changefeed_id": "orders", "capture_id": "a"}}"#))
        .join(",");
    let routes = [
        ("GET /api/v2/processors/orders/a?namespace=default ", 200, r#"{"table_ids": [1]}"#),
        ("GET /api/v2/processors/orders/a?namespace=shop ", 200, r#"{"table_ids": [2, 3]}"#),
        ("GET /api/v1/processors/", 400, r#"{"error_code": "CDC:ErrChangeFeedNotExists"}"#),
        ("GET /api/v1/processors ", 200, &format!("[{processors}]")),
    ];

    assert_eq!(TiCdc::new(&http(), &url(&routes).await).table_count("a").await, Ok(Some(3)));
}

#[tokio::test]
async fn a_new_owners_empty_list_is_not_a_count_of_zero() {
    let routes = [
        ("GET /api/v1/health", 500, r#"{"error_code": "CDC:ErrClusterIsUnhealthy"}"#),
        ("GET /api/v1/processors ", 200, "[]"),
    ];

    let count = TiCdc::new(&http(), &url(&routes).await).table_count("a").await;

    assert_eq!(count.map_err(|error| error.status()), Err(Some(500)));
}

#[tokio::test]
async fn without_api_v2_a_captures_tables_are_counted_over_all_change_feeds() {
    let processors = ["orders", "stock", "idle"]
        .map(|feed| format!(r#"{{"changefeed_id": "{feed}", "capture_id": "a"}}"#))
        .join(",");
    let routes = [
        ("GET /api/v1/processors/orders/a", 200, r#"{"table_ids": [1, 2]}"#),
        ("GET /api/v1/processors/stock/a", 200, r#"{"table_ids": [3]}"#),
        ("GET /api/v1/processors/idle/a", 200, r#"{"table_ids": null}"#),
        ("GET /api/v1/processors ", 200, &format!("[{processors}]")),
        (r#"PUT /api/v1/captures/drain {"capture_id":"a"}"#, 202, r#"{"current_table_count": 3}"#),
    ];
    let ticdc = TiCdc::new(&http(), &url(&routes).await);

    assert_eq!((ticdc.table_count("a").await, ticdc.table_count("b").await), (Ok(Some(3)), Ok(Some(0))));
    assert_eq!(ticdc.drain("a").await, Ok(Some(3)));
}

#[tokio::test]
async fn an_old_ticdc_is_told_from_a_busy_one() {
    let old = TiCdc::new(&http(), &url(&[]).await);
    let busy = TiCdc::new(&http(), &url(&[("", 503, "")]).await);

    assert_eq!((old.drain("a").await, old.resign().await), (Ok(None), Ok(())));
    assert_eq!((old.is_healthy().await, busy.is_healthy().await), (Ok(true), Ok(false)));
    assert!(busy.drain("a").await.is_err() && busy.resign().await.is_err());
}

#[tokio::test]
async fn a_closing_proxy_is_unhealthy_and_labels_stay_text() {
    let server =
        Canned::new(&[("GET /api/debug/health", 502, r#"{"config_checksum":1}"#), ("PUT", 200, "")]).await;
    let proxy = TiProxy::new(&http(), &server.url);

    proxy.set_labels(&Labels::from([("example.com/zone".into(), "a".into())])).await.unwrap();

    assert_eq!(server.requests(), ["PUT /api/admin/config/ [labels]\n\"example.com/zone\" = \"a\""]);
    assert_eq!(
        proxy.health().await,
        Ok(ProxyHealth { healthy: false, info: r#"{"config_checksum":1}"#.into() })
    );
}

#[tokio::test]
async fn a_pump_refuses_with_status_200() {
    for (answer, outcome) in [
        (r#"{"code": 200}"#, Ok(())),
        (r#"{"code": 3, "message": "this pump's state is closing, apply close failed!"}"#, Ok(())),
        (r#"{"code": 3, "message": "wrong node"}"#, Err(Cause::Declined("wrong node".into()))),
    ] {
        let pump = Pump::new(&http(), &url(&[("PUT /state/db-pump-0:8250/close", 200, answer)]).await);

        assert_eq!(pump.close("db-pump-0:8250").await.map_err(|error| error.cause), outcome);
    }
}

#[tokio::test]
async fn a_primary_is_told_its_successor_by_name() {
    let routes = [(r#"POST /tso/api/v1/primary/transfer {"new_primary":"b"}"#, 200, "")];
    let member = Microservice::new(&http(), &url(&routes).await);

    assert_eq!(member.transfer_primary("tso", "b").await, Ok(()));
}
