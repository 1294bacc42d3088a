//! Unpacks a tarball in memory. No entry's path ever reaches the file system.

use std::{
    collections::BTreeMap,
    io::{self, Read},
    path::{Component as Step, Path},
};

use flate2::read::MultiGzDecoder;
use k8s_openapi::ByteString;
use serde_json::{Value, json};
use windlass_runtime::{Digest, is_dns_subdomain};

pub const MAX_PACKED: u64 = 16 << 20;
const MAX_UNPACKED: u64 = 64 << 20;
const MAX_ENTRIES: usize = 1000;
/// The API server takes no larger request.
const MAX_FILE: u64 = 3 << 20;

#[derive(Debug, thiserror::Error)]
pub enum BundleError {
    #[error("it is not a gzipped tar archive, or is cut short")]
    Archive(#[from] io::Error),
    #[error("it is over the limit of {0}")]
    TooLarge(&'static str),
    #[error("its entry {0:?} is not a file or folder under crds/")]
    Stray(String),
    #[error("it has nothing under {0}")]
    Lacks(&'static str),
    #[error("its file {0:?} {1}")]
    File(String, String),
}

/// The values of the patches' placeholders.
pub struct Conversion<'a> {
    pub service: &'a str,
    pub namespace: &'a str,
    pub authority: &'a [u8],
}

#[derive(Debug, Default)]
pub struct Bundle {
    crds: BTreeMap<String, Crd>,
}

#[derive(Debug)]
struct Crd {
    json: Box<str>,
    /// YAML with placeholders.
    patches: Vec<String>,
    digest: Digest,
}

impl Bundle {
    pub fn unpack(packed: &[u8]) -> Result<Self, BundleError> {
        let mut archive = tar::Archive::new(MultiGzDecoder::new(packed).take(MAX_UNPACKED + 1));
        let outcome = Self::read(&mut archive);
        let mut rest = archive.into_inner();
        // The checksum comes last.
        let outcome = outcome.and_then(|bundle| Ok(io::copy(&mut rest, &mut io::sink()).map(|_| bundle)?));
        if rest.limit() == 0 { Err(BundleError::TooLarge("64 MiB unpacked")) } else { outcome }
    }

    fn read(archive: &mut tar::Archive<impl Read>) -> Result<Self, BundleError> {
        let (mut bundle, mut patches, mut size) = (Self::default(), BTreeMap::new(), 0);
        for (index, entry) in archive.entries()?.enumerate() {
            let mut entry = entry?;
            let kind = entry.header().entry_type();
            if index >= MAX_ENTRIES {
                return Err(BundleError::TooLarge("1,000 entries"));
            }
            if kind.is_pax_global_extensions() {
                continue;
            }
            let path = entry.path()?.into_owned();
            let name: String = path.to_string_lossy().chars().take(200).collect();
            let steps = steps(&path)
                .filter(|_| kind.is_file() || kind.is_dir())
                .ok_or_else(|| BundleError::Stray(name.clone()))?;
            // macOS adds a `._` twin of each file and folder.
            let is_twin = steps.last().is_some_and(|file| file.starts_with("._"));
            let is_yaml =
                kind.is_file() && !is_twin && path.extension().is_some_and(|it| it == "yaml" || it == "yml");
            let is_patch = match steps[..] {
                ["crds", "bases", _, ..] if is_yaml => false,
                ["crds", "patches", _, ..] if is_yaml => true,
                [] | ["crds", ..] | ["._crds"] => continue,
                _ => return Err(BundleError::Stray(name)),
            };
            if entry.size() > MAX_FILE {
                return Err(BundleError::TooLarge("3 MiB for one file"));
            }
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes)?;
            let text = String::from_utf8(bytes)
                .map_err(|_| BundleError::File(name.clone(), "is not UTF-8".into()))?;
            if is_patch {
                patches.insert(name, text);
                continue;
            }
            size += bundle.add(&text).map_err(|cause| BundleError::File(name, cause))?;
            // Aliases make YAML grow.
            if size as u64 > MAX_UNPACKED {
                return Err(BundleError::TooLarge("64 MiB unpacked"));
            }
        }
        if bundle.crds.is_empty() || patches.is_empty() {
            return Err(BundleError::Lacks(if bundle.crds.is_empty() {
                "crds/bases"
            } else {
                "crds/patches"
            }));
        }
        for (file, text) in patches {
            bundle.attach(text).map_err(|cause| BundleError::File(file, cause))?;
        }
        Ok(bundle)
    }

    /// Returns the size that it takes.
    fn add(&mut self, yaml: &str) -> Result<usize, String> {
        let mut size = 0;
        for document in documents(yaml)? {
            let (name, json) = (name_of(&document)?, document.to_string());
            size += json.len();
            let crd = Crd { digest: Digest::of_bytes(&json), json: json.into(), patches: Vec::new() };
            if self.crds.insert(name.into(), crd).is_some() {
                return Err(format!("defines {name} a second time"));
            }
        }
        Ok(size)
    }

    fn attach(&mut self, template: String) -> Result<(), String> {
        let trial = Conversion { service: "service", namespace: "namespace", authority: b"authority" };
        let [patch] = &documents(&trial.fill(&template))?[..] else { return Err("is not one patch".into()) };
        let name = name_of(patch)?;
        let crd = self
            .crds
            .get_mut(name)
            .ok_or_else(|| format!("patches {name}, which is not under crds/bases"))?;
        crd.digest = crd.digest.and(Digest::of_bytes(&template));
        crd.patches.push(template);
        Ok(())
    }

    /// Each CRD's name, and a digest of what [`render`](Self::render) makes of it.
    pub fn digests(&self, conversion: &Conversion) -> impl Iterator<Item = (&str, Digest)> {
        let values = Digest::of_bytes(conversion.fill("{{name}} {{namespace}} {{caBundle}}"));
        let digest =
            move |crd: &Crd| if crd.patches.is_empty() { crd.digest } else { crd.digest.and(values) };
        self.crds.iter().map(move |(name, crd)| (name.as_str(), digest(crd)))
    }

    /// A CRD with its patches. It has no lists that merge by key, so a strategic merge is a plain one.
    pub fn render(&self, name: &str, conversion: &Conversion) -> Option<Value> {
        let crd = self.crds.get(name)?;
        let mut object = serde_json::from_str(&crd.json).ok()?;
        for template in &crd.patches {
            json_patch::merge(&mut object, documents(&conversion.fill(template)).ok()?.first()?);
        }
        Some(object)
    }
}

impl Conversion<'_> {
    /// The values are DNS labels and base64, which YAML takes as they are.
    fn fill(&self, template: &str) -> String {
        let authority = json!(ByteString(self.authority.into()));
        let named = template.replace("{{name}}", self.service).replace("{{namespace}}", self.namespace);
        named.replace("{{caBundle}}", authority.as_str().unwrap_or_default())
    }
}

/// `None` if it is absolute or climbs.
fn steps(path: &Path) -> Option<Vec<&str>> {
    let steps = path.components().filter(|step| *step != Step::CurDir);
    steps.map(|step| if let Step::Normal(name) = step { name.to_str() } else { None }).collect()
}

fn documents(yaml: &str) -> Result<Vec<Value>, String> {
    let options = serde_saphyr::options! { with_snippet: false, emit_comments: false };
    let all: Vec<Value> = serde_saphyr::from_multiple_with_options(yaml, options)
        .map_err(|error| format!("is not YAML: {error}"))?;
    Ok(all.into_iter().filter(|document| !document.is_null()).collect())
}

fn name_of(document: &Value) -> Result<&str, String> {
    let is_crd =
        document["apiVersion"] == "apiextensions.k8s.io/v1" && document["kind"] == "CustomResourceDefinition";
    let has_annotations_or_none =
        matches!(document["metadata"]["annotations"], Value::Null | Value::Object(_));
    let name = document["metadata"]["name"]
        .as_str()
        .filter(|name| is_crd && has_annotations_or_none && is_dns_subdomain(name));
    name.ok_or_else(|| "holds something other than a CustomResourceDefinition".into())
}
