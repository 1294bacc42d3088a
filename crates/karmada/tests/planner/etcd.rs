//! No change of the spec costs etcd its data, and an external one is left to its owner.

use std::sync::LazyLock;

use crate::{
    renewal::RESTARTS,
    world::{World, days, items, yaml},
};

const NEW_IMAGE: &str = "etcd: {local: {imageTag: 3.6.7-0}}";
const EXTERNAL: &str = "etcd: {local: null, external: {endpoints: [https://a:2379, https://b:2379],
    secretRef: {name: fleet-karmada-etcd-cert}}}";

fn three_on_claims() -> World {
    const SPEC: &str = "components: {etcd: {local: {replicas: 3, volumeData: {volumeClaim: {
        metadata: {name: mine, labels: {a: b}, annotations: {c: d}},
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}}}}}";
    static THREE: LazyLock<World> = LazyLock::new(|| World::installed(SPEC));
    THREE.clone()
}

fn give_credentials(world: &mut World, namespace: &str, content: &[u8]) {
    world.put_secret(
        namespace,
        "fleet-karmada-etcd-cert",
        &["ca.crt", "tls.crt", "tls.key"].map(|file| (file, content)),
    );
}

#[test]
fn three_members_can_find_and_trust_each_other_before_any_is_ready() {
    let world = three_on_claims();

    assert_eq!(world.child("Service/etcd")["spec"]["publishNotReadyAddresses"], true);
    let peers = (0..3).map(|member| {
        let host = format!("fleet-karmada-etcd-{member}.fleet-karmada-etcd.team.svc.cluster.local");
        assert!(world.is_certified("etcd-server", &host));
        format!("fleet-karmada-etcd-{member}=https://{host}:2380")
    });
    assert_eq!(world.flag("etcd", "initial-cluster").unwrap(), Vec::from_iter(peers).join(","));
    let claim = &world.workload("etcd")["spec"]["volumeClaimTemplates"][0];
    assert_eq!(claim["metadata"], yaml("{name: etcd-data, labels: {a: b}, annotations: {c: d}}"));
    world.assert_all_applied();
}

#[test]
fn peer_tls_is_decided_when_the_stateful_set_is_made() {
    let mut world = World::new("{}");
    world.annotate("etcd-peer-tls", "false").settle();

    assert!(world.annotate("etcd-peer-tls", "true").waves().is_empty());

    assert_eq!(world.flag("etcd", "listen-peer-urls"), Some("http://0.0.0.0:2380"));
}

#[test]
fn on_an_empty_dir_a_restart_waits_for_consent_and_the_rest_goes_on() {
    let mut world = World::running();

    assert_eq!(world.set(NEW_IMAGE).set("karmadaScheduler: {imageTag: v1.18.3}").waves(), ["scheduler"]);
    assert_eq!(world.waits_for(), "EtcdWouldLoseData");
    world.assert_left_out("windlass.dev/allow-etcd-data-loss=true");

    world.now += days(340);
    assert_eq!(world.waves(), RESTARTS);

    assert_eq!(world.annotate("allow-etcd-data-loss", "true").waves(), ["etcd"]);
    world.assert_ready();
}

#[test]
fn on_a_host_path_it_restarts_freely_only_while_it_stays_pinned_to_the_same_node() {
    let pin = |key: &str, value: &str| {
        let term = format!("{{matchExpressions: [{{key: {key}, operator: In, values: [{value}]}}]}}");
        let nodes =
            format!("{{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{term}]}}}}");
        format!("etcd: {{local: {{affinity: {{nodeAffinity: {nodes}}}}}}}")
    };
    let mut world = World::new("components: {etcd: {local: {volumeData: {hostPath: {path: /data}}}}}");
    world.set(&pin("kubernetes.io/os", "linux")).settle();
    assert!(items(&world.pod("etcd")["volumes"]).any(|volume| volume["hostPath"]["path"] == "/data"));

    assert_eq!(world.clone().set(NEW_IMAGE).settle().waits_for(), "EtcdWouldLoseData");

    world.set(&pin("kubernetes.io/hostname", "a")).annotate("allow-etcd-data-loss", "true").settle();
    world.annotate("allow-etcd-data-loss", "false").forget_history();
    assert_eq!(world.set(NEW_IMAGE).waves(), ["etcd"]);

    assert!(world.set(&pin("kubernetes.io/hostname", "b")).waves().is_empty());
    assert_eq!(world.waits_for(), "EtcdWouldLoseData");
}

#[test]
fn a_deleted_stateful_set_returns_as_it_was_founded_unless_the_user_starts_afresh() {
    let mut world = three_on_claims();
    let record = &world.resource()["metadata"]["annotations"]["windlass.dev/etcd-founding"];
    insta::assert_snapshot!(record.as_str().unwrap());

    world
        .set("etcd: {local: {replicas: 5}}")
        .annotate("etcd-peer-tls", "false")
        .remove("StatefulSet/etcd")
        .settle();
    assert_eq!(world.workload("etcd")["spec"], three_on_claims().workload("etcd")["spec"]);

    world.set("etcd: {local: {volumeData: {volumeClaim: null}}}").remove("StatefulSet/etcd").settle();
    assert_eq!((world.waits_for(), world.all("StatefulSet").len()), ("EtcdLayoutFixed", 0));

    world.annotate("allow-etcd-data-loss", "true").settle().assert_ready();
    assert_eq!(world.workload("etcd")["spec"]["replicas"], 5);
}

