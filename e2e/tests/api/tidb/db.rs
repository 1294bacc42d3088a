//! One TidbCluster or DMCluster called `db` in a sandbox of its own, and the words in which tests speak of it.

use std::{ops::Deref, time::Duration};

use serde_json::{Value, json};
use windlass_e2e::{
    Controller, Fault, Kind, Seen, eventually,
    objects::{annotation, wait},
    tidb::{Address, PROGRAM, TidbSandbox, objects},
};
use windlass_tidb_stand_in::{Cluster, Request, ServerView, Settings, StoreView, View};

pub const DB: &str = "db";
pub const DDL_PAUSED: &str = "tidb.pingcap.com/smooth-upgrade-ddl-paused";
pub const NONE: [&str; 0] = [];

pub struct Db(TidbSandbox);

impl Deref for Db {
    type Target = TidbSandbox;

    fn deref(&self) -> &TidbSandbox {
        &self.0
    }
}

impl Db {
    /// With no controller yet.
    pub async fn new(spec: Value) -> Self {
        Self::with(TidbSandbox::settings(), spec).await
    }

    pub async fn with(settings: Settings, spec: Value) -> Self {
        let mut db = Self(TidbSandbox::with(settings).await);
        if spec["master"].is_object() {
            db.0.program = "dm-cluster";
        }
        db.add_cluster(DB, spec).await;
        db
    }

    pub fn kind(&self) -> Kind {
        if self.program == PROGRAM { Kind::TidbCluster } else { Kind::DmCluster }
    }

    /// Settled, under a controller with `flags`.
    pub async fn running(spec: Value, flags: &str) -> (Self, Controller) {
        let db = Self::new(spec).await;
        let controller = db.bring_up(flags).await;
        (db, controller)
    }

    pub async fn bring_up(&self, flags: &str) -> Controller {
        let controller = self.start(flags).await;
        self.settled().await;
        // Until then, a store that has only just joined has nothing to lose.
        self.until_servers("regions are spread", |view| {
            let regions =
                view.stores.iter().filter(|store| store.host.contains("tikv")).map(|store| store.regions);
            regions.clone().max().unwrap_or(0) - regions.min().unwrap_or(0) <= 1
        })
        .await;
        controller
    }

    pub async fn add_cluster(&self, name: &str, spec: Value) {
        self.create(self.kind(), json!({"metadata": {"name": name}, "spec": spec})).await;
    }

    pub async fn edit(&self, spec: Value) {
        self.patch(self.kind(), DB, json!({"spec": spec})).await;
    }

    pub async fn cluster(&self) -> Value {
        self.get(self.kind(), DB).await
    }

    pub async fn until_status(&self, holds: impl Fn(&Value) -> bool) -> Value {
        self.until(self.kind(), DB, |cluster| holds(&cluster["status"])).await["status"].take()
    }

    pub async fn settled(&self) -> Value {
        self.until(self.kind(), DB, objects::is_settled).await
    }

    /// Waits until the controller says why it waits, in words that include `text`.
    pub async fn waits_for(&self, text: &str) {
        self.until(self.kind(), DB, |cluster| wait(cluster, self.program).to_string().contains(text)).await;
    }

    /// Waits until every server whose name starts with `prefix` runs `version`, and the cluster has settled.
    pub async fn rolled_to(&self, prefix: &str, version: &str) {
        let is_meant = |server: &&ServerView| server.host.starts_with(prefix);
        let is_done = |server: &&ServerView| server.running && server.version == version;
        // The patience is for each server, since a whole roll can take long on a busy machine.
        for count in 1..=self.view().servers.iter().filter(is_meant).count() {
            self.until_servers(&format!("{count} of {prefix} run {version}"), |view| {
                view.servers.iter().filter(is_meant).filter(is_done).count() >= count
            })
            .await;
        }
        self.settled().await;
        self.no_evictions().await;
    }

    pub async fn no_evictions(&self) {
        self.until_servers("no store is kept from leading", |view| {
            view.stores.iter().all(|store| !store.evicting)
        })
        .await;
    }

    pub async fn ddl_resumed(&self) {
        self.until(self.kind(), DB, |cluster| annotation(cluster, DDL_PAUSED).is_empty()).await;
        assert!(!self.view().ddl_paused);
    }

    pub fn model<T>(&self, act: impl FnOnce(&mut Cluster, jiff::Timestamp) -> T) -> T {
        self.servers.with(&Address::new(&self.name, DB), act)
    }

    pub fn view(&self) -> View {
        self.model(|model, now| model.view(now))
    }

