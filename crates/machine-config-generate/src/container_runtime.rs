//! A ContainerRuntimeConfig, as one file for each setting, so that a pool's objects combine.

use k8s_openapi::apimachinery::pkg::{api::resource::Quantity, apis::meta::v1::LabelSelector};
use serde_json::json;
use windlass_api::machine_config::{
    ContainerRuntimeConfig, ContainerRuntimeConfigSpec, ContainerRuntimeSettings,
};
use windlass_machine_config_protocol::paths::{CONTAINERD_LOG_LEVEL, CONTAINERD_RUNTIME};
use windlass_runtime::quantity::bytes_of;

use crate::{
    files::{Files, quoted},
    kubelet::KubeletTuner,
    pool::ContainerRuntime,
    tuning::{Host, Tuner},
};

const SPEC: &str = "spec.containerRuntimeConfig";
const LOG_LEVELS: [&str; 7] = ["fatal", "panic", "error", "warn", "info", "debug", "trace"];
const FEWEST_PIDS: i64 = 20;
/// The size of the buffer through which CRI-O writes a log.
const LOG_BUFFER: i64 = 8192;

#[derive(Default)]
pub struct RuntimeTuner {
    /// Under containerd, the limits are the kubelet's to keep.
    pub kubelet: KubeletTuner,
}

/// Checked. A size is in bytes, and -1 is no limit.
struct Settings<'a> {
    log_level: Option<&'a str>,
    default_runtime: Option<&'a str>,
    pids: Option<i64>,
    log_size: Option<i64>,
    overlay_size: Option<i64>,
}

impl Tuner for RuntimeTuner {
    const NAME: &'static str = "container-runtime-config";
    const STEM: &'static str = "containerruntime";
    const ACTIVITY: &'static str = "Sync Container Runtime Config";
    type Kind = ContainerRuntimeConfig;
    type Spec = ContainerRuntimeConfigSpec;

    fn selector(spec: &Self::Spec) -> Option<&LabelSelector> {
        spec.machine_config_pool_selector.as_ref()
    }

    fn generate(&self, spec: &Self::Spec, host: &Host) -> Result<Files, String> {
        let settings =
            Settings::check(&spec.container_runtime_config).map_err(|fault| format!("{SPEC}.{fault}"))?;
        Ok(match host.runtime {
            ContainerRuntime::Containerd => self.for_containerd(&settings),
            ContainerRuntime::Crio => for_crio(&settings),
        })
    }
}

impl<'a> Settings<'a> {
    fn check(given: &'a ContainerRuntimeSettings) -> Result<Self, String> {
        let one_of = |field: &str, value: &'a str, choices: &[&str]| match value {
            "" => Ok(None),
            _ if choices.contains(&value) => Ok(Some(value)),
            _ => Err(format!("{field}: {value:?} is not one of {}", choices.join(", "))),
        };
        let settings = Self {
            log_level: one_of("logLevel", &given.log_level, &LOG_LEVELS)?,
            default_runtime: one_of("defaultRuntime", &given.default_runtime, &["runc", "crun"])?,
            pids: given.pids_limit,
            log_size: size("logSizeMax", given.log_size_max.as_ref())?,
            overlay_size: size("overlaySize", given.overlay_size.as_ref())?,
        };
        match settings {
            Self { pids: Some(pids @ ..FEWEST_PIDS), .. } if pids != 0 => {
                Err(format!("pidsLimit: must be 0, or at least {FEWEST_PIDS}"))
            }
            Self { log_size: Some(1..=LOG_BUFFER), .. } => {
                Err(format!("logSizeMax: must be negative, or over {LOG_BUFFER} bytes"))
            }
            Self { overlay_size: Some(..0), .. } => Err("overlaySize: may not be negative".into()),
            settings => Ok(settings),
        }
    }
}

/// A size of 0 is none.
fn size(field: &str, quantity: Option<&Quantity>) -> Result<Option<i64>, String> {
    let Some(Quantity(text)) = quantity else { return Ok(None) };
    let (is_negative, amount) = text.strip_prefix('-').map_or((false, &**text), |amount| (true, amount));
    match bytes_of(&Quantity(amount.into())).and_then(|bytes| i64::try_from(bytes).ok()) {
        None => Err(format!("{field}: {text:?} is no size such as 50Mi")),
        Some(0) => Ok(None),
        Some(bytes) => Ok(Some(if is_negative { -1 } else { bytes })),
    }
}

fn for_crio(settings: &Settings) -> Files {
    let mut files = Files::default();
    for (field, key, value) in [
        ("logLevel", "log_level", json!(settings.log_level)),
        ("defaultRuntime", "default_runtime", json!(settings.default_runtime)),
        ("pidsLimit", "pids_limit", json!(settings.pids)),
        ("logSizeMax", "log_size_max", json!(settings.log_size)),
    ] {
        if !value.is_null() {
            files.text(
                &format!("/etc/crio/crio.conf.d/01-ctrcfg-{field}"),
                &format!("[crio.runtime]\n{key} = {value}\n"),
            );
        }
    }
    if let Some(bytes) = settings.overlay_size {
        let storage = "driver = \"overlay\"\nrunroot = \"/run/containers/storage\"\ngraphroot = \"/var/lib/containers/storage\"";
        files.text(
            "/etc/containers/storage.conf",
            &format!("[storage]\n{storage}\n\n[storage.options]\nsize = \"{bytes}\"\n"),
        );
    }
    files
}

impl RuntimeTuner {
    fn for_containerd(&self, settings: &Settings) -> Files {
        let mut files = Files::default();
        if let Some(level) = settings.log_level {
            files.text(CONTAINERD_LOG_LEVEL, &format!("[debug]\nlevel = {}\n", quoted(level)));
        }
        // The usual handler gets another program, and so keeps its cgroup driver.
        if let Some(program) = settings.default_runtime {
            let section = "plugins.\"io.containerd.cri.v1.runtime\".containerd";
            let handler = format!("[{section}.runtimes.runc.options]\nBinaryName = {}", quoted(program));
            files.text(
                CONTAINERD_RUNTIME,
                &format!("version = 3\n\n[{section}]\ndefault_runtime_name = \"runc\"\n\n{handler}\n"),
            );
        }
        // Their numbers are below a KubeletConfig's, which therefore wins.
        if let Some(pids) = settings.pids {
            self.kubelet.write(
                &mut files,
                40,
                "pids-limit",
                json!({"podPidsLimit": if pids == 0 { -1 } else { pids }}),
            );
        }
        match settings.log_size {
            Some(..0) => files
                .warnings
                .push(format!("{SPEC}.logSizeMax: under containerd the kubelet's own limit stays")),
            Some(bytes) => self.kubelet.write(
                &mut files,
                40,
                "log-size",
                json!({"containerLogMaxSize": bytes.to_string()}),
            ),
            None => {}
        }
        if settings.overlay_size.is_some() {
            files.warnings.push(format!("{SPEC}.overlaySize: containerd has no such limit"));
        }
        files
    }
}