#[test]
fn one_that_has_never_served_can_be_mended_freely() {
    let mut world = World::new("components: {etcd: {local: {imageTag: 9.9.9}}}");
    world.down.insert("etcd");
    world.settle();

    assert_eq!(world.set(NEW_IMAGE).waves(), ["etcd"]);
}

#[test]
fn on_claims_it_rolls_but_only_when_it_can_spare_a_member() {
    let mut world = three_on_claims();

    world.tamper("StatefulSet/etcd", "status: {readyReplicas: 2}").set(NEW_IMAGE);
    assert!(world.reconcile().take_restarts().is_empty());

    assert_eq!(world.waves(), ["etcd"]);
    world.assert_ready();
}

#[test]
fn its_members_and_its_volume_are_fixed_even_with_consent() {
    for (change, revert, field) in [
        ("replicas: 5", "replicas: 3", "replicas"),
        ("replicas: 1", "replicas: 3", "replicas"),
        (
            "volumeData: {volumeClaim: {spec: {resources: {requests: {storage: 2Gi}}}}}",
            "volumeData: {volumeClaim: {spec: {resources: {requests: {storage: 1Gi}}}}}",
            "volumeData",
        ),
    ] {
        let mut world = three_on_claims();
        world.annotate("allow-etcd-data-loss", "true");

        world.set(&format!("etcd: {{local: {{{change}}}}}")).settle().assert_left_out(field);
        assert_eq!(world.waits_for(), "EtcdLayoutFixed");

        world.set(&format!("etcd: {{local: {{{revert}}}}}")).settle().assert_ready();
        assert_eq!(world.log, [""; 0]);
    }
}

#[test]
fn data_is_not_moved_from_an_empty_dir_to_a_claim() {
    let mut world = World::running();

    world.set(
        "etcd: {local: {volumeData: {emptyDir: null, volumeClaim: {spec: {accessModes: [ReadWriteOnce]}}}}}",
    );

    assert!(world.waves().is_empty());
    assert_eq!(world.waits_for(), "EtcdLayoutFixed");
}

#[test]
fn nobody_else_may_scale_it() {
    let mut world = three_on_claims();

    world.tamper("StatefulSet/etcd", "spec: {replicas: 1}").settle().assert_ready();

    assert_eq!(world.workload("etcd")["spec"]["replicas"], 3);
}

#[test]
fn an_external_ones_secret_is_waited_for_and_never_written_or_deleted() {
    let mut world = World::new("{}");
    world.set(EXTERNAL);
    let mut without = world.clone();
    assert_eq!((without.settle().all("Deployment").len(), without.waits_for()), (0, "EtcdSecretUnusable"));

    give_credentials(&mut world, "team", b"theirs");
    world.tamper("Secret/etcd-cert", "metadata: {labels: {app.kubernetes.io/managed-by: karmada-operator}}");
    let theirs = world.child("Secret/etcd-cert").clone();
    world.settle().assert_ready();
    assert_eq!(world.flag("apiserver", "etcd-servers"), Some("https://a:2379,https://b:2379"));
    assert_eq!(world.flag("apiserver", "etcd-keyfile"), Some("/etc/karmada/pki/etcd-client/tls.key"));
    assert_eq!((world.condition("EtcdReady"), world.all("StatefulSet").len()), ("absent".into(), 0));

    world.run_for(days(340)).delete_resource().settle();
    assert_eq!(world.all("Secret"), ["etcd-cert"]);
    assert_eq!(*world.child("Secret/etcd-cert"), theirs);
}

#[test]
fn a_secret_in_another_namespace_is_copied_and_read_again_every_ten_minutes() {
    let mut world = World::new("{}");
    give_credentials(&mut world, "vault", b"first");
    world.set(EXTERNAL).set("etcd: {external: {secretRef: {namespace: vault}}}").settle().assert_ready();
    assert_eq!(world.file("etcd-cert", "tls.key"), b"first");

    give_credentials(&mut world, "vault", b"second");
    assert_eq!(world.run_for(days(1) / 24 / 6).take_restarts(), ["apiserver", "aggregated-apiserver"]);
    assert_eq!(world.file("etcd-cert", "tls.key"), b"second");

    world.delete_resource().settle();
    assert!(
        world.child("Secret/etcd-cert").is_null() && world.local.has("Secret/vault/fleet-karmada-etcd-cert")
    );
}

#[test]
fn the_api_server_stays_with_the_local_etcd_until_the_external_ones_secret_is_usable() {
    let mut world = World::running();

    assert_eq!(world.set(EXTERNAL).waves(), [""; 0]);
    assert_eq!(world.waits_for(), "EtcdSecretUnusable");

    give_credentials(&mut world, "team", b"theirs");
    assert_eq!(world.waves(), ["apiserver", "aggregated-apiserver"]);
    world.assert_left_out("StatefulSet team/fleet-karmada-etcd is no longer used");

    assert!(world.delete_resource().settle().all("StatefulSet").is_empty());
}
