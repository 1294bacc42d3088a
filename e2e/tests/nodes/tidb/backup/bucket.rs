//! A bucket on a real S3 server, which both the test and the pods can reach.

use std::collections::BTreeMap;

use windlass_backup_stand_in::Storage;
use windlass_cluster::{Cluster, ObjectStorage};

use super::hash;
use crate::tidb::servers::open_to_pods;

/// As in the examples.
pub const NAME: &str = "backups";

pub struct Bucket {
    pub storage: Storage,
    /// The server's URL for pods.
    pub endpoint: String,
    pub server: ObjectStorage,
}

impl Bucket {
    pub fn create(cluster: &Cluster) -> Self {
        let server = ObjectStorage::start().unwrap();
        server.create_bucket(NAME).unwrap();
        let storage =
            Storage::s3(&server.endpoint(), NAME, ObjectStorage::ACCESS_KEY, ObjectStorage::SECRET_KEY)
                .unwrap();
        let endpoint = format!("http://{}", open_to_pods(cluster, server.address()));
        Self { storage, endpoint, server }
    }

    /// A hash of each object whose key passes `wanted`.
    pub async fn objects(&self, wanted: impl Fn(&str) -> bool) -> BTreeMap<String, u64> {
        let mut objects = BTreeMap::new();
        for key in self.storage.keys().await.unwrap().into_iter().filter(|key| wanted(key)) {
            let bytes = self.storage.read(&key).await.unwrap();
            objects.insert(key, hash(&bytes));
        }
        objects
    }

    /// The names of the objects in a folder, at any depth.
    pub async fn names_in(&self, prefix: &str) -> Vec<String> {
        let (keys, folder) = (self.storage.keys().await.unwrap(), format!("{prefix}/"));
        keys.iter().filter_map(|key| Some(key.strip_prefix(&folder)?.to_owned())).collect()
    }
}
