//! Packs tarballs.

use std::{io::Write, sync::Arc};

use flate2::{Compression, write::GzEncoder};
use tar::{Builder, EntryType, Header};
use windlass_karmada::tarball::{Bundle, Tarball};

pub const BINDINGS: &str = "resourcebindings.work.karmada.io";
pub const WORKS: &str = "works.work.karmada.io";

pub const PATCH: &str = "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: resourcebindings.work.karmada.io}
spec:
  conversion:
    webhook:
      clientConfig: {url: 'https://{{name}}.{{namespace}}.svc:443/convert', caBundle: '{{caBundle}}'}
";

pub fn crd(name: &str, version: &str) -> String {
    format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {name}
spec:
  versions:
  - name: {version}
"
    )
}

pub struct Archive(Builder<Vec<u8>>);

impl Archive {
    pub fn empty() -> Self {
        Self(Builder::new(Vec::new()))
    }

    /// Two CRDs that serve `version`, one of them with a patch.
    pub fn release(version: &str) -> Self {
        Self::empty()
            .file("crds/bases/work/bindings.yaml", crd(BINDINGS, version))
            .file("crds/bases/work/works.yaml", crd(WORKS, version))
            .file("crds/patches/conversion.yaml", PATCH)
    }

    pub fn file(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.entry(EntryType::Regular, path, content.as_ref())
    }

    /// The path is stored as it is given, which the builder's own methods refuse for some.
    pub fn entry(mut self, kind: EntryType, path: &str, content: &[u8]) -> Self {
        let mut header = Header::new_gnu();
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_entry_type(kind);
        header.set_size(content.len() as u64);
        header.set_cksum();
        self.0.append(&header, content).unwrap();
        self
    }

    pub fn tar(self) -> Vec<u8> {
        self.0.into_inner().unwrap()
    }

    pub fn pack(self) -> Vec<u8> {
        gzip(&self.tar())
    }

    pub fn downloaded(self) -> Tarball {
        Tarball::Ready(Arc::new(Bundle::unpack(&self.pack()).unwrap()))
    }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
