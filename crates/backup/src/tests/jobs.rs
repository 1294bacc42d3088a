use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde_json::{Value, json};
use windlass_backup_protocol::Phase;

use super::{
    BR, DUMP, S3,
    scene::{Scene, yaml},
};

const POD: &str = "
tolerations: [{key: storage, operator: Exists}]
affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: []}}
podSecurityContext: {runAsUser: 1000}
priorityClassName: low
imagePullSecrets: [{name: registry}]
serviceAccount: keeper";

fn variables(pod: &Value) -> Vec<String> {
    let describe = |variable: &Value| {
        let value = variable["value"].as_str().or(variable["valueFrom"]["secretKeyRef"]["key"].as_str());
        format!("{}={}", variable["name"].as_str().unwrap(), value.unwrap())
    };
    pod["containers"][0]["env"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_snapshot_of_a_cluster_with_tls() {
    let more = "from: {host: db-tidb, secretName: sql}\nautomountServiceAccountToken: false\n\
                env: [{name: S3_PROVIDER, value: mine}]\nresources: {limits: {cpu: 2}}";
    let mut scene = Scene::backup(&[BR, S3, POD, more]);
    let tls = "spec: {tlsCluster: {enabled: true}, tidb: {replicas: 1, tlsClient: {enabled: true, skipInternalClientCA: true}}}";
    json_patch::merge(scene.cluster.as_mut().unwrap(), &yaml(tls));
    scene
        .supplies
        .secrets
        .extend(["db-cluster-client-secret", "db-tidb-client-secret"].map(|name| (name.into(), [].into())));
    scene.edit(
        "metadata: {labels: {team: a, app.kubernetes.io/managed-by: Helm}, \
         annotations: {role: r, windlass.dev/x: ours, kubectl.kubernetes.io/last-applied-configuration: z}}",
    );

    scene.jobs.get_mut("backup-n").unwrap().as_object_mut().unwrap().remove("status");
    let job = serde_saphyr::to_string(&scene.jobs["backup-n"]).unwrap();
    insta::assert_snapshot!(job.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
}

#[test]
fn every_job_is_scheduled_and_secured_as_its_resource_says() {
    let mut backup = Scene::backup(&[BR, S3, POD, "cleanPolicy: Delete"]);
    backup.settle().report(Phase::Prepare).report(Phase::Complete).end_job("backup-n", "Complete").delete();
    let mut restore = Scene::of("Restore", &[BR, S3, POD, "prune: afterFailed"]);
    restore.settle().end_job("restore-n", "Failed");

    for pod in [backup.pod("clean-n"), restore.pod("restore-n"), restore.pod("restore-n-prune")] {
        let passed = [
            "tolerations",
            "affinity",
            "securityContext",
            "priorityClassName",
            "imagePullSecrets",
            "serviceAccountName",
        ];
        assert!(
            passed.iter().all(|field| pod[field] == backup.pod("backup-n")[field] && !pod[field].is_null())
        );
        assert_eq!(pod["tolerations"], yaml(POD)["tolerations"]);
    }
}

#[test]
fn a_tool_without_a_tag_gets_tikvs() {
    let cases = [
        ("", "pingcap/br:v8.5.3"),
        ("hub:5000/br", "hub:5000/br:v8.5.3"),
        ("br:v1", "br:v1"),
        ("br@sha256:0", "br@sha256:0"),
    ];
    for (given, used) in cases {
        let mut scene = Scene::backup(&[BR, S3, &format!("toolImage: '{given}'")]);

        assert_eq!(scene.settle().pod("backup-n")["initContainers"][0]["image"], used);
    }
}

#[test]
fn the_kubelet_expands_no_variable_in_a_users_text() {
    let mut scene = Scene::of(
        "Restore",
        &["to: {host: h, secretName: sql}\nstorageSize: 1Gi\ns3: {provider: $(A), path: b/$(B)}"],
    );
    let pod = scene.settle().pod("restore-n");

    assert_eq!(
        pod["containers"][0]["args"],
        json!(["import", "--namespace=ns", "--restoreName=n", "--backupPath=s3://b/$$(B)"])
    );
    assert!(variables(pod).contains(&"S3_PROVIDER=$$(A)".into()));
}

#[test]
fn azure_takes_the_credentials_that_its_secret_has() {
    let cases = [
        ("", "AZURE_STORAGE_ACCOUNT AZURE_STORAGE_KEY", 2),
        ("storageAccount: a", "AZURE_CLIENT_ID AZURE_CLIENT_SECRET AZURE_TENANT_ID", 4),
        ("sasToken: hush", "AZURE_STORAGE_ACCOUNT", 1),
    ];
    for (more, keys, count) in cases {
        let mut scene = Scene::backup(&[BR, &format!("azblob: {{container: c, secretName: az, {more}}}")]);
        scene.supplies.secrets.insert("az".into(), keys.split(' ').map(Into::into).collect());
        let azure: Vec<_> = variables(scene.settle().pod("backup-n"))
            .into_iter()
            .filter(|it| it.starts_with("AZURE"))
            .collect();

        assert!(
            keys.split(' ').all(|key| azure.contains(&format!("{key}={key}"))) && azure.len() == count,
            "{azure:?}"
        );
        assert!(!scene.jobs["backup-n"].to_string().contains("hush"));
    }
}

#[test]
fn dumps_of_one_endpoint_share_upstreams_claim_if_it_is_large_enough() {
    let (mut first, mut second) = (Scene::backup(&[DUMP, S3]), Scene::backup(&[DUMP, S3]));
    second.supplies.claim = Some(Quantity("1G".into()));

    assert_eq!(first.settle().claims[0]["metadata"]["name"], "backup-pvc-7ccb476874");
    assert_eq!(second.settle().wait(), "PVCStorageSizeTooSmall");
    second.supplies.claim = Some(Quantity("1024Mi".into()));
    assert_eq!((second.settle().claims.len(), second.launched.len()), (0, 1));
}
