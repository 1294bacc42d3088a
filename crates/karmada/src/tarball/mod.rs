//! The archive of Karmada's CRDs: where it comes from, and what is in it.

mod bundle;
mod fetch;

use std::{fmt, path::PathBuf, sync::Arc};

pub use bundle::{Bundle, BundleError, Conversion};
pub(crate) use fetch::{Occasion, attempt};
use url::Url;
use windlass_runtime::{Digest, http_url};

use crate::{Settings, component::Component, spec::Instance, version::release_of};

#[derive(Clone)]
pub enum Tarball {
    Pending,
    Failed(String),
    Ready(Arc<Bundle>),
}

/// Which tarball an instance needs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    release: String,
    url: Url,
    pub is_given: bool,
    proxy: Option<Url>,
    /// Used in place of the URL, if it exists.
    file: Option<PathBuf>,
}

impl Source {
    pub fn of(instance: &Instance, settings: &Settings) -> Self {
        let release = release_of(instance.tag(Component::ControllerManager));
        let http = instance.spec.crd_tarball.as_ref().and_then(|tarball| tarball.http_source.as_ref());
        let given = http.and_then(|http| http_url(&http.url).ok());
        let mut default = settings.karmada_releases_url.clone();
        default.set_path(&format!("{}/{release}/crds.tar.gz", default.path().trim_end_matches('/')));
        let folder = settings.crd_tarballs.as_ref().filter(|_| given.is_none());
        Self {
            file: folder.map(|folder| folder.join(format!("{release}.tar.gz"))),
            proxy: http.and_then(|http| http_url(&http.proxy.as_ref()?.proxy_url).ok()),
            is_given: given.is_some(),
            url: given.unwrap_or(default),
            release,
        }
    }

    /// What the resource asks for, wherever the administrator has it fetched from.
    pub fn digest(&self) -> Digest {
        Digest::of(&(&self.release, self.is_given.then(|| self.url.as_str())))
    }
}

/// The URL without its credentials and its query, which may be a signature.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }
}
