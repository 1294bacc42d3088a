//! Which charts a resource gets. Only the annotation ever moves an installation to another version.

use semver::Version;

use crate::{
    Problem, Stage, charts::parse_version, class::Class, component::Component, keys, observe::Observed,
};

pub fn choose(
    observed: &Observed,
    default: impl FnOnce() -> Result<Version, Problem>,
) -> Result<Version, Problem> {
    let resource = &observed.resource;
    if let Some(text) = resource.annotation(keys::VERSION) {
        return parse_version(text)
            .map_err(|cause| Stage::Validation.problem(format!("annotation {}: {cause}", keys::VERSION)));
    }
    // CRDs outlive an installation and are never downgraded, and what is handed over has its last holder's version.
    let stored = resource.stored_status();
    let telling = || {
        observed.own().filter(|(id, child)| id.class != Class::Crd && child.label(keys::NOT_PRUNED) != "true")
    };
    let recorded = parse_version(&stored.version).ok();
    // What an earlier version left behind is older than the rest.
    let labelled = || telling().filter_map(|(_, child)| child.installed_version()).max();
    if let Some(version) = recorded.or_else(labelled) {
        return Ok(version);
    }
    if let Some((id, child)) = telling().next() {
        let (label, key) = (child.label(keys::INSTALLED_VERSION), keys::VERSION);
        let message = format!(
            "{id} is labelled with the version {label:?}, so say which it is with the annotation {key}"
        );
        return Err(Stage::Version.problem(message));
    }
    of_control_plane(observed).map_or_else(default, Ok)
}

/// A resource with only gateways starts at the version of their istiod. So does one that adopts istioctl's work.
fn of_control_plane(observed: &Observed) -> Option<Version> {
    let revision = Some(observed.resource.revision()).filter(|it| !it.is_empty()).unwrap_or(keys::DEFAULT);
    let deployments =
        observed.children.iter().filter(|(id, _)| id.class == Class::Deployment).map(|(_, child)| child);
    let pilots = deployments.filter(|child| child.label(keys::COMPONENT) == Component::Pilot.to_string());
    pilots.filter(|child| child.revision() == revision).filter_map(|child| child.installed_version()).max()
}
