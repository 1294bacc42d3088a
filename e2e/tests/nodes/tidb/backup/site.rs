//! The backup controller, installed beside one cluster, and the examples as they apply there.

use std::thread;

use anyhow::ensure;
use kube::Api;
use serde_json::{Value, json};
use windlass_api::tidb::Backup;
use windlass_cluster::ObjectStorage;

use super::bucket::{self, Bucket};
use super::data::Data;
use crate::harness::TIDB_NAMESPACE;
use crate::tidb::database::Database;
use crate::tidb::servers::VERSIONS;

const CONTROLLER_LOGS: &str =
    "logs --selector=app.kubernetes.io/name=windlass-backup --prefix --ignore-errors";

pub struct Site<'a> {
    pub db: &'a Database<'a>,
    pub data: Data<'a>,
    pub bucket: Bucket,
    pub backups: Api<Backup>,
    values: String,
}

impl<'a> Site<'a> {
    pub async fn install(db: &'a Database<'a>) -> Self {
        let (images, version) = (db.images(), VERSIONS[2]);
        let values = [
            format!("jobAccounts[0].namespace={TIDB_NAMESPACE},logPollPeriod=1s"),
            format!("toolImages.br={images}/br"),
            format!("toolImages.dumpling={images}/dumpling:{version}"),
            format!("toolImages.lightning={images}/tidb-lightning:{version}"),
        ];
        let site = Self {
            db,
            data: Data::prepare(db),
            bucket: Bucket::create(db.turn.cluster),
            backups: Api::namespaced(db.turn.client.clone(), TIDB_NAMESPACE),
            values: values.join(","),
        };
        db.turn.install_backup(&site.values);
        let keys = json!({"access_key": ObjectStorage::ACCESS_KEY, "secret_key": ObjectStorage::SECRET_KEY});
        site.secret("backup-keys", keys);
        db.settled("the cluster to be created").await;
        site
    }

    pub fn confine_to_its_namespace(&self) {
        self.db.turn.install_backup(&format!("{},clusterScoped=false", self.values));
    }

    /// Points the spec of a Backup or a Restore at this cluster and this S3 server.
    pub fn adapt(&self, spec: &mut Value) {
        if let Some(br) = spec.get_mut("br") {
            br["cluster"] = json!("db");
        }
        spec["s3"]["provider"] = json!("minio");
        spec["s3"]["region"] = json!("us-east-1");
        spec["s3"]["endpoint"] = json!(self.bucket.endpoint);
        spec["env"] = self.data.env();
    }

    #[track_caller]
    pub fn apply(&self, mut object: Value) {
        object["metadata"]["namespace"] = json!(TIDB_NAMESPACE);
        self.db.turn.apply(&object.to_string());
    }

    #[track_caller]
    pub fn secret(&self, name: &str, data: Value) {
        self.apply(
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data}),
        );
    }

    #[track_caller]
    pub fn edit(&self, object: &str, spec: Value) {
        self.db.kubectl(&format!("patch {object} --type=merge --patch={}", json!({"spec": spec})));
    }

    /// Waits for a phase of `object`, such as `backup/first`. One that is final and another fails the test at once.
    pub async fn reaches(&self, object: &str, wanted: &str) {
        self.db
            .until(&format!("{object} to be {wanted}"), async || {
                let status = self.db.kubectl(&format!("get {object} --output=jsonpath={{.status}}"));
                let status: Value = serde_json::from_str(&status)?;
                assert!(status["phase"] != "Failed" && status["phase"] != "Invalid", "{object}: {status:#}");
                ensure!(status["phase"] == wanted, "its status is {status:#}");
                Ok(())
            })
            .await;
    }
}

pub fn example(yaml: &str) -> Value {
    serde_saphyr::from_str(yaml).unwrap()
}

pub fn resource(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": "pingcap.com/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec})
}

/// Where a Backup says that its data is, within the bucket.
pub fn prefix_of(backup: &Backup) -> &str {
    let path = &backup.status.as_ref().unwrap().backup_path;
    path.strip_prefix(&format!("s3://{}/", bucket::NAME)).unwrap()
}

impl Drop for Site<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.db.report(&[
                "get backupschedules,backups,restores --output=yaml",
                "logs --selector=batch.kubernetes.io/job-name --tail=20 --prefix --ignore-errors",
                &format!("{CONTROLLER_LOGS} --tail=60"),
            ]);
        }
    }
}
