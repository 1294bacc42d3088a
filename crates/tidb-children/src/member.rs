//! One component of a valid cluster, and the decision whether its pods need a new template.

use std::sync::Arc;

use k8s_openapi::api::apps::v1::{
    RollingUpdateStatefulSetStrategy, StatefulSet, StatefulSetSpec, StatefulSetUpdateStrategy,
};
use k8s_openapi::api::core::v1::{PersistentVolumeClaim, PodTemplateSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use windlass_runtime::Digest;
use windlass_runtime::{Object, Write};

use crate::component::Declared;
use crate::config::{CONFIG_FILE, Config};
use crate::config_map::{Contents, Situation};
use crate::fingerprint::Edits;
use crate::pod::{Pod, STARTUP_SCRIPT};
use crate::servers::Description;
use crate::storage::Claim;
use crate::{Component, Fingerprint, LAST_APPLIED, Names, adoption, given, is_on, unless_empty, view};

/// What exists of a component.
#[derive(Clone, Copy, Default)]
pub struct Live<'a> {
    pub set: Option<LiveSet<'a>>,
    /// Those of this component.
    pub config_maps: &'a [Arc<Object<view::ConfigMap>>],
    /// With no StatefulSet: the ConfigMap that its pods still mount.
    pub remembered_config_map: Option<&'a str>,
}

#[derive(Clone, Copy, Default)]
pub struct LiveSet<'a> {
    pub fingerprint: Option<&'a Fingerprint>,
    pub config_map: Option<&'a str>,
    /// Needed whenever the stored fingerprint is absent or differs from the member's.
    pub whole: Option<&'a StatefulSet>,
}

/// The writes come first. Then one patch gives the StatefulSet the member's fingerprint, and the template if
/// there is one.
#[derive(Clone, Debug, PartialEq)]
pub struct TemplatePlan {
    pub config_writes: Vec<Write>,
    pub config_map: Option<String>,
    /// `None` keeps the live one.
    pub template: Option<PodTemplateSpec>,
}

pub struct Member<'a> {
    names: Names<'a>,
    declared: Declared<'a>,
    description: Description<'a>,
    fingerprint: Fingerprint,
}

impl<'a> Member<'a> {
    pub(crate) fn new(names: Names<'a>, declared: Declared<'a>, description: Description<'a>) -> Self {
        let fingerprint = Fingerprint {
            pod: Digest::of(&description.pod).and(description.layout.digest),
            script: description.start.as_ref().map(|start| start.digest).unwrap_or_default(),
            config: description.config.digest(),
        };
        Self { names, declared, description, fingerprint }
    }

    pub fn component(&self) -> Component {
        self.declared.component
    }

    /// The image that the server runs, which `additionalContainers` may have replaced.
    pub fn image(&self) -> &str {
        let pod = &self.description.pod;
        let patch = pod.additional_containers.iter().find(|patch| patch.name == pod.component);
        patch.and_then(|patch| given(&patch.image)).unwrap_or(&pod.image)
    }

    pub fn is_suspended(&self) -> bool {
        let action =
            self.declared.common.suspend_action.as_ref().or(self.names.spec().suspend_action.as_ref());
        action.is_some_and(|action| is_on(action.suspend_stateful_set))
    }

    pub fn updates_on_delete(&self) -> bool {
        let own = given(&self.declared.common.stateful_set_update_strategy);
        own.or(given(&self.names.spec().stateful_set_update_strategy)) == Some("OnDelete")
    }

    pub fn claims(&self) -> Vec<PersistentVolumeClaim> {
        self.description.claims.iter().map(Claim::template).collect()
    }

    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    pub fn service_writes(&self, live: &[Arc<Object<view::Service>>]) -> Vec<Write> {
        let find = |name: &str| live.iter().find(|service| service.name() == name).map(Arc::as_ref);
        self.description
            .services
            .iter()
            .filter_map(|service| service.write(self.names, find(&service.name)))
            .collect()
    }

    pub fn template(&self, live: &Live) -> TemplatePlan {
        let stored = live.set.and_then(|set| set.fingerprint);
        let whole = live.set.and_then(|set| set.whole);
        let old = whole.and_then(|whole| whole.spec.as_ref()).map(|spec| &spec.template);
        // Until TiCDC has a config, a ConfigMap of the user's with a like name could be taken for its own.
        let in_use = match (old, live.set) {
            (Some(old), _) => mounted_config_map(old),
            (None, Some(set)) => set.config_map,
            (None, None) => live.remembered_config_map,
        };
        let edits = match stored {
            Some(stored) => Edits::between(stored, &self.fingerprint),
            None => self.edits_at_first_sight(live, in_use, whole),
        };
        let (config_map, config_writes) = match (&self.description.config, self.contents()) {
            (_, Some(contents)) => {
                let script_in_use =
                    stored.map(|stored| stored.script).or((!edits.script).then_some(self.fingerprint.script));
                let (name, writes) =
                    contents.plan(&Situation { all: live.config_maps, in_use, edits, script_in_use });
                (Some(name), writes)
            }
            (Config::Unmanaged(name), _) => (
                Some(in_use.filter(|_| stored.is_some() && !edits.config).unwrap_or(name).into()),
                Vec::new(),
            ),
            _ => (None, Vec::new()),
        };

        let name = config_map.as_deref();
        let template = match old {
            _ if live.set.is_some() && !edits.pod && (name.is_none() || name == in_use) => None,
            Some(old) if !edits.pod && in_use.is_some() => {
                name.map(|name| with_config_map(old.clone(), name))
            }
            Some(old) => {
                Some(succeeding(old, self.render(name))).filter(|new| !adoption::is_same_template(old, new))
            }
            None => Some(self.render(name)),
        };
        TemplatePlan { config_writes, config_map, template }
    }

