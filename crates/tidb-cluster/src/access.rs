//! How one cluster's servers are reached.

use windlass_api::tidb::TidbCluster;
use windlass_runtime::{ApiError, Key, Reader};
use windlass_tidb_children::Names;
use windlass_tidb_client::{Connector, Http, Identity};

use crate::view::Secret;

pub struct Access {
    pub cluster: Http,
    /// Set where TiProxy serves its API with the certificate that is meant for SQL clients.
    unverified_proxy: Option<Http>,
}

impl Access {
    /// The client Secret is read each time, so a renewed certificate is used at once and none is kept.
    /// The inner error says what is wrong with it.
    pub async fn to(
        cluster: &TidbCluster,
        connector: &Connector,
        reader: &Reader,
    ) -> Result<Result<Self, String>, ApiError> {
        let names = Names::of(cluster);
        let sql_tls =
            cluster.spec.tidb.as_ref().and_then(|tidb| tidb.tls_client.as_ref()?.enabled) == Some(true);
        let is_legacy =
            cluster.spec.tiproxy.as_ref().is_some_and(|proxy| proxy.cert_layout.as_deref() != Some("v1"));
        let unverified_proxy = (is_legacy && (sql_tls || names.has_tls())).then(|| connector.unverified());
        if !names.has_tls() {
            return Ok(Ok(Self { cluster: connector.plain(), unverified_proxy }));
        }
        let name = names.client_secret();
        let secret = reader.get::<Secret>(Key::namespaced(names.namespace(), &name)).await?;
        let http = identity(secret.as_deref())
            .and_then(|identity| connector.with_identity(&identity).map_err(|error| error.to_string()));
        Ok(http
            .map(|cluster| Self { cluster, unverified_proxy })
            .map_err(|fault| format!("Secret {name} cannot be used: {fault}")))
    }

    pub fn proxy_api(&self, url: &str) -> (&Http, String) {
        match &self.unverified_proxy {
            Some(http) => (http, url.replacen("http://", "https://", 1)),
            None => (&self.cluster, url.into()),
        }
    }
}

fn identity(secret: Option<&Secret>) -> Result<Identity, String> {
    let secret = secret.ok_or("it does not exist")?;
    let part = |key| secret.get(key).map(<[u8]>::to_vec).ok_or_else(|| format!("it has no {key}"));
    Ok(Identity { ca: part("ca.crt")?, cert: part("tls.crt")?, key: part("tls.key")? })
}
