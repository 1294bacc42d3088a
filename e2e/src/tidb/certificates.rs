//! A certificate authority for one cluster, made with OpenSSL.

use std::{fs, path::Path};

use serde_json::{Value, json};
use tokio_rustls::TlsAcceptor;
use windlass_cluster::{Programs, process::Run};

use super::Address;
use crate::tls;

/// Writes ca, client and server, each as a .crt and a .key. `names` are the server's, as in `DNS:db,IP:127.0.0.1`.
pub fn write_certificates(folder: &Path, names: &str) -> anyhow::Result<()> {
    let programs = Programs::fetch()?;
    let make = |name: &str, more: &str| {
        let arguments = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN={name} -keyout {name}.key -out {name}.crt {more}"
        );
        programs.command("openssl").current_dir(folder).args(arguments.split_whitespace()).read()
    };
    let leaf = "-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE";
    make("ca", "")?;
    make("client", leaf)?;
    make("server", &format!("{leaf} -addext subjectAltName={names}")).map(drop)
}

/// Returns the servers' side, which demands a client certificate, and the data of a Secret that holds one.
pub(super) fn issue(cluster: &Address) -> anyhow::Result<(TlsAcceptor, Value)> {
    let folder = tempfile::tempdir()?;
    write_certificates(folder.path(), &names(cluster).join(","))?;
    let read = |file: &str| fs::read_to_string(folder.path().join(file));
    let servers = tls::acceptor(&read("server.crt")?, &read("server.key")?, Some(&read("ca.crt")?))?;
    let client =
        json!({"ca.crt": read("ca.crt")?, "tls.crt": read("client.crt")?, "tls.key": read("client.key")?});
    Ok((servers, client))
}

fn names(Address { namespace, name }: &Address) -> Vec<String> {
    let members = ["pd", "tikv", "tidb", "dm-master", "dm-worker"]
        .map(|component| format!("*.{name}-{component}-peer"));
    let hosts = members.into_iter().chain([format!("{name}-pd"), format!("{name}-dm-master")]);
    hosts.flat_map(|host| ["", ".svc"].map(|suffix| format!("DNS:{host}.{namespace}{suffix}"))).collect()
}
