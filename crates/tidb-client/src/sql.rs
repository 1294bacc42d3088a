//! Root's first password, set over SQL.

use std::net::Ipv4Addr;

use mysql_async::prelude::Queryable;
use mysql_async::{Conn, OptsBuilder};
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY as SHA1, digest};
use tokio::net::TcpListener;

use crate::error::excerpt;
use crate::{Cause, Error, Http, Result};

const ACCESS_DENIED: [u16; 2] = [1045, 1698];

/// What a server stores for `mysql_native_password`.
pub fn password_hash(password: &[u8]) -> String {
    match password {
        [] => String::new(),
        _ => format!("*{}", hex::encode_upper(digest(&SHA1, digest(&SHA1, password).as_ref()))),
    }
}

/// Logs in as root without a password and sets one. A root that has one already is left alone, which counts as done.
///
/// The connection has no TLS. Only the hash that the server stores is sent, so the password is in no statement, log or error.
pub async fn set_root_password(http: &Http, host: &str, port: u16, password: &[u8]) -> Result<()> {
    let hash = password_hash(password);
    let statement = format!("ALTER USER 'root'@'%' IDENTIFIED WITH mysql_native_password AS '{hash}'");
    let session = async {
        if !http.has_proxy() {
            return run_as_root(host, port, &statement).await;
        }
        // The MySQL client can only dial, so it is given a port on loopback that leads into the proxy's tunnel.
        let mut tunnel = http.reach(&format!("{host}:{port}")).await?;
        let entrance = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(Cause::broken)?;
        let local_port = entrance.local_addr().map_err(Cause::broken)?.port();
        let relay =
            async move { tokio::io::copy_bidirectional(&mut entrance.accept().await?.0, &mut tunnel).await };
        let mut relaying = tokio::task::JoinSet::new();
        relaying.spawn(relay);
        run_as_root("127.0.0.1", local_port, &statement).await
    };
    let outcome = tokio::time::timeout(http.timeout, Box::pin(session))
        .await
        .unwrap_or(Err(Cause::Timeout(http.timeout)));
    outcome.map_err(|cause| Error { request: format!("setting root's password at {host}:{port}"), cause })
}

async fn run_as_root(host: &str, port: u16, statement: &str) -> Result<(), Cause> {
    // With these three given, the client asks the server for no settings of its own.
    let options =
        OptsBuilder::default().prefer_socket(false).max_allowed_packet(Some(1 << 16)).wait_timeout(Some(60));
    let mut connection = match Conn::new(options.ip_or_hostname(host).tcp_port(port).user(Some("root"))).await
    {
        Ok(connection) => connection,
        Err(mysql_async::Error::Server(error)) if ACCESS_DENIED.contains(&error.code) => return Ok(()),
        Err(mysql_async::Error::Server(error)) => {
            return Err(Cause::Declined(excerpt(error.to_string().as_bytes())));
        }
        Err(error) => return Err(Cause::broken(error)),
    };
    let outcome = connection.query_drop(statement).await.map_err(|error| match error {
        // The server's message may quote the statement.
        mysql_async::Error::Server(error) => {
            Cause::Declined(format!("the server refused with SQL error {}", error.code))
        }
        error => Cause::broken(error),
    });
    let _ = connection.disconnect().await;
    outcome
}
