//! Where Istio's charts and profiles come from. Nothing that a resource says leads outside those folders.

mod archive;
pub mod helm;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use semver::Version;
use serde_json::Value;
use windlass_runtime::yaml;

use crate::{Problem, RenderSettings, Stage, component::Component, keys, problem::some_of, tree};

/// For charts from a source tree, whose profile names a registry of test builds.
const RELEASE_HUB: &str = "docker.io/istio";

pub fn parse_version(text: &str) -> Result<Version, String> {
    let version = Version::parse(text.trim().trim_start_matches('v')).ok().filter(|it| it.build.is_empty());
    // It becomes a label's value.
    version
        .filter(|_| text.len() <= 63)
        .ok_or_else(|| format!("{text:?} is not a whole version, such as 1.30.3"))
}

pub struct Library {
    settings: RenderSettings,
    /// One at a time, which bounds the room that archives take.
    downloading: tokio::sync::Mutex<()>,
}

/// A folder that holds `charts/` and `profiles/`.
pub struct Release {
    pub manifests: PathBuf,
    pub version: Version,
}

impl Library {
    pub fn new(settings: RenderSettings) -> Self {
        Self { settings, downloading: Default::default() }
    }

    /// The releases in `--charts-dir`. A folder may keep the name that it has in the archive.
    fn local(&self) -> BTreeMap<Version, PathBuf> {
        let entries = self.settings.charts_dir.iter().flat_map(fs::read_dir).flatten().flatten();
        let release = |entry: fs::DirEntry| {
            let manifests = entry.path().join("manifests");
            Some((version_of(&entry.path())?, manifests)).filter(|(_, manifests)| manifests.is_dir())
        };
        entries.filter_map(release).collect()
    }

    /// The version of a new installation that asks for none.
    pub fn default_version(&self, package: &str) -> Result<Version, Problem> {
        let of_package = Path::new(package).ancestors().find_map(version_of);
        let newest = || self.local().into_keys().max_by_key(|it| (it.pre.is_empty(), it.clone()));
        of_package.or_else(|| self.settings.default_version.clone()).or_else(newest).ok_or_else(|| {
            let key = keys::VERSION;
            Stage::Version
                .problem(format!("--charts-dir holds no release, so choose one with the annotation {key}"))
        })
    }

    /// `package` is `spec.installPackagePath`.
    pub async fn release(&self, version: &Version, package: &str) -> Result<Release, Problem> {
        let manifests = match package {
            "" => self.find(version).await?,
            package => self.confine("installPackagePath", package)?,
        };
        Ok(Release { manifests, version: version.clone() })
    }

    async fn find(&self, version: &Version) -> Result<PathBuf, Problem> {
        let mut local = self.local();
        if let Some(manifests) = local.remove(version) {
            return Ok(manifests);
        }
        let held = if local.is_empty() { "none".into() } else { some_of(local.keys().rev()) };
        let missing = format!("the charts of Istio {version} are not in --charts-dir, which holds {held}");
        if !self.settings.download {
            return Err(Stage::Charts.problem(missing));
        }
        let _turn = self.downloading.lock().await;
        let fetched = archive::fetch(&self.settings, version).await;
        fetched.map_err(|error| Stage::Charts.problem(format!("{missing}; {error:#}")))
    }

    /// One message for what is missing and what is outside, so that it tells nothing of other folders.
    fn confine(&self, field: &str, path: &str) -> Result<PathBuf, Problem> {
        let inside = |root: &PathBuf| {
            let (real_root, real) = (root.canonicalize().ok()?, root.join(path).canonicalize().ok()?);
            let climbs = Path::new(path).components().any(|step| step == std::path::Component::ParentDir);
            (!climbs && real.starts_with(real_root)).then_some(real)
        };
        let found = self.settings.charts_dir.as_ref().and_then(inside);
        found.ok_or_else(|| {
            Stage::Profile.problem(format!("spec.{field}: there is no {path:?} inside --charts-dir"))
        })
    }

