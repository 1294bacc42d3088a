//! The installed controller, a namespace for its workloads, and their images.

use std::ops::Deref;
use std::thread;

use anyhow::ensure;
use serde_json::{Value, json};
use windlass_cluster::Layer;
use windlass_e2e::workloads::objects::{is_serving, name, named};
use windlass_e2e::{Admin, Kind};

use crate::harness::{SHOP_NAMESPACE, Turn, WORKLOADS_NAMESPACE, eventually};

pub const FIRST: &str = "localhost/shop:1";
pub const SECOND: &str = "localhost/shop:2";
/// The same image as [`SECOND`].
pub const STABLE: &str = "localhost/shop:stable";

/// Notes the image's version on the pod's volume, and idles.
const SCRIPT: &str = "echo $VERSION >>/data/$NAME; trap exit TERM; sleep infinity & wait";

pub struct Shop<'a> {
    pub turn: &'a Turn,
    admin: Admin,
}

impl<'a> Shop<'a> {
    pub async fn open(turn: &'a Turn) -> Self {
        let layer = Layer::new().unwrap();
        layer.add_busybox(&turn.cluster.busybox().unwrap()).unwrap();
        let images = [(FIRST, 1), (SECOND, 2), (STABLE, 2)].map(|(image, version)| {
            (
                image.into(),
                json!({"Env": ["PATH=/bin", format!("VERSION={version}")], "Cmd": ["sh", "-c", SCRIPT]}),
            )
        });
        turn.cluster.load(&layer.pack(&images).unwrap()).unwrap();
        turn.kubectl(&format!("create namespace {SHOP_NAMESPACE}"));
        let shop =
            Self { turn, admin: Admin { client: turn.client.clone(), namespace: SHOP_NAMESPACE.into() } };
        turn.install_workloads();
        shop
    }

    #[track_caller]
    pub fn kubectl(&self, args: &str) -> String {
        self.turn.kubectl(&format!("--namespace={SHOP_NAMESPACE} {args}"))
    }

    /// Changes the image of the first container under `path`, as `kubectl set image` does for built-in kinds.
    pub fn set_image(&self, object: &str, path: &str, image: &str) {
        let patch = json!([{"op": "replace", "path": format!("{path}/containers/0/image"), "value": image}]);
        self.kubectl(&format!("patch {object} --type=json --patch={patch}"));
    }

    pub async fn pods(&self, app: &str) -> Vec<Value> {
        self.list(Kind::Pod, &format!("app={app}")).await
    }

    /// Waits until `app` has `count` pods that serve, in each of which `container` has restarted so often.
    pub async fn serving(&self, app: &str, count: usize, container: &str, restarts: u64) -> Vec<Value> {
        eventually(
            &format!("{count} pods of {app} to serve after {restarts} restarts of {container}"),
            async || {
                let pods = self.pods(app).await;
                ensure!(pods.len() == count, "there are {}", pods.len());
                for pod in &pods {
                    let status = named(&pod["status"]["containerStatuses"], container);
                    let has_arrived =
                        is_serving(pod) && status["restartCount"] == restarts && status["ready"] == true;
                    ensure!(has_arrived, "{} has {:#}", name(pod), pod["status"]);
                }
                Ok(pods)
            },
        )
        .await
    }

    /// The versions at which `container` has started, by the notes on the pod's volume.
    pub fn starts(&self, pod: &Value, container: &str) -> String {
        let notes =
            self.kubectl(&format!("exec {} --container={container} -- cat /data/{container}", name(pod)));
        Vec::from_iter(notes.lines()).join(" ")
    }
}

/// It runs [`FIRST`], and mounts the volume `data`.
pub fn container(name: &str) -> Value {
    json!({
        "name": name,
        "image": FIRST,
        "imagePullPolicy": "IfNotPresent",
        "env": [{"name": "NAME", "value": name}],
        "volumeMounts": [{"name": "data", "mountPath": "/data"}],
    })
}

pub fn template(app: &str) -> Value {
    let spec = json!({"containers": [container("main")], "volumes": [{"name": "data", "emptyDir": {}}]});
    json!({"metadata": {"labels": {"app": app}}, "spec": spec})
}

impl Deref for Shop<'_> {
    type Target = Admin;

    fn deref(&self) -> &Admin {
        &self.admin
    }
}

/// What is worth knowing after a failure, and the next turn would remove.
impl Drop for Shop<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.turn.report(
                SHOP_NAMESPACE,
                &["get pods,clonesets,asts,ads,bcj,pub --output=wide", "events --types=Warning"],
            );
            let logs =
                "logs --selector=app.kubernetes.io/instance=workloads --tail=40 --prefix --ignore-errors";
            self.turn.report(WORKLOADS_NAMESPACE, &["get pods", logs]);
        }
    }
}
