//! The pod template that all components share. A [`Layout`] adds what is particular to one.

mod inputs;
mod parts;
mod patch;

use k8s_openapi::api::core::v1::{
    Container, ContainerPort, EnvVar, PodSpec, PodTemplateSpec, TopologySpreadConstraint, Volume, VolumeMount,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use windlass_runtime::Labels;

pub(crate) use self::inputs::{Inputs, SYSCTL_INIT};
pub use self::parts::*;
pub use self::patch::containers as merge_containers;
use crate::names::{self, label};
use crate::script::{quote, verbatim};
use crate::unless_empty;

/// The ConfigMap key of a start script.
pub(crate) const STARTUP_SCRIPT: &str = "startup-script";

/// A component's own inputs, which shape its pods. Order matters throughout: it is upstream's, since a
/// template in another order is another revision.
pub(crate) trait Layout {
    fn lay_out(&self, pod: &mut Pod);
}

/// A pod template under construction.
pub(crate) struct Pod<'p> {
    pub inputs: &'p Inputs<'p>,
    pub config_map: &'p str,
    pub main: Container,
    pub mounts: Vec<VolumeMount>,
    pub volumes: Vec<Volume>,
    pub annotations: Labels,
    pub init_containers: Vec<Container>,
    pub before_main: Vec<Container>,
    pub after_main: Vec<Container>,
}

impl<'p> Pod<'p> {
    pub fn new(inputs: &'p Inputs<'p>, config_map: &'p str) -> Self {
        let built_in = inputs.built_in_env().filter_map(|name| variable(inputs, name));
        let main = Container {
            name: inputs.component.into(),
            image: Some(inputs.image.clone()),
            image_pull_policy: Some(inputs.image_pull_policy.into()),
            env: unless_empty(built_in.chain(inputs.env.iter().copied().cloned()).collect::<Vec<_>>()),
            env_from: unless_empty(inputs.env_from.to_vec()),
            resources: Some(inputs.resources.clone()),
            security_context: inputs.security_context.as_deref().cloned(),
            ..Default::default()
        };
        Self {
            inputs,
            config_map,
            main,
            mounts: Vec::new(),
            volumes: Vec::new(),
            annotations: inputs.annotations.clone(),
            init_containers: sysctl_container(inputs).into_iter().collect(),
            before_main: Vec::new(),
            after_main: Vec::new(),
        }
    }

    pub fn ports(&mut self, ports: &[(&str, i32)]) {
        self.main.ports.get_or_insert_default().extend(ports.iter().map(|(name, number)| ContainerPort {
            name: Some((*name).into()),
            container_port: *number,
            protocol: Some("TCP".into()),
            ..Default::default()
        }));
    }

    pub fn scrape(&mut self, port: i32, path: &str) {
        for (key, value) in [("scrape", "true"), ("path", path), ("port", &port.to_string())] {
            self.annotations.entry(format!("prometheus.io/{key}")).or_insert_with(|| value.into());
        }
    }

    /// Adds a volume, and mounts it read-only.
    pub fn attach(&mut self, volume: Volume, path: &str) {
        self.mounts.push(read_only(&volume.name, path));
        self.volumes.push(volume);
    }

    /// Shows the script its pod's annotations.
    pub fn attach_annotations(&mut self) {
        self.attach(annotations_volume(), "/etc/podinfo");
    }

    /// Mounts the config and the start script of `server` from the ConfigMap, and runs the script.
    pub fn attach_config_and_script(&mut self, config: &str, server: &str) {
        let (file, script) = (format!("{config}.toml"), format!("{server}_start_script.sh"));
        let items = [(crate::config::CONFIG_FILE, file.as_str())];
        self.attach(config_map_volume("config", self.config_map, &items), &format!("/etc/{config}"));
        let items = [(STARTUP_SCRIPT, script.as_str())];
        self.attach(config_map_volume(STARTUP_SCRIPT, self.config_map, &items), "/usr/local/bin");
        self.main.command = Some(vec!["/bin/sh".into(), format!("/usr/local/bin/{script}")]);
    }

    /// Mounts the certificate that `component` shows to the rest of the cluster.
    pub fn attach_certificate(&mut self, component: &str) {
        let secret = format!("{}-{component}-cluster-secret", self.inputs.cluster);
        self.attach(
            secret_volume(&format!("{component}-tls"), &secret),
            &format!("/var/lib/{component}-tls"),
        );
    }

    pub fn attach_client_certificate(&mut self) {
        let secret = names::client_secret(self.inputs.cluster);
        self.attach(secret_volume("cluster-client-tls", &secret), CLIENT_TLS);
    }

    pub fn mount_storage_volumes(&mut self) {
        self.mounts.extend_from_slice(&self.inputs.storage_mounts);
    }

