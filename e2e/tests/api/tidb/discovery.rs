//! The discovery service, asked as the start script of a PD with an empty disk asks it.

use std::process::Command;

use base64::{Engine, prelude::BASE64_STANDARD};
use windlass_e2e::{
    Controller, binary,
    tidb::{PROGRAM, objects::spec},
};

use super::db::{DB, Db};

const PODS: [&str; 3] = ["db-pd-0", "db-pd-1", "db-pd-2"];

async fn start(db: &Db) -> Controller {
    let mut command = Command::new(binary(PROGRAM));
    command.args(["discovery", "--bind-address=127.0.0.1", "--port=0", "--proxy-port=0"]);
    command.env("TC_NAME", DB).env("MY_POD_NAMESPACE", &db.name);
    db.launch(db.proxy().await, command).await
}

/// Every PD asks, and asks again. Returns the answers other than "try later".
async fn all_ask(db: &Db, discovery: &Controller) -> Vec<String> {
    let mut answers = Vec::new();
    for pod in PODS.repeat(2) {
        let caller = BASE64_STANDARD.encode(format!("{pod}.db-pd-peer.{}.svc:2380\n", db.name));
        match discovery.ask("discovery", "GET", &format!("/new/{caller}"), "").await {
            (200, flag) => answers.push(String::from_utf8(flag).unwrap()),
            (status, _) => assert_eq!(status, 500),
        }
    }
    answers
}

/// <https://github.com/pingcap/tidb-operator/issues/3349>
#[tokio::test]
async fn a_cluster_is_founded_once_however_many_pds_come_back_with_empty_disks() {
    let db = Db::new(spec(3, 0, 0)).await;
    let discovery = start(&db).await;
    assert_eq!(
        all_ask(&db, &discovery).await,
        [format!("--initial-cluster=db-pd-0=http://db-pd-0.db-pd-peer.{}.svc:2380", db.name)]
    );

    let _controller = db.bring_up("").await;
    let answers = all_ask(&db, &discovery).await;
    assert!(answers.len() == 6 && answers.iter().all(|flag| flag.starts_with("--join=")), "{answers:?}");

    PODS.iter().for_each(|pod| db.site.crash(pod));
    db.until_status(|status| status["pd"]["synced"] != true).await;
    db.until_servers("no PD runs", |view| view.members.iter().all(|member| !member.running)).await;
    let restarted = start(&db).await;
    assert_eq!([all_ask(&db, &discovery).await, all_ask(&db, &restarted).await].concat(), [""; 0]);
}
