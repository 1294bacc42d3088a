//! What ends each kind of wait.

use windlass_runtime::{ObjectRef, Wait};

use crate::product::Product;

/// Waits that are part of any rollout.
const ORDINARY: &[&str] = &[
    "Applying",
    "BackupRunning",
    "CRDsPending",
    "ClaimGrowing",
    "CompactionRunning",
    "Confirming",
    "CoolingDown",
    "Deleting",
    "DrainQueued",
    "Draining",
    "DrainingPump",
    "DrainingStore",
    "DrainingStores",
    "FailingOver",
    "GroupBusy",
    "GroupTurn",
    "ImageBuilding",
    "JobRunning",
    "JobStopping",
    "LastNodeInService",
    "LeadersReturning",
    "MovingLeaders",
    "MovingSource",
    "NodeUpdating",
    "Parallelism",
    "PodsLeaving",
    "Pruning",
    "Rebooting",
    "RemovingMember",
    "Rendering",
    "Repairing",
    "ReplacingVolumes",
    "ResizingVolumes",
    "Restarting",
    "RetryBackoff",
    "RollingOut",
    "Scaling",
    "StatefulSetNotUpToDate",
    "StillActive",
    "Suspending",
    "Terminating",
    "Uncordoning",
    "UpgradeOrder",
    "WaitingForComponent",
];

/// Waits that last until the manifest is mended.
const FAULTS: &[&str] = &[
    "ConfigInvalid",
    "FailedValidation",
    "InvalidSpec",
    "RenderDegraded",
    "SelectingAll",
    "Undecodable",
    "ValidationError",
];

pub fn is_ordinary(reason: &str) -> bool {
    ORDINARY.contains(&reason)
}

pub fn is_fault(reason: &str) -> bool {
    FAULTS.contains(&reason)
}

/// For a wait that names no object.
pub fn may_be_a_pods_fault(reason: &str) -> bool {
    matches!(reason, "Unavailable" | "MaxUnavailable")
}

pub fn for_wait(wait: &Wait, subject: &ObjectRef) -> String {
    let on = wait.on.as_ref().map_or("", |on| &on.name);
    match &*wait.reason {
        reason if is_ordinary(reason) => "Nothing needs doing: this is an ordinary step.".into(),
        reason if is_fault(reason) => {
            format!("Correct the manifest of {subject}; `windlass validate` checks it.")
        }
        "Paused" => format!("It goes on when you unpause {subject}."),
        "OutsideWindow" => "It goes on then. To go sooner, change windlass.dev/maintenance-window.".into(),
        "NodeHeld" => format!("Run `kubectl annotate node {on} windlass.dev/rollout-` when it may go."),
        "InvalidNodeAnnotation" => format!("Correct or remove that annotation of {on}."),
        "RebootUnsupported" => format!("Upgrade machine-config-agent on {on}, or withdraw the request."),
        "ImageBuildFailed" => format!("Read the conditions of MachineOSBuild {on}, and have it built again."),
        "RegistriesInvalid" => format!("Correct or delete {on}; `windlass validate` checks it."),
        "TemplatesMissing" => {
            "Give machine-config-generate the templates, or delete those base configs.".into()
        }
        "Partition" => "It goes on when you lower the partition.".into(),
        "NoTarget" => "Give the pool a MachineConfig, and check that machine-config-render runs.".into(),
        "NodeCordoned" => format!("Run `kubectl uncordon {on}`, or raise the pool's maxUnavailable."),
        "NodeNotReady" | "ControlPlaneBusy" => format!("Bring {on} back into service, or delete its Node."),
        "AgentMissing" => {
            format!("Run machine-config-agent on {on}: check its DaemonSet's tolerations and nodeSelector.")
        }
        "NodeDegraded" | "ConfigReverted" | "Unreconcilable" | "ConfigMissing" => {
            "Correct or delete the MachineConfig at fault. The node then takes the new config.".into()
        }
        "ConfigDriftDetected" => {
            "Undo the edit on the host, or create /run/machine-config-daemon-force there.".into()
        }
        "UpstreamDaemonRunning" => "Remove machine-config-daemon from the node.".into(),
        "DisruptionBudget" | "PodUnavailableBudget" => {
            format!("Add a healthy pod to those of {on}, or relax that budget.")
        }
        "OverlappingBudgets" => "Narrow the budgets' selectors, so that one covers each pod.".into(),
        "LifecycleHook" => format!("Whatever serves the hook must take its label or finalizer off {on}."),
        "NotInPlace" => "Set updateStrategy to InPlaceIfPossible, or change only images and metadata.".into(),
        "Unavailable" | "MaxUnavailable" | "OrderedReady" => "It goes on when the pod is available.".into(),
        "SecretMissing" | "SecretIncomplete" | "SecretUnusable" | "EtcdSecretUnusable" => {
            "Create or complete the Secret. It is looked for again within seconds.".into()
        }
        "ClusterMissing" if subject.kind.name().starts_with("Tidb") => {
            format!("Create the cluster, or correct its name in {subject}.")
        }
        "ClusterMissing" => "Create the TidbCluster, or correct spec.br.cluster.".into(),
        "KeyMissing" | "ConfigMapMissing" => {
            format!("Create or complete {on}. It is looked for again within a minute.")
        }
        "NoAdvice" => "Check that the service named above runs, and that the controller can reach it.".into(),
        "Converting" => "Check that the controller of Advanced StatefulSets runs.".into(),
        "DMMasterUnreachable" => {
            "Bring a majority of the masters back, and check that the controller can reach them.".into()
        }
        "ScaleInRefused" if subject.kind.name() == "DMCluster" => {
            "Put the replicas back up, or first stop a source with dmctl.".into()
        }
        "MemberUnavailable"
        | "QuorumAtRisk"
        | "Upgrading"
        | "PDUnhealthy"
        | "DMMasterUnhealthy"
        | "TiKVStoreNotUp"
        | "TiDBUnhealthy"
        | "TiFlashStoreNotUp"
        | "TiCDCCaptureNotReady"
        | "TiProxyUnhealthy" => {
            "It goes on when that server is healthy again. Its pod's log should say what ails it.".into()
        }
        "PDUnreachable" => "Bring a majority of PD back, and check that the controller can reach it.".into(),
        "ScaleInRefused" => "Put the replicas back up, or lower max-replicas in PD.".into(),
        reason => {
            let product = Product::serving(subject.kind.api_version(), subject.kind.name());
            let page = product.map_or("machine-config-agent", |(product, _)| product.chart());
            format!("Remove the cause that is named above. docs/{page}.md explains {reason}.")
        }
    }
}