    pub fn mount_additional_volumes(&mut self) {
        self.mounts.extend_from_slice(self.inputs.additional_mounts);
    }

    pub fn add_additional_volumes(&mut self) {
        self.volumes.extend_from_slice(self.inputs.additional_volumes);
    }

    pub fn finish(self) -> PodTemplateSpec {
        let inputs = self.inputs;
        let main = Container { volume_mounts: unless_empty(self.mounts), ..self.main };
        let built_in = [self.before_main, vec![main], self.after_main].concat();
        let mut security_context = inputs.pod_security_context.cloned();
        if let (Some(context), Some(_)) = (&mut security_context, inputs.sysctl_image) {
            context.sysctls = None;
        }
        let spec = PodSpec {
            containers: patch::containers(built_in, inputs.additional_containers),
            init_containers: unless_empty([&self.init_containers, inputs.init_containers].concat()),
            volumes: unless_empty(self.volumes),
            affinity: inputs.affinity.cloned(),
            automount_service_account_token: inputs.automount_service_account_token,
            dns_config: inputs.dns_config.cloned(),
            dns_policy: Some(inputs.dns_policy.into()),
            host_network: inputs.host_network.then_some(true),
            image_pull_secrets: unless_empty(inputs.image_pull_secrets.to_vec()),
            node_selector: unless_empty(inputs.node_selector.clone()),
            priority_class_name: inputs.priority_class_name.map(Into::into),
            restart_policy: Some("Always".into()),
            scheduler_name: inputs.scheduler_name.map(Into::into),
            security_context,
            service_account_name: inputs.service_account.as_deref().map(Into::into),
            termination_grace_period_seconds: inputs.termination_grace_period_seconds,
            tolerations: unless_empty(inputs.tolerations.to_vec()),
            topology_spread_constraints: unless_empty(spread_constraints(inputs)),
            ..Default::default()
        };
        let metadata = ObjectMeta {
            labels: Some(inputs.labels.clone()),
            annotations: unless_empty(self.annotations),
            ..Default::default()
        };
        PodTemplateSpec { metadata: Some(metadata), spec: Some(spec) }
    }
}

fn variable(inputs: &Inputs, name: &str) -> Option<EnvVar> {
    let Inputs { cluster, component, .. } = *inputs;
    Some(match name {
        "NAMESPACE" | "MY_POD_NAMESPACE" => env_from_field(name, "metadata.namespace"),
        "POD_NAME" | "HOSTNAME" => env_from_field(name, "metadata.name"),
        "CLUSTER_NAME" | "TC_NAME" => env(name, cluster),
        "SERVICE_NAME" | "SET_NAME" => env(name, &format!("{cluster}-{component}")),
        "PEER_SERVICE_NAME" | "HEADLESS_SERVICE_NAME" => env(name, &names::peer_service(cluster, component)),
        _ => env(name, &verbatim(inputs.settings.get(name)?)),
    })
}

/// Sets the pod's sysctls with privileges, for those that the kubelet does not allow.
fn sysctl_container(inputs: &Inputs) -> Option<Container> {
    let image = inputs.sysctl_image?;
    let sysctls = inputs.pod_security_context?.sysctls.as_ref()?;
    let words =
        sysctls.iter().map(|sysctl| format!(" {}", quote(&format!("{}={}", sysctl.name, sysctl.value))));
    Some(Container {
        name: inputs.sysctl_container().into(),
        image: Some(image.into()),
        command: shell("sh", &format!("sysctl -w{}", words.collect::<String>())),
        // A pod asks for the most that any init container does, so the same resources cost nothing.
        resources: Some(inputs.resources.clone()),
        security_context: Some(privileged(true)),
        ..Default::default()
    })
}

fn spread_constraints(inputs: &Inputs) -> Vec<TopologySpreadConstraint> {
    let constraints = inputs.spread.iter().map(|spread| {
        let chosen = |key: &str| spread.match_labels.get(key).map(String::as_str);
        // By the cluster's name even where its pods have another instance label, as upstream has it.
        let instance = chosen(label::INSTANCE).unwrap_or(inputs.cluster);
        let application = inputs.labels.get(label::NAME).map_or("", String::as_str);
        let labels =
            names::selector(application, instance, chosen(label::COMPONENT).unwrap_or(inputs.component));
        TopologySpreadConstraint {
            topology_key: spread.topology_key.clone(),
            max_skew: spread.max_skew.unwrap_or(1),
            min_domains: spread.min_domains,
            node_affinity_policy: spread.node_affinity_policy.clone(),
            when_unsatisfiable: "DoNotSchedule".into(),
            label_selector: Some(LabelSelector { match_labels: Some(labels), ..Default::default() }),
            ..Default::default()
        }
    });
    constraints.collect()
}
