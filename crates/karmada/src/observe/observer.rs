//! Gathers what a pass needs, and keeps each instance's connections between passes.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use parking_lot::Mutex;
use windlass_runtime::{
    Access, Cache, Index, Job, Jobs, Key, Object, ObjectRef, Queue, Reader, certificates::PrivateKey, outside,
};

use super::{Api, Host, Live, Named, Observed, api::ApiCaches, host::HostCaches, origin, rival};
use crate::{
    Settings,
    component::Component,
    names::{KUBECONFIG_KEY, Names},
    pki::Pair,
    plan::{API, HOST},
    spec::Instance,
    tarball::{self, Occasion, Source, Tarball},
    view::{Namespace, Resource, Secret},
};

pub struct Observer {
    pub settings: Settings,
    pub queue: Queue,
    local: Arc<HostCaches>,
    by_namespace: Index<Resource>,
    downloads: Jobs<(Source, Occasion), Tarball>,
    memories: Mutex<HashMap<Key, Memory>>,
}

/// Nothing here is needed after a restart.
#[derive(Default)]
pub struct Memory {
    uid: Arc<str>,
    /// With whether it watches nodes.
    host: Option<((Access, bool), Arc<HostCaches>)>,
    api: Option<(Access, Arc<ApiCaches>)>,
    download: Option<Arc<Job<Tarball>>>,
    pub keys: BTreeMap<Pair, PrivateKey>,
    pub refusals: Vec<(ObjectRef, String)>,
}

impl Observer {
    pub fn new(reader: Reader, resources: &Cache<Resource>, queue: Queue, settings: Settings) -> Self {
        let local = HostCaches::open(reader, None, true);
        let by_namespace = resources.index(|resource| Vec::from_iter(resource.namespace().map(Into::into)));
        let (all, owners) = (resources.clone(), queue.clone());
        local.on_change(move |child| {
            Names::claimants(child).filter(|key| all.get(key).is_some()).for_each(|key| owners.add(&key))
        });
        if let Some(nodes) = &local.nodes {
            let (all, queue) = (resources.clone(), queue.clone());
            nodes.on_change(move |_| all.all().iter().for_each(|resource| queue.add(resource.key())));
        }
        let (index, heirs) = (by_namespace.clone(), queue.clone());
        resources.on_change(move |change| {
            let neighbours =
                change.key.namespace.iter().filter(|_| change.new.is_none()).flat_map(|it| index.get(it));
            let names = Names::of(&change.key);
            neighbours
                .filter(|other| Names::of(other.key()).overlaps(&names))
                .for_each(|other| heirs.add(other.key()));
        });
        let downloads = Jobs::new(queue.clone());
        Self { settings, queue, local: Arc::new(local), by_namespace, downloads, memories: Mutex::default() }
    }

    pub fn remember<T>(&self, subject: &Key, edit: impl FnOnce(&mut Memory) -> T) -> T {
        edit(self.memories.lock().entry(subject.clone()).or_default())
    }

    pub fn forget(&self, subject: &Key) {
        self.memories.lock().remove(subject);
    }

    pub fn remote(&self, subject: &Key, cluster: &str) -> Option<Reader> {
        self.remember(subject, |memory| match cluster {
            HOST => memory.host.as_ref().map(|(_, caches)| caches.reader.clone()),
            API => memory.api.as_ref().map(|(_, caches)| caches.reader.clone()),
            _ => None,
        })
    }

    pub async fn observe(&self, resource: Live<Resource>) -> Observed {
        let (keys, refusals) = self.remember(resource.key(), |memory| {
            if memory.uid != resource.id.uid {
                *memory = Memory { uid: resource.id.uid.clone(), ..Memory::default() };
            }
            (memory.keys.clone(), memory.refusals.clone())
        });
        let presumed = Instance::new(&resource, origin(&resource, None));
        let reached = self.reach_host(resource.key(), &presumed).await;
        let (names, is_remote) = (&presumed.names, presumed.host_secret().is_some());
        let host = reached.as_ref().map(|caches| caches.children(&presumed)).map_err(Clone::clone);
        let instance = Instance::new(&resource, origin(&resource, host.as_ref().ok()));
        let mut observed = Observed {
            rival: rival(&resource, &self.by_namespace.get(&names.namespace)),
            local_copy: self.local.secrets.get(names.key(&names.admin_config())).filter(|_| is_remote),
            source: Source::of(&instance, &self.settings),
            is_namespace_deleted: false,
            custom_authority: None,
            external_etcd: None,
            api: Err("no pod of its API server is ready".into()),
            tarball: Tarball::Pending,
            seed: fastrand::u64(..),
            resource,
            instance,
            host,
            keys,
            refusals,
        };
        let is_kept = !observed.resource.metadata.is_deleted();
        match reached {
            Ok(caches) if is_kept && observed.rival.is_none() && observed.instance.validate().is_ok() => {
                self.look_further(&caches.reader, &mut observed).await;
            }
            Err(_) if !is_kept => {
                let namespace = self.local.reader.get::<Namespace>(&*names.namespace).await;
                observed.is_namespace_deleted =
                    namespace.ok().flatten().is_some_and(|it| it.metadata.is_deleted());
            }
            _ => {}
        }
        observed
    }

