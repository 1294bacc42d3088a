//! Makes a folder hold exactly the CRDs of `windlass-api`, one `<group>_<plural>.yaml` each.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use kube::CustomResourceExt;
use kube::core::crd::merge_crds;
use windlass_api::istio::IstioOperator;
use windlass_api::karmada::Karmada;
use windlass_api::kruise_apps::{v1alpha1, v1beta1};
use windlass_api::kruise_policy::PodUnavailableBudget;
use windlass_api::machine_config::{
    ContainerRuntimeConfig, ControllerConfig, KubeletConfig, MachineConfig, MachineConfigNode,
    MachineConfigPool, PinnedImageSet,
};
use windlass_api::openshift_config::{Image, ImageDigestMirrorSet, ImageTagMirrorSet};
use windlass_api::openshift_operator::{ImageContentSourcePolicy, MachineConfiguration};
use windlass_api::tidb::{
    Backup, BackupSchedule, ClusterInitializer, CompactBackup, DmCluster, Restore, TidbCluster,
    TidbClusterAutoScaler, TidbDashboard, TidbMonitor, TidbNgMonitoring,
};

const HEADER: &str = "# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.\n";

#[derive(Parser)]
struct Args {
    folder: PathBuf,
    /// Change nothing, and fail if a file is out of date, missing or stray.
    #[arg(long)]
    check: bool,
}

fn main() -> Result<()> {
    let Args { folder, check } = Args::parse();
    let mut wanted = BTreeMap::new();
    for crd in [
        MachineConfig::crd(),
        MachineConfigPool::crd(),
        MachineConfiguration::crd(),
        ControllerConfig::crd(),
        KubeletConfig::crd(),
        ContainerRuntimeConfig::crd(),
        PinnedImageSet::crd(),
        MachineConfigNode::crd(),
        Image::crd(),
        ImageDigestMirrorSet::crd(),
        ImageTagMirrorSet::crd(),
        ImageContentSourcePolicy::crd(),
        TidbCluster::crd(),
        ClusterInitializer::crd(),
        TidbClusterAutoScaler::crd(),
        DmCluster::crd(),
        TidbMonitor::crd(),
        TidbNgMonitoring::crd(),
        TidbDashboard::crd(),
        Backup::crd(),
        BackupSchedule::crd(),
        CompactBackup::crd(),
        Restore::crd(),
        Karmada::crd(),
        IstioOperator::crd(),
        v1alpha1::CloneSet::crd(),
        merge_crds(vec![v1alpha1::StatefulSet::crd(), v1beta1::StatefulSet::crd()], "v1beta1")?,
        merge_crds(vec![v1alpha1::DaemonSet::crd(), v1beta1::DaemonSet::crd()], "v1beta1")?,
        merge_crds(vec![v1alpha1::SidecarSet::crd(), v1beta1::SidecarSet::crd()], "v1beta1")?,
        merge_crds(vec![v1alpha1::BroadcastJob::crd(), v1beta1::BroadcastJob::crd()], "v1beta1")?,
        merge_crds(vec![v1alpha1::AdvancedCronJob::crd(), v1beta1::AdvancedCronJob::crd()], "v1beta1")?,
        PodUnavailableBudget::crd(),
    ] {
        let path = folder.join(format!("{}_{}.yaml", crd.spec.group, crd.spec.names.plural));
        wanted.insert(path, format!("{HEADER}{}", serde_saphyr::to_string(&crd)?));
    }

    let mut faults = Vec::new();
    for entry in fs::read_dir(&folder).with_context(|| format!("cannot list {}", folder.display()))? {
        let path = entry?.path();
        if wanted.contains_key(&path) {
            continue;
        }
        if check {
            faults.push(format!("{} is not a generated CRD", path.display()));
        } else {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
    }
    for (path, text) in &wanted {
        // Rewriting an unchanged file would rebuild every program that embeds it.
        if fs::read_to_string(path).is_ok_and(|present| present == *text) {
            continue;
        }
        if check {
            faults.push(format!("{} is missing or out of date", path.display()));
        } else {
            fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    ensure!(faults.is_empty(), "{}\nRun `cargo xtask gen-crds`.", faults.join("\n"));
    Ok(())
}
