//! A KubeletConfig, as drop-ins that hold just what the user wrote.
//!
//! The files have fixed names, so of a pool's objects the last one wins each. As upstream, the log level and
//! `systemReserved` have files of their own, and so outlast a later object that says nothing of them.

pub mod tls;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde_json::{Map, Value, json};
use windlass_api::machine_config::{KubeletConfig, KubeletConfigSpec};
use windlass_machine_config_protocol::paths::{GENERATED_MARK, KUBELET_DROP_INS};

use self::tls::Tls;
use crate::{
    files::Files,
    tuning::{Host, Tuner},
};

/// They must agree with the rest of the cluster, so they are its installer's to set.
const FORBIDDEN: [&str; 5] = ["cgroupDriver", "clusterDNS", "clusterDomain", "featureGates", "staticPodPath"];
/// The others of Kubernetes 1.36.
const FIELDS: &str = include_str!("fields.txt");
const UNIT: &str = "kubelet.service";
/// Under `/run`, so that nothing is left of it when the link to it goes.
const SIZED: &str = "/run/windlass/kubelet-reserved.conf";

#[derive(Clone, Copy, Default)]
pub struct KubeletTuner {
    pub kubeadm_drop_in: bool,
}

impl Tuner for KubeletTuner {
    const NAME: &'static str = "kubelet-config";
    const STEM: &'static str = "kubelet";
    const ACTIVITY: &'static str = "Sync Kubelet Config";
    type Kind = KubeletConfig;
    type Spec = KubeletConfigSpec;

    fn selector(spec: &KubeletConfigSpec) -> Option<&LabelSelector> {
        spec.machine_config_pool_selector.as_ref()
    }

    fn exclusive_field(spec: &KubeletConfigSpec) -> Option<&'static str> {
        let mut fields = spec.kubelet_config.iter().filter_map(Value::as_object).flat_map(Map::keys);
        let has_settings = fields.any(|field| !["apiVersion", "kind", "systemReserved"].contains(&&**field));
        has_settings
            .then_some("spec.kubeletConfig")
            .or(spec.tls_security_profile.as_ref().map(|_| "spec.tlsSecurityProfile"))
    }

    fn generate(&self, spec: &KubeletConfigSpec, host: &Host) -> Result<Files, String> {
        let mut files = Files::default();
        let mut settings = settings(spec, &mut files.warnings)?;
        if let Some(profile) = spec.tls_security_profile.as_ref().or(host.cluster_tls) {
            let field = if spec.tls_security_profile.is_some() { "spec" } else { "APIServer cluster: spec" };
            let Tls { min_version, suites, unknown } =
                Tls::of(profile).map_err(|fault| format!("{field}.tlsSecurityProfile.{fault}"))?;
            settings.entry("tlsMinVersion").or_insert(min_version.into());
            settings.entry("tlsCipherSuites").or_insert(suites.into());
            let left_out =
                |name| format!("{field}.tlsSecurityProfile.custom.ciphers: the kubelet has no {name}");
            files.warnings.extend(unknown.iter().map(left_out));
        }
        match spec.log_level {
            Some(level @ 1..=10) => {
                self.write(&mut files, 60, "log-level", json!({"logging": {"verbosity": level}}))
            }
            Some(level) => return Err(format!("spec.logLevel: is {level}, and must be from 1 to 10")),
            None => {}
        }
        let reserved = settings.remove("systemReserved").filter(|it| !is_empty(it));
        self.reserve(&mut files, reserved, spec.auto_sizing_reserved)?;
        self.write(&mut files, 50, "settings", settings.into());
        Ok(files)
    }
}

impl KubeletTuner {
    /// Adds a drop-in. The kubelet lays them over its config in the order of their numbers.
    pub fn write(&self, files: &mut Files, number: u8, name: &str, mut settings: Value) {
        settings["apiVersion"] = "kubelet.config.k8s.io/v1beta1".into();
        settings["kind"] = "KubeletConfiguration".into();
        settings.sort_all_objects();
        files.file(&path(number, name), 0o644, format!("{settings:#}\n"));
        if self.kubeadm_drop_in {
            let arguments = format!("--config=/var/lib/kubelet/config.yaml --config-dir={KUBELET_DROP_INS}");
            let text = format!("[Service]\nEnvironment=\"KUBELET_CONFIG_ARGS={arguments}\"\n");
            files.drop_in(UNIT, "20-windlass-config-dir.conf", &text);
        }
    }

    fn reserve(
        &self,
        files: &mut Files,
        reserved: Option<Value>,
        is_automatic: Option<bool>,
    ) -> Result<(), String> {
        match (reserved, is_automatic) {
            (Some(_), Some(true)) => {
                return Err(
                    "spec.autoSizingReserved: cannot be true beside spec.kubeletConfig.systemReserved".into(),
                );
            }
            (Some(reserved), _) => self.write(files, 70, "reserved", json!({"systemReserved": reserved})),
            (None, Some(true)) => {
                let script = format!("{KUBELET_DROP_INS}/auto-size.sh");
                files.file(&script, 0o644, include_str!("auto-size.sh"));
                files.link(&path(70, "reserved"), SIZED);
                let before_start = format!("[Service]\nExecStartPre=/bin/sh {script} {SIZED}\n");
                files.drop_in(UNIT, "20-windlass-auto-size.conf", &before_start);
            }
            // In the place of an earlier object's link.
            (None, Some(false)) => self.write(files, 70, "reserved", json!({})),
            (None, None) => {}
        }
        Ok(())
    }
}

fn path(number: u8, name: &str) -> String {
    format!("{KUBELET_DROP_INS}/{number}{GENERATED_MARK}{name}.conf")
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || [json!(""), json!([]), json!({})].contains(value)
}

/// A field that we do not know is written all the same, for a newer kubelet.
fn settings(spec: &KubeletConfigSpec, warnings: &mut Vec<String>) -> Result<Map<String, Value>, String> {
    let mut settings = match spec.kubelet_config.clone() {
        Some(Value::Object(settings)) => settings,
        Some(_) => return Err("spec.kubeletConfig: must be a map".into()),
        None => Map::new(),
    };
    // A null would take the field out of the node's own config.
    settings.retain(|field, value| !value.is_null() && field != "apiVersion" && field != "kind");
    if let Some(field) =
        FORBIDDEN.iter().find(|field| settings.remove(**field).is_some_and(|it| !is_empty(&it)))
    {
        return Err(format!("spec.kubeletConfig.{field}: may not be set here"));
    }
    for field in settings.keys() {
        match FIELDS.split_whitespace().chain(FORBIDDEN).find(|known| known.eq_ignore_ascii_case(field)) {
            Some(known) if known == field => {}
            Some(known) => return Err(format!("spec.kubeletConfig.{field}: is spelled {known}")),
            None => warnings.push(format!(
                "spec.kubeletConfig.{field}: is no field that Windlass knows a kubelet to have"
            )),
        }
    }
    Ok(settings)
}
