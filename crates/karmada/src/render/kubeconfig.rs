//! The kubeconfig that the administrator and every component get.

use k8s_openapi::ByteString;
use serde_json::json;
use windlass_runtime::certificates::{Certificate, Identity};

pub fn kubeconfig(server: &str, authority: &Certificate, client: &Identity) -> Vec<u8> {
    let encoded = |pem: &[u8]| json!(ByteString(pem.into()));
    let (server, authority) = (json!(server), encoded(authority.pem()));
    let (certificate, key) = (encoded(client.certificate.pem()), encoded(client.key.pem()));
    // YAML as kubectl lays it out, for the scripts that pick lines from it. Each value is a JSON string.
    let text = format!(
        "apiVersion: v1
kind: Config
current-context: karmada-admin@karmada-apiserver
contexts:
- name: karmada-admin@karmada-apiserver
  context:
    cluster: karmada-apiserver
    user: karmada-admin
clusters:
- name: karmada-apiserver
  cluster:
    server: {server}
    certificate-authority-data: {authority}
users:
- name: karmada-admin
  user:
    client-certificate-data: {certificate}
    client-key-data: {key}
"
    );
    // Base64, and a URL whose host a certificate can name, are plain scalars.
    text.replace('"', "").into_bytes()
}
