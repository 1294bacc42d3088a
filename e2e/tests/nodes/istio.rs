//! An Istio installation, from `helm install`: the stand-in's charts with idle pods, or two real releases.

use std::process::Command;
use std::{env, fs, thread};

use anyhow::{Context, ensure};
use serde_json::{Value, json};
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

    mesh.ask_for(&old);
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

    mesh.ask_for(&new);
    mesh.runs(&new).await;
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

struct Mesh<'a> {
    turn: &'a Turn,
}

impl<'a> Mesh<'a> {
    /// Installs the controller, and returns the two versions to move between.
    fn prepare(turn: &'a Turn) -> (Self, [String; 2]) {
        let mesh = Self { turn };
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
        let (cluster, folder) = (self.turn.cluster, tempfile::tempdir().unwrap());
        let mut images = Vec::new();
        for version in [OLD, NEW] {
            write_release(folder.path(), version).unwrap();
            images.extend(["pilot", "proxyv2"].map(|program| format!("{HUB}/{program}:{version}")));
        }
        let pack = ["--owner=0", "--group=0", "--mode=a+rX", "-cf", "charts.tar", OLD, NEW];
        Command::new("tar").args(pack).current_dir(&folder).read().unwrap();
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

    fn ask_for(&self, version: &str) {
        let annotations = json!({"windlass.dev/istio-version": version});
        let resource = json!({
            "apiVersion": "install.istio.io/v1alpha1",
            "kind": "IstioOperator",
            "metadata": {"name": "mesh", "namespace": MESH_NAMESPACE, "annotations": annotations},
            "spec": {"profile": "default"},
        });
        self.turn.apply(&resource.to_string());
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
