//! A kubeconfig that someone else wrote. Only what is inline in it is used, so it can neither run a command nor
//! read a file of ours.

use std::{fmt, time::Duration};

use k8s_openapi::ByteString;
use kube::config::AuthInfo;
use rustls::pki_types::{CertificateDer, pem::PemObject};
use serde::Deserialize;
use serde_json::{Map, Value};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const REFUSED: [&str; 6] =
    ["exec", "auth-provider", "tokenFile", "client-certificate", "client-key", "certificate-authority"];
const CREDENTIALS: [&str; 9] = [
    "client-certificate-data",
    "client-key-data",
    "token",
    "username",
    "password",
    "as",
    "as-uid",
    "as-groups",
    "as-user-extra",
];

/// None of these quotes a credential.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum AccessError {
    #[error("it is not a kubeconfig{}", .line.map(|line| format!(": see line {line}")).unwrap_or_default())]
    Syntax { line: Option<u64> },
    #[error("it has no {0} named {1:?}")]
    Missing(&'static str, String),
    #[error("it uses `{0}`, but may only have credentials and certificates inline")]
    Refused(&'static str),
    #[error("its {0} is not valid")]
    Invalid(&'static str),
}

/// How to reach a cluster, and as whom.
#[derive(Clone, PartialEq)]
pub struct Access {
    pub server: String,
    pub proxy: Option<String>,
    cluster: Fields,
    user: Fields,
}

type Fields = Map<String, Value>;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Kubeconfig {
    current_context: Option<String>,
    contexts: Option<Vec<Entry>>,
    clusters: Option<Vec<Entry>>,
    users: Option<Vec<Entry>>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    #[serde(alias = "context", alias = "cluster", alias = "user")]
    fields: Option<Fields>,
}

impl Access {
    /// Takes the current context, or the only one.
    pub fn from_kubeconfig(text: &[u8]) -> Result<Self, AccessError> {
        let file: Kubeconfig = serde_saphyr::from_slice(text)
            .map_err(|error| AccessError::Syntax { line: error.location().map(|place| place.line()) })?;
        let current = match (file.current_context.filter(|name| !name.is_empty()), file.contexts.as_deref()) {
            (Some(name), _) => name,
            (None, Some([only])) => only.name.clone(),
            (None, _) => return Err(AccessError::Invalid("current-context")),
        };
        let context = find(file.contexts, "context", &current)?;
        let cluster = find(file.clusters, "cluster", text_of(&context, "cluster").unwrap_or_default())?;
        let user = text_of(&context, "user").map(|name| find(file.users, "user", name));
        let mut user = user.transpose()?.unwrap_or_default();
        let is_set = |field: &Value| !field.is_null() && field != "";
        if let Some(key) =
            REFUSED.iter().find(|key| [&cluster, &user].iter().any(|all| all.get(**key).is_some_and(is_set)))
        {
            return Err(AccessError::Refused(key));
        }
        user.retain(|key, field| CREDENTIALS.contains(&key.as_str()) && is_set(field));
        let server = text_of(&cluster, "server").ok_or(AccessError::Invalid("server"))?.into();
        Ok(Self { server, proxy: text_of(&cluster, "proxy-url").map(Into::into), cluster, user })
    }

    /// The CA's PEM.
    pub fn authority(&self) -> Option<Vec<u8>> {
        bytes_of(&self.cluster, "certificate-authority-data")
    }

    /// Whether only a server under its own CA is accepted.
    pub fn pins_its_server(&self) -> bool {
        self.authority().is_some() && !self.is_insecure()
    }

    fn is_insecure(&self) -> bool {
        self.cluster.get("insecure-skip-tls-verify") == Some(&Value::Bool(true))
    }

    /// The client certificate's PEM, and its key's.
    pub fn client(&self) -> Option<(Vec<u8>, Vec<u8>)> {
        bytes_of(&self.user, "client-certificate-data").zip(bytes_of(&self.user, "client-key-data"))
    }

    pub(crate) fn to_config(&self) -> Result<kube::Config, AccessError> {
        let url = |text: &str, field| {
            let is_http = |url: &http::Uri| matches!(url.scheme_str(), Some("http" | "https"));
            text.parse().ok().filter(is_http).ok_or(AccessError::Invalid(field))
        };
        let mut config = kube::Config::new(url(&self.server, "server")?);
        config.proxy_url = self.proxy.as_deref().map(|proxy| url(proxy, "proxy-url")).transpose()?;
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        config.tls_server_name = text_of(&self.cluster, "tls-server-name").map(Into::into);
        config.accept_invalid_certs = self.is_insecure();
        if text_of(&self.cluster, "certificate-authority-data").is_some() {
            let pem = self.authority().unwrap_or_default();
            let roots: Vec<_> =
                CertificateDer::pem_slice_iter(&pem).flatten().map(|der| der.to_vec()).collect();
            if roots.is_empty() {
                return Err(AccessError::Invalid("certificate-authority-data"));
            }
            config.root_cert = Some(roots);
        }
        config.auth_info = AuthInfo::deserialize(&self.user).map_err(|_| AccessError::Invalid("user"))?;
        Ok(config)
    }
}

impl fmt::Debug for Access {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Access").field("server", &self.server).finish_non_exhaustive()
    }
}

fn find(entries: Option<Vec<Entry>>, what: &'static str, name: &str) -> Result<Fields, AccessError> {
    let entry = entries.into_iter().flatten().find(|entry| entry.name == name);
    Ok(entry.ok_or_else(|| AccessError::Missing(what, name.into()))?.fields.unwrap_or_default())
}

fn text_of<'a>(fields: &'a Fields, key: &str) -> Option<&'a str> {
    fields.get(key)?.as_str().filter(|text| !text.is_empty())
}

