//! Specs that cannot work are refused by the name of the field, and change nothing.

use serde_json::json;

use crate::world::{World, yaml};

#[track_caller]
fn assert_refused(world: &mut World, field: &str) {
    world.settle();
    assert_eq!(world.condition("Ready"), "False/ValidationError", "{field}");
    assert!(world.message("Ready").starts_with(&format!("{field}: ")), "{}", world.message("Ready"));
    assert!(world.events.contains(&format!("ValidationError: {}", world.message("Ready"))));
    assert!(world.last_plan.rejected && world.last_plan.recheck.is_none() && world.log.is_empty(), "{field}");
}

#[test]
fn a_bad_setting_is_named() {
    for (spec, field) in [
        ("crdTarball: {httpSource: {url: crds.tar.gz}}", "crdTarball.httpSource.url"),
        ("crdTarball: {httpSource: {url: 'file:///crds.tar.gz'}}", "crdTarball.httpSource.url"),
        (
            "crdTarball: {httpSource: {url: 'http://127.0.0.1', proxy: {proxyURL: ''}}}",
            "crdTarball.httpSource.proxy.proxyURL",
        ),
        ("hostCluster: {networking: {dnsDomain: 'a b'}}", "hostCluster.networking.dnsDomain"),
        ("hostCluster: {secretRef: {name: host}}", "components.karmadaAPIServer.serviceType"),
        ("hostCluster: {secretRef: {name: host, namespace: a/b}}", "hostCluster.secretRef.namespace"),
        ("customCertificate: {leafCertValidityDays: 0}", "customCertificate.leafCertValidityDays"),
        (
            "customCertificate: {apiServerCACert: {name: ca, namespace: ..}}",
            "customCertificate.apiServerCACert.namespace",
        ),
        ("featureGates: {'A=true,B': true}", "featureGates"),
    ] {
        assert_refused(&mut World::new(spec), &format!("spec.{field}"));
    }
}

#[test]
fn a_bad_setting_of_a_component_is_named() {
    for (component, settings, field) in [
        ("etcd", "local: {}, external: {endpoints: [a], secretRef: {name: fleet-karmada-etcd-cert}}", ""),
        (
            "etcd",
            "external: {endpoints: [], secretRef: {name: fleet-karmada-etcd-cert}}",
            ".external.endpoints",
        ),
        ("etcd", "external: {endpoints: [a], secretRef: {name: other}}", ".external.secretRef.name"),
        ("etcd", "local: {replicas: 0}", ".local.replicas"),
        ("etcd", "local: {replicas: 2000000000}", ".local.replicas"),
        ("etcd", "local: {volumeData: {emptyDir: {}, hostPath: {path: /data}}}", ".local.volumeData"),
        ("karmadaAPIServer", "serviceType: ExternalName", ".serviceType"),
        ("karmadaAPIServer", "serviceType: LoadBalancer, loadBalancerClass: a/b/c", ".loadBalancerClass"),
        ("karmadaAPIServer", &format!("certSANs: [{}]", "a,".repeat(1001)), ".certSANs"),
        ("karmadaScheduler", "replicas: -1", ".replicas"),
        ("karmadaScheduler", "featureGates: {'': true}", ".featureGates"),
        ("karmadaWebhook", "extraArgs: {--v: '4'}", ".extraArgs"),
        ("karmadaWebhook", "podDisruptionBudgetConfig: {}", ".podDisruptionBudgetConfig"),
        (
            "karmadaWebhook",
            "podDisruptionBudgetConfig: {minAvailable: 1, maxUnavailable: 1}",
            ".podDisruptionBudgetConfig",
        ),
        ("karmadaSearch", "labels: {app.kubernetes.io/instance: other}", ".labels"),
    ] {
        let field = format!("spec.components.{component}{field}");
        assert_refused(World::new("{}").set(&format!("{component}: {{{settings}}}")), &field);
    }
}

#[test]
fn a_bad_annotation_is_named() {
    for (option, value) in [
        ("apply-all-fields", "yes"),
        ("allow-version-skew", "True"),
        ("allow-etcd-data-loss", ""),
        ("etcd-peer-tls", "off"),
        ("certificate-lifetime", "a year"),
        ("certificate-lifetime", "59s"),
    ] {
        assert_refused(World::new("{}").annotate(option, value), &format!("windlass.dev/{option}"));
    }
}

#[test]
fn a_name_that_no_service_could_have_is_refused() {
    for name in ["1st", "a.b", &"a".repeat(35)] {
        assert_refused(World::new("{}").add_resource(name, "{}"), "metadata.name");
    }
}

#[test]
fn what_is_unusual_but_can_work_is_accepted() {
    for spec in [
        "crdTarball: {}",
        "customCertificate: {leafCertValidityDays: 2147483647}",
        "hostCluster: {secretRef: null, networking: {dnsDomain: corp.example.}}",
        "components: {etcd: {local: {replicas: 2}}}",
        "components: {karmadaAPIServer: {serviceType: LoadBalancer, loadBalancerClass: example.com/internal}}",
    ] {
        let mut world = World::new("{}");
        world.add_resource(&"a".repeat(34), "{}").edit_resource(&json!({"spec": yaml(spec)})).reconcile();

        assert_eq!(world.all("StatefulSet"), ["etcd"], "{spec}: {}", world.message("Ready"));
    }
}

#[test]
fn a_bad_edit_leaves_the_control_plane_alone_until_it_is_mended() {
    let mut world = World::running();

    assert_refused(
        world.set("karmadaScheduler: {replicas: -1}"),
        "spec.components.karmadaScheduler.replicas",
    );

    world.set("karmadaScheduler: {replicas: 1}").settle().assert_ready();
    assert!(world.log.is_empty());
}

#[test]
fn a_refusal_quotes_no_password() {
    let mut world = World::new("crdTarball: {httpSource: {url: 'ftp://me:hunter2@127.0.0.1'}}");

    assert_refused(&mut world, "spec.crdTarball.httpSource.url");
    assert!(!world.message("Ready").contains("hunter2"));
}
