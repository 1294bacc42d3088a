//! The routes, against one loopback server that plays both the API server and the proxy in front of PD.

use std::sync::Arc;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tower::ServiceExt;
use windlass_tidb_client::Connector;

use super::{encoded, home, host};
use crate::discovery::dashboard::Dashboard;
use crate::discovery::service::Discovery;

#[derive(Clone)]
enum Pd {
    Absent,
    Hangs,
    Answers(u16, String),
    Echoes,
}

struct Surroundings {
    cluster: Option<Value>,
    service: Pd,
    founder: Pd,
    elsewhere: Pd,
}

struct Bench {
    world: Arc<Mutex<Surroundings>>,
    discovery: Router,
    dashboard: Router,
}

impl Bench {
    async fn new(replicas: u32) -> Self {
        let cluster = json!({ "metadata": { "resourceVersion": "1" }, "spec": { "pd": { "replicas": replicas, "affinity": 5 } } });
        let world = Arc::new(Mutex::new(Surroundings {
            cluster: Some(cluster),
            service: Pd::Absent,
            founder: Pd::Absent,
            elsewhere: Pd::Absent,
        }));
        let socket = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", socket.local_addr().unwrap());
        let shared = world.clone();
        tokio::spawn(
            axum::serve(socket, Router::new().fallback(move |request| respond(shared.clone(), request)))
                .into_future(),
        );

        let mut config = kube::Config::new(url.parse().unwrap());
        config.default_retry = false;
        let kubernetes = config.try_into().unwrap();
        let connector = Connector::new(Some(url.parse().unwrap()));
        let dashboard = Dashboard::new(&home(), connector.clone(), None).routes();
        Self { world, discovery: Discovery::new(home(), kubernetes, connector).routes(), dashboard }
    }

    async fn ask(&self, ordinal: u32) -> (u16, String) {
        get(&self.discovery, &format!("/new/{}", encoded(&format!("{}:2380", host(ordinal))))).await
    }
}

async fn respond(world: Arc<Mutex<Surroundings>>, request: Request) -> impl IntoResponse {
    let pd = match request.uri().host() {
        None if request.uri().path() == "/apis/pingcap.com/v1alpha1/namespaces/shop/tidbclusters/db" => {
            world.lock().cluster.as_ref().map_or(Pd::Answers(503, "etcd is down".into()), |cluster| {
                Pd::Answers(200, cluster.to_string())
            })
        }
        Some("db-pd.shop") => world.lock().service.clone(),
        Some("db-pd-0.db-pd-peer.shop.svc") => world.lock().founder.clone(),
        Some("old-pd.shop.svc") => world.lock().elsewhere.clone(),
        _ => Pd::Answers(404, "not found".into()),
    };
    match pd {
        Pd::Absent => (StatusCode::BAD_GATEWAY, String::new()),
        Pd::Hangs => std::future::pending().await,
        Pd::Answers(status, body) => (StatusCode::from_u16(status).unwrap(), body),
        Pd::Echoes => (
            StatusCode::CREATED,
            format!(
                "{} {} {}",
                request.method().clone(),
                request.uri().clone(),
                text(request.into_body()).await
            ),
        ),
    }
}

async fn text(body: Body) -> String {
    String::from_utf8(to_bytes(body, usize::MAX).await.unwrap().into()).unwrap()
}

async fn send(routes: &Router, request: Request) -> (u16, String) {
    let response = routes.clone().oneshot(request).await.unwrap();
    (response.status().as_u16(), text(response.into_body()).await)
}

async fn get(routes: &Router, path: &str) -> (u16, String) {
    send(routes, Request::get(path).body(Body::empty()).unwrap()).await
}

fn running_pd() -> Pd {
    let members = json!({ "header": { "cluster_id": 7 }, "members": [{ "name": "db-pd-0", "client_urls": ["http://first:2379"] }] });
    Pd::Answers(200, members.to_string())
}

#[tokio::test]
async fn a_cluster_starts_though_its_object_is_written_between_the_calls() {
    let bench = Bench::new(2).await;

    assert_eq!(
        bench.ask(1).await,
        (500, "db-pd-1 must wait: waiting for the lowest member to found the cluster".into())
    );
    bench.world.lock().cluster.as_mut().unwrap()["metadata"]["resourceVersion"] = "2".into();
    assert_eq!(bench.ask(0).await, (200, format!("--initial-cluster=db-pd-0=http://{}:2380", host(0))));
    bench.world.lock().service = running_pd();
    assert_eq!(bench.ask(1).await, (200, "--join=http://first:2379".into()));
}