    /// The spec of the profile `default` with that of `name` over it, and the release's hub and tag.
    pub fn profile(&self, release: &Release, name: &str) -> Result<Value, Problem> {
        let mut profile = read_profile(&release.profile_file(keys::DEFAULT)?, keys::DEFAULT)?;
        let is_stamped = profile["tag"] == release.version.to_string();
        let own_hub = profile["hub"].as_str().filter(|_| is_stamped).unwrap_or(RELEASE_HUB).to_owned();
        if !name.is_empty() {
            let is_path = name.contains('/') || name.ends_with(".yaml");
            let file = if is_path { self.confine("profile", name)? } else { release.profile_file(name)? };
            crate::spec::overlay(&mut profile, &read_profile(&file, name)?);
        }
        tree::set(&mut profile, &["hub"], self.settings.default_hub.as_ref().unwrap_or(&own_hub));
        tree::set(&mut profile, &["tag"], release.version.to_string());
        Ok(profile)
    }
}

fn version_of(folder: &Path) -> Option<Version> {
    parse_version(folder.file_name()?.to_str()?.trim_start_matches("istio-")).ok()
}

fn read_yaml(file: &Path) -> anyhow::Result<Value> {
    Ok(yaml::documents(&fs::read_to_string(file)?)?.into_iter().next().unwrap_or_default())
}

fn read_profile(file: &Path, name: &str) -> Result<Value, Problem> {
    let problem =
        |cause: String| Stage::Profile.problem(format!("spec.profile: cannot read {name:?}: {cause}"));
    match read_yaml(file).map_err(|error| problem(error.to_string()))? {
        profile if profile["kind"] == "IstioOperator" => Ok(profile["spec"].clone()),
        _ => Err(problem("it is not an IstioOperator".into())),
    }
}

impl Release {
    pub fn chart(&self, folder: &str) -> PathBuf {
        self.manifests.join("charts").join(folder)
    }

    fn profile_file(&self, name: &str) -> Result<PathBuf, Problem> {
        let files = fs::read_dir(self.manifests.join("profiles")).into_iter().flatten().flatten();
        let named = |file: fs::DirEntry| {
            Some((file.file_name().to_str()?.strip_suffix(".yaml")?.to_owned(), file.path()))
        };
        let mut profiles: BTreeMap<_, _> = files.filter_map(named).collect();
        profiles.remove(name).ok_or_else(|| {
            let (version, known) = (&self.version, Vec::from_iter(profiles.into_keys()));
            Stage::Profile
                .problem(format!("spec.profile: Istio {version} has no profile {name:?}, only {known:?}"))
        })
    }

    /// Every value that some chart has a default for, arranged as under `spec.values`.
    pub fn chart_defaults(&self) -> Value {
        use Component::*;
        let mut all = Value::Null;
        for component in [Base, Pilot, IstiodRemote, Cni, IngressGateways, EgressGateways] {
            // Only helm's opinion of a missing or broken chart counts.
            let file = read_yaml(&self.chart(component.chart()).join("values.yaml")).unwrap_or_default();
            let nested =
                ["_internal_defaults_do_not_set", "defaults"].into_iter().find_map(|key| file.get(key));
            let Some(defaults) = Some(nested.unwrap_or(&file)).filter(|it| it.is_object()) else { continue };
            // From 1.24 these two have their own settings at the top, beside maps that other charts share.
            let is_flat = matches!(component, Pilot | Cni) && defaults.get(component.field()).is_none();
            for (key, value) in defaults.as_object().into_iter().flatten() {
                if is_flat && key != "global" {
                    tree::merge(tree::entry(&mut all, &[component.field(), key]), value);
                }
                if !is_flat || value.is_object() {
                    tree::merge(tree::entry(&mut all, &[key]), value);
                }
            }
        }
        all
    }
}
