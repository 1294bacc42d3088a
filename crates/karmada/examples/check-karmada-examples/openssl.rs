//! A PKI of upstream's shape, made and checked by a program that shares no code with ours.

use std::{fs, process::Command};

use anyhow::{Context, Result, ensure};
use k8s_openapi::ByteString;
use serde_json::{Value, json};
use tempfile::TempDir;

const ADMIN: &str = "/O=system:masters/CN=system:admin";
const AUTHORITIES: [(&str, &str); 3] =
    [("ca", "/CN=karmada"), ("front-proxy-ca", "/CN=front-proxy-ca"), ("etcd-ca", "/CN=karmada-etcd-ca")];
/// Each with its issuer, subject and usage.
pub const LEAVES: [[&str; 4]; 6] = [
    ["karmada", "ca", ADMIN, "serverAuth,clientAuth"],
    ["apiserver", "ca", "/CN=karmada-apiserver", "serverAuth"],
    ["admin", "ca", ADMIN, "clientAuth"],
    ["front-proxy-client", "front-proxy-ca", "/CN=front-proxy-client", "clientAuth"],
    ["etcd-server", "etcd-ca", "/CN=karmada-etcd-server", "serverAuth,clientAuth"],
    ["etcd-client", "etcd-ca", "/CN=karmada-etcd-client", "serverAuth,clientAuth"],
];

pub struct Pki(TempDir);

impl Pki {
    /// For the resource `karmada-system/karmada`, with a NodePort on `node`.
    pub fn generate(node: &str) -> Result<Self> {
        let pki = Self(TempDir::new()?);
        let usage = "-addext keyUsage=critical,digitalSignature,keyEncipherment";
        for (pair, subject) in AUTHORITIES {
            let constraints = "-addext basicConstraints=critical,CA:TRUE";
            pki.issue(pair, &format!("-subj {subject} -days 3650 {constraints} {usage},keyCertSign"))?;
        }
        for [pair, issuer, subject, purposes] in LEAVES {
            let names = match (issuer, pair) {
                ("ca", _) => format!(
                    "-addext subjectAltName=DNS:localhost,IP:127.0.0.1,IP:{node},\
                     DNS:kubernetes,DNS:kubernetes.default,DNS:kubernetes.default.svc,\
                     DNS:*.karmada-system.svc,DNS:*.karmada-system.svc.cluster.local"
                ),
                (_, "etcd-server") => "-addext subjectAltName=DNS:localhost,IP:127.0.0.1,\
                     DNS:karmada-etcd-client.karmada-system.svc.cluster.local,\
                     DNS:*.karmada-etcd.karmada-system.svc.cluster.local"
                    .into(),
                _ => String::new(),
            };
            let signer = format!("-CA {issuer}.crt -CAkey {issuer}.key");
            pki.issue(
                pair,
                &format!(
                    "-subj {subject} -days 365 {signer} {usage} -addext extendedKeyUsage={purposes} {names}"
                ),
            )?;
        }
        Ok(pki)
    }

    fn issue(&self, pair: &str, arguments: &str) -> Result<()> {
        self.run(&format!("genrsa -traditional -out {pair}.key 3072"))?;
        self.run(&format!("req -x509 -config /dev/null -key {pair}.key -out {pair}.crt {arguments}"))
    }

    /// In base64.
    pub fn file(&self, name: &str) -> Result<Value> {
        Ok(json!(ByteString(
            fs::read(self.0.path().join(name)).with_context(|| format!("there is no {name}"))?
        )))
    }

    pub fn kubeconfig(&self, server: &str) -> Result<Value> {
        let (cluster, user) = ("karmada-apiserver", "karmada-admin");
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": format!("{user}@{cluster}"),
            "contexts": [{"name": format!("{user}@{cluster}"), "context": {"cluster": cluster, "user": user}}],
            "clusters": [{"name": cluster, "cluster": {"server": server, "certificate-authority-data": self.file("ca.crt")?}}],
            "users": [{
                "name": user,
                "user": {"client-certificate-data": self.file("admin.crt")?, "client-key-data": self.file("admin.key")?},
            }],
        });
        Ok(json!(ByteString(serde_saphyr::to_string(&config)?.into())))
    }

    /// That `leaf` is good for `purposes` under the CA `issuer`, at that Unix time.
    pub fn verify(&self, leaf: &[u8], issuer: &str, purposes: &str, time: i64) -> Result<()> {
        fs::write(self.0.path().join("leaf.crt"), leaf)?;
        purposes.split(',').try_for_each(|purpose| {
            let purpose = purpose.trim_end_matches("Auth");
            self.run(&format!("verify -trusted {issuer}.crt -purpose ssl{purpose} -attime {time} leaf.crt"))
        })
    }

    fn run(&self, arguments: &str) -> Result<()> {
        let output = Command::new("openssl").args(arguments.split_whitespace()).current_dir(&self.0).output();
        let output = output.context("cannot run openssl")?;
        ensure!(output.status.success(), "openssl {arguments}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }
}
