//! The container runtime's image service, and containerd's own, on the runtime's socket.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::path::PathBuf;
use std::time::Duration;

use prost::Message;
use tokio::net::UnixStream;
use windlass_runtime::grpc;

use crate::error::{Error, IoContext, Result};

const PATIENCE: Duration = Duration::from_secs(30);
const PULL_PATIENCE: Duration = Duration::from_secs(3600);
/// As much as a kubelet takes.
const LARGEST_ANSWER: usize = 16 << 20;

#[derive(Clone)]
pub struct Socket(pub PathBuf);

#[derive(Clone, PartialEq, Message)]
pub struct Credentials {
    #[prost(string, tag = "1")]
    pub username: String,
    #[prost(string, tag = "2")]
    pub password: String,
    #[prost(string, tag = "5")]
    pub identity_token: String,
}

/// containerd's record of one name of an image.
#[derive(Clone, PartialEq, Message)]
pub struct Record {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(btree_map = "string, string", tag = "2")]
    pub labels: BTreeMap<String, String>,
    /// Only sent back: containerd reads it in every update.
    #[prost(bytes = "vec", tag = "3")]
    target: Vec<u8>,
}

/// Any message whose first field is a list of `T`, or one `T`.
#[derive(Message)]
struct First<T: Message + Default + Debug> {
    #[prost(message, repeated, tag = "1")]
    items: Vec<T>,
}

#[derive(Message)]
struct Image {
    #[prost(string, repeated, tag = "3")]
    repo_digests: Vec<String>,
}

#[derive(Message)]
struct Pull {
    #[prost(message, optional, tag = "1")]
    image: Option<String>,
    #[prost(message, optional, tag = "2")]
    credentials: Option<Credentials>,
}

#[derive(Message)]
struct FileSystem {
    #[prost(message, optional, tag = "2")]
    mount_point: Option<String>,
}

#[derive(Message)]
struct Update {
    #[prost(message, optional, tag = "1")]
    record: Option<Record>,
    #[prost(message, optional, tag = "2")]
    mask: Option<FieldMask>,
}

#[derive(Message)]
struct FieldMask {
    #[prost(string, repeated, tag = "1")]
    paths: Vec<String>,
}

impl Socket {
    /// Each name by digest under which the runtime has an image.
    pub async fn images(&self) -> Result<BTreeSet<String>> {
        let list: First<Image> = self.call("runtime.v1.ImageService/ListImages", (), PATIENCE).await?;
        Ok(list.items.into_iter().flat_map(|image| image.repo_digests).collect())
    }

    pub async fn pull(&self, image: &str, credentials: Option<Credentials>) -> Result<()> {
        let request = Pull { image: Some(image.into()), credentials };
        self.call("runtime.v1.ImageService/PullImage", request, PULL_PATIENCE).await
    }

    /// The host's folders in which images are kept.
    pub async fn image_folders(&self) -> Result<Vec<String>> {
        let list: First<FileSystem> = self.call("runtime.v1.ImageService/ImageFsInfo", (), PATIENCE).await?;
        Ok(list.items.into_iter().filter_map(|it| it.mount_point).collect())
    }

    pub async fn records(&self) -> Result<Vec<Record>> {
        Ok(self.call::<First<_>>("containerd.services.images.v1.Images/List", (), PATIENCE).await?.items)
    }

    /// Sets these labels and no others. An empty value removes one.
    pub async fn label(&self, record: Record, labels: &[(&str, &str)]) -> Result<()> {
        let paths = labels.iter().map(|(key, _)| format!("labels.{key}")).collect();
        let labels = labels.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect();
        let update = Update { record: Some(Record { labels, ..record }), mask: Some(FieldMask { paths }) };
        self.call("containerd.services.images.v1.Images/Update", update, PATIENCE).await
    }

    async fn call<T: Message + Default>(
        &self,
        method: &str,
        message: impl Message,
        limit: Duration,
    ) -> Result<T> {
        let stream = UnixStream::connect(&self.0).await.doing("connect to", &self.0)?;
        let request =
            grpc::request(&format!("http://localhost/{method}")).header("containerd-namespace", "k8s.io");
        let request = request.body(()).map_err(|error| Error::Runtime(error.to_string()))?;
        match tokio::time::timeout(limit, grpc::call(stream, request, message, LARGEST_ANSWER)).await {
            Ok(answer) => answer.map_err(|error| Error::Runtime(error.to_string())),
            Err(_) => Err(Error::Runtime(format!("no answer in {} s", limit.as_secs()))),
        }
    }
}
