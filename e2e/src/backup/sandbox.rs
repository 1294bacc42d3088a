//! One test's share of the control plane that has a controller manager: a cluster called `db`, its data and a bucket.

use std::{
    net::{Ipv4Addr, TcpListener},
    ops::Deref,
    sync::{Arc, Once, Weak},
};

use kube::config::Kubeconfig;
use parking_lot::Mutex;
use serde_json::{Value, json};
use windlass_backup_stand_in::{DATABASE, Database, LogTask, PD_PROXY, Pd, Storage};
use windlass_cluster::ObjectStorage;
use windlass_tidb_stand_in::{Kind as Component, Launch, Settings};

use super::{Kubelet, container::Surroundings, kubelet::IMAGE};
use crate::{
    Controller, Kind, Proxy, Sandbox, install_crds, kills,
    tidb::{self, Address, Servers, gateway},
};

const PROGRAM: &str = "backup";
const ACCOUNT: &str = "tidb-backup-manager";

/// The database's, with characters that a shell, TOML or the kubelet would take for their own.
pub const PASSWORD: &str = r#"hunter2 $(HOME) "\'"#;

pub struct BackupSandbox {
    pub kubelet: Kubelet,
    /// It starts with four tables.
    pub database: Database,
    /// It has the sandbox's name.
    pub bucket: Storage,
    pub storage: Arc<Mutex<ObjectStorage>>,
    sql_port: u16,
    servers: Arc<Servers>,
    pd: Pd,
    _way_to_pd: Proxy,
    sandbox: Sandbox,
}

impl BackupSandbox {
    /// The tests that run at one time share an S3 server.
    pub async fn new() -> Self {
        static SHARED: Mutex<Weak<Mutex<ObjectStorage>>> = Mutex::new(Weak::new());
        let storage = {
            let mut shared = SHARED.lock();
            let storage = shared.upgrade().unwrap_or_else(start_storage);
            *shared = Arc::downgrade(&storage);
            storage
        };
        Self::on(storage).await
    }

    /// For a test that stops its S3 server.
    pub async fn with_own_storage() -> Self {
        Self::on(start_storage()).await
    }

    async fn on(storage: Arc<Mutex<ObjectStorage>>) -> Self {
        static CRDS: Once = Once::new();
        let sandbox = tidb::workloads_sandbox().await;
        CRDS.call_once(|| install_crds(PROGRAM, &sandbox.kubeconfig).expect("the CRDs install"));
        furnish(&sandbox).await;
        let name = &sandbox.name;

        storage.lock().create_bucket(name).expect("a bucket");
        let endpoint = storage.lock().endpoint();
        let bucket = Storage::s3(&endpoint, name, ObjectStorage::ACCESS_KEY, ObjectStorage::SECRET_KEY);

        let listen = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a loopback port");
        let (database, sql) = (Database::start(listen()).expect("a database"), listen());
        let sql_port = sql.local_addr().expect("a listener has an address").port();
        database.serve_sql(sql, PASSWORD);
        for table in ["blog.posts", "shop.items", "shop.orders", "shop.users"] {
            database.write(table, Vec::from_iter((0..2000).map(|_| fastrand::u8(..))));
        }

        let servers = Arc::new(Servers::new(Settings::default()));
        let member = Launch::new(Component::Pd, format!("db-pd-0.db-pd-peer.{name}.svc"));
        servers.with(&Address::new(name, "db"), |model, now| model.start(&member, now)).expect("PD starts");
        let mut way_to_pd = sandbox.proxy().await;
        let url =
            gateway::open(&mut way_to_pd, servers.clone(), Arc::default()).await.expect("a loopback port");
        let pd = Pd::new(&format!("db-pd.{name}:2379"), Some(&url)).expect("a client for PD");

        let kubelet = Kubelet::start(Surroundings {
            admin: sandbox.in_namespace(name),
            kubeconfig: Kubeconfig::read_from(&sandbox.kubeconfig).expect("the kubeconfig can be read"),
            env: vec![(DATABASE, database.address().to_string()), (PD_PROXY, url)],
        });
        let bucket = bucket.expect("a client for the bucket");
        Self { kubelet, database, bucket, storage, sql_port, servers, pd, _way_to_pd: way_to_pd, sandbox }
    }

