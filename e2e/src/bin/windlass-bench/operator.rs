//! The two sides of the comparison of machine config operators.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::ensure;
use windlass_cluster::{Programs, process::Run};
use windlass_e2e::{Running, binary, install_crds};

pub const CONTROLLERS: [&str; 3] = ["machine-config-render", "machine-config-node", "machine-config-drain"];

pub enum Operator {
    Windlass,
    Peer { binary: PathBuf, manifests: PathBuf, templates: tempfile::TempDir },
}

pub fn start_controller(name: &str, kubeconfig: &Path) -> Running {
    Running::start(
        Command::new(binary(name)).arg("--metrics-addr=127.0.0.1:0").arg("--kubeconfig").arg(kubeconfig),
    )
}

impl Operator {
    pub fn peer(binary: PathBuf, manifests: PathBuf) -> anyhow::Result<Self> {
        ensure!(binary.is_file(), "--peer: {} is not a file", binary.display());
        ensure!(
            manifests.join("crds").is_dir(),
            "--peer-manifests: {} has no crds folder",
            manifests.display()
        );
        Ok(Self::Peer { binary, manifests, templates: tempfile::tempdir()? })
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Windlass => "Windlass",
            Self::Peer { .. } => "upstream",
        }
    }

    pub fn install(&self, kubeconfig: &Path) -> anyhow::Result<()> {
        let Self::Peer { manifests, .. } = self else { return install_crds(CONTROLLERS[0], kubeconfig) };
        let programs = Programs::fetch()?;
        for arguments in [
            "create -f crds",
            "wait --for=condition=Established crd --all",
            "create -f peer-setup/objects.yaml",
            "patch featuregate cluster --subresource=status --type=merge --patch-file=peer-setup/featuregate-status.json",
        ] {
            programs
                .command("kubectl")
                .env("KUBECONFIG", kubeconfig)
                .current_dir(manifests)
                .args(arguments.split(' '))
                .read()?;
        }
        Ok(())
    }

    /// Returns once its controllers are at work.
    pub async fn start(&self, kubeconfig: &Path) -> Vec<Running> {
        let Self::Peer { binary, templates, .. } = self else {
            let controllers = CONTROLLERS.map(|name| start_controller(name, kubeconfig));
            futures::future::join_all(
                controllers.iter().map(|controller| controller.logged("/machine-config-controller")),
            )
            .await;
            return controllers.into();
        };
        let mut command = Command::new(binary);
        command.env("RELEASE_VERSION", "4.19.0").args(["start", "--metrics-listen-address=127.0.0.1:0"]);
        let peer = Running::start(
            command.arg("--kubeconfig").arg(kubeconfig).arg("--templates").arg(templates.path()),
        );
        peer.logged("Starting MachineConfigController-DrainController").await;
        vec![peer]
    }
}
