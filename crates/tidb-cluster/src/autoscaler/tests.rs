use std::sync::Arc;

use serde_json::{Value, json};
use windlass_runtime::{Object, Plan, SignedDuration, Timestamp, View, Write};
use windlass_tidb_children::Component;
use windlass_tidb_members::view::Cluster;

use super::{
    Observed,
    advice::{self, Advised},
    group::SCALED_AT,
    plan::{FINALIZER, plan},
};

const NOW: Timestamp = Timestamp::constant(1_900_000_000, 0);

fn view<V: View>(object: &Value) -> Arc<Object<V>> {
    Arc::new(Object::from_json(object).unwrap())
}

fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

fn scaler(tikv: &str) -> Value {
    let metadata = json!({"name": "load", "namespace": "shop", "uid": "1", "finalizers": [FINALIZER]});
    json!({"metadata": metadata, "spec": {"cluster": {"name": "db"}, "tikv": yaml(tikv)}})
}

fn base() -> Value {
    yaml(
        r#"
        metadata: {name: db, namespace: shop}
        spec:
          version: v8.5.3
          paused: true
          pd: {replicas: 3, requests: {storage: 1Gi}}
          tiproxy: {replicas: 1}
          tidb: {replicas: 2}
          tikv: {replicas: 3, requests: {cpu: "2", memory: 1Gi, storage: 10Gi}, config: "[server.labels]\nrack = 'a'"}
    "#,
    )
}

fn group(replicas: u32, seconds_ago: i64, status: Value) -> Value {
    let labels = json!({
        "tidb.pingcap.com/auto-instance": "load",
        "tidb.pingcap.com/auto-component": "tikv",
        "tidb.pingcap.com/autoscaling-group": "g",
    });
    let annotations = json!({SCALED_AT: NOW - SignedDuration::from_secs(seconds_ago)});
    let metadata =
        json!({"name": "auto-1", "namespace": "shop", "labels": labels, "annotations": annotations});
    json!({"metadata": metadata, "spec": {"tikv": {"replicas": replicas}}, "status": {"tikv": status}})
}

fn observed(groups: &[Value], replicas: u32) -> Observed {
    let server_labels = [("group".into(), "g".into())].into();
    let advised = Advised { group: "g".into(), name: "auto-1".into(), replicas, server_labels, size: None };
    Observed {
        scaler: view(&scaler("{rules: {cpu: {max_threshold: 0.8}}}")),
        base: Some(base()),
        groups: groups.iter().map(view).collect(),
        advice: vec![(Component::TiKv, Ok(vec![advised]))],
        live_stores: None,
    }
}

/// What it does to groups.
fn acts(plan: &Plan) -> Vec<String> {
    let writes = plan.writes().filter(|write| write.target().kind.name() == "TidbCluster");
    let act = |write: &Write| match write {
        Write::Patch(patch) => format!("scale to {}", patch.body["spec"]["tikv"]["replicas"]),
        other => other.verb().into(),
    };
    writes.map(act).collect()
}

#[test]
fn a_new_group_is_a_valid_cluster_with_one_component_that_joins_the_base() {
    let plan = plan(&observed(&[], 2), NOW);

    let Some(Write::Create { object, .. }) = plan.writes().next() else { panic!("{plan:?}") };
    let cluster = view::<Cluster>(object);
    assert_eq!(
        Vec::from_iter(cluster.wanted().unwrap().members().iter().map(|it| it.component())),
        [Component::TiKv]
    );
    assert_eq!((cluster.names().pd_url(), cluster.spec.paused), ("http://db-pd.shop:2379".into(), None));
    assert_eq!(object["spec"]["tikv"]["config"], "[server.labels]\ngroup = \"g\"\nrack = \"a\"\n");
    assert_eq!(object["metadata"]["ownerReferences"], json!([]));
}

#[test]
fn each_direction_waits_out_its_own_cool_down() {
    for (seconds_ago, wanted, expected) in [
        (299, 3, None),
        (300, 3, Some("scale to 3")),
        (499, 1, None),
        (500, 1, Some("scale to 1")),
        (499, 0, None),
        (500, 0, Some("scale to 0")),
    ] {
        let plan = plan(&observed(&[group(2, seconds_ago, json!({}))], wanted), NOW);

        assert_eq!(acts(&plan), Vec::from_iter(expected), "{seconds_ago} s, to {wanted}");
    }
}

