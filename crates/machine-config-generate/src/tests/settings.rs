use std::{fs, process::Command};

use serde_json::{Value, json};

use super::{texts, toml};
use crate::{
    ContainerRuntime::{self, Containerd, Crio},
    Files, files_of,
};

fn generate(kind: &str, mut spec: Value, runtime: ContainerRuntime) -> Result<Files, String> {
    spec["machineConfigPoolSelector"] = json!({"matchLabels": {"pool": "worker"}});
    files_of(&json!({"kind": kind, "metadata": {"name": "test"}, "spec": spec}), runtime)
}

fn kubelet(spec: Value) -> Result<Files, String> {
    generate("KubeletConfig", spec, Containerd)
}

fn runtime(settings: Value, runtime: ContainerRuntime) -> Result<Files, String> {
    generate("ContainerRuntimeConfig", json!({"containerRuntimeConfig": settings}), runtime)
}

/// What a drop-in of the kubelet's sets.
fn drop_in(files: &Files, name: &str) -> Value {
    let text = &texts(&files.spec())[&format!("/etc/kubernetes/kubelet.conf.d/{name}.conf")];
    let mut settings: serde_json::Map<_, _> = text.parse().unwrap();
    assert_eq!(settings.remove("kind").unwrap(), "KubeletConfiguration");
    assert_eq!(settings.remove("apiVersion").unwrap(), "kubelet.config.k8s.io/v1beta1");
    settings.into()
}

/// Failure 11.
#[test]
fn a_drop_in_has_just_what_the_user_wrote_with_false_and_zero() {
    let settings = json!({"serializeImagePulls": false, "registryPullQPS": 0, "providerID": "a\"\nb: c"});
    let mut given = settings.clone();
    (given["maxPods"], given["clusterDNS"]) = (Value::Null, json!([]));

    let files = kubelet(json!({"kubeletConfig": given})).unwrap();

    assert_eq!(drop_in(&files, "50-windlass-settings"), settings);
    assert_eq!((texts(&files.spec()).len(), files.warnings.len()), (1, 0));
}

/// Failure 6.
#[test]
fn the_order_of_keys_does_not_reach_the_file() {
    let [one, other] = [
        r#"{"maxPods": 1, "evictionHard": {"a": "1", "b": "2"}}"#,
        r#"{"evictionHard": {"b": "2", "a": "1"}, "maxPods": 1}"#,
    ]
    .map(|text| kubelet(json!({"kubeletConfig": text.parse::<Value>().unwrap()})).unwrap().spec());

    assert_eq!(texts(&one), texts(&other));
}

#[test]
fn a_refusal_names_its_field() {
    let reserved = json!({"systemReserved": {"cpu": "1"}});
    let refusals = [
        (
            kubelet(json!({"kubeletConfig": {"cgroupDriver": "systemd"}})),
            "kubeletConfig.cgroupDriver: may not",
        ),
        (
            kubelet(json!({"kubeletConfig": {"featureGates": {"A": true}}})),
            "kubeletConfig.featureGates: may not",
        ),
        (kubelet(json!({"kubeletConfig": {"maxpods": 1}})), "maxpods: is spelled maxPods"),
        (kubelet(json!({"kubeletConfig": [1]})), "kubeletConfig: must be a map"),
        (kubelet(json!({"logLevel": 11})), "spec.logLevel: is 11"),
        (
            kubelet(json!({"kubeletConfig": reserved, "autoSizingReserved": true})),
            "autoSizingReserved: cannot",
        ),
        (kubelet(json!({"tlsSecurityProfile": {"type": "Custom"}})), "tlsSecurityProfile.custom"),
        (runtime(json!({"pidsLimit": 19}), Crio), "pidsLimit: must be 0, or at least 20"),
        (runtime(json!({"logSizeMax": "8Ki"}), Crio), "logSizeMax: must be negative, or over"),
        (runtime(json!({"overlaySize": "-1G"}), Crio), "overlaySize: may not be negative"),
        (runtime(json!({"logLevel": "debug\"\n[x]"}), Containerd), "logLevel: "),
        (runtime(json!({"defaultRuntime": "kata"}), Crio), "defaultRuntime: \"kata\" is not one of"),
        (
            files_of(&json!({"kind": "KubeletConfig", "metadata": {"name": "a"}, "spec": {}}), Crio),
            "PoolSelector: must",
        ),
    ];
    for (outcome, words) in refusals {
        let fault = outcome.unwrap_err();
        assert!(fault.contains(words), "{fault}");
    }
}

