//! DM, NG Monitoring and Dashboard, whose members are made by the same code as a TidbCluster's.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::from_value;
use windlass_api::tidb::{DmClusterSpec, TidbDashboardSpec, TidbNgMonitoringSpec};
use windlass_tidb_children::{Family, Owner, Served, Wanted};

use crate::support::{Children, yaml};

fn owner<S: Serialize + DeserializeOwned>(spec: &str, family: impl Fn(S, Box<Served>) -> Family) -> Owner {
    let served = Served {
        name: "orders".into(),
        namespace: "db".into(),
        version: "v8.5.3".into(),
        tls: true,
        sql_tls: true,
    };
    let metadata = from_value(yaml("{name: side, namespace: db, uid: side-uid}")).unwrap();
    let read = || from_value::<S>(yaml(spec)).unwrap();
    Owner::new(metadata, &read(), family(read(), served.into())).unwrap()
}

fn owners() -> [Owner; 3] {
    [
        owner("{version: v8.5.3, master: {replicas: 3}, worker: {replicas: 2}}", |spec: DmClusterSpec, _| {
            Family::Dm(spec.into())
        }),
        owner(
            "{clusters: [{name: orders}], ngMonitoring: {version: v8.5.3, requests: {storage: 1Gi}}}",
            |spec: TidbNgMonitoringSpec, served| Family::NgMonitoring(spec.ng_monitoring.into(), served),
        ),
        owner(
            "{clusters: [{name: orders}], version: v8.5.3, requests: {storage: 1Gi}}",
            |spec: TidbDashboardSpec, served| Family::Dashboard(spec.into(), served),
        ),
    ]
}

/// Running sets store these values. If one changes, an upgrade of the controller restarts their pods.
#[test]
fn fingerprints_stay_what_they_were_released_as() {
    let mut lines = String::new();
    for owner in owners() {
        for member in Wanted::of(owner.names()).unwrap().members() {
            lines += &format!("{} {}\n", member.component().name(), member.fingerprint());
        }
    }

    insta::assert_snapshot!(lines);
}

/// They are files of their own, where shellcheck finds them.
#[test]
fn start_scripts() {
    let mut children = Children::default();
    for owner in owners() {
        children.reconcile_as(owner.names());
    }

    for component in ["dm-master", "dm-worker", "ng-monitoring"] {
        let script = children.script(&format!("side-{component}"));
        insta::assert_binary_snapshot!(&format!("{component}.sh"), script.into_bytes());
    }
}
