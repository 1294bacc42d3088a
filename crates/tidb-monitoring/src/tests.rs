use std::sync::Arc;

use serde_json::{Value, json};
use windlass_runtime::{Object, Program};

use crate::{
    Cli,
    monitor::{Blueprint, pod, scrape},
    surroundings::Files,
};

fn monitor(more: Value) -> Value {
    let image = |name: &str| json!({"baseImage": name, "version": "v2.53.3"});
    let mut spec = json!({
        "clusters": [{"name": "db"}],
        "prometheus": image("prometheus"), "initializer": image("initializer"), "reloader": image("reloader"),
    });
    k8s_openapi::DeepMerge::merge_from(&mut spec, more);
    json!({"kind": "TidbMonitor", "metadata": {"name": "watch", "namespace": "shop"}, "spec": spec})
}

fn blueprint(more: Value) -> Blueprint {
    let cluster = json!({"metadata": {"name": "db", "namespace": "shop"}, "spec": {"pd": {"replicas": 1}}});
    let cluster = serde_json::from_str(&cluster.to_string()).unwrap();
    Blueprint::new(Arc::new(Object::from_json(&monitor(more)).unwrap()), vec![cluster], Vec::new())
}

/// Running monitors store this value. If it changes, an upgrade of the controller restarts them all.
#[test]
fn the_fingerprint_of_a_monitor_stays_what_it_was_released_as() {
    let image = json!({"baseImage": "sidecar", "version": "1"});
    let whole = json!({"grafana": image, "thanos": image, "prometheusReloader": image, "persistent": true, "storage": "1Gi"});

    let fingerprints = [json!({}), whole].map(|more| pod::fingerprint(&blueprint(more), 0).to_string());

    assert_eq!(
        fingerprints,
        [
            "1.8b8bd3c2e2a4fc17.0000000000000000.0000000000000000",
            "1.2990005957bb1b25.0000000000000000.0000000000000000"
        ]
    );
}

#[test]
fn what_only_the_config_or_the_set_holds_restarts_no_pod() {
    let fingerprint = |more| pod::fingerprint(&blueprint(more), 0);
    let remote = json!({"prometheus": {"remoteWrite": [{"url": "http://far.test"}]}});

    for quiet in [json!({"shards": 2, "replicas": 3}), json!({"externalLabels": {"a": "b"}}), remote] {
        assert!(fingerprint(quiet.clone()) == fingerprint(json!({})), "{quiet}");
    }
    assert!(fingerprint(json!({"timezone": "Asia/Tokyo"})) != fingerprint(json!({})));
}

/// The start script of a pod that upstream made fills in that line alone.
#[test]
fn the_label_that_names_the_replica_is_in_line_five() {
    let config = scrape::config(&blueprint(json!({"externalLabels": {"a": "b"}})), &Files::new()).unwrap();

    let line = config.lines().nth(4).unwrap();
    assert!(line.contains("prometheus_replica") && line.contains("$(NAMESPACE)_$(POD_NAME)"), "{config}");
}

#[test]
fn options_reach_prometheus_as_arguments_and_never_as_script() {
    let options =
        json!({"prometheus": {"config": {"commandOptions": ["--web.page-title='a; b' --log.format json"]}}});

    let pod = pod::template(&blueprint(options), 0, pod::Extras::Honoured).spec.unwrap();

    let command = pod.containers[0].command.as_ref().unwrap();
    assert_eq!(command[command.len() - 3..], ["--web.page-title=a; b", "--log.format", "json"]);
    assert!(!command[2].contains("page-title"));
}

#[test]
fn what_prometheus_would_not_start_with_is_refused_by_its_field() {
    let receiver = |own: Value| json!({"prometheus": {"remoteWrite": [own]}});
    for (more, field) in [
        (json!({"clusters": []}), "spec.clusters"),
        (json!({"clusters": [{"name": "db"}, {"name": "db", "namespace": "shop"}]}), "spec.clusters"),
        (json!({"clusters": [{"name": "d.*"}]}), "spec.clusters[0].name"),
        (json!({"shards": 101}), "spec.shards"),
        (json!({"persistent": true}), "spec.storage"),
        (json!({"externalLabels": {"a-b": "c"}}), "spec.externalLabels"),
        (json!({"alertmanagerURL": "ftp://alerts.test"}), "spec.alertmanagerURL"),
        (json!({"prometheus": {"retentionTime": "1.5d"}}), "spec.prometheus.retentionTime"),
        (
            json!({"prometheus": {"config": {"commandOptions": ["--a='b"]}}}),
            "spec.prometheus.config.commandOptions[0]",
        ),
        (receiver(json!({"url": "far"})), "spec.prometheus.remoteWrite[0].url"),
        (
            receiver(json!({"url": "http://far.test", "remoteTimeout": "30"})),
            "spec.prometheus.remoteWrite[0].remoteTimeout",
        ),
    ] {
        let faults = Cli::check(&monitor(more)).faults;

        assert!(faults.len() == 1 && faults[0].starts_with(&format!("{field}: ")), "{field}: {faults:?}");
    }
    assert!(Cli::check(&monitor(json!({"prometheus": {"retentionTime": "1w2d12h"}}))).faults.is_empty());
}
