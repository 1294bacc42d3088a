//! An Istio installation, from `helm install`: the stand-in's charts with idle pods, or two real releases.

use std::process::Command;
use std::{env, fs, thread};

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;
use windlass_cluster::Image;
use windlass_cluster::process::Run;
use windlass_istio_stand_in::{HUB, NEW, OLD, write_release};

use crate::harness::{ISTIO_CHARTS, ISTIO_NAMESPACE, MESH_NAMESPACE, Turn, eventually};

const GATEWAY: &str = "istio-ingressgateway";
const LOGS: &str = "logs --selector=app.kubernetes.io/name=windlass-istio --tail=-1 --prefix";

#[tokio::test]
async fn a_mesh_is_installed_repaired_upgraded_and_removed() {
    let turn = Turn::take().await;
    let (mesh, [old, new]) = Mesh::prepare(&turn);

    turn.apply(&manifest(&old, json!({})));
    mesh.runs(&old).await;
    let address = mesh.gateway_address();

    let uid = format!("get deployment {GATEWAY} --ignore-not-found --output=jsonpath={{.metadata.uid}}");
    let before = mesh.kubectl(&uid);
    mesh.kubectl(&format!("delete deployment {GATEWAY} --wait=false"));
    eventually("the gateway to return", async || {
        let now = mesh.kubectl(&uid);
        ensure!(!now.is_empty() && now != before, "its UID is {now:?}");
        Ok(())
    })
    .await;
    mesh.kubectl(&format!("rollout status deployment/{GATEWAY} --timeout=5m"));

    let pilot = json!({"pilot": {"k8s": {"env": [{"name": "A", "value": "b"}]}}});
    let restarted = mesh.change_as_planned(&old, pilot.clone()).await;
    assert!(matches!(&restarted[..], [pod] if pod.starts_with("istiod-")), "{restarted:?}");
    assert_eq!(mesh.change_as_planned(&new, pilot).await.len(), 2);
    assert_eq!(mesh.gateway_address(), address);

    let crds = mesh.parts("customresourcedefinitions");
    let doomed = ["mutatingwebhookconfigurations", "validatingwebhookconfigurations", "deployments,services"];
    assert!(crds.contains("virtualservices.networking.istio.io"), "{crds}");
    assert!(doomed.iter().all(|kinds| !mesh.parts(kinds).is_empty()));
    mesh.kubectl("delete istiooperator mesh --timeout=5m");
    assert_eq!(mesh.parts(&doomed.join(",")), "");
    assert_eq!(mesh.parts("customresourcedefinitions"), crds);

    let log = turn.kubectl(&format!("--namespace={ISTIO_NAMESPACE} {LOGS}"));
    assert!(!log.is_empty());
    assert_eq!(log.lines().find(|line| line.to_lowercase().contains("forbidden")), None);
}

fn manifest(version: &str, components: Value) -> String {
    let annotations = json!({"windlass.dev/istio-version": version});
    let resource = json!({
        "apiVersion": "install.istio.io/v1alpha1",
        "kind": "IstioOperator",
        "metadata": {"name": "mesh", "namespace": MESH_NAMESPACE, "annotations": annotations},
        "spec": {"profile": "default", "components": components},
    });
    resource.to_string()
}

struct Mesh<'a> {
    turn: &'a Turn,
    /// The stand-in's releases, for `windlass plan`.
    charts: TempDir,
}

impl<'a> Mesh<'a> {
    /// Installs the controller, and returns the two versions to move between.
    fn prepare(turn: &'a Turn) -> (Self, [String; 2]) {
        let mesh = Self { turn, charts: tempfile::tempdir().unwrap() };
        turn.kubectl(&format!("create namespace {MESH_NAMESPACE}"));
        if let Ok(releases) = env::var("WINDLASS_ISTIO_RELEASES") {
            let (old, new) = releases.split_once(',').unwrap();
            turn.install_istio("download=true");
            return (mesh, [old, new].map(Into::into));
        }
        mesh.load_stand_in();
        turn.install_istio(&format!("download=false,chartsVolume.hostPath.path={ISTIO_CHARTS}"));
        (mesh, [OLD, NEW].map(Into::into))
    }