    /// Adds what only a control plane that is to run needs.
    async fn look_further(&self, reader: &Reader, observed: &mut Observed) {
        let Observed { resource, instance, host: Ok(host), .. } = observed else { return };
        let is_remote = instance.host_secret().is_some();
        for (secret, key) in [
            (&mut observed.custom_authority, instance.authority_secret()),
            (&mut observed.external_etcd, instance.external_etcd_secret()),
        ] {
            if let Some(key) = key {
                *secret = Some(self.read_secret(reader, key, instance, is_remote).await);
            }
        }
        if reader.is_preview() {
            return;
        }
        observed.tarball = self.tarball(resource, instance, observed.source.clone());
        if is_remote && host.services.is_empty() && host.secrets.is_empty() {
            let namespace = outside(reader.get::<Namespace>(&*instance.names.namespace)).await;
            host.lacks_namespace = matches!(namespace, Ok(None));
        }
        if host.has_ready(Component::ApiServer) {
            observed.api = self.reach_api(resource.key(), &instance.names, host).await;
        } else {
            self.remember(resource.key(), |memory| memory.api = None);
        }
    }

    fn tarball(&self, resource: &Object<Resource>, instance: &Instance, source: Source) -> Tarball {
        let policy =
            instance.spec.crd_tarball.as_ref().and_then(|tarball| tarball.crd_download_policy.as_deref());
        let occasion =
            (policy == Some("Always")).then(|| (resource.id.uid.clone(), resource.metadata.generation));
        let download = self.downloads.get((source, occasion), tarball::attempt);
        let answer = download.answer_for(resource.key());
        self.remember(resource.key(), |memory| memory.download = Some(download));
        answer.unwrap_or(Tarball::Pending)
    }

    /// A remote host is read with the resource's own credentials, so only the local cluster needs guarding.
    async fn read_secret(&self, reader: &Reader, key: Key, instance: &Instance, is_remote: bool) -> Named {
        let namespace = key.namespace.as_deref().unwrap_or_default();
        if !is_remote && namespace != instance.names.namespace && !self.settings.shares_secrets_of(namespace)
        {
            return Err(format!(
                "Secret {key} is in another namespace, which --allow-secrets-from does not list"
            ));
        }
        match outside(reader.get::<Secret>(&key)).await {
            Ok(Some(secret)) => Ok(Arc::new(secret)),
            Ok(None) => Err(format!("there is no Secret {key}")),
            Err(error) => Err(format!("cannot read Secret {key}: {error}")),
        }
    }

    async fn reach_host(&self, subject: &Key, instance: &Instance) -> Result<Arc<HostCaches>, String> {
        let Some(key) = instance.host_secret() else {
            self.remember(subject, |memory| memory.host = None);
            return Ok(self.local.clone());
        };
        let secret = self.read_secret(&self.local.reader, key.clone(), instance, false).await?;
        let mut access = access_in(&secret, "kubeconfig")?;
        if let Some(endpoint) = instance.host_endpoint() {
            // Otherwise whoever wrote the resource could have the credentials sent to a server of their own.
            if !(endpoint.starts_with("https://") && access.pins_its_server()) {
                return Err(format!(
                    "spec.hostCluster.apiEndpoint needs https, and a CA in the kubeconfig of Secret {key}"
                ));
            }
            access.server = endpoint;
        }
        let caches = self.remember(subject, |memory| {
            reuse(&mut memory.host, (access, instance.has_node_port()), |(access, with_nodes)| {
                Ok(HostCaches::open(
                    self.connect(subject, access, &key)?,
                    Some(&instance.names.namespace),
                    *with_nodes,
                ))
            })
        })?;
        caches
            .reader
            .is_in_touch()
            .await
            .map_err(|cause| format!("cannot watch the host of Secret {key}: {cause}"))?;
        Ok(caches)
    }

    async fn reach_api(&self, subject: &Key, names: &Names, host: &Host) -> Result<Api, String> {
        // They are all alike, and so the administrator's may be missing.
        let usable =
            |name: String| host.secret(&name).and_then(|it| Some((it, access_in(it, KUBECONFIG_KEY).ok()?)));
        let found = [names.admin_config()].into_iter().chain(names.kubeconfigs()).find_map(usable);
        let (secret, mut access) = found.ok_or("it has no kubeconfig yet")?;
        access.proxy = self.settings.cluster_proxy.as_ref().map(ToString::to_string);
        let server = access.server.clone();
        let caches = self.remember(subject, |memory| {
            reuse(&mut memory.api, access, |access| {
                self.connect(subject, access, secret.key()).map(ApiCaches::open)
            })
        })?;
        caches.reader.is_in_touch().await.map_err(|cause| format!("{server}: {cause}"))?;
        Ok(caches.contents())
    }

    fn connect(&self, subject: &Key, access: &Access, secret: &Key) -> Result<Reader, String> {
        let (queue, subject) = (self.queue.clone(), subject.clone());
        let reader = self.local.reader.remote(access, move || queue.add(&subject));
        reader.map_err(|error| format!("cannot use the kubeconfig in Secret {secret}: {error}"))
    }
}

fn access_in(secret: &Object<Secret>, key: &str) -> Result<Access, String> {
    let text = secret.get(key).ok_or_else(|| format!("{} has no key {key}", secret.id))?;
    Access::from_kubeconfig(text)
        .map_err(|error| format!("cannot use the kubeconfig in {}: {error}", secret.id))
}

/// Keeps what is in `slot` for as long as it was opened with the same `input`.
fn reuse<I: PartialEq, T>(
    slot: &mut Option<(I, Arc<T>)>,
    input: I,
    open: impl FnOnce(&I) -> Result<T, String>,
) -> Result<Arc<T>, String> {
    let opened = match slot.take().filter(|(before, _)| *before == input) {
        Some((_, opened)) => opened,
        None => Arc::new(open(&input)?),
    };
    *slot = Some((input, opened.clone()));
    Ok(opened)
}
