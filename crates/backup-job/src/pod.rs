//! What the program finds around itself: its variables, its folders, its secrets and the order to stop.

use std::{
    collections::BTreeMap,
    io::Write,
    path::{Path, PathBuf},
};

use jiff::tz::TimeZone;
use tempfile::NamedTempFile;
use tokio_util::sync::CancellationToken;
use windlass_backup_protocol::{Tso, pod};

use crate::{
    error::{Error, Reason, Result, on_volume},
    secrets::Secrets,
};

const GCS_KEY: &str = "GCS_SERVICE_ACCOUNT_JSON_KEY";
const GCS_KEY_FILE: &str = "GOOGLE_APPLICATION_CREDENTIALS";
const STORAGE_KEYS: [&str; 6] = [
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AZURE_STORAGE_KEY",
    "AZURE_CLIENT_SECRET",
    GCS_KEY,
];
const STORAGE_NAMES: [&str; 3] = ["AZURE_STORAGE_ACCOUNT", "AZURE_CLIENT_ID", "AZURE_TENANT_ID"];

pub struct Pod {
    variables: BTreeMap<String, String>,
    pub secrets: Secrets,
    pub stop: CancellationToken,
    pub zone: TimeZone,
    _gcs_key: Option<NamedTempFile>,
}

/// The files of a TLS Secret.
pub struct TlsFiles {
    pub ca: Option<PathBuf>,
    pub cert: PathBuf,
    pub key: PathBuf,
}

impl TlsFiles {
    /// All the tools spell them alike.
    pub fn flags(&self) -> Vec<String> {
        let files = [("ca", self.ca.as_ref()), ("cert", Some(&self.cert)), ("key", Some(&self.key))];
        files.into_iter().filter_map(|(flag, file)| Some(format!("--{flag}={}", file?.display()))).collect()
    }
}

impl Pod {
    pub fn new(mut variables: BTreeMap<String, String>, zone: TimeZone) -> Result<Self> {
        // A Secret made from a file, or with `echo | base64`, ends in a newline that is no part of the key.
        for name in STORAGE_KEYS.into_iter().chain(STORAGE_NAMES) {
            if let Some(value) = variables.get_mut(name) {
                *value = value.trim_start_matches('\u{feff}').trim().into();
            }
        }
        let secrets = Secrets::default();
        let hidden = STORAGE_KEYS.into_iter().chain([pod::PASSWORD, pod::ENCRYPTED_PASSWORD]);
        hidden.filter_map(|name| variables.get(name)).for_each(|value| secrets.add(value));

        let mut this = Self { variables, secrets, stop: CancellationToken::new(), zone, _gcs_key: None };
        this._gcs_key = this.variable(GCS_KEY).map(|key| this.private_file(key)).transpose()?;
        // Upstream's image also looks for a key that is mounted under this name.
        let mounted = Some(this.scratch().join("google-credentials.json")).filter(|file| file.is_file());
        if let Some(file) = this._gcs_key.as_ref().map(|file| file.path().to_owned()).or(mounted) {
            this.variables.insert(GCS_KEY_FILE.into(), file.display().to_string());
        }
        Ok(this)
    }

    /// `None` if it is empty.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// Those that the tools and the storage clients get.
    pub fn variables(&self) -> impl Iterator<Item = (&String, &String)> {
        let withheld = [pod::PASSWORD, pod::ENCRYPTED_PASSWORD, GCS_KEY];
        self.variables.iter().filter(move |(name, value)| !value.is_empty() && !withheld.contains(&&***name))
    }

    pub fn scratch(&self) -> &Path {
        self.variable("TMPDIR").unwrap_or(pod::SCRATCH).as_ref()
    }

    pub fn staging(&self) -> &Path {
        self.variable("WINDLASS_STAGING_DIR").unwrap_or(pod::STAGING).as_ref()
    }

    fn tools(&self) -> &Path {
        self.variable("WINDLASS_TOOLS_DIR").unwrap_or(pod::TOOLS).as_ref()
    }

    pub fn tool(&self, tool: pod::Tool) -> PathBuf {
        self.tools().join(tool.folder()).join(tool.file())
    }

    /// The mounts lie beside the tools, and move with them.
    pub fn tls(&self, mount: &str, has_ca: bool) -> TlsFiles {
        let folder = self.tools().join(Path::new(mount).file_name().unwrap_or_default());
        TlsFiles {
            ca: has_ca.then(|| folder.join("ca.crt")),
            cert: folder.join("tls.crt"),
            key: folder.join("tls.key"),
        }
    }

    /// Only its owner can read it, and it goes when it is dropped.
    pub fn private_file(&self, content: &str) -> Result<NamedTempFile> {
        let mut file = NamedTempFile::new_in(self.scratch()).map_err(on_volume(self.scratch()))?;
        file.write_all(content.as_bytes()).map_err(on_volume(self.scratch()))?;
        Ok(file)
    }

    /// The tools get numbers, as they do not read dates alike.
    pub fn time(&self, field: &str, text: &str) -> Result<Option<Tso>> {
        Tso::parse(text, &self.zone).map_err(|fault| Reason::InvalidSpec.because(format!("{field}: {fault}")))
    }

    /// For work that leaves nothing to tidy when it is dropped.
    pub async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.stop.run_until_cancelled(work).await.unwrap_or(Err(Error::Stopped))
    }
}
