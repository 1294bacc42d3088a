//! Pulls the images of the PinnedImageSets that the Node names, and keeps them from the kubelet's garbage collector.
//!
//! It runs beside the agent's updates, and disrupts nothing.

mod credentials;
mod cri;
mod plan;
pub mod store;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::task::JoinSet;
use windlass_api::machine_config::{PinnedImageSet, PinnedImageSetSpec};
use windlass_machine_config_protocol::pins::SetVersion;
use windlass_runtime::{Cache, Controller, Key, Object, Plan, Queue, Reader, Runtime, View, quantity};

use self::plan::{Call, Observed, Pull};
use self::store::Store;
use crate::agent::{Node, upstream};
use crate::error::{Error, Result};
use crate::host::Host;

pub const NAME: &str = "pinned-images";

#[derive(Debug, clap::Args)]
#[group(id = "Pins")]
pub struct Flags {
    /// The host's path of the container runtime's socket [default: containerd's or CRI-O's usual one]
    #[arg(long, value_name = "PATH")]
    container_runtime_socket: Option<String>,
    /// A pinned image is pulled only while the images' file system has this much free
    #[arg(long, default_value = "16Gi", value_parser = parse_bytes, value_name = "SIZE")]
    pinned_images_reserve: u64,
}

fn parse_bytes(text: &str) -> anyhow::Result<u64> {
    Ok((quantity::millis(text).context("expected a size such as 16Gi")? / 1000).try_into()?)
}

pub fn start(
    runtime: &Runtime,
    nodes: &Cache<Node>,
    node_name: &str,
    host: Host,
    root_mount: PathBuf,
    flags: Flags,
) {
    runtime.run_with(nodes, |queue| Pinner {
        reader: runtime.reader(),
        nodes: nodes.clone(),
        key: node_name.into(),
        host: Arc::new(host),
        memory: Arc::default(),
        queue,
        root_mount,
        flags,
    });
}

struct Pinner {
    reader: Reader,
    nodes: Cache<Node>,
    queue: Queue,
    key: Key,
    host: Arc<Host>,
    root_mount: PathBuf,
    flags: Flags,
    memory: Arc<Mutex<Memory>>,
}

#[derive(Default)]
struct Memory {
    /// By UID and generation. An agent on every node cannot afford to watch the sets, or to read them often.
    sets: HashMap<(String, i32), Arc<[String]>>,
    /// A pull ends when its task is dropped.
    pulls: BTreeMap<String, (Pull, JoinSet<()>)>,
    trouble: Option<String>,
}

#[derive(PartialEq, Deserialize)]
struct Set {
    metadata: Generation,
    spec: PinnedImageSetSpec,
}

#[derive(PartialEq, Deserialize)]
struct Generation {
    generation: i32,
}

impl View for Set {
    type Of = PinnedImageSet;
}

impl Controller for Pinner {
    const NAME: &'static str = NAME;
    type Subject = Node;
    type Observed = Option<Observed>;
    type Call = Call;
    type Error = Error;

    async fn observe(&self, node: Arc<Object<Node>>) -> Result<Option<Observed>> {
        let host = self.host.clone();
        if *node.pins() == Default::default()
            || crate::blocking(move || upstream::daemon_is_here(&host)).await?
        {
            self.memory.lock().pulls.clear();
            return Ok(None);
        }
        let mut sets = Vec::new();
        for set in &node.pins().desired {
            sets.push((set.clone(), self.images_of(set).await?));
        }
        let (pulls, trouble) = self.recall(&sets);
        let (inventory, free) = match self.survey().await {
            Ok((inventory, free)) => (Ok(inventory), free),
            Err(error) => (Err(error.to_string()), u64::MAX),
        };
        let reserve = self.flags.pinned_images_reserve;
        let lack_of_room = (free < reserve).then(|| {
            format!(
                "the images' file system has less than {} MiB free (--pinned-images-reserve)",
                reserve >> 20
            )
        });
        let is_near_reserve = free / 2 < reserve;
        Ok(Some(Observed { node, sets, inventory, pulls, lack_of_room, is_near_reserve, trouble }))
    }

    fn plan(&self, observed: &Option<Observed>, now: Timestamp) -> Plan<Call> {
        observed.as_ref().map(|observed| plan::plan(observed, now)).unwrap_or_default()
    }