#[test]
fn a_group_of_stores_goes_only_when_its_status_and_pd_both_say_that_it_is_empty() {
    let its = "auto-1-tikv-0.auto-1-tikv-peer.shop.svc:20160";
    for (status, live_stores, goes) in [
        (json!({"statefulSet": {"replicas": 1}}), Some(vec![]), false),
        (json!({}), Some(vec![its.into()]), false),
        (json!({}), None, false),
        (json!({"statefulSet": {"replicas": 0}}), Some(vec![its.replace("auto-1", "db")]), true),
    ] {
        let plan = plan(&Observed { live_stores, ..observed(&[group(0, 1, status)], 0) }, NOW);

        assert_eq!(acts(&plan), Vec::from_iter(goes.then_some("delete")));
    }
}

#[test]
fn without_its_base_a_group_is_still_emptied_while_it_has_a_pd() {
    for (has_pd, expected) in [(true, "scale to 0"), (false, "delete")] {
        let mut observed = Observed { base: None, ..observed(&[group(2, 1, json!({"synced": has_pd}))], 0) };
        let mut leaving = scaler("{}");
        leaving["metadata"]["deletionTimestamp"] = json!(NOW);
        observed.scaler = view(&leaving);

        assert_eq!(acts(&plan(&observed, NOW)), [expected]);
    }
}

#[test]
fn stores_that_upstream_made_are_taken_out_of_the_garbage_collectors_reach() {
    let mut owned = group(2, 1, json!({}));
    let owner = json!({"apiVersion": "pingcap.com/v1alpha1", "kind": "TidbClusterAutoScaler", "name": "load", "uid": "1"});
    owned["metadata"]["ownerReferences"] = json!([owner]);

    let plan = plan(&observed(&[owned], 2), NOW);

    let Some(Write::Patch(patch)) = plan.writes().next() else { panic!("{plan:?}") };
    assert_eq!(patch.body["metadata"]["ownerReferences"], json!([]));
}

#[test]
fn without_advice_nothing_is_scaled() {
    let advice = vec![(Component::TiKv, Err("no answer".into()))];

    let plan = plan(&Observed { advice, ..observed(&[group(2, 9999, json!({}))], 0) }, NOW);

    assert_eq!((acts(&plan), plan.waiting.unwrap().reason), (vec![], "NoAdvice".into()));
}

#[test]
fn pd_is_told_of_the_bases_size_in_its_own_units() {
    let spec = serde_json::from_value(yaml("{rules: {cpu: {max_threshold: 0.8}}}")).unwrap();
    let sizes = advice::sizes(&view::<Cluster>(&base()), Component::TiKv, &spec).unwrap();

    let expected = "{rules: [{component: tikv, cpu_rule: {max_threshold: 0.8, min_threshold: 0.1, resource_types: [default_tikv]}}],
                     resources: [{resource_type: default_tikv, cpu: 2000, memory: 1073741824, storage: 10737418240}]}";
    assert_eq!(json!(advice::strategy(Component::TiKv, &spec, &sizes)), yaml(expected));
}

#[test]
fn a_bad_spec_is_refused_with_its_field() {
    for (spec, field) in [
        ("{}", "rules"),
        ("{rules: {storage: {max_threshold: 0.8}}}", "rules"),
        ("{rules: {cpu: {max_threshold: 80}}}", "rules.cpu.max_threshold"),
        ("{rules: {cpu: {max_threshold: 0.5, min_threshold: 0.6}}}", "rules.cpu.min_threshold"),
        ("{rules: {cpu: {max_threshold: 0.5, resource_types: [big]}}}", "rules.cpu.resource_types"),
        (
            "{rules: {cpu: {max_threshold: 0.5}}, resources: {big: {cpu: 1, memory: 1Gi}}}",
            "resources.big.storage",
        ),
        ("{external: {maxReplicas: 1, endpoint: {host: a/b, port: 80}}}", "external.endpoint.host"),
    ] {
        assert_eq!(advice::validate(&view(&scaler(spec))).unwrap_err().field, format!("spec.tikv.{field}"));
    }
}