    /// A spec's `s3`. Its endpoint and keys keep a Job from looking for either in a cloud.
    pub fn s3(&self, prefix: &str) -> Value {
        let endpoint = self.storage.lock().endpoint();
        json!({"provider": "minio", "endpoint": endpoint, "bucket": self.name, "prefix": prefix, "secretName": "storage"})
    }

    /// A spec's `from` or `to`.
    pub fn sql(&self) -> Value {
        json!({"host": "127.0.0.1", "port": self.sql_port, "user": "root", "secretName": "sql"})
    }

    pub async fn log_task(&self) -> Option<LogTask> {
        self.pd.log_task().await.expect("PD answers")
    }

    pub async fn start(&self) -> Controller {
        self.start_behind(self.proxy().await).await
    }

    async fn start_behind(&self, mut proxy: Proxy) -> Controller {
        let gateway = gateway::open(&mut proxy, self.servers.clone(), Arc::default()).await;
        let mut command = self.command(PROGRAM, "--leader-elect=false --log-poll-period=1s --time-zone=UTC");
        command.args(["--job-image", IMAGE, "--cluster-proxy", &gateway.expect("a loopback port")]);
        self.launch(proxy, command)
    }

    /// Plays `story` under a line of controllers, each killed as its first new write takes effect. Returns those writes.
    pub async fn under_kills(&self, story: impl Future<Output = ()>) -> Vec<String> {
        kills::under_kills(self, 1, 1, async |proxy| self.start_behind(proxy).await, story).await
    }
}

fn start_storage() -> Arc<Mutex<ObjectStorage>> {
    Arc::new(Mutex::new(ObjectStorage::start().expect("MinIO starts")))
}

/// The Jobs get the rights of upstream's sample Role, and no more.
async fn furnish(sandbox: &Sandbox) {
    let named = |name| json!({"name": name});
    let rules = json!([
        {"apiGroups": [""], "resources": ["events"], "verbs": ["*"]},
        {
            "apiGroups": ["pingcap.com"],
            "resources": ["backups", "restores", "compactbackups"],
            "verbs": ["get", "list", "watch", "update"],
        },
    ]);
    let binding = json!({
        "metadata": named(ACCOUNT),
        "roleRef": {"kind": "Role", "name": ACCOUNT},
        "subjects": [{"kind": "ServiceAccount", "name": ACCOUNT}],
    });
    let keys = json!({"access_key": ObjectStorage::ACCESS_KEY, "secret_key": ObjectStorage::SECRET_KEY});
    let cluster = json!({
        "metadata": named("db"),
        "spec": {"version": "v8.5.3", "pd": {"replicas": 1}, "tikv": {"baseImage": "pingcap/tikv", "replicas": 3}},
        "status": {"conditions": [{"type": "Ready", "status": "True"}]},
    });
    for (kind, object) in [
        (Kind::ServiceAccount, json!({"metadata": named(ACCOUNT)})),
        (Kind::Role, json!({"metadata": named(ACCOUNT), "rules": rules})),
        (Kind::RoleBinding, binding),
        (Kind::Secret, json!({"metadata": named("storage"), "stringData": keys})),
        (Kind::Secret, json!({"metadata": named("sql"), "stringData": {"password": PASSWORD}})),
        (Kind::TidbCluster, cluster),
    ] {
        sandbox.create(kind, object).await;
    }
}

impl Deref for BackupSandbox {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Drop for BackupSandbox {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- sandbox {}\n{}", self.name, self.kubelet.logs());
        }
    }
}
