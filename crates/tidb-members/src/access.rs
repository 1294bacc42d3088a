//! How one cluster's servers are reached.

use windlass_runtime::{ApiError, Key, Reader};
use windlass_tidb_client::{Connector, Http};
use windlass_tidb_manager::reach;

use crate::view::Cluster;

pub struct Access {
    pub cluster: Http,
    /// Set where TiProxy serves its API with the certificate that is meant for SQL clients.
    unverified_proxy: Option<Http>,
}

impl Access {
    /// The inner error says what is wrong with the client Secret.
    pub async fn to(
        cluster: &Cluster,
        connector: &Connector,
        reader: &Reader,
    ) -> Result<Result<Self, String>, ApiError> {
        let names = cluster.names();
        let sql_tls =
            cluster.spec.tidb.as_ref().and_then(|tidb| tidb.tls_client.as_ref()?.enabled) == Some(true);
        let is_legacy =
            cluster.spec.tiproxy.as_ref().is_some_and(|proxy| proxy.cert_layout.as_deref() != Some("v1"));
        let unverified_proxy = (is_legacy && (sql_tls || names.has_tls())).then(|| connector.unverified());
        let secret = names.has_tls().then(|| Key::namespaced(names.namespace(), &names.client_secret()));
        Ok(reach(connector, reader, secret).await?.map(|cluster| Self { cluster, unverified_proxy }))
    }

    pub fn proxy_api(&self, url: &str) -> (&Http, String) {
        match &self.unverified_proxy {
            Some(http) => (http, url.replacen("http://", "https://", 1)),
            None => (&self.cluster, url.into()),
        }
    }
}
