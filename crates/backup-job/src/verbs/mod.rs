//! What each kind of Job does, from reading its resource to storing its last stage.

pub mod clean;
pub mod compact;
pub mod export;
pub mod import;
pub mod log;
mod ownership;
pub mod restore;
pub mod snapshot;

use windlass_api::tidb::{JobSettings, TidbAccess, TransferSettings};
use windlass_backup_protocol::{
    Stages,
    pod::{CLUSTER_TLS, SQL_TLS},
};

use crate::{
    br::Br,
    cli::Connections,
    database::Database,
    error::{Reason, Result},
    gc,
    pod::Pod,
    stages::Staged,
    subject::{Kind, Subject},
};

pub struct Job<'a, K> {
    pub pod: &'a Pod,
    pub subject: Subject<K>,
    pub connections: Connections,
}

impl<K: Kind> Job<'_, K> {
    fn br<'a>(&'a self, settings: &'a JobSettings, transfer: &'a TransferSettings) -> Result<Br<'a>> {
        let tls = self.connections.cluster_tls.then(|| self.pod.tls(CLUSTER_TLS, true));
        Br::new(settings, transfer, &self.subject.namespace, tls)
    }

    async fn database(&self, access: Option<&TidbAccess>) -> Result<Option<Database>> {
        let Some(access) = access else { return Ok(None) };
        let tls =
            self.connections.client_tls.then(|| self.pod.tls(SQL_TLS, !self.connections.skip_client_ca));
        Database::new(self.pod, access, tls).await.map(Some)
    }

    async fn required_database(&self, field: &str, access: Option<&TidbAccess>) -> Result<Database> {
        self.database(access).await?.ok_or_else(|| Reason::InvalidSpec.because(format!("{field} is needed")))
    }

    async fn with_gc_raised<T>(
        &self,
        database: Option<&Database>,
        transfer: &TransferSettings,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        gc::raised_during(self.pod, &self.subject, database, transfer.tikv_gc_life_time.as_deref(), work)
            .await
    }

    pub async fn put_back_gc(&self, access: impl Fn(&K) -> Option<&TidbAccess>) -> Result<()> {
        let resource = self.subject.read().await?;
        gc::put_back(&self.subject, &self.required_database("from or to", access(&resource)).await?).await
    }
}

impl<K: Staged> Job<'_, K> {
    /// `None` if it has ended or is being deleted, and so must not begin.
    async fn unfinished(&self) -> Result<Option<K>> {
        let mut resource = self.pod.unless_stopped(self.subject.read()).await?;
        let is_over = resource.stages().outcome().is_some() || resource.meta().deletion_timestamp.is_some();
        if is_over {
            tracing::info!("there is nothing to do: {} has ended, or is being deleted", self.subject.name);
        }
        Ok((!is_over).then_some(resource))
    }
}
