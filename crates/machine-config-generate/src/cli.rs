//! The program: its flags and its wiring.

use std::path::PathBuf;

use serde_json::Value;
use windlass_machine_config_protocol::{
    gate,
    upstream::{self, LockFlags, NamespaceFlags},
};
use windlass_runtime::{Lock, Program, Runtime, UpstreamFlags, Verdict};

use crate::{
    certificates,
    cluster::Cluster,
    container_runtime::RuntimeTuner,
    kubelet::KubeletTuner,
    pool::ContainerRuntime,
    registries,
    template::{self, Tree},
    tuning::{self, Tuner},
};

#[derive(clap::Args)]
pub struct Cli {
    /// A folder of templates for each role's base configs [default: only the proxy and the trust bundle]
    #[arg(long, value_name = "FOLDER")]
    templates: Option<PathBuf>,
    /// The nodes' container runtime, where their pool's annotation names none
    #[arg(long, default_value = "containerd", value_name = "NAME")]
    container_runtime: ContainerRuntime,
    /// Give kubelets their --config-dir, by overriding kubeadm's KUBELET_CONFIG_ARGS
    #[arg(long, default_value_t = true)]
    kubeadm_drop_in: bool,
    #[command(flatten)]
    namespaces: NamespaceFlags,
    #[command(flatten)]
    lock: LockFlags,
}

impl Program for Cli {
    const NAME: &str = "machine-config-generate";
    const ABOUT: &str = env!("CARGO_PKG_DESCRIPTION");
    const CRDS: &[&str] = &[
        include_str!("../../../charts/crds/config.openshift.io_imagedigestmirrorsets.yaml"),
        include_str!("../../../charts/crds/config.openshift.io_images.yaml"),
        include_str!("../../../charts/crds/config.openshift.io_imagetagmirrorsets.yaml"),
        include_str!("../../../charts/crds/machineconfiguration.openshift.io_containerruntimeconfigs.yaml"),
        include_str!("../../../charts/crds/machineconfiguration.openshift.io_controllerconfigs.yaml"),
        include_str!("../../../charts/crds/machineconfiguration.openshift.io_kubeletconfigs.yaml"),
        include_str!("../../../charts/crds/machineconfiguration.openshift.io_machineconfigpools.yaml"),
        include_str!("../../../charts/crds/machineconfiguration.openshift.io_machineconfigs.yaml"),
        include_str!("../../../charts/crds/operator.openshift.io_imagecontentsourcepolicies.yaml"),
    ];
    const CONTROLLERS: &[&str] =
        &[template::NAME, KubeletTuner::NAME, RuntimeTuner::NAME, registries::NAME, certificates::NAME];
    const FEATURE_GATES: &[(&str, bool)] = gate::DEFAULTS;
    const UPSTREAM_FLAGS: UpstreamFlags = UpstreamFlags { ignored: &["payload-version"], ..upstream::FLAGS };
    const KEEPS_SPARE_PAGES: bool = false;

    fn upstream_locks(&self) -> Vec<Lock> {
        self.lock.locks()
    }

    /// It is judged as for CRI-O, which takes every setting.
    fn check(manifest: &Value) -> Verdict {
        Verdict::of(crate::files_of(manifest, ContainerRuntime::Crio).map(|files| files.warnings))
    }

    fn start(self, runtime: &Runtime) -> anyhow::Result<()> {
        let tree = self.templates.as_deref().map(Tree::read).transpose()?;
        let cluster = Cluster::start(runtime, self.container_runtime);
        template::start(runtime, &cluster, tree);
        let kubelet = KubeletTuner { kubeadm_drop_in: self.kubeadm_drop_in };
        tuning::start(runtime, &cluster, kubelet);
        tuning::start(runtime, &cluster, RuntimeTuner { kubelet });
        registries::start(runtime, &cluster);
        certificates::start(runtime, self.namespaces);
        Ok(())
    }
}