#[tokio::test]
async fn nothing_is_founded_without_a_fresh_read_of_the_object() {
    let bench = Bench::new(1).await;
    assert_eq!(bench.ask(0).await.0, 200);

    bench.world.lock().cluster.as_mut().unwrap()["status"] = json!({ "clusterID": "7" });
    assert!(bench.ask(0).await.1.contains("cluster 7 exists"));

    bench.world.lock().cluster = None;
    let (status, reason) = bench.ask(0).await;
    assert!(status == 500 && reason.starts_with("cannot read TidbCluster shop/db"), "{reason}");
}

#[tokio::test]
async fn a_pd_that_hangs_or_has_no_leader_stops_a_founding() {
    for pd in [
        Pd::Hangs,
        Pd::Answers(503, "[PD:apiutil:ErrRedirectNoLeader]no leader".into()),
        Pd::Answers(200, "{}".into()),
    ] {
        let bench = Bench::new(1).await;
        bench.world.lock().service = pd;

        let (status, reason) = bench.ask(0).await;

        assert!(status == 500 && reason.contains("a PD may be running"), "{reason}");
    }
}

#[tokio::test]
async fn a_pd_that_hangs_does_not_hide_one_that_answers() {
    let bench = Bench::new(3).await;
    bench.world.lock().service = Pd::Hangs;
    bench.world.lock().founder = running_pd();

    assert_eq!(bench.ask(2).await, (200, "--join=http://first:2379".into()));
}

#[tokio::test]
async fn a_member_never_joins_a_pd_with_another_cluster_id() {
    let members =
        json!({ "header": { "cluster_id": 8 }, "members": [{ "client_urls": ["http://old:2379"] }] });
    for (field, leftover) in
        [("cluster", json!({ "name": "old" })), ("pdAddresses", json!(["http://old-pd.shop.svc:2379"]))]
    {
        let bench = Bench::new(3).await;
        bench.world.lock().cluster.as_mut().unwrap()["spec"][field] = leftover;
        bench.world.lock().cluster.as_mut().unwrap()["status"] = json!({ "clusterID": "7" });
        bench.world.lock().elsewhere = Pd::Answers(200, members.to_string());

        let (status, reason) = bench.ask(2).await;
        assert!(status == 500 && reason.contains("is of cluster 8"), "{field}: {reason}");

        bench.world.lock().founder = running_pd();
        assert_eq!(bench.ask(2).await, (200, "--join=http://first:2379".into()), "{field}");
    }
}

#[tokio::test]
async fn a_missing_client_secret_stops_a_founding() {
    let bench = Bench::new(1).await;
    bench.world.lock().cluster.as_mut().unwrap()["spec"]["tlsCluster"] = json!({ "enabled": true });

    let (status, reason) = bench.ask(0).await;

    assert!(status == 500 && reason.starts_with("cannot use Secret db-cluster-client-secret"), "{reason}");
}

#[tokio::test]
async fn verify_and_dm_have_their_routes() {
    let bench = Bench::new(1).await;
    let dm = format!("/new/{}/dm", encoded("a-dm-master-0.a-dm-master-peer:8291"));

    assert_eq!(
        get(&bench.discovery, &format!("/verify/{}", encoded("db-pd:2379"))).await,
        (200, "db-pd:2379".into())
    );
    let (status, reason) = get(&bench.discovery, &dm).await;
    assert!(status == 500 && reason.contains("expected db-dm-master-N.db-dm-master-peer"), "{reason}");
}

#[tokio::test]
async fn the_dashboard_is_passed_on_and_the_rest_of_pd_is_not() {
    let bench = Bench::new(1).await;
    bench.world.lock().service = Pd::Echoes;
    let login = Request::post("/dashboard/api/user/login?x=1").body("root".into()).unwrap();

    assert_eq!(
        send(&bench.dashboard, login).await,
        (201, "POST http://db-pd.shop:2379/dashboard/api/user/login?x=1 root".into())
    );
    for path in
        ["/", "/pd/api/v1/members", "/dashboards", "/dashboard/../pd/api/v1/members", "/dashboard/%2e%2e/pd"]
    {
        assert_eq!(get(&bench.dashboard, path).await.0, 404, "{path}");
    }
}
