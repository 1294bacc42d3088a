use kube::CustomResourceExt;
use serde_json::json;

use super::*;

fn decode(yaml: &str) -> TidbCluster {
    // Through JSON, as objects arrive.
    serde_json::from_str(&serde_saphyr::from_str::<serde_json::Value>(yaml).unwrap().to_string()).unwrap()
}

#[test]
fn quantities_may_be_numbers() {
    let cluster = decode("spec: {pd: {replicas: 1, requests: {cpu: 2, storage: 1Gi}, limits: {cpu: 0.5}}}");

    assert_eq!(
        json!(cluster.spec),
        json!({ "pd": { "replicas": 1, "requests": { "cpu": "2", "storage": "1Gi" }, "limits": { "cpu": "0.5" } } })
    );
}

#[test]
fn an_empty_config_differs_from_none() {
    let spec = decode("spec: {pd: {replicas: 1, config: {}}, tikv: {replicas: 1, config: null}}").spec;

    assert_eq!((spec.pd.unwrap().config, spec.tikv.unwrap().config), (Some(json!({})), None));
}

#[test]
fn gos_zero_values_decode_and_required_fields_are_written_back() {
    let cluster = decode(
        "
        spec: {}
        status:
          conditions: null
          pump: {}
          pd:
            conditions: null
            leader: {name: '', id: '', clientURL: '', health: false, lastTransitionTime: null}
            failureMembers: {a: {createdAt: null, pvcUIDSet: {uid: {}}}}
          tikv:
            stores: {'1': {id: '1', ip: '', podName: '', state: Down, leaderCount: 0, lastTransitionTime: null}}
        ",
    );

    assert_eq!(
        json!(cluster.status),
        json!({
            "pd": {
                "leader": { "name": "", "id": "", "clientURL": "", "health": false },
                "failureMembers": { "a": { "pvcUIDSet": { "uid": {} } } },
            },
            "tikv": { "stores": { "1": { "id": "1", "ip": "", "podName": "", "state": "Down", "leaderCount": 0 } } },
        })
    );
}

#[test]
fn an_object_names_its_kind() {
    assert_eq!(
        json!(TidbCluster::new("db", TidbClusterSpec::default())),
        json!({ "apiVersion": "pingcap.com/v1alpha1", "kind": "TidbCluster", "metadata": { "name": "db" }, "spec": {} })
    );
}

#[test]
fn the_crd_has_no_status_subresource() {
    assert_eq!(TidbCluster::crd().spec.versions[0].subresources, None);
}

/// `kubectl apply` keeps a copy in an annotation, and annotations may take 256 KiB.
#[test]
fn the_crd_is_small_enough_for_kubectl_apply() {
    let crd: serde_json::Value =
        serde_saphyr::from_str(include_str!("../../../../charts/crds/pingcap.com_tidbclusters.yaml"))
            .unwrap();

    assert!(crd.to_string().len() < 250 << 10);
}
