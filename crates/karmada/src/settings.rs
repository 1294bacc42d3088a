//! The administrator's choices.

use std::path::PathBuf;

use url::Url;
use windlass_runtime::{certificates::Algorithm, http_url};

#[derive(Clone, Debug, clap::Args)]
pub struct Settings {
    /// Namespaces whose Secrets any resource may name, or `*`. By default each may name only its own
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    pub allow_secrets_from: Vec<String>,
    /// A folder of RELEASE.tar.gz files, used in place of a download when a resource gives no URL
    #[arg(long, value_name = "FOLDER")]
    pub crd_tarballs: Option<PathBuf>,
    /// Where RELEASE/crds.tar.gz is downloaded from when a resource gives no URL
    #[arg(long, default_value = "https://github.com/karmada-io/karmada/releases/download", value_parser = http_url, value_name = "URL")]
    pub karmada_releases_url: Url,
    /// The kind of new keys
    #[arg(long, default_value = "rsa-3072", value_name = "KIND")]
    pub key_algorithm: Algorithm,
    /// Reach the control planes' APIs through this HTTP proxy, as when running outside Kubernetes
    #[arg(long, value_parser = http_url, value_name = "URL")]
    pub cluster_proxy: Option<Url>,
}

impl Settings {
    pub fn shares_secrets_of(&self, namespace: &str) -> bool {
        self.allow_secrets_from.iter().any(|allowed| allowed == "*" || allowed == namespace)
    }
}
