//! What is rendered and recorded. A change to any of it restarts pods in every installation.

use std::sync::LazyLock;

use serde_json::Value;
use windlass_runtime::canonical;

use crate::world::{World, days, items, yaml};

const EVERYTHING: &str = "components: {karmadaDescheduler: {}, karmadaSearch: {}}";
static NEW: LazyLock<World> = LazyLock::new(|| World::installed(EVERYTHING));

/// One for each flag, and for each other field or item of a list.
fn lines(world: &World, workload: &str) -> Vec<String> {
    let mut spec = canonical(world.workload(workload)["spec"].clone());
    let mut template = spec["template"].take();
    let container = template["spec"]["containers"][0].take();
    template["spec"]["containers"].take();
    let mut lines = Vec::new();
    for part in [&spec, &template["metadata"], &template["spec"], &container] {
        for (name, field) in part.as_object().unwrap().iter().filter(|(_, field)| !field.is_null()) {
            let values = if field.is_array() { items(field).collect() } else { vec![field] };
            lines.extend(values.iter().map(|value| format!("{name}: {value}").replace('"', "")));
        }
    }
    lines
}

fn for_each_workload(describe: impl Fn(&str) -> Vec<String>) -> String {
    let names = NEW.all("StatefulSet").into_iter().chain(NEW.all("Deployment"));
    names.map(|name| format!("== {name}\n{}\n", describe(&name).join("\n"))).collect()
}

#[test]
fn the_pods_of_a_new_installation() {
    insta::assert_snapshot!(for_each_workload(|name| lines(&NEW, name)));
}

#[test]
fn how_the_pods_of_an_adopted_installation_differ() {
    let adopted = World::left_by_upstream(EVERYTHING);

    insta::assert_snapshot!(for_each_workload(|name| {
        let (new, adopted) = (lines(&NEW, name), lines(&adopted, name));
        let lacks = new.iter().filter(|line| !adopted.contains(line)).map(|line| format!("- {line}"));
        lacks
            .chain(adopted.iter().filter(|line| !new.contains(line)).map(|line| format!("+ {line}")))
            .collect()
    }));
}

#[test]
fn every_secret_and_file_that_a_pod_names_exists() {
    for name in NEW.all("StatefulSet").into_iter().chain(NEW.all("Deployment")) {
        let mut files = Vec::new();
        for mount in items(&NEW.container(&name)["volumeMounts"]).filter(|it| it["name"] != "etcd-data") {
            let volume = items(&NEW.pod(&name)["volumes"]).find(|it| it["name"] == mount["name"]).unwrap();
            let secret =
                NEW.local.get(&format!("Secret/team/{}", volume["secret"]["secretName"].as_str().unwrap()));
            let folder = mount["mountPath"].as_str().unwrap();
            files.extend(secret["data"].as_object().unwrap().keys().map(|file| format!("{folder}/{file}")));
        }
        let values =
            items(&NEW.container(&name)["command"]).filter_map(|word| word.as_str()?.split_once('='));
        let named = Vec::from_iter(values.filter(|(_, value)| value.starts_with("/etc/")));
        assert!(!named.is_empty(), "{name}");
        named.iter().for_each(|(flag, file)| assert!(files.iter().any(|it| it == file), "{name} {flag}"));
    }
}

fn record<'a>(object: &'a Value, name: &str) -> &'a str {
    object["metadata"]["annotations"][format!("windlass.dev/{name}")].as_str().unwrap_or("none")
}

#[test]
fn the_records_on_the_children_keep_their_form() {
    let mut world = World::running();
    world.set("karmadaScheduler: {labels: {a: b}, annotations: {c: d}}, karmadaAPIServer: {serviceAnnotations: {e: f}}");
    world.settle().run_for(days(340));
    let mut adopted = World::left_by_upstream("{}");
    adopted.tamper("Deployment/scheduler", "spec: {template: {spec: {hostNetwork: true}}}").settle();

    let records = [
        record(world.child("Secret/cert"), "installed"),
        record(world.child("Secret/cert"), "renewed-at"),
        record(&world.workload("scheduler")["spec"]["template"], "renewed-at"),
        record(world.workload("scheduler"), "applied"),
        record(world.child("Service/apiserver"), "applied"),
        record(world.api.get("CustomResourceDefinition/works.work.karmada.io"), "applied"),
        record(adopted.workload("scheduler"), "applied"),
    ];

    insta::assert_snapshot!(records.join("\n"));
}

#[test]
fn a_record_that_is_damaged_or_from_a_newer_version_restarts_nothing() {
    let mut world = World::running();
    let newer = record(world.workload("webhook"), "applied").replacen('{', r#"{"future":1,"#, 1);

    world.tamper_with("Deployment/webhook", |it| {
        it["metadata"]["annotations"]["windlass.dev/applied"] = newer.into()
    });
    world.tamper("Deployment/scheduler", "metadata: {annotations: {windlass.dev/applied: damaged}}");
    world.settle().assert_ready();

    assert_eq!(world.log, ["patch Deployment/scheduler"]);
    assert!(world.take_restarts().is_empty());
}

#[test]
fn all_nine_kubeconfigs_are_alike_and_have_upstreams_names() {
    let secrets = NEW.all("Secret").into_iter().filter(|name| name.ends_with("-config"));
    let texts = Vec::from_iter(secrets.map(|name| NEW.file(&name, "karmada.config")));
    let config = yaml(str::from_utf8(&texts[0]).unwrap());

    assert_eq!(texts, vec![texts[0].clone(); 9]);
    assert_eq!(config["current-context"], "karmada-admin@karmada-apiserver");
    assert_eq!(config["contexts"][0]["context"], yaml("{cluster: karmada-apiserver, user: karmada-admin}"));
    assert_eq!(NEW.admin().server, "https://fleet-karmada-apiserver.team.svc.cluster.local:5443");
    assert_eq!(NEW.admin().authority(), Some(NEW.file("cert", "ca.crt")));
}
