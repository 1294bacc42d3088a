//! A component's Deployment or StatefulSet, and its budget.

use k8s_openapi::{
    api::{
        apps::v1::{
            Deployment, DeploymentSpec, DeploymentStrategy, RollingUpdateDeployment, StatefulSet,
            StatefulSetSpec,
        },
        core::v1::{PersistentVolumeClaim, PodSpec, PodTemplateSpec},
        policy::v1::{PodDisruptionBudget, PodDisruptionBudgetSpec},
    },
    apimachinery::pkg::{
        apis::meta::v1::{LabelSelector, OwnerReference},
        util::intstr::IntOrString,
    },
};
use kube::api::ObjectMeta;
use windlass_api::karmada::BudgetConfig;
use windlass_runtime::{Key, Labels, ObjectRef, Write};

use super::{
    etcd::{self, Founding},
    metadata,
    pod::pod,
};
use crate::{component::Component, spec::Instance};

/// All that the spec says about one workload.
#[derive(Clone, Debug)]
pub struct Blueprint {
    pub component: Component,
    pub key: Key,
    pub replicas: i32,
    pub selector: Labels,
    pub labels: Labels,
    pub pod_labels: Labels,
    /// For the workload and its pods.
    pub annotations: Labels,
    pub pod: PodSpec,
    pub claim: Option<PersistentVolumeClaim>,
    budget: Option<BudgetConfig>,
}

impl Blueprint {
    /// `None` if the component is not to be installed.
    pub fn new(instance: &Instance, component: Component, founding: Founding) -> Option<Self> {
        let (part, names, is_etcd) =
            (instance.part(component)?, &instance.names, component == Component::Etcd);
        let with_users = |ours: Labels| part.common.labels.clone().into_iter().chain(ours).collect();
        Some(Self {
            component,
            key: names.key(&names.workload(component)),
            replicas: if is_etcd { founding.members } else { part.common.replicas.unwrap_or(1) },
            selector: names.selector(component),
            labels: with_users(names.labels(component)),
            pod_labels: with_users(names.selector(component)),
            annotations: part.common.annotations.clone(),
            pod: pod(instance, component, part, founding),
            claim: etcd::claim(instance).filter(|_| is_etcd),
            budget: part.common.pod_disruption_budget_config.clone(),
        })
    }

    pub fn target(&self) -> ObjectRef {
        match self.component {
            Component::Etcd => ObjectRef::named::<StatefulSet>(self.key.clone()),
            _ => ObjectRef::named::<Deployment>(self.key.clone()),
        }
    }

    pub fn image(&self) -> &str {
        self.pod.containers[0].image.as_deref().unwrap_or_default()
    }

    /// With more annotations, for the workload and for its pods.
    pub fn create(&self, own: Labels, pods: Labels) -> Write {
        let annotations = |more| Some(self.annotations.clone().into_iter().chain(more).collect());
        let metadata = ObjectMeta { annotations: annotations(own), ..self.metadata(&self.labels) };
        let labels = Some(self.pod_labels.clone());
        let template = PodTemplateSpec {
            metadata: Some(ObjectMeta { labels, annotations: annotations(pods), ..ObjectMeta::default() }),
            spec: Some(self.pod.clone()),
        };
        let (replicas, selector) = (Some(self.replicas), selecting(&self.selector));
        if self.component != Component::Etcd {
            let spec = DeploymentSpec {
                replicas,
                selector,
                template,
                strategy: self.strategy(),
                ..Default::default()
            };
            return Write::create(&Deployment { metadata, spec: Some(spec), status: None });
        }
        let spec = StatefulSetSpec {
            replicas,
            selector,
            template,
            service_name: Some(self.key.name.to_string()),
            // No member is ready before most are there.
            pod_management_policy: Some("Parallel".into()),
            volume_claim_templates: self.claim.clone().map(|claim| vec![claim]),
            ..StatefulSetSpec::default()
        };
        Write::create(&StatefulSet { metadata, spec: Some(spec), status: None })
    }

    /// Pods that must not share a node cannot roll on full nodes unless an old one goes first. A server's only pod
    /// never does.
    pub fn strategy(&self) -> Option<DeploymentStrategy> {
        let apart = self.pod.affinity.as_ref()?.pod_anti_affinity.as_ref()?;
        apart.required_during_scheduling_ignored_during_execution.as_ref()?.first()?;
        let can_spare_one =
            self.component != Component::Etcd && (self.replicas > 1 || self.component.elects_leader());
        let one = || Some(IntOrString::Int(1));
        can_spare_one.then(|| DeploymentStrategy {
            type_: Some("RollingUpdate".into()),
            rolling_update: Some(RollingUpdateDeployment { max_surge: one(), max_unavailable: one() }),
        })
    }

    pub fn budget(&self, workload: &ObjectRef) -> Option<PodDisruptionBudget> {
        let BudgetConfig { min_available, max_unavailable } = self.budget.clone()?;
        let owner = OwnerReference {
            api_version: workload.kind.api_version().into(),
            kind: workload.kind.name().into(),
            name: workload.key.name.to_string(),
            uid: workload.uid.to_string(),
            controller: Some(true),
            block_owner_deletion: None,
        };
        let selector = Some(selecting(&self.pod_labels));
        Some(PodDisruptionBudget {
            metadata: ObjectMeta { owner_references: Some(vec![owner]), ..self.metadata(&self.pod_labels) },
            spec: Some(PodDisruptionBudgetSpec {
                min_available,
                max_unavailable,
                selector,
                ..Default::default()
            }),
            status: None,
        })
    }

    fn metadata(&self, labels: &Labels) -> ObjectMeta {
        metadata(self.key.namespace.as_deref(), &self.key.name, labels.clone())
    }
}

fn selecting(labels: &Labels) -> LabelSelector {
    LabelSelector { match_labels: Some(labels.clone()), match_expressions: None }
}
