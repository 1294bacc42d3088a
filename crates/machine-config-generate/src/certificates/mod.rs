//! Rotates the certificates of the config server, from which a Machine API machine fetches its first config.
//!
//! A cluster with no MachineSet has no such server, and there nothing is read or written.

pub mod plan;
pub mod views;

use std::sync::Arc;

use parking_lot::Mutex;
use windlass_machine_config_protocol::{openshift::CLUSTER, upstream::NamespaceFlags};
use windlass_runtime::{
    ApiError, Cache, ConfigData, Controller, Key, Object, OnDemand, Plan, Queue, Runtime, Secret, Timestamp,
    certificates::{self, Algorithm, PrivateKey},
};

use self::{
    plan::{AUTHORITY, GenerateKey, LEAF, Observed},
    views::{AnyMachineSet, Platform, UserData},
};

pub const NAME: &str = "certificates";

pub fn start(runtime: &Runtime, namespaces: NamespaceFlags) {
    if !runtime.runs(NAME) {
        return;
    }
    let platform = runtime.watch::<Platform>().named(CLUSTER).optional().start();
    let machine_sets = runtime.watch().in_namespace(&namespaces.machine_api_namespace).optional().start();
    runtime.run_with(&platform, |queue| {
        machine_sets.wake_all(&platform, &queue);
        Rotator {
            machine_sets,
            signer: OnDemand::new(runtime.reader(), &platform, &queue),
            bundle: OnDemand::new(runtime.reader(), &platform, &queue),
            leaf: OnDemand::new(runtime.reader(), &platform, &queue),
            user_data: OnDemand::new(runtime.reader(), &platform, &queue),
            fresh: Mutex::default(),
            namespaces,
            queue,
        }
    });
}

struct Rotator {
    machine_sets: Cache<AnyMachineSet>,
    signer: OnDemand<Secret>,
    bundle: OnDemand<ConfigData>,
    leaf: OnDemand<Secret>,
    user_data: OnDemand<UserData>,
    fresh: Mutex<Option<(PrivateKey, u64)>>,
    namespaces: NamespaceFlags,
    queue: Queue,
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Api(#[from] ApiError),
    #[error(transparent)]
    Key(#[from] certificates::Error),
    #[error(transparent)]
    Task(#[from] tokio::task::JoinError),
}

impl Controller for Rotator {
    const NAME: &'static str = NAME;
    type Subject = Platform;
    type Observed = Option<Observed>;
    type Call = GenerateKey;
    type Error = Error;

    async fn observe(&self, platform: Arc<Object<Platform>>) -> Result<Option<Observed>, Error> {
        if self.machine_sets.all().is_empty() {
            return Ok(None);
        }
        let namespace = self.namespaces.operator_namespace.clone();
        let [authority, leaf] = [AUTHORITY, LEAF].map(|name| Key::namespaced(&namespace, name));
        Ok(Some(Observed {
            signer: self.signer.get(&authority).await?,
            bundle: self.bundle.get(&authority).await?,
            leaf: self.leaf.get(&leaf).await?,
            user_data: self.user_data.all_in(&self.namespaces.machine_api_namespace).await?,
            names: platform.names(),
            namespace,
            // Taken, so that no key serves twice.
            fresh: self.fresh.lock().take(),
        }))
    }

    fn plan(&self, observed: &Option<Observed>, now: Timestamp) -> Plan<GenerateKey> {
        observed.as_ref().map(|observed| plan::plan(observed, now)).unwrap_or_default()
    }

    /// RSA, which is all that upstream can sign with if it is put back.
    async fn call(&self, _: &GenerateKey) -> Result<(), Error> {
        let key = tokio::task::spawn_blocking(|| PrivateKey::generate(Algorithm::Rsa3072)).await??;
        *self.fresh.lock() = Some((key, fastrand::u64(..)));
        self.queue.add(CLUSTER);
        Ok(())
    }
}
