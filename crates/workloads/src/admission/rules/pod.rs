//! The commonest mistakes in a pod template. The API server finds the rest when a pod is created.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::{Container, PersistentVolumeClaim, PodSpec, PodTemplateSpec};
use k8s_openapi::apimachinery::pkg::api::resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use windlass_runtime::Selector;
use windlass_runtime::is_dns_label;

use super::{Findings, selector, unserved};
use crate::Settings;
use crate::encoding::{Quantity, go_form, meaning};

const NOT_A_DNS_LABEL: &str = "must be up to 63 lower-case letters and digits, with '-' between them";

/// The rules for a list of containers that need nothing else of the pod.
pub fn containers(path: &str, list: &[Value], settings: &Settings) -> Vec<String> {
    let mut found = Findings::default();
    let list = &go_form(json!({ "containers": list }))["containers"];
    let list: Vec<Container> = found.decode(path, list).unwrap_or_default();
    for (at, container) in list.iter().enumerate() {
        found.container(&format!("{path}[{at}]"), container, settings);
    }
    found.distinct(path, list.iter().map(|container| container.name.as_str()));
    found.faults
}

/// What of a workload's `spec` no update in place can change.
pub fn without_images(spec: &Value) -> Value {
    let mut pod = meaning(&spec["template"]["spec"]);
    let containers = pod.get_mut("containers").and_then(Value::as_array_mut).into_iter().flatten();
    for container in containers.filter_map(Value::as_object_mut) {
        container.remove("image");
    }
    pod
}

/// A fault for each use of a volume that neither the pod nor a claim template has.
pub(super) fn unmountable(
    path: &str,
    template: &PodTemplateSpec,
    claims: &[PersistentVolumeClaim],
) -> Vec<String> {
    let (mut found, Some(pod)) = (Findings::default(), &template.spec) else { return Vec::new() };
    let volumes = pod.volumes.iter().flatten().map(|volume| &volume.name);
    let mountable: BTreeSet<_> =
        volumes.chain(claims.iter().filter_map(|claim| claim.metadata.name.as_ref())).collect();
    let init_containers = pod.init_containers.as_deref().unwrap_or_default();
    for (list, containers) in [("initContainers", init_containers), ("containers", &pod.containers)] {
        for (at, container) in containers.iter().enumerate() {
            let mounts = container.volume_mounts.iter().flatten().map(|mount| ("volumeMounts", &mount.name));
            let devices =
                container.volume_devices.iter().flatten().map(|device| ("volumeDevices", &device.name));
            for (field, name) in mounts.chain(devices).filter(|(_, name)| !mountable.contains(name)) {
                let cause = format_args!("no volume or claim template is named {name:?}");
                found.refuse(format_args!("{path}.spec.{list}[{at}].{field}"), cause);
            }
        }
    }
    found.faults
}

impl Findings {
    /// Decodes something that has a `template` and perhaps claim templates, as leniently as Go does.
    pub(super) fn decode_spec<T: DeserializeOwned>(&mut self, path: &str, spec: &Value) -> Option<T> {
        let mut spec = spec.clone();
        for key in ["template", "volumeClaimTemplates"] {
            if let Some(part) = spec.get_mut(key) {
                *part = go_form(part.take());
            }
        }
        self.decode(path, &spec)
    }

    /// The template and the selector of a workload whose pods run for good.
    pub(super) fn lasting_pods(&mut self, selects: &LabelSelector, template: &PodTemplateSpec) {
        self.faults.extend(selector("spec.selector", selects));
        let labels =
            template.metadata.as_ref().and_then(|metadata| metadata.labels.clone()).unwrap_or_default();
        let misses = Selector::try_from(selects).is_ok_and(|selector| !selector.matches(&labels));
        self.require(!misses, "spec.template.metadata.labels", "must match spec.selector");
        let Some(pod) = &template.spec else { return };
        self.one_of(
            "spec.template.spec.restartPolicy",
            pod.restart_policy.as_deref().unwrap_or_default(),
            &["Always"],
        );
        self.require(
            pod.active_deadline_seconds.is_none(),
            "spec.template.spec.activeDeadlineSeconds",
            "is only for jobs",
        );
    }

    pub(super) fn template(
        &mut self,
        path: &str,
        template: &PodTemplateSpec,
        claims: &[PersistentVolumeClaim],
        settings: &Settings,
    ) {
        self.template_but_mounts(path, template, claims, settings);
        self.faults.extend(unmountable(path, template, claims));
    }

    pub(super) fn template_but_mounts(
        &mut self,
        path: &str,
        template: &PodTemplateSpec,
        claims: &[PersistentVolumeClaim],
        settings: &Settings,
    ) {
        let metadata = template.metadata.clone().unwrap_or_default();
        self.labels(format_args!("{path}.metadata.labels"), &metadata.labels.unwrap_or_default());
        for key in metadata.annotations.iter().flat_map(BTreeMap::keys) {
            self.key(format_args!("{path}.metadata.annotations"), &key.to_lowercase());
        }
        self.claims(claims);
        self.pod(&format!("{path}.spec"), template.spec.as_ref().unwrap_or(&PodSpec::default()), settings);
        self.warnings.extend(unserved::of_template(path, template));
    }

