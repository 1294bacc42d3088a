//! Upstream's metrics, under its names.

use windlass_runtime::{
    Change, Runtime,
    prometheus_client::metrics::{counter::Counter, family::Family, gauge::Gauge},
};

use crate::{Problem, Stage, class::Class, render::Rendering, view::Resource};

type Labels = Vec<(&'static str, String)>;
type Counters = Family<Labels, Counter>;

pub struct Metrics {
    owned: Family<Labels, Gauge>,
    requests: Counters,
    merge_failures: Counters,
    deleted_resources: Counter,
    validation_errors: Counter,
    renders: Counters,
    render_errors: Counters,
    patch_errors: Counter,
    lifted_values: Counter,
    pub cache_flushes: Counter,
    pub creations: Counters,
    pub updates: Counters,
    pub deletions: Counters,
    pub prunes: Counters,
}

impl Metrics {
    pub fn register(runtime: &Runtime) -> Self {
        let name = |name: &str| format!("istio_install_operator_{name}");
        let version: Family<Labels, Gauge> = runtime.metric(&name("version"), "The version that is running");
        version.get_or_create(&vec![("version", env!("CARGO_PKG_VERSION").into())]).set(1);
        runtime.metric::<Counters>(
            &name("get_cr_error"),
            "Failed reads of a resource; none, as they come from a cache",
        );
        Self {
            owned: runtime.metric(&name("owned_resource_total"), "Objects that belong to some resource"),
            requests: runtime.metric(&name("reconcile_request"), "Changes of resources"),
            merge_failures: runtime
                .metric(&name("cr_merge_failure"), "Specs whose charts or profile could not be read"),
            deleted_resources: runtime.metric(&name("cr_deletion"), "Resources that have gone"),
            validation_errors: runtime.metric(&name("cr_validation_error"), "Specs that were refused"),
            renders: runtime.metric(&name("render_manifest"), "Components rendered"),
            render_errors: runtime.metric(&name("manifest_render_error"), "Components that failed to render"),
            patch_errors: runtime.metric(&name("manifest_patch_error"), "Overlays that failed"),
            lifted_values: runtime
                .metric(&name("legacy_path_translation"), "Values copied into k8s settings"),
            cache_flushes: runtime.metric(&name("cache_flush"), "Renderings replaced by a newer one"),
            creations: runtime.metric(&name("resource_creation"), "Objects created"),
            updates: runtime.metric(&name("resource_update"), "Objects updated or repaired"),
            deletions: runtime.metric(&name("resource_deletion"), "Objects deleted"),
            prunes: runtime
                .metric(&name("resource_prune"), "Objects deleted because they are no longer rendered"),
        }
    }

    pub fn count_change(&self, change: &Change<Resource>) {
        let reason = match (&change.old, &change.new) {
            (None, _) => "create",
            (_, None) => {
                self.deleted_resources.inc();
                "delete"
            }
            (Some(old), Some(new)) if old.is_deleted() != new.is_deleted() => "update_deletion_timestamp",
            (Some(old), Some(new)) if old.metadata.generation != new.metadata.generation => {
                "update_generation"
            }
            _ => return,
        };
        count(&self.requests, &[("reason", reason)]);
    }

    pub fn count_rendering(&self, outcome: &Result<Rendering, Problem>) {
        let stage = match outcome {
            Ok(rendering) => {
                self.lifted_values.inc_by(rendering.lifted_values);
                return rendering
                    .units
                    .iter()
                    .for_each(|it| count(&self.renders, &[("component", &it.component.to_string())]));
            }
            Err(problem) => problem.stage,
        };
        let (component, error) = match stage {
            Stage::Version | Stage::Charts | Stage::Profile => {
                return count(&self.merge_failures, &[("error_type", "cannot_fetch_profile")]);
            }
            Stage::Validation => {
                self.validation_errors.inc();
                return;
            }
            Stage::Helm(component) => (component, "helm_chart_render"),
            Stage::Settings(component) => (component, "k8s_settings_overlay"),
            Stage::Overlay(component) => {
                self.patch_errors.inc();
                (component, "k8s_manifest_patch")
            }
        };
        count(&self.render_errors, &[("component", &component.to_string()), ("render_error", error)]);
    }

    pub fn set_owned(&self, counts: impl Iterator<Item = (Class, usize)>) {
        for (class, count) in counts {
            self.owned.get_or_create(&of_kind(class)).set(count as i64);
        }
    }
}

fn count(family: &Counters, labels: &[(&'static str, &str)]) {
    family.get_or_create(&labels.iter().map(|(key, value)| (*key, (*value).to_owned())).collect()).inc();
}

pub fn of_kind(class: Class) -> Labels {
    let kind = class.kind();
    let group = kind.api_version().split_once('/').map_or("", |(group, _)| group);
    vec![("kind", format!("{group}/{}", class.name()))]
}
