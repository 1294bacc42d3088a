//! The SQL connection of `from` or `to`.

use std::time::Duration;

use mysql_async::{ClientIdentity, Conn, OptsBuilder, SslOpts, prelude::Queryable};
use tokio::time::{sleep, timeout};
use windlass_api::tidb::TidbAccess;
use windlass_backup_protocol::pod::{ENCRYPTED_PASSWORD, PASSWORD};

use crate::{
    error::{Reason, Result, chain},
    gc::{LifeTime, Setting},
    kms,
    pod::{Pod, TlsFiles},
};

const TIMEOUT: Duration = Duration::from_secs(10);
const TRIES: u32 = 5;
const ACCESS_DENIED: u16 = 1045;
const GC_ROW: &str = "WHERE variable_name = 'tikv_gc_life_time'";

pub struct Database {
    pub host: String,
    pub port: u16,
    pub user: String,
    pub password: String,
    pub tls: Option<TlsFiles>,
}

impl Database {
    pub async fn new(pod: &Pod, access: &TidbAccess, tls: Option<TlsFiles>) -> Result<Self> {
        let password = match pod.variable(ENCRYPTED_PASSWORD) {
            Some(ciphertext) => pod.unless_stopped(kms::decrypt(pod, ciphertext)).await?,
            None => pod.variable(PASSWORD).unwrap_or_default().into(),
        };
        pod.secrets.add(&password);
        let port = access.port.filter(|port| *port != 0).unwrap_or(4000);
        Ok(Self {
            host: access.host.clone(),
            port: port
                .try_into()
                .map_err(|_| Reason::InvalidSpec.because(format!("{port} is not a port")))?,
            user: if access.user.is_empty() { "root".into() } else { access.user.clone() },
            password,
            tls,
        })
    }

    fn options(&self) -> OptsBuilder {
        let tls = self.tls.as_ref().map(|files| {
            let identity = ClientIdentity::new(files.cert.clone().into(), files.key.clone().into());
            SslOpts::default()
                .with_client_identity(Some(identity))
                .with_root_certs(files.ca.iter().map(|ca| ca.clone().into()).collect())
                .with_disable_built_in_roots(files.ca.is_some())
                .with_danger_accept_invalid_certs(files.ca.is_none())
        });
        // With the last three given, the driver asks the server for none of them.
        OptsBuilder::default()
            .ip_or_hostname(&self.host)
            .tcp_port(self.port)
            .user(Some(&self.user))
            .pass(Some(&self.password))
            .ssl_opts(tls)
            .prefer_socket(false)
            .max_allowed_packet(Some(1 << 20))
            .wait_timeout(Some(60))
    }

    /// On a connection of its own, as hours may pass between two statements.
    async fn execute(&self, statement: &str) -> mysql_async::Result<Option<Option<String>>> {
        let mut connection = Conn::new(self.options()).await?;
        let value = connection.query_first(statement).await?;
        _ = connection.disconnect().await;
        Ok(value)
    }

    async fn execute_patiently(&self, statement: &str, refused: Reason) -> Result<Option<String>> {
        let fault = |reason: Reason, why: &str| reason.because(format!("{}:{}: {why}", self.host, self.port));
        let mut tries = 1;
        loop {
            let (error, may_pass) = match timeout(TIMEOUT, self.execute(statement)).await {
                Ok(Ok(value)) => return Ok(value.flatten()),
                Ok(Err(mysql_async::Error::Server(error))) if error.code == ACCESS_DENIED => {
                    let hint =
                        if self.password.ends_with('\n') { "; the password ends in a newline" } else { "" };
                    (fault(Reason::ConnectTidbFailed, &format!("{error}{hint}")), false)
                }
                // From 8000 on are TiDB's own, such as for a write conflict or a region without a leader.
                Ok(Err(mysql_async::Error::Server(error))) => {
                    (fault(refused, &error.to_string()), error.code >= 8000)
                }
                Ok(Err(error)) => (fault(Reason::ConnectTidbFailed, &chain(&error)), true),
                Err(_) => (fault(Reason::ConnectTidbFailed, &format!("no answer in {TIMEOUT:?}")), true),
            };
            if !may_pass || tries == TRIES {
                return Err(error);
            }
            sleep(Duration::from_millis(100) * 2u32.pow(tries)).await;
            tries += 1;
        }
    }
}

impl Setting for Database {
    async fn get(&self) -> Result<LifeTime> {
        let (query, failed) =
            (format!("SELECT variable_value FROM mysql.tidb {GC_ROW}"), Reason::GetTikvGCLifeTimeFailed);
        let value = self.execute_patiently(&query, failed).await?;
        let value = value.ok_or_else(|| failed.because("mysql.tidb has no tikv_gc_life_time"))?;
        LifeTime::parse(&value).map_err(|why| failed.because(format!("tikv_gc_life_time: {why}")))
    }

    async fn set(&self, value: &LifeTime) -> Result<()> {
        let statement = format!("UPDATE mysql.tidb SET variable_value = '{}' {GC_ROW}", value.text());
        self.execute_patiently(&statement, Reason::SetTikvGCLifeTimeFailed).await.map(drop)
    }
}
