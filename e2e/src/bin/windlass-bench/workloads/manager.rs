//! The two sides of the comparison.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::ensure;
use serde_json::{Value, json};
use windlass_cluster::{Programs, process::Run};
use windlass_e2e::{Admin, Kind, Running, binary, install_crds, workloads::PROGRAM};

/// Where the locks and certificates are.
pub const NAMESPACE: &str = "kruise-system";

pub struct Manager {
    pub name: &'static str,
    binary: PathBuf,
    /// Upstream's, which only the peer has.
    crds: Option<PathBuf>,
}

impl Manager {
    pub fn ours() -> Self {
        Self { name: "Windlass", binary: binary(PROGRAM), crds: None }
    }

    pub fn peer(binary: PathBuf, crds: PathBuf) -> anyhow::Result<Self> {
        ensure!(binary.is_file(), "--peer: {} is not a file", binary.display());
        ensure!(crds.is_dir(), "--peer-crds: {} is not a folder", crds.display());
        Ok(Self { name: "Upstream", binary, crds: Some(crds) })
    }

    pub async fn install(&self, admin: &Admin, kubeconfig: &Path) -> anyhow::Result<()> {
        for name in [NAMESPACE, "kruise-daemon-config"] {
            admin.create(Kind::Namespace, json!({"metadata": {"name": name}})).await;
        }
        let Some(crds) = &self.crds else { return install_crds(PROGRAM, kubeconfig) };
        let programs = Programs::fetch()?;
        for arguments in
            ["create --validate=false --filename=.", "wait --for=condition=Established crd --all"]
        {
            let mut kubectl = programs.command("kubectl");
            kubectl.env("KUBECONFIG", kubeconfig).current_dir(crds).args(arguments.split(' ')).read()?;
        }
        let mutating = configuration("mutating", "mutate", &["CREATE"]);
        admin.create(Kind::MutatingWebhooks, mutating).await;
        let validating = configuration("validating", "validate", &["UPDATE", "DELETE"]);
        admin.create(Kind::ValidatingWebhooks, validating).await;
        Ok(())
    }

    /// The peer keeps its certificates and a log in `folder`.
    pub fn start(&self, kubeconfig: &Path, webhook_port: u16, folder: &Path) -> Running {
        let mut command = Command::new(&self.binary);
        command.env("KUBECONFIG", kubeconfig).env("POD_NAMESPACE", NAMESPACE);
        command.env("WEBHOOK_HOST", "127.0.0.1").env("WEBHOOK_PORT", webhook_port.to_string());
        command.args(["--metrics-addr=127.0.0.1:0", "--health-probe-addr=127.0.0.1:0"]);
        if self.crds.is_some() {
            // Its default of 30 requests a second would be all that the benchmark measured.
            command.args(["--rest-config-qps=10000", "--rest-config-burst=10000", "--enable-pprof=false"]);
            command
                .env("WEBHOOK_CERT_DIR", folder.join("certificates"))
                .arg("--protection-log-path")
                .arg(folder);
        }
        Running::start(&mut command)
    }
}

/// Upstream fills in its configurations, but does not create them. These have the entries that the benchmark meets.
fn configuration(sort: &str, verb: &str, pod_operations: &[&str]) -> Value {
    let entry = |group: &str, version: &str, kind: &str, path: &str, operations: &[&str]| {
        let service = json!({"namespace": NAMESPACE, "name": "kruise-webhook-service", "path": format!("/{verb}-{path}")});
        let resources = [format!("{kind}s")];
        json!({
            "name": format!("{kind}.{sort}.kruise.io"),
            "clientConfig": {"service": service},
            "rules": [{"apiGroups": [group], "apiVersions": [version], "resources": resources, "operations": operations}],
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "timeoutSeconds": 30,
        })
    };
    let writes = &["CREATE", "UPDATE"];
    let webhooks = [
        entry("", "v1", "pod", "pod", pod_operations),
        entry("apps.kruise.io", "v1alpha1", "cloneset", "apps-kruise-io-v1alpha1-cloneset", writes),
        entry("apps.kruise.io", "v1beta1", "sidecarset", "apps-kruise-io-sidecarset", writes),
    ];
    json!({"metadata": {"name": format!("kruise-{sort}-webhook-configuration")}, "webhooks": webhooks})
}