    fn load_stand_in(&self) {
        let (cluster, folder) = (self.turn.cluster, &self.charts);
        let mut images = Vec::new();
        for version in [OLD, NEW] {
            write_release(folder.path(), version).unwrap();
            images.extend(["pilot", "proxyv2"].map(|program| format!("{HUB}/{program}:{version}")));
        }
        let pack = ["--owner=0", "--group=0", "--mode=a+rX", "-cf", "charts.tar", OLD, NEW];
        Command::new("tar").args(pack).current_dir(folder).read().unwrap();
        let packed = fs::read(folder.path().join("charts.tar")).unwrap();
        let unpack = format!("install -d {ISTIO_CHARTS}; tar -xf - -C {ISTIO_CHARTS}");
        for node in cluster.nodes() {
            node.command("sh").unwrap().args(["-ec", &unpack]).feed(&packed).unwrap();
        }
        cluster.load(&Image::of_busybox(&cluster.busybox().unwrap(), &images).unwrap()).unwrap();
    }

    #[track_caller]
    fn kubectl(&self, args: &str) -> String {
        self.turn.kubectl(&format!("--namespace={MESH_NAMESPACE} {args}"))
    }

    fn get(&self, what: &str) -> Value {
        serde_json::from_str(&self.kubectl(&format!("get {what} --output=json"))).unwrap()
    }

    /// The names of the installation's objects of these kinds.
    fn parts(&self, kinds: &str) -> String {
        self.kubectl(&format!("get {kinds} --selector=operator.istio.io/component --output=name"))
    }

    async fn change_as_planned(&self, version: &str, components: Value) -> Vec<String> {
        let helm = self.turn.cluster.programs().bin().join("helm");
        let flags = [("helm", helm.as_path()), ("charts-dir", self.charts.path())]
            .map(|(flag, path)| format!("--controller-arg=istio=--{flag}={}", path.display()));
        let manifest = manifest(version, components);
        self.turn
            .restarts_as_planned(MESH_NAMESPACE, "", &manifest, &flags.join(" "), self.runs(version))
            .await
    }

    /// Waits until the status says so, and then checks that istiod's and the gateway's pods bear it out.
    async fn runs(&self, version: &str) {
        eventually(&format!("Istio {version} to be healthy"), async || {
            let resource = self.get("istiooperator mesh");
            let status = resource.get("status").context("it has no status")?;
            ensure!(status["status"] == "HEALTHY" && status["version"] == version, "its status is {status}");
            Ok(())
        })
        .await;
        for (app, program) in [("istiod", "pilot"), (GATEWAY, "proxyv2")] {
            let pods = self.get(&format!("pods --selector=app={app}"));
            let serves = |pod: &Value| {
                let image = pod["spec"]["containers"][0]["image"].as_str().unwrap();
                image.ends_with(&format!("/{program}:{version}"))
                    && pod["status"]["containerStatuses"][0]["ready"] == true
            };
            assert!(pods["items"].as_array().unwrap().iter().any(serves), "{pods}");
        }
    }

    /// What a load balancer depends on: the Service's UID, cluster IP and node ports.
    fn gateway_address(&self) -> (Value, Value, Vec<u64>) {
        let service = self.get(&format!("service {GATEWAY}"));
        let ports = service["spec"]["ports"].as_array().unwrap();
        let node_ports = ports.iter().map(|port| port["nodePort"].as_u64().unwrap()).collect();
        (service["metadata"]["uid"].clone(), service["spec"]["clusterIP"].clone(), node_ports)
    }
}

/// What is worth knowing after a failure, and the next turn would remove.
impl Drop for Mesh<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            let status = "get istiooperators --output=jsonpath={.items[*].status}";
            self.turn
                .report(MESH_NAMESPACE, &[status, "get pods,deployments,services --output=wide", "events"]);
            self.turn.report(ISTIO_NAMESPACE, &[LOGS]);
        }
    }
}
