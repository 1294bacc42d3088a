//! The model's tests, and the small cluster that they share.

mod movement;
mod pd_api;
mod record;
mod referee;

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

use crate::{Bootstrap, Cluster, Kind, Launch, Refusal, Request, Settings, StoreView};

const SECOND: Duration = Duration::from_secs(1);

struct Scene {
    cluster: Cluster,
    now: Timestamp,
}

/// `pod` is such as `db-tikv-0`, and has a disk of the same name. The first PD founds the cluster.
fn launch(pod: &str) -> Launch {
    let kind = Kind::from_name(pod.split('-').nth(1).unwrap()).unwrap();
    let bootstrap = if pod == "db-pd-0" { Bootstrap::Found } else { Bootstrap::Join };
    Launch { disk: pod.to_owned(), bootstrap, ..Launch::new(kind, pod) }
}

impl Scene {
    /// At rest, with `db-pd-0` leading. The stores' IDs are 1001, 1004 and so on.
    fn new(pds: u32, stores: u32) -> Self {
        let now = "2030-01-01T00:00:00Z".parse().unwrap();
        let mut scene = Self { cluster: Cluster::new(Settings::default(), 7, now), now };
        (0..pds).for_each(|ordinal| scene.start(&format!("db-pd-{ordinal}")));
        (0..stores).for_each(|ordinal| scene.start(&format!("db-tikv-{ordinal}")));
        scene
    }

    /// Starts a server, and lets the cluster settle.
    fn start(&mut self, pod: &str) {
        self.try_start(&launch(pod)).unwrap();
        self.pass(5 * SECOND);
    }

    fn try_start(&mut self, launch: &Launch) -> Result<(), Refusal> {
        self.cluster.start(launch, self.now)
    }

    fn stop(&mut self, pod: &str) {
        self.cluster.stop(pod, self.now);
    }

    fn pass(&mut self, time: Duration) {
        self.now += time;
    }

    /// `call` is the method, the target and perhaps a body. A reply that is not JSON comes back as a string.
    fn ask(&mut self, host: &str, call: &str) -> (u16, Value) {
        let mut parts = call.splitn(3, ' ');
        let [method, target, body] = [(); 3].map(|()| parts.next().unwrap_or_default());
        let reply =
            self.cluster.serve(host, &Request { method, target, body: body.as_bytes() }, self.now).unwrap();
        (reply.status, serde_json::from_str(&reply.body).unwrap_or_else(|_| reply.body.trim().into()))
    }

    /// As [`ask`](Self::ask), through PD's Service and with a target under `/pd/api/v1`.
    fn ask_pd(&mut self, call: &str) -> (u16, Value) {
        self.ask("db-pd.tidb.svc", &call.replacen(' ', " /pd/api/v1", 1))
    }

    fn evict(&mut self, id: u64) -> (u16, Value) {
        self.ask_pd(&format!(r#"POST /schedulers {{"name":"evict-leader-scheduler","store_id":{id}}}"#))
    }

    fn store(&mut self, id: u64) -> StoreView {
        self.cluster.view(self.now).stores.into_iter().find(|store| store.id == id).unwrap()
    }

    fn record(&self) -> Vec<String> {
        self.cluster.unsafe_acts().iter().map(ToString::to_string).collect()
    }
}
