//! Stamps the time on each StatefulSet of a TidbCluster once a minute. That wakes the set's controller, which so repeats a
//! deletion that upstream's pod webhook had refused.

use std::{convert::Infallible, sync::Arc};

use k8s_openapi::{api::apps::v1::StatefulSet, apimachinery::pkg::apis::meta::v1::OwnerReference};
use serde::Deserialize;
use windlass_runtime::{Controller, Object, Patch, Plan, Runtime, SignedDuration, Timestamp, View};
use windlass_tidb_members::{ADVANCED_SETS, view::advanced_set_kind};

pub const NAME: &str = "periodicity";
const STAMP: &str = "tidb.pingcap.com/sync-timestamp";
const PERIOD: SignedDuration = SignedDuration::from_mins(1);

pub fn start(runtime: &Runtime) -> anyhow::Result<()> {
    if runtime.runs(NAME) {
        let sets = runtime.watch::<Stamped>().labels(&"app.kubernetes.io/managed-by=tidb-operator".parse()?);
        let sets =
            if runtime.feature_enabled(ADVANCED_SETS) { sets.as_kind(advanced_set_kind()) } else { sets };
        runtime.run(&sets.start(), Stamper);
    }
    Ok(())
}

#[derive(PartialEq, Deserialize)]
struct Stamped {
    metadata: Metadata,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    owner_references: Vec<OwnerReference>,
    annotations: Stamp,
}

#[derive(Default, PartialEq, Deserialize)]
struct Stamp {
    #[serde(rename = "tidb.pingcap.com/sync-timestamp")]
    time: Option<String>,
}

impl View for Stamped {
    type Of = StatefulSet;

    const METADATA_ONLY: bool = true;
}

struct Stamper;

impl Controller for Stamper {
    const NAME: &str = NAME;
    type Subject = Stamped;
    type Observed = Arc<Object<Stamped>>;
    type Call = Infallible;
    type Error = Infallible;

    fn concerns(set: &Stamped) -> bool {
        set.metadata.owner_references.iter().any(|owner| owner.kind == "TidbCluster")
    }

    async fn observe(&self, set: Self::Observed) -> Result<Self::Observed, Infallible> {
        Ok(set)
    }

    fn plan(&self, set: &Self::Observed, now: Timestamp) -> Plan {
        let mut plan = Plan::new();
        let stamped = set.metadata.annotations.time.as_ref().and_then(|time| time.parse::<Timestamp>().ok());
        match stamped.filter(|stamped| now.duration_since(*stamped).abs() < PERIOD) {
            Some(stamped) => plan.recheck_at(stamped + PERIOD),
            None => plan.write(Patch::new(set).annotate(STAMP, format!("{now:.0}"))).recheck_at(now + PERIOD),
        };
        plan
    }

    async fn call(&self, call: &Infallible) -> Result<(), Infallible> {
        match *call {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_stamp_is_renewed_when_it_is_a_minute_old_or_is_no_time() {
        let now = "2030-01-01T12:00:00Z".parse().unwrap();
        for (stamp, writes) in [
            ("2030-01-01T11:59:01Z", 0),
            ("2030-01-01T12:59:00+01:00", 1),
            ("soon", 1),
            ("2031-01-01T00:00:00Z", 1),
        ] {
            let set =
                json!({"metadata": {"name": "db-pd", "namespace": "shop", "annotations": {STAMP: stamp}}});
            let plan = Stamper.plan(&Arc::new(Object::from_json(&set).unwrap()), now);

            assert_eq!(plan.writes().count(), writes, "{stamp}");
            assert!(plan.recheck.is_some_and(|next| now < next && next <= now + PERIOD));
        }
    }
}