fn bytes_of(fields: &Fields, key: &str) -> Option<Vec<u8>> {
    let unwrapped: String = text_of(fields, key)?.split_whitespace().collect();
    Some(ByteString::deserialize(Value::String(unwrapped)).ok()?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cluster: &str, user: &str) -> Result<Access, AccessError> {
        let text = format!(
            "current-context: b
contexts: [{{name: a, context: {{cluster: c, user: other}}}}, {{name: b, context: {{cluster: c, user: u}}}}]
clusters: [{{name: c, cluster: {{server: 'https://host:6443', {cluster}}}}}]
users: [{{name: other, user: {{exec: {{command: unused}}}}}}, {{name: u, user: {{{user}}}}}]"
        );
        Access::from_kubeconfig(text.as_bytes())
    }

    #[test]
    fn nothing_that_runs_a_command_or_reads_a_file_is_accepted() {
        for (cluster, user, field) in [
            ("", "exec: {command: id}", "exec"),
            ("", "auth-provider: {name: gcp, config: {cmd-path: id}}", "auth-provider"),
            ("", "token: t, tokenFile: /token", "tokenFile"),
            ("", "client-certificate: /a", "client-certificate"),
            ("", "client-key: /a", "client-key"),
            ("certificate-authority: /a", "token: t", "certificate-authority"),
        ] {
            assert_eq!(read(cluster, user), Err(AccessError::Refused(field)));
        }
    }

    #[test]
    fn only_the_current_context_counts_and_only_its_inline_fields() {
        let access = read("tls-server-name: api", "token: t, exec: null, client-key: '', token-file: /a");
        let config = access.unwrap().to_config().unwrap();

        assert_eq!(serde_json::json!(config.auth_info), serde_json::json!({"token": "t"}));
        assert_eq!(config.cluster_url, "https://host:6443/");
        assert_eq!(config.tls_server_name.as_deref(), Some("api"));
    }

    #[test]
    fn an_error_quotes_no_credential() {
        let syntax = Access::from_kubeconfig(b"current-context: a\nusers: hunter2").unwrap_err();

        assert_eq!(syntax.to_string(), "it is not a kubeconfig: see line 2");
        assert_eq!(
            read("", "token: [hunter2]").unwrap().to_config().unwrap_err(),
            AccessError::Invalid("user")
        );
    }

    #[test]
    fn a_damaged_authority_does_not_fall_back_on_the_systems() {
        let config = read("certificate-authority-data: '!'", "").unwrap().to_config();

        assert_eq!(config.unwrap_err(), AccessError::Invalid("certificate-authority-data"));
    }
}
