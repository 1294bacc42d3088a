//! TidbInitializer: the first users, passwords and SQL of a new cluster.
//!
//! The kind is [`ClusterInitializer`] here, as `TidbInitializer` is the type of a TidbCluster's `spec.tidb.initializer`.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    LocalObjectReference, PodSecurityContext, ResourceRequirements, Toleration,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::{Deserialize, Serialize};

use super::{ClusterRef, kind::kind};
use crate::{is_default, records::records};

kind! {
    ClusterInitializer: "TidbInitializer", "tidbinitializers", "ti",
    "Sets the passwords of a new TiDB cluster and runs its first SQL, once.",
    spec: InitializerSpec, status: InitializerStatus,
    ("Phase", "string", ".status.phase", None),
    ("Age", "date", ".metadata.creationTimestamp", None),
}

/// What is to be done, and the pod that does it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct InitializerSpec {
    /// The cluster, which must be in the same namespace.
    pub cluster: ClusterRef,
    /// A Secret with a key for each user, root included. The first line of a value is the password.
    #[serde(default, skip_serializing_if = "is_default")]
    pub password_secret: Option<String>,
    /// The hosts from which these users may log in. By default %, which is any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub permit_host: Option<String>,
    /// Statements to run as root.
    #[serde(default, skip_serializing_if = "is_default")]
    pub init_sql: Option<String>,
    /// A ConfigMap with such statements under the key init-sql. It wins over initSql.
    #[serde(default, skip_serializing_if = "is_default")]
    pub init_sql_config_map: Option<String>,
    /// The client certificate, in place of <cluster>-tidb-client-secret.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tls_client_secret_name: Option<String>,
    /// Has no effect: the Job runs the controller's own image.
    #[serde(default, skip_serializing_if = "is_default")]
    pub image: Option<String>,
    /// When the image is pulled.
    #[serde(default, skip_serializing_if = "is_default")]
    pub image_pull_policy: Option<String>,
    /// Credentials for pulling images.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::LocalObjectReference>"))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub image_pull_secrets: Vec<LocalObjectReference>,
    /// The resources of the container.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub resources: Option<ResourceRequirements>,
    /// Labels that a node must have.
    #[serde(default, skip_serializing_if = "is_default")]
    pub node_selector: BTreeMap<String, String>,
    /// Taints that the pods put up with.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub tolerations: Vec<Toleration>,
    /// Security settings of each pod.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub pod_security_context: Option<Box<PodSecurityContext>>,
    /// The account of the pod, whose token is not mounted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub service_account_name: Option<String>,
    /// The time zone of the container.
    #[serde(default, skip_serializing_if = "is_default")]
    pub timezone: Option<String>,
}

records! {
    /// The status of the Job, and what it amounts to.
    InitializerStatus {
        /// One of Pending, Running, Completed and Failed.
        phase: String,
        /// The Job's conditions.
        conditions: Vec<InitializerCondition>,
        /// When it began.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
        start_time: Option<Time>,
        /// When it succeeded.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
        completion_time: Option<Time>,
        /// Pods that are pending or running.
        active: Option<i32>,
        /// Pods that are ready.
        ready: Option<i32>,
        /// Pods that are stopping.
        terminating: Option<i32>,
        /// Pods that ended well.
        succeeded: Option<i32>,
        /// Pods that failed.
        failed: Option<i32>,
        /// Only an indexed Job has these.
        completed_indexes: String,
        /// Only an indexed Job has these.
        failed_indexes: String,
        /// Pods that have ended and are not in the counts yet.
        uncounted_terminated_pods: Option<UncountedPods>,
    }

    /// A condition of the Job.
    InitializerCondition {
        /// Such as Complete or Failed.
        #[serde(rename = "type")]
        type_: String,
        /// True, False or Unknown.
        status: String,
        /// The cause, in a word.
        reason: String,
        /// The cause, for people.
        message: String,
        /// When it was last checked.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
        last_probe_time: Option<Time>,
        /// When it last changed.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
        last_transition_time: Option<Time>,
    }

    /// Pods by their UIDs.
    UncountedPods {
        /// Those that ended well.
        succeeded: Vec<String>,
        /// Those that failed.
        failed: Vec<String>,
    }
}