    /// `InPlaceOnly` has no other way to bring a change to the pods.
    pub(super) fn only_images_changed(&mut self, spec: &Value, old: &Value) {
        let cause = "only the images of containers can be changed under InPlaceOnly";
        self.require(without_images(spec) == without_images(old), "spec.template.spec", cause);
    }

    fn claims(&mut self, claims: &[PersistentVolumeClaim]) {
        let names: Vec<_> =
            claims.iter().map(|claim| claim.metadata.name.as_deref().unwrap_or_default()).collect();
        for (at, (claim, name)) in claims.iter().zip(&names).enumerate() {
            let path = format!("spec.volumeClaimTemplates[{at}]");
            self.require(is_dns_label(name), format_args!("{path}.metadata.name"), NOT_A_DNS_LABEL);
            let requests = claim.spec.as_ref().and_then(|spec| spec.resources.as_ref()?.requests.as_ref());
            self.quantities(&format!("{path}.spec.resources.requests"), requests);
        }
        self.distinct("spec.volumeClaimTemplates", names);
    }

    fn pod(&mut self, path: &str, pod: &PodSpec, settings: &Settings) {
        let volumes = pod.volumes.iter().flatten().map(|volume| volume.name.as_str());
        for (at, name) in volumes.clone().enumerate() {
            self.require(is_dns_label(name), format_args!("{path}.volumes[{at}].name"), NOT_A_DNS_LABEL);
        }
        self.distinct(format_args!("{path}.volumes"), volumes);

        let init_containers = pod.init_containers.as_deref().unwrap_or_default();
        self.require(!pod.containers.is_empty(), format_args!("{path}.containers"), "must not be empty");
        let names = init_containers.iter().chain(&pod.containers).map(|container| container.name.as_str());
        self.distinct(format_args!("{path}.containers"), names);
        for (list, containers) in [("initContainers", init_containers), ("containers", &pod.containers)] {
            for (at, container) in containers.iter().enumerate() {
                self.container(&format!("{path}.{list}[{at}]"), container, settings);
            }
        }
        self.require(
            pod.ephemeral_containers.is_none(),
            format_args!("{path}.ephemeralContainers"),
            "cannot be in a template",
        );
        if let Some(labels) = &pod.node_selector {
            self.labels(format_args!("{path}.nodeSelector"), labels);
        }
    }

    fn container(&mut self, path: &str, container: &Container, settings: &Settings) {
        self.require(is_dns_label(&container.name), format_args!("{path}.name"), NOT_A_DNS_LABEL);
        self.require(container.image.is_some(), format_args!("{path}.image"), "must be given");
        let pull_policy = container.image_pull_policy.as_deref().unwrap_or_default();
        self.one_of(
            format_args!("{path}.imagePullPolicy"),
            pull_policy,
            &["Always", "IfNotPresent", "Never"],
        );
        for (at, port) in container.ports.iter().flatten().enumerate() {
            let is_port = (1..=65535).contains(&port.container_port);
            self.require(
                is_port,
                format_args!("{path}.ports[{at}].containerPort"),
                "must be from 1 to 65535",
            );
        }
        for (at, variable) in container.env.iter().flatten().enumerate() {
            self.require(!variable.name.is_empty(), format_args!("{path}.env[{at}].name"), "must be given");
        }
        let mount_paths = container.volume_mounts.iter().flatten().map(|mount| mount.mount_path.as_str());
        self.distinct(format_args!("{path}.volumeMounts"), mount_paths);
        if let Some(resources) = &container.resources {
            let limits = self.quantities(&format!("{path}.resources.limits"), resources.limits.as_ref());
            for (name, request) in
                self.quantities(&format!("{path}.resources.requests"), resources.requests.as_ref())
            {
                let fits = limits.get(name).is_none_or(|limit| request <= *limit);
                self.require(
                    fits,
                    format_args!("{path}.resources.requests[{name}]"),
                    "must not be above the limit",
                );
            }
        }
        let is_privileged =
            container.security_context.as_ref().is_some_and(|context| context.privileged == Some(true));
        let cause = "is forbidden by --allow-privileged=false";
        self.require(
            settings.allow_privileged || !is_privileged,
            format_args!("{path}.securityContext.privileged"),
            cause,
        );
    }

    /// Gives the valid ones, in billionths.
    fn quantities<'a>(
        &mut self,
        path: &str,
        list: Option<&'a BTreeMap<String, resource::Quantity>>,
    ) -> BTreeMap<&'a str, i128> {
        let mut values = BTreeMap::new();
        for (name, resource::Quantity(text)) in list.into_iter().flatten() {
            let nanos = Quantity::parse(text).map(|quantity| quantity.nanos()).filter(|nanos| *nanos >= 0);
            self.require(
                nanos.is_some(),
                format_args!("{path}[{name}]"),
                format_args!("{text:?} is not a quantity such as 500m or 2Gi"),
            );
            values.extend(nanos.map(|nanos| (name.as_str(), nanos)));
        }
        values
    }
}
