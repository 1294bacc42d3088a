//! An API server for one test, for kinds of which a cluster has one object, or none until a CRD arrives.

use std::{path::Path, process::Command};

use serde_json::{Value, json};
use tempfile::NamedTempFile;
use windlass_cluster::{ControlPlane, Programs, process::Run};
use windlass_e2e::{Kind, Running, Sandbox, binary, install_crds};

pub struct OwnServer {
    sandbox: Sandbox,
    _server: ControlPlane,
}

impl std::ops::Deref for OwnServer {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl OwnServer {
    /// With the CRDs of the generate and images controllers.
    pub async fn start() -> Self {
        Self::with_crds_of(&["machine-config-generate", "machine-config-images"]).await
    }

    pub async fn with_crds_of(programs: &[&str]) -> Self {
        let server = ControlPlane::start().unwrap();
        for program in programs {
            install_crds(program, server.kubeconfig()).unwrap();
        }
        Self { sandbox: Sandbox::at(server.kubeconfig().into()).await, _server: server }
    }

    pub fn kubectl(&self, args: &str, input: &str) -> String {
        let mut kubectl = Programs::fetch().unwrap().command("kubectl");
        kubectl
            .env("KUBECONFIG", &self.kubeconfig)
            .env("KUBECACHEDIR", self.kubeconfig.with_file_name("discovery"));
        kubectl.args(["--namespace", &self.name]).args(args.split(' ')).feed(input).unwrap()
    }

    /// Creates an object of another project, after a stand-in for its CRD that takes any field.
    pub async fn introduce(&self, api_version: &str, kind: &str, scope: &str, mut object: Value) {
        let ((group, version), plural) =
            (api_version.split_once('/').unwrap(), format!("{}s", kind.to_lowercase()));
        let schema =
            json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        let versions = json!([{"name": version, "served": true, "storage": true, "schema": schema}]);
        let spec = json!({"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": versions});
        let name = format!("{plural}.{group}");
        self.create(Kind::Crd, json!({"metadata": {"name": name}, "spec": spec})).await;
        self.until(Kind::Crd, &name, |crd| {
            windlass_e2e::objects::condition(crd, "Established")["status"] == "True"
        })
        .await;
        (object["apiVersion"], object["kind"]) = (api_version.into(), kind.into());
        self.kubectl("create --filename=-", &object.to_string());
    }

    /// Runs a controller as its chart would with `values`: with those flags, and no other rights.
    pub async fn deploy(&self, chart: &str, values: &str) -> (Running, NamedTempFile) {
        let charts = std::env::var("WINDLASS_CHARTS").unwrap();
        let mut helm = Programs::fetch().unwrap().command("helm");
        helm.args(["template", chart])
            .arg(Path::new(&charts).join(format!("{chart}-{}.tgz", env!("CARGO_PKG_VERSION"))));
        let manifests = helm.args(["--no-hooks", "--namespace", &self.name, "--set", values]).read().unwrap();
        let mut kubectl = Programs::fetch().unwrap().command("kubectl");
        kubectl
            .env("KUBECONFIG", &self.kubeconfig)
            .args(["apply", "--cache-dir=", "--filename=-"])
            .feed(&manifests)
            .unwrap();

        let mut config = kube::config::Kubeconfig::read_from(&self.kubeconfig).unwrap();
        let user = config.auth_infos[0].auth_info.as_mut().unwrap();
        user.impersonate = Some(format!("system:serviceaccount:{}:{chart}", self.name));
        let kubeconfig = NamedTempFile::new().unwrap();
        std::fs::write(&kubeconfig, json!(config).to_string()).unwrap();
        let deployment = self.get(Kind::Deployment, chart).await;
        let args = deployment["spec"]["template"]["spec"]["containers"][0]["args"].as_array().unwrap();
        let mut command = Command::new(binary(chart));
        command.args(args.iter().filter_map(Value::as_str).filter(|arg| !arg.starts_with("--metrics-addr")));
        (
            Running::start(
                command.args(["--metrics-addr=127.0.0.1:0", "--kubeconfig"]).arg(kubeconfig.path()),
            ),
            kubeconfig,
        )
    }
}
