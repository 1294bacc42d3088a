//! Which charts a resource gets. Only the annotation ever moves an installation to another version.

use semver::Version;

use crate::{
    Problem, Stage, charts::parse_version, class::Class, component::Component, keys, observe::Observed,
};

pub fn choose(
    observed: &Observed,
    default: impl FnOnce() -> Result<Version, Problem>,
) -> Result<Version, Problem> {
    let (resource, key) = (&observed.resource, keys::VERSION);
    if let Some(text) = resource.annotation(key) {
        return parse_version(text)
            .map_err(|cause| Stage::Validation.problem(format!("annotation {key}: {cause}")));
    }
    // Ahead of the labels, since an object that was handed over has its last holder's version.
    if let Ok(recorded) = parse_version(&resource.stored_status().version) {
        return Ok(recorded);
    }
    let revision = Some(resource.revision()).filter(|it| !it.is_empty()).unwrap_or(keys::DEFAULT);
    // CRDs outlive an installation. Upstream leaves behind what other revisions and versions made.
    let telling = observed
        .own()
        .filter(|(id, child)| id.class != Class::Crd && child.label(keys::NOT_PRUNED) != "true");
    let best = telling.max_by_key(|(id, child)| {
        (
            child.revision() == revision,
            id.class.is_workload(),
            child.is_part_of(Component::Pilot),
            child.installed_version(),
        )
    });
    let Some((id, child)) = best else {
        return of_control_plane(observed, revision).map_or_else(default, Ok);
    };
    child.installed_version().ok_or_else(|| {
        let label = child.label(keys::INSTALLED_VERSION);
        Stage::Version.problem(format!(
            "{id} has the version label {label:?}, so say which it is with the annotation {key}"
        ))
    })
}

/// A resource with only gateways starts at the version of their istiod. So does one that adopts istioctl's work.
fn of_control_plane(observed: &Observed, revision: &str) -> Option<Version> {
    let deployments =
        observed.children.iter().filter(|(id, _)| id.class == Class::Deployment).map(|(_, child)| child);
    let istiods =
        deployments.filter(|child| child.is_part_of(Component::Pilot) && child.revision() == revision);
    istiods.filter_map(|istiod| istiod.installed_version()).max()
}
