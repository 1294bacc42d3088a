//! A bucket on a real S3 server, which both the test and the pods can reach.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use windlass_backup_stand_in::Storage;
use windlass_cluster::{Cluster, ObjectStorage};

use super::hash;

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
        let door = cluster.listen().unwrap();
        let endpoint = format!("http://{}", door.local_addr().unwrap());
        door.set_nonblocking(true).unwrap();
        tokio::spawn(forward(TcpListener::from_std(door).unwrap(), server.address()));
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

/// The server is on loopback, which pods cannot reach.
async fn forward(door: TcpListener, server: SocketAddr) {
    while let Ok((mut pod, _)) = door.accept().await {
        tokio::spawn(
            async move { copy_bidirectional(&mut pod, &mut TcpStream::connect(server).await?).await },
        );
    }
}
