use serde_json::json;

use super::{
    COMPACT, LOG,
    world::{World, name, yaml},
};

#[test]
fn a_snapshot_has_upstreams_name_labels_owner_and_prefix_and_all_of_its_template() {
    let mut world = World::unsettled(&[
        "imagePullSecrets: [{name: registry}]",
        "backupTemplate: {imagePullSecrets: [{name: old}], podSecurityContext: {ofALaterVersion: 1}, s3: {prefix: snap/}}",
    ]);
    let metadata = "labels: {team: x, app.kubernetes.io/instance: release}\n\
                    annotations: {note: kept, windlass.dev/any: x, kubectl.kubernetes.io/last-applied-configuration: x}";
    world.schedules.patch("s", json!({"metadata": yaml(metadata)}));

    world.after(60);

    let expected = "
        apiVersion: pingcap.com/v1alpha1
        kind: Backup
        metadata:
          name: s-2030-01-01t01-00-00
          namespace: ns
          uid: s-2030-01-01t01-00-00@2030-01-01T01:00:00Z
          resourceVersion: '1'
          creationTimestamp: '2030-01-01T01:00:00Z'
          annotations: {note: kept}
          labels:
            team: x
            app.kubernetes.io/name: backup-schedule
            app.kubernetes.io/managed-by: backup-schedule-operator
            app.kubernetes.io/instance: s
            tidb.pingcap.com/backup-schedule: s
          ownerReferences:
          - apiVersion: pingcap.com/v1alpha1
            kind: BackupSchedule
            name: s
            uid: s@2030-01-01T00:00:00Z
            controller: true
            blockOwnerDeletion: true
        spec:
          br: {cluster: db}
          imagePullSecrets: [{name: registry}]
          podSecurityContext: {ofALaterVersion: 1}
          s3: {provider: aws, bucket: vault, prefix: snap/db-pd.ns-2379-2030-01-01t01-00-00}
    ";
    assert_eq!(*world.backups.json(&name(1)), yaml(expected));
}

#[test]
fn every_kind_of_storage_gains_the_segment() {
    let storages = [
        ("gcs", "{projectId: p, bucket: b}"),
        ("azblob", "{container: c}"),
        ("local", "{volume: {name: v}, volumeMount: {name: v, mountPath: /nfs}}"),
    ];
    for (provider, storage) in storages {
        let template =
            format!("backupTemplate: {{s3: null, br: {{clusterNamespace: far}}, {provider}: {storage}}}");
        let mut world = World::with(&[&template]);

        let spec = &world.after(60).backups.json(&name(1))["spec"];

        assert_eq!(spec[provider]["prefix"], "db-pd.far-2379-2030-01-01t01-00-00");
    }
}

#[test]
fn a_dump_keeps_its_prefix_and_takes_what_it_lacks_of_its_volume_from_the_schedule() {
    let cases = [
        ("{}", json!(["100Gi", null])),
        ("{storageSize: 5Gi, storageClassName: slow}", json!(["5Gi", "slow"])),
        (
            "{storageSize: 5Gi, storageClassName: slow, backupTemplate: {storageSize: 1Gi, storageClassName: ssd}}",
            json!(["1Gi", "ssd"]),
        ),
    ];
    for (more, expected) in cases {
        let mut world = World::with(&["backupTemplate: {br: null, from: {host: db, secretName: sql}}", more]);

        let spec = &world.after(60).backups.json(&name(1))["spec"];

        assert_eq!(json!([spec["storageSize"], spec["storageClassName"]]), expected);
        assert_eq!(spec["s3"]["prefix"], "snap");
    }
}

#[test]
fn a_fault_is_stored_with_its_field_announced_once_and_stops_only_its_own_part() {
    let cases: [(&[&str], &str, usize); 8] = [
        (&["schedule: 0 0 31 4 *"], "spec.schedule: \"0 0 31 4 *\" never comes", 0),
        (&["schedule: daily"], "spec.schedule: five fields", 0),
        (&["backupTemplate: {backupType: db}"], "spec.backupTemplate.br.db is needed", 0),
        (&["backupTemplate: {backupMode: log}"], "spec.backupTemplate.backupMode", 0),
        (&[LOG, "logBackupTemplate: {backupMode: snapshot}"], "spec.logBackupTemplate.backupMode", 1),
        (&[LOG, COMPACT, "compactInterval: 1d"], "spec.compactInterval", 1),
        (&[LOG, COMPACT, "compactInterval: null"], "spec.compactInterval is needed", 1),
        (&[LOG, COMPACT, "minCompactStartTs: then"], "spec.minCompactStartTs", 1),
    ];
    for (parts, fault, snapshots) in cases {
        let mut world = World::with(parts);

        world.after(60).after(1);

        assert!(
            world.wait_of("s").starts_with(&format!("wait InvalidSpec: {fault}")),
            "{}",
            world.wait_of("s")
        );
        assert_eq!(world.events.iter().filter(|event| event.contains(fault)).count(), 1, "{fault}");
        assert_eq!(world.hours().len(), snapshots, "{fault}");
    }
}

#[test]
fn a_name_too_long_for_its_jobs_is_reported_before_the_first_slot() {
    let (mut world, names) = (World::unsettled(&[]), [36, 37].map(|length| "n".repeat(length)));
    names.iter().for_each(|name| world.add_schedule(name, &[]));

    world.settle();

    assert_eq!(names.map(|name| world.wait_of(&name).contains("InvalidSpec: metadata.name")), [false, true]);
}

#[test]
fn fields_without_effect_are_named_beside_whatever_else_it_waits_for() {
    let mut world =
        World::with(&["{br: {cluster: db}, maxBackups: 2, maxReservedTime: 1h, compactInterval: 1h}"]);
    let remark = "Without effect: spec.maxBackups, spec.compactInterval, spec.br";
    assert_eq!(world.wait_of("s"), format!("wait WithoutEffect: {remark}"));

    assert_eq!(world.edit("pause: true").wait_of("s"), format!("wait Paused: spec.pause is set. {remark}"));
}
