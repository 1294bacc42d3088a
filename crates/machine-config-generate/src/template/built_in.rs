//! The base config of a host whose installer owns the rest: only the proxy and the trust bundle.

use serde::Deserialize;
use serde_json::Value;
use windlass_api::machine_config::Proxy;
use windlass_runtime::certificates::Certificate;

use super::values::bytes;
use crate::files::Files;

pub const ROLES: [&str; 2] = ["master", "worker"];
const PROXY_FILE: &str = "/etc/windlass/proxy.env";
const CLIENTS: [&str; 3] = ["containerd.service", "crio.service", "kubelet.service"];
/// For Debian's family, and for Fedora's.
const ANCHORS: [&str; 2] = [
    "/usr/local/share/ca-certificates/windlass-trust-bundle.crt",
    "/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt",
];
/// A host has one of the two programs. Stopping runs it too, and so forgets a bundle that has been taken away.
const TRUST_UNIT: &str = "\
[Unit]
Description=Rebuild the trust store from its anchors
Before=containerd.service crio.service kubelet.service

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=-update-ca-certificates
ExecStart=-update-ca-trust
ExecStop=-update-ca-certificates --fresh
ExecStop=-update-ca-trust

[Install]
WantedBy=multi-user.target
";

pub fn name(role: &str) -> String {
    format!("01-{role}-proxy-and-trust")
}

pub fn files(spec: &Value) -> Result<Files, String> {
    let mut files = Files::default();
    let proxy =
        Option::<Proxy>::deserialize(&spec["proxy"]).map_err(|_| "spec.proxy: its fields must be text")?;
    let environment = environment(&proxy.unwrap_or_default())?;
    if !environment.is_empty() {
        // A proxy's URL may hold a password.
        files.file(PROXY_FILE, 0o600, environment);
        let text = format!("[Service]\nEnvironmentFile={PROXY_FILE}\n");
        CLIENTS.iter().for_each(|unit| files.drop_in(unit, "10-windlass-proxy.conf", &text));
    }
    let bundle = bytes(&spec["additionalTrustBundle"]);
    if !bundle.trim_ascii().is_empty() {
        let certificates = Certificate::all(&bundle);
        if certificates.is_empty()
            || certificates.len() != String::from_utf8_lossy(&bundle).matches("-----BEGIN").count()
        {
            return Err(
                "spec.additionalTrustBundle: must be the base64 of certificates in PEM, and of nothing else"
                    .into(),
            );
        }
        let pem = Vec::from_iter(certificates.iter().map(Certificate::pem)).concat();
        ANCHORS.iter().for_each(|path| files.file(path, 0o644, &pem));
        files.service("windlass-trust-bundle.service", TRUST_UNIT);
    }
    Ok(files)
}

fn environment(proxy: &Proxy) -> Result<String, String> {
    let mut text = String::new();
    for (field, variable, value) in [
        ("httpProxy", "HTTP_PROXY", &proxy.http_proxy),
        ("httpsProxy", "HTTPS_PROXY", &proxy.https_proxy),
        ("noProxy", "NO_PROXY", &proxy.no_proxy),
    ] {
        let value = value.trim();
        if value.contains(char::is_control) {
            return Err(format!("spec.proxy.{field}: must be on one line"));
        }
        if !value.is_empty() {
            let escaped = ['\\', '"', '$', '`']
                .iter()
                .fold(value.to_owned(), |text, c| text.replace(*c, &format!("\\{c}")));
            text += &format!("{variable}=\"{escaped}\"\n");
        }
    }
    Ok(text)
}