#[test]
fn an_unknown_field_is_written_with_a_warning() {
    let files = kubelet(json!({"kubeletConfig": {"fromTheFuture": 1}})).unwrap();

    assert_eq!(drop_in(&files, "50-windlass-settings"), json!({"fromTheFuture": 1}));
    assert!(files.warnings[0].starts_with("spec.kubeletConfig.fromTheFuture: "));
}

#[test]
fn a_tls_profile_gives_iana_names() {
    let custom = json!({"minTLSVersion": "VersionTLS12", "ciphers": ["ECDHE-RSA-AES128-GCM-SHA256", "DHE-RSA-AES128-GCM-SHA256"]});

    let files = kubelet(json!({"tlsSecurityProfile": {"type": "Custom", "custom": custom}})).unwrap();

    let expected = json!({"tlsMinVersion": "VersionTLS12", "tlsCipherSuites": ["TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"]});
    assert_eq!(drop_in(&files, "50-windlass-settings"), expected);
    assert!(files.warnings[0].ends_with("the kubelet has no DHE-RSA-AES128-GCM-SHA256"));
}

#[test]
fn the_reserve_grows_with_the_host() {
    let folder = tempfile::tempdir().unwrap();
    let (meminfo, output) = (folder.path().join("meminfo"), folder.path().join("new/reserved.conf"));
    for (cpus, gibibytes, cpu, memory) in
        [(2, 4, "500m", "1Gi"), (16, 64, "500m", "5Gi"), (128, 512, "1580m", "17Gi")]
    {
        fs::write(&meminfo, format!("MemTotal: {} kB\nMemFree: 1 kB\n", gibibytes << 20)).unwrap();
        let mut sh = Command::new("sh");
        sh.args(["-c", include_str!("../kubelet/auto-size.sh"), "sh"]).arg(&output).arg(cpus.to_string());

        assert!(sh.arg(&meminfo).status().unwrap().success());

        let written = windlass_runtime::yaml::documents(&fs::read_to_string(&output).unwrap()).unwrap();
        assert_eq!(
            written[0]["systemReserved"],
            json!({"cpu": cpu, "memory": memory, "ephemeral-storage": "1Gi"})
        );
    }
}

#[test]
fn each_runtime_gets_a_setting_in_its_own_terms() {
    let settings = json!({"logLevel": "warn", "pidsLimit": 0, "logSizeMax": "1Mi", "overlaySize": "8G", "defaultRuntime": "crun"});

    let crio = texts(&runtime(settings.clone(), Crio).unwrap().spec());
    let containerd = runtime(settings, Containerd).unwrap();

    for (field, expected) in [
        ("logLevel", json!({"log_level": "warn"})),
        ("pidsLimit", json!({"pids_limit": 0})),
        ("logSizeMax", json!({"log_size_max": 1 << 20})),
        ("defaultRuntime", json!({"default_runtime": "crun"})),
    ] {
        assert_eq!(
            toml(&crio[&format!("/etc/crio/crio.conf.d/01-ctrcfg-{field}")])["crio"]["runtime"],
            expected
        );
    }
    assert_eq!(toml(&crio["/etc/containers/storage.conf"])["storage"]["options"]["size"], "8000000000");
    let imported =
        |name| toml(&texts(&containerd.spec())[&format!("/etc/containerd/conf.d/50-windlass-{name}.toml")]);
    assert_eq!(imported("log-level"), json!({"debug": {"level": "warn"}}));
    let handlers =
        &imported("default-runtime")["plugins"]["io.containerd.cri.v1.runtime"]["containerd"]["runtimes"];
    assert_eq!(handlers["runc"]["options"]["BinaryName"], "crun");
    assert_eq!(drop_in(&containerd, "40-windlass-pids-limit"), json!({"podPidsLimit": -1}));
    assert_eq!(drop_in(&containerd, "40-windlass-log-size"), json!({"containerLogMaxSize": "1048576"}));
    assert_eq!(
        containerd.warnings,
        ["spec.containerRuntimeConfig.overlaySize: containerd has no such limit"]
    );
}
