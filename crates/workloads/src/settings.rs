//! What flags and feature gates choose, for the planners and the webhooks.

const HEADING: &str = "Workloads";

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub struct Settings {
    /// The controller's own namespace, which holds its certificates
    #[arg(long, env = "POD_NAMESPACE", default_value = "kruise-system", value_name = "NAME", help_heading = HEADING)]
    pub own_namespace: String,
    /// Where the revisions of SidecarSets and the ConfigMap kruise-configuration are. By default the controller's own
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    pub sidecarset_namespace: Option<String>,
    /// Admit templates with privileged containers
    #[arg(long, default_value_t = true, help_heading = HEADING)]
    pub allow_privileged: bool,
    /// Leave a DaemonSet's pods to the scheduler; false binds them at once
    #[arg(long, default_value_t = true, help_heading = HEADING)]
    pub assign_pods_by_scheduler: bool,
    /// The same, for a BroadcastJob's pods
    #[arg(long, default_value_t = true, help_heading = HEADING)]
    pub assign_bcj_pods_by_scheduler: bool,
    /// Replace a CloneSet's pod while its preDelete hook still holds it
    #[arg(long, help_heading = HEADING)]
    pub cloneset_scaling_exclude_preparing_delete: bool,
    #[arg(skip)]
    pub gates: Gates,
}

impl Settings {
    pub fn sidecarset_namespace(&self) -> &str {
        self.sidecarset_namespace.as_deref().unwrap_or(&self.own_namespace)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            own_namespace: "kruise-system".into(),
            sidecarset_namespace: None,
            allow_privileged: true,
            assign_pods_by_scheduler: true,
            assign_bcj_pods_by_scheduler: true,
            cloneset_scaling_exclude_preparing_delete: false,
            gates: Gates::default(),
        }
    }
}

/// Those of upstream's feature gates that concern the kinds we serve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gates {
    pub pod_webhook: bool,
    pub env_from_metadata: bool,
    pub budget_on_delete: bool,
    pub budget_on_update: bool,
    pub delete_claims: bool,
    pub resize_claims: bool,
    pub pod_index_label: bool,
    pub start_ordinal: bool,
    pub short_hash: bool,
    pub partition_rollback: bool,
    pub recreate_for_claims: bool,
    pub preparing_counts_as_updated: bool,
    pub gate_every_pod: bool,
    pub no_template_defaults: bool,
    pub any_sidecar_annotation: bool,
    pub sort_sidecars: bool,
    pub resize_workloads: bool,
    pub resize_pods: bool,
    pub external_certificates: bool,
}

impl Gates {
    /// The gates that are on by default are exactly those that `AllBeta` sets.
    pub const DEFAULTS: &[(&str, bool)] = &[
        ("PodWebhook", true),
        ("KruiseDaemon", true),
        ("InPlaceUpdateEnvFromMetadata", true),
        ("PodUnavailableBudgetDeleteGate", true),
        ("StatefulSetAutoDeletePVC", true),
        ("PodIndexLabel", true),
        ("PodUnavailableBudgetUpdateGate", false),
        ("StatefulSetAutoResizePVCGate", false),
        ("StatefulSetStartOrdinal", false),
        ("CloneSetShortHash", false),
        ("CloneSetPartitionRollback", false),
        ("RecreatePodWhenChangeVCTInCloneSetGate", false),
        ("PreparingUpdateAsUpdate", false),
        ("KruisePodReadinessGate", false),
        ("TemplateNoDefaults", false),
        ("SidecarSetPatchPodMetadataDefaultsAllowed", false),
        ("EnableSortSidecarContainerByName", false),
        ("InPlaceWorkloadVerticalScaling", false),
        ("InPlacePodVerticalScaling", false),
        ("EnableExternalCerts", false),
    ];

    pub fn read(is_on: impl Fn(&str) -> bool) -> Self {
        let pod_webhook = is_on("PodWebhook");
        Self {
            pod_webhook,
            env_from_metadata: is_on("KruiseDaemon") && is_on("InPlaceUpdateEnvFromMetadata"),
            budget_on_delete: pod_webhook && is_on("PodUnavailableBudgetDeleteGate"),
            budget_on_update: pod_webhook && is_on("PodUnavailableBudgetUpdateGate"),
            delete_claims: is_on("StatefulSetAutoDeletePVC"),
            resize_claims: is_on("StatefulSetAutoResizePVCGate"),
            pod_index_label: is_on("PodIndexLabel"),
            start_ordinal: is_on("StatefulSetStartOrdinal"),
            short_hash: is_on("CloneSetShortHash"),
            partition_rollback: is_on("CloneSetPartitionRollback"),
            recreate_for_claims: is_on("RecreatePodWhenChangeVCTInCloneSetGate"),
            preparing_counts_as_updated: is_on("PreparingUpdateAsUpdate"),
            gate_every_pod: pod_webhook && is_on("KruisePodReadinessGate"),
            no_template_defaults: is_on("TemplateNoDefaults"),
            any_sidecar_annotation: pod_webhook && is_on("SidecarSetPatchPodMetadataDefaultsAllowed"),
            sort_sidecars: is_on("EnableSortSidecarContainerByName"),
            resize_workloads: is_on("InPlaceWorkloadVerticalScaling"),
            resize_pods: is_on("InPlacePodVerticalScaling"),
            external_certificates: is_on("EnableExternalCerts"),
        }
    }
}

impl Default for Gates {
    fn default() -> Self {
        Self::read(|gate| Self::DEFAULTS.contains(&(gate, true)))
    }
}