    /// Calls PD as an administrator would, and returns the body of its answer.
    pub fn ask_pd(&self, method: &str, target: &str, body: Value) -> String {
        let body = body.to_string();
        let request = Request { method, target, body: body.as_bytes() };
        let reply = self.model(|model, now| model.serve("db-pd", &request, now)).unwrap();
        assert_eq!(reply.status, 200, "{}", reply.body);
        reply.body
    }

    pub async fn hand_pd_to(&self, member: &str) {
        self.ask_pd("POST", &format!("/pd/api/v1/leader/transfer/{member}"), Value::Null);
        self.until_servers("PD has its new leader", |view| view.leader.as_deref() == Some(member)).await;
    }

    pub async fn until_servers(&self, what: &str, holds: impl Fn(&View) -> bool) {
        let reached = eventually(what, async || holds(&self.view()).then_some(()));
        // Ahead of the general limit, to say more than it can.
        if tokio::time::timeout(Duration::from_secs(85), reached).await.is_err() {
            let cluster = self.cluster().await;
            let (wait, status) = (wait(&cluster, self.program), &cluster["status"]);
            panic!("it never came that {what}\nwait: {wait}\nstatus: {status}\nservers: {:?}", self.view());
        }
    }

    pub async fn until_store(&self, pod: &str, what: &str, holds: impl Fn(&StoreView) -> bool) {
        self.until_servers(&format!("{pod} {what}"), |view| store_of(view, pod).is_some_and(&holds)).await;
    }

    pub fn store(&self, pod: &str) -> StoreView {
        store_of(&self.view(), pod).unwrap().clone()
    }

    pub fn members(&self) -> Vec<String> {
        let mut names: Vec<_> = self.view().members.into_iter().map(|member| member.name).collect();
        names.sort();
        names
    }

    pub async fn pending(&self, pod: &str) {
        self.until(Kind::Pod, pod, |pod| pod["status"]["conditions"][0]["reason"] == "Unschedulable").await;
    }

    pub async fn gone(&self, kind: Kind, name: &str) {
        self.until(kind, name, Value::is_null).await;
    }

    pub async fn uid(&self, kind: Kind, name: &str) -> String {
        self.get(kind, name).await["metadata"]["uid"].as_str().unwrap().into()
    }

    pub async fn names(&self, kind: Kind) -> Vec<String> {
        self.list(kind, "").await.iter().map(|object| objects::name(object).into()).collect()
    }

    pub async fn node_of(&self, pod: &str) -> String {
        self.get(Kind::Pod, pod).await["spec"]["nodeName"].as_str().unwrap().into()
    }

    /// Lets the servers of these pods stop without blame, where the test leaves the controller no safe way.
    pub fn excuse(&self, pods: &[&str]) {
        self.model(|model, now| pods.iter().for_each(|pod| model.excuse(pod, now)));
    }
}

/// The newest store of a pod.
fn store_of<'a>(view: &'a View, pod: &str) -> Option<&'a StoreView> {
    view.stores.iter().rfind(|store| store.host.split('.').next() == Some(pod))
}

/// Gives the controller every chance to do what it must not.
pub async fn several_passes(controller: &Controller) {
    let enough = controller.passes().await + 8.0;
    eventually("more passes", async || (controller.passes().await >= enough).then_some(())).await;
}

/// Waits until several passes in a row have written nothing.
pub async fn silence(controller: &Controller) {
    eventually("the controller to stop writing", async || {
        let before = controller.proxy.writes_and_events();
        several_passes(controller).await;
        (controller.proxy.writes_and_events() == before).then_some(())
    })
    .await;
}

/// A rule under which requests with this method, and `part` in their path, meet `fault`.
pub fn on(method: &'static str, part: &'static str, fault: Fault) -> impl FnMut(&Seen) -> Fault + Send {
    move |seen| if seen.method == method && seen.path.contains(part) { fault } else { Fault::None }
}

pub fn ticdc(replicas: u32) -> Value {
    json!({"ticdc": {"baseImage": "pingcap/ticdc", "replicas": replicas}})
}

pub fn tiflash(replicas: u32) -> Value {
    let claims = json!([{"resources": {"requests": {"storage": "1Gi"}}}]);
    json!({"tiflash": {"baseImage": "pingcap/tiflash", "replicas": replicas, "storageClaims": claims}})
}

pub fn pump(replicas: u32) -> Value {
    json!({"pump": {"baseImage": "pingcap/tidb-binlog", "replicas": replicas, "requests": {"storage": "1Gi"}, "config": {}}})
}
