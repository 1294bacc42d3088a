//! Which image a component runs, and what its tag says about the release.

use semver::Version;
use windlass_api::tidb::TidbClusterSpec;

use crate::component::Declared;
use crate::{Component, given};

pub(crate) fn image(spec: &TidbClusterSpec, declared: &Declared) -> String {
    // An empty version of the component's own hides the cluster's, so that `baseImage` can hold a tag.
    let version = declared.common.version.as_deref().or(given(&spec.version));
    if declared.component == Component::Dashboard {
        return retagged(declared.base_image.unwrap_or(default_base(declared.component)), version);
    }
    let base = match (declared.base_image, version, given(&declared.common.image)) {
        (Some(base), ..) => base,
        (None, None, Some(image)) => return image.into(),
        (None, ..) => default_base(declared.component),
    };
    match version {
        Some("") | None => base.into(),
        Some(version) => format!("{base}:{version}"),
    }
}

fn retagged(image: &str, version: Option<&str>) -> String {
    let untagged =
        image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(image, |(name, _)| name);
    version
        .filter(|version| !version.is_empty())
        .map_or(image.into(), |version| format!("{untagged}:{version}"))
}

/// `None` for a component that is not in the spec.
pub fn image_of(spec: &TidbClusterSpec, component: Component) -> Option<String> {
    Declared::of(spec, component).map(|declared| image(spec, &declared))
}

fn default_base(component: Component) -> &'static str {
    match component {
        Component::Tso | Component::Scheduling | Component::Pd => "pingcap/pd",
        Component::TiProxy => "pingcap/tiproxy",
        Component::TiFlash => "pingcap/tiflash",
        Component::TiKv => "pingcap/tikv",
        Component::Pump => "pingcap/tidb-binlog",
        Component::TiDb => "pingcap/tidb",
        Component::TiCdc => "pingcap/ticdc",
        Component::DmMaster | Component::DmWorker => "pingcap/dm",
        Component::NgMonitoring => "pingcap/ng-monitoring",
        Component::Dashboard => "pingcap/tidb-dashboard",
    }
}

/// The release in an image's tag. A build such as `v8.5.0-20250101` counts as the release that it is made from.
pub fn version_of(image: &str) -> Option<Version> {
    let named = image.split_once('@').map_or(image, |(named, _digest)| named);
    release(named.rsplit_once(':')?.1)
}

fn release(tag: &str) -> Option<Version> {
    let numbers = tag.strip_prefix('v').unwrap_or(tag).split(['-', '+']).next()?;
    let mut numbers = numbers.splitn(3, '.').map(str::parse);
    let mut next = || numbers.next().unwrap_or(Ok(0)).ok();
    Some(Version::new(next()?, next()?, next()?))
}

/// Whether an image is of that release or later; `None` if its tag does not tell. Configs and paths depend
/// on this, so it reads tags exactly as upstream does, to which a digest hides the tag.
pub(crate) fn is_at_least(image: &str, major: u64, minor: u64) -> Option<bool> {
    let tag = image.rsplit_once(':').map_or("latest", |(_, tag)| tag);
    if matches!(tag.split('-').next(), Some("latest" | "nightly" | "master")) {
        return Some(true);
    }
    release(tag).map(|release| release >= Version::new(major, minor, 0))
}