    async fn call(&self, call: &Call) -> Result<()> {
        let store = self.store()?;
        match call {
            Call::Pull(image) => self.start_pull(store, image.clone()),
            Call::Pin(images) => {
                let outcome = store.pin(images).await;
                self.memory.lock().trouble = outcome.as_ref().err().map(ToString::to_string);
                outcome?;
                self.queue.add(&self.key);
            }
        }
        Ok(())
    }

    fn is_relevant(old: &Node, new: &Node) -> bool {
        old.pins() != new.pins() || old.is_ready() != new.is_ready()
    }
}

impl Pinner {
    fn store(&self) -> Result<Store> {
        let node = self.nodes.get(&self.key);
        let runtime = node.as_ref().map_or("", |node| node.container_runtime());
        Store::of(
            runtime,
            self.host.clone(),
            &self.root_mount,
            self.flags.container_runtime_socket.as_deref(),
        )
    }

    async fn images_of(&self, set: &SetVersion) -> Result<Option<Arc<[String]>>> {
        let key = (set.uid.clone(), set.generation);
        if let Some(images) = self.memory.lock().sets.get(&key) {
            return Ok(Some(images.clone()));
        }
        let found = self.reader.get::<Set>(&*set.name).await?;
        let found = found.filter(|it| *it.id.uid == set.uid && it.metadata.generation == set.generation);
        let images = found
            .map(|it| it.spec.pinned_images.iter().map(|image| in_full(&image.name)).collect::<Arc<_>>());
        self.memory.lock().sets.extend(images.clone().map(|images| (key, images)));
        Ok(images)
    }

    /// Also forgets what no set asks for any more.
    fn recall(
        &self,
        sets: &[(SetVersion, Option<Arc<[String]>>)],
    ) -> (BTreeMap<String, Pull>, Option<String>) {
        let mut memory = self.memory.lock();
        memory.sets.retain(|(uid, generation), _| {
            sets.iter().any(|(it, _)| (&it.uid, it.generation) == (uid, *generation))
        });
        memory.pulls.retain(|image, _| {
            sets.iter().any(|(_, images)| images.as_ref().is_none_or(|it| it.contains(image)))
        });
        (
            memory.pulls.iter().map(|(image, (pull, _))| (image.clone(), pull.clone())).collect(),
            memory.trouble.clone(),
        )
    }

    /// With the bytes that are free.
    async fn survey(&self) -> Result<(store::Inventory, u64)> {
        let store = self.store()?;
        Ok((store.inventory().await?, store.free_bytes().await?))
    }

    fn start_pull(&self, store: Store, image: String) {
        let (memory, queue, key) = (Arc::downgrade(&self.memory), self.queue.clone(), self.key.clone());
        let mut locked = self.memory.lock();
        let (pull, task) = locked.pulls.entry(image.clone()).or_default();
        pull.is_running = true;
        *task = JoinSet::from_iter([async move {
            let outcome = pull_one(&store, &image).await;
            let Some(memory) = memory.upgrade() else { return };
            if let Some((pull, _)) = memory.lock().pulls.get_mut(&image) {
                *pull = match outcome {
                    Ok(()) => Pull::default(),
                    Err(error) => Pull {
                        is_running: false,
                        failures: pull.failures + 1,
                        last_failure: Some((Timestamp::now(), error.to_string())),
                    },
                };
            }
            queue.add(&key);
        }]);
    }
}

async fn pull_one(store: &Store, image: &str) -> Result<()> {
    let secret = store.host.read(credentials::PULL_SECRET)?;
    let credentials = secret.map(|secret| credentials::find(&secret, image)).transpose()?.flatten();
    store.socket.pull(image, credentials).await?;
    // Otherwise it would be pulled again without pause.
    match store.socket.images().await?.contains(image) {
        true => Ok(()),
        false => Err(Error::Runtime("it pulled the image, and lists it under another name".into())),
    }
}

/// As runtimes spell it.
fn in_full(image: &str) -> String {
    match image.strip_prefix("docker.io/").or(image.strip_prefix("index.docker.io/")) {
        Some(path) if path.contains('/') => format!("docker.io/{path}"),
        Some(name) => format!("docker.io/library/{name}"),
        None => image.into(),
    }
}
