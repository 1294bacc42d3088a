//! PD's advice on extra groups of servers.

use serde::{Deserialize, Serialize};

use super::Pd;
use crate::{Labels, Result};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AutoStrategy {
    pub rules: Vec<AutoRule>,
    pub resources: Vec<AutoResource>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AutoRule {
    pub component: &'static str,
    pub cpu_rule: CpuRule,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CpuRule {
    pub max_threshold: f64,
    pub min_threshold: f64,
    pub resource_types: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AutoResource {
    pub resource_type: String,
    /// In thousandths of a core. The others are in bytes.
    pub cpu: u64,
    pub memory: u64,
    pub storage: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct AutoPlan {
    pub component: String,
    pub count: u32,
    pub resource_type: String,
    /// `group` names it.
    pub labels: Labels,
}

impl Pd {
    /// All the groups that there should be. Asking changes nothing.
    pub async fn autoscaling_plans(&self, strategy: &AutoStrategy) -> Result<Vec<AutoPlan>> {
        let plans: Option<_> = self.0.post("/autoscaling").with_json(strategy).slower(2).json().await?;
        Ok(plans.unwrap_or_default())
    }
}