    /// A whole StatefulSet with the spec's replicas, none of which a new template would restart.
    pub fn stateful_set(&self, config_map: Option<&str>) -> StatefulSet {
        let (names, component) = (self.names, self.component());
        let replicas = Some(self.declared.replicas);
        let update_strategy = match self.updates_on_delete() {
            true => StatefulSetUpdateStrategy { type_: Some("OnDelete".into()), rolling_update: None },
            false => StatefulSetUpdateStrategy {
                type_: Some("RollingUpdate".into()),
                rolling_update: Some(RollingUpdateStatefulSetStrategy {
                    partition: replicas,
                    max_unavailable: None,
                }),
            },
        };
        let spec = StatefulSetSpec {
            replicas,
            selector: LabelSelector { match_labels: Some(names.selector(component)), ..Default::default() },
            service_name: names.peer_service(component).into(),
            template: self.render(config_map),
            volume_claim_templates: unless_empty(self.claims()),
            pod_management_policy: Some(if self.is_ordered() { "OrderedReady" } else { "Parallel" }.into()),
            update_strategy: Some(update_strategy),
            ..Default::default()
        };
        StatefulSet {
            metadata: names.child(names.set(component), names.selector(component)),
            spec: Some(spec),
            status: None,
        }
    }

    fn is_ordered(&self) -> bool {
        let policy = given(&self.declared.common.pod_management_policy)
            .or(given(&self.names.spec().pod_management_policy));
        policy.map_or(self.component() == Component::Pump, |policy| policy == "OrderedReady")
    }

    /// The field that asks for another `podManagementPolicy` than the StatefulSet has, which Kubernetes cannot change.
    pub fn unmet_policy(&self, set_is_ordered: bool) -> Option<String> {
        let is_inherited = given(&self.declared.common.pod_management_policy).is_none()
            && given(&self.names.spec().pod_management_policy).is_some();
        (self.is_ordered() != set_is_ordered).then(|| match is_inherited {
            true => "spec.podManagementPolicy".into(),
            false => self.component().field("podManagementPolicy"),
        })
    }

    fn render(&self, config_map: Option<&str>) -> PodTemplateSpec {
        let set = self.names.set(self.component());
        let mut pod = Pod::new(&self.description.pod, config_map.unwrap_or(&set));
        self.description.layout.inputs.lay_out(&mut pod);
        pod.finish()
    }

    pub(crate) fn config_file(&self) -> Option<&toml::Table> {
        let Config::Managed(files) = &self.description.config else { return None };
        files.iter().find(|file| file.key == CONFIG_FILE).map(|file| &file.table)
    }

    fn contents(&self) -> Option<Contents<'_>> {
        let Config::Managed(files) = &self.description.config else { return None };
        let strategy = self.declared.common.config_update_strategy.as_ref().or(self
            .names
            .spec()
            .config_update_strategy
            .as_ref());
        Some(Contents {
            names: self.names,
            component: self.component(),
            files,
            start: self.description.start.as_ref().map(|start| &start.inputs as _),
            fingerprint: self.fingerprint,
            restarts_on_change: match self.component() {
                // It reloads its file.
                Component::TiProxy => false,
                Component::NgMonitoring => strategy.is_none_or(|name| name != "InPlace"),
                _ => strategy.is_some_and(|name| name == "RollingUpdate"),
            },
        })
    }

    fn edits_at_first_sight(&self, live: &Live, in_use: Option<&str>, whole: Option<&StatefulSet>) -> Edits {
        let pod = whole
            .is_some_and(|whole| adoption::pod_is_edited(whole, &self.render(in_use), &self.description.pod));
        let current = live.config_maps.iter().find(|config_map| Some(config_map.name()) == in_use);
        let config = current.zip(self.contents()).is_some_and(|(current, contents)| {
            adoption::config_is_edited(
                &current.meaning,
                &contents.meaning(current.overlay.as_deref()),
                contents.files,
            )
        });
        // Upstream's script cannot be read for its meaning. It is as current as everything around it.
        Edits { pod, config, script: self.description.start.is_some() && (pod || config) }
    }
}

fn mounted_config_map(template: &PodTemplateSpec) -> Option<&str> {
    let volume = template.spec.as_ref()?.volumes.as_ref()?.iter().find(|volume| volume.name == "config")?;
    Some(&volume.config_map.as_ref()?.name)
}

/// Changes nothing else, so that the template is the same as before when the name is.
fn with_config_map(mut template: PodTemplateSpec, name: &str) -> PodTemplateSpec {
    let volumes = template.spec.iter_mut().flat_map(|pod| pod.volumes.iter_mut().flatten());
    for volume in volumes.filter(|volume| matches!(&*volume.name, "config" | STARTUP_SCRIPT)) {
        volume.config_map.iter_mut().for_each(|source| source.name = name.into());
    }
    template
}

/// Early releases of upstream kept their annotation inside the template, and later ones carry it along.
fn succeeding(old: &PodTemplateSpec, mut new: PodTemplateSpec) -> PodTemplateSpec {
    if let Some(legacy) =
        old.metadata.as_ref().and_then(|metadata| metadata.annotations.as_ref()?.get(LAST_APPLIED))
    {
        new.metadata
            .get_or_insert_default()
            .annotations
            .get_or_insert_default()
            .insert(LAST_APPLIED.into(), legacy.clone());
    }
    new
}
