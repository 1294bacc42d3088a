//! OpenShift's kinds that no chart of ours installs. A cluster may lack any of them, or gain it later.

use windlass_runtime::discovered;

/// The name of each kind's one object.
pub const CLUSTER: &str = "cluster";

discovered!(APIServer, "config.openshift.io", "v1", "apiservers", ClusterResourceScope);
discovered!(ClusterVersion, "config.openshift.io", "v1", "clusterversions", ClusterResourceScope);
discovered!(FeatureGate, "config.openshift.io", "v1", "featuregates", ClusterResourceScope);
discovered!(Infrastructure, "config.openshift.io", "v1", "infrastructures", ClusterResourceScope);
discovered!(
    MachineOSBuild,
    "machineconfiguration.openshift.io",
    "v1",
    "machineosbuilds",
    ClusterResourceScope
);
discovered!(
    MachineOSConfig,
    "machineconfiguration.openshift.io",
    "v1",
    "machineosconfigs",
    ClusterResourceScope
);
discovered!(MachineSet, "machine.openshift.io", "v1beta1", "machinesets", NamespaceResourceScope);
