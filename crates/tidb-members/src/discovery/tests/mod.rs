mod callers;
mod founding;
mod histories;
mod serving;

use base64::prelude::{BASE64_STANDARD, Engine};
use windlass_tidb_client::Member;

use super::caller::{Caller, Home};
use super::cluster::Cluster;

fn home() -> Home {
    Home { name: "db".into(), namespace: "shop".into() }
}

fn cluster(yaml: &str) -> Cluster {
    serde_saphyr::from_str(yaml).unwrap()
}

fn host(ordinal: u32) -> String {
    format!("db-pd-{ordinal}.db-pd-peer.shop.svc")
}

fn caller(ordinal: u32) -> Caller {
    Caller { ordinal, pod: format!("db-pd-{ordinal}"), host: host(ordinal), is_dm: false }
}

fn member(ordinal: u32) -> Member {
    Member {
        name: caller(ordinal).pod,
        client_urls: vec![format!("http://{}:2379", host(ordinal))],
        ..Member::default()
    }
}

/// As a start script sends it.
fn encoded(address: &str) -> String {
    BASE64_STANDARD.encode(format!("{address}\n"))
}
