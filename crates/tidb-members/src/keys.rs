//! The labels and annotations that the controller reads and writes. All are stored formats.

/// On a cluster.
pub mod cluster {
    pub const FORCE_UPGRADE: &str = "tidb.pingcap.com/force-upgrade";
    pub const CHECK_QUORUM: &str = "tidb.pingcap.com/pd-check-quorum-before-upgrade";
    pub const CHECK_STORES: &str = "tidb.pingcap.com/tikv-check-all-stores-up-before-upgrade";
    pub const SKIP_FLUSH: &str = "tidb.pingcap.com/tikv-restart-without-flush-log-backup";
    pub const VOLUMES_READY: &str = "tidb.pingcap.com/tikv-volumes-ready";
    pub const AUTO_RECOVERY: &str = "app.kubernetes.io/auto-failure-recovery";

    pub const PD_MIN_READY: &str = "tidb.pingcap.com/pd-min-ready-seconds";
    pub const TIKV_MIN_READY: &str = "tidb.pingcap.com/tikv-min-ready-seconds";
    pub const TIDB_MIN_READY: &str = "tidb.pingcap.com/tidb-min-ready-seconds";
    pub const TIPROXY_MIN_READY: &str = "tiproxy.pingcap.com/tiproxy-min-ready-seconds";

    pub const DDL_PAUSED: &str = "tidb.pingcap.com/smooth-upgrade-ddl-paused";
    pub const DDL_SOURCE: &str = "tidb.pingcap.com/smooth-upgrade-source-version";
    pub const DDL_TARGET: &str = "tidb.pingcap.com/smooth-upgrade-target-version";
    pub const DDL_SINCE: &str = "tidb.pingcap.com/smooth-upgrade-started-at";

    pub const DRAINING_NODE: &str = "windlass.dev/draining-node";
    pub const DRAINING_SINCE: &str = "windlass.dev/draining-since";
    /// When a member was last released though it could not be spared, a space, and its node.
    pub const DRAIN_FORCED: &str = "windlass.dev/drain-forced";

    /// Followed by a component's name.
    pub const SAVED_CONFIG_MAP: &str = "tidb.pingcap.com/configmap-name-before-delete-";
    /// Followed by a component's name: the StatefulSet that is being made anew, as JSON.
    pub const SAVED_SET: &str = "windlass.dev/recreating-";
}

/// On an Advanced StatefulSet.
pub mod set {
    /// Until its pods are labelled with its own revision: the name that the set before it had for the same template.
    pub const FORMER_REVISION: &str = "windlass.dev/former-revision";
}

/// On a pod, set by users.
pub mod request {
    pub const EVICT_LEADERS: &str = "tidb.pingcap.com/evict-leader";
    pub const EVICT_FOR_RESIZE: &str = "tidb.pingcap.com/evict-leader-for-resize";
    pub const EVICT_UNTIL: &str = "tidb.pingcap.com/tikv-evict-leader-expiration-time";
    pub const TRANSFER_LEADER: &str = "tidb.pingcap.com/pd-transfer-leader";
    pub const TRANSFER_UNTIL: &str = "tidb.pingcap.com/pd-evict-leader-expiration-time";
    pub const SHUT_DOWN: &str = "tidb.pingcap.com/tidb-graceful-shutdown";
    pub const REPLACE_VOLUME: &str = "tidb.pingcap.com/replace-volume";
    pub const ALL: [&str; 5] = [EVICT_LEADERS, EVICT_FOR_RESIZE, TRANSFER_LEADER, SHUT_DOWN, REPLACE_VOLUME];
}

/// On a pod, set by us. Most hold the time since which they are true.
pub mod pod {
    pub const TIKV_TURN: &str = "evictLeaderBeginTime";
    pub const TICDC_TURN: &str = "tidb.pingcap.com/ticdc-graceful-shutdown-begin-time";
    pub const TURN: &str = "windlass.dev/turn-since";
    pub const FLUSHED: &str = "windlass.dev/log-flushed-at";
    pub const RELEASED: &str = "windlass.dev/released-at";
    pub const PASSED_OVER: &str = "windlass.dev/passed-over-at";
    pub const DRAIN_HELD: &str = "windlass.dev/drain-held-since";
    pub const EVICTION_ENDED: &str = "tidb.pingcap.com/tikv-evict-leader-end-at";
    pub const SCALING_IN: &str = "tidb.pingcap.com/scale-in-time";
    pub const NO_STORE: &str = "tidb.pingcap.com/tikv-no-active-store-since";
    /// The topology labels that the server was given, and for which start of it.
    pub const SERVER_LABELS: &str = "windlass.dev/server-labels";
}

/// On a PersistentVolumeClaim.
pub mod claim {
    /// The ID of the store or PD member whose removal was asked for. Once that is gone, so may the claim be.
    pub const RETIRING: &str = "windlass.dev/retiring";
    pub const DEFER_DELETING: &str = "tidb.pingcap.com/pvc-defer-deleting";
    pub const ATTRIBUTES_CLASS: &str = "windlass.dev/attributes-class";
    pub const WANTED_REVISION: &str = "spec.tidb.pingcap.com/revision";
    pub const WANTED_SIZE: &str = "spec.tidb.pingcap.com/storage-size";
    pub const WANTED_CLASS: &str = "spec.tidb.pingcap.com/storage-class";
    pub const REACHED_REVISION: &str = "status.tidb.pingcap.com/revision";
    pub const REACHED_SIZE: &str = "status.tidb.pingcap.com/storage-size";
    pub const REACHED_CLASS: &str = "status.tidb.pingcap.com/storage-class";
}

pub mod label {
    pub const NAMESPACE: &str = "app.kubernetes.io/namespace";
    pub const CLUSTER_ID: &str = "tidb.pingcap.com/cluster-id";
    pub const MEMBER_ID: &str = "tidb.pingcap.com/member-id";
    pub const STORE_ID: &str = "tidb.pingcap.com/store-id";
    /// Also an annotation.
    pub const POD_NAME: &str = "tidb.pingcap.com/pod-name";
    /// Takes a pod out of its component's budget.
    pub const MAY_EVICT: &str = "windlass.dev/may-evict";
    /// Marks our budgets, with the next value whatever the kind of cluster.
    pub const BUDGET: &str = "windlass.dev/budget";
    pub const BUDGET_KEEPER: &str = "tidb-cluster";
    pub const REVISION: &str = "controller-revision-hash";
}
