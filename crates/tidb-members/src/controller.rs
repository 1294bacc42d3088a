//! Ties observing, planning and calling to the runtime.

use std::{marker::PhantomData, sync::Arc, time::Duration};

use windlass_runtime::{
    ApiError, Controller, Forecast, Key, Object, ObjectRef, Reader, Secret, Sketch, Timestamp, outside,
};
use windlass_tidb_client::Connector;

use crate::{
    Action, Call, ClusterKind, Settings,
    access::Access,
    metrics::Metrics,
    observe::{Caches, Depth, Observed, ask_servers, read_fresh},
    plan::{self, Plan},
    rest::Resting,
    view::Cluster,
};

pub struct Operator<K> {
    pub caches: Caches,
    pub reader: Reader,
    pub connector: Connector,
    pub settings: Settings,
    pub metrics: Metrics,
    pub resting: Resting,
    pub kind: PhantomData<K>,
}

pub enum Sight {
    /// A glance showed nothing new. The plan only says when to look again.
    AtRest(Plan),
    Whole(Box<Observed>),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Api(#[from] ApiError),
    #[error(transparent)]
    Server(#[from] windlass_tidb_client::Error),
    #[error("{0}")]
    Secret(String),
    #[error("the system gives no random numbers: {0}")]
    Random(getrandom::Error),
}

impl<K: ClusterKind> Controller for Operator<K> {
    const NAME: &'static str = K::NAME;
    /// A cluster whose pass fails is not polled meanwhile, so this bounds how late it sees a failure.
    const MAX_BACKOFF: Duration = Duration::from_secs(10);

    type Subject = Cluster;
    type Observed = Sight;
    type Call = Call;
    type Error = Error;

    async fn observe(&self, cluster: Arc<Object<Cluster>>) -> Result<Sight, Error> {
        let mut observed = self.caches.gather(cluster.clone());
        let access = Access::to(&cluster, &self.connector, &self.reader).await?;
        if let Ok(access) = &access
            && self.resting.needs_only_a_glance(&observed, self.settings.poll_period, Timestamp::now())
        {
            observed.servers = outside(ask_servers(access, &observed, Depth::Glance)).await;
            if let Some(plan) = plan::keep_resting(&observed, &self.settings, Timestamp::now()) {
                return Ok(Sight::AtRest(plan));
            }
            // The glance may have taken a while.
            observed = self.caches.gather(cluster.clone());
        }
        self.metrics.record(&cluster);
        read_fresh(&self.reader, &self.settings, &mut observed).await?;
        match access {
            Ok(access) => observed.servers = outside(ask_servers(&access, &observed, Depth::Whole)).await,
            Err(fault) => observed.servers.silence = fault,
        }
        let mut random = [0; 32];
        getrandom::fill(&mut random).map_err(Error::Random)?;
        observed.random = hex::encode(random);
        Ok(Sight::Whole(observed.into()))
    }

    fn plan(&self, sight: &Sight, now: Timestamp) -> Plan {
        match sight {
            Sight::AtRest(plan) => plan.clone(),
            Sight::Whole(observed) => plan::plan(observed, &self.settings, now),
        }
    }

    async fn forecast(&self, cluster: Arc<Object<Cluster>>, _: &Sketch) -> anyhow::Result<Forecast> {
        let mut observed = self.caches.gather(cluster);
        read_fresh(&self.reader, &self.settings, &mut observed).await?;
        // Nothing that is made of these digits is stored.
        observed.random = "0".repeat(64);
        Ok(plan::forecast(&observed, &self.settings, Timestamp::now()))
    }

    fn planned(&self, sight: &Sight, plan: &Plan) {
        if let Sight::Whole(observed) = sight {
            self.resting.note(observed, plan);
        }
    }

    async fn call(&self, call: &Call) -> Result<(), Error> {
        let Some(cluster) = self.caches.clusters.get(&call.cluster) else { return Ok(()) };
        let outcome = self.make(&cluster, call).await;
        outcome.inspect_err(|_| self.metrics.count_error(&call.cluster, call.component))
    }

    fn write_failed(&self, cluster: &Key, _verb: &str, target: &ObjectRef, _: &ApiError) {
        self.metrics.count_error_on(cluster, &target.key.name);
    }

    fn forget(&self, cluster: &Key) {
        self.metrics.forget(cluster);
        self.resting.forget(cluster);
    }
}

impl<K> Operator<K> {
    async fn make(&self, cluster: &Object<Cluster>, call: &Call) -> Result<(), Error> {
        let access = Access::to(cluster, &self.connector, &self.reader).await?.map_err(Error::Secret)?;
        let password = if call.action == Action::SetRootPassword {
            self.root_password(cluster).await?
        } else {
            Vec::new()
        };
        Ok(outside(call.make(&access, &password)).await?)
    }

    async fn root_password(&self, cluster: &Object<Cluster>) -> Result<Vec<u8>, Error> {
        let key =
            Key::namespaced(cluster.namespace().unwrap_or_default(), &plan::password_secret(cluster.name()));
        let secret = self.reader.get::<Secret>(&key).await?;
        let password =
            secret.as_ref().and_then(|secret| secret.get("root")).filter(|password| !password.is_empty());
        password
            .map(Into::into)
            .ok_or_else(|| Error::Secret(format!("Secret {} has no password under the key root", key.name)))
    }
}
