//! TidbInitializer: one Job that sets a new cluster's passwords and runs its first SQL.

mod job;
mod journal;
mod script;
mod statements;

use std::{convert::Infallible, sync::Arc};

use k8s_openapi::{api::batch::v1 as batch, apimachinery::pkg::apis::meta::v1::ObjectMeta};
use serde::Deserialize;
use windlass_api::tidb::{ClusterInitializer, InitializerSpec, InitializerStatus};
use windlass_runtime::{
    ApiError, Cache, ConfigData, Controller, Key, Object, ObjectRef, Patch, Plan, Reader, Runtime, Timestamp,
    Verdict, View, Wait, Write,
};
use windlass_tidb_children::{Invalid, given, require, validate};
use windlass_tidb_members::view::Cluster;

pub use self::script::Script;

pub const NAME: &str = "tidb-initializer";
const COMPLETED: &str = "Completed";

#[derive(PartialEq, Deserialize)]
pub struct Initializer {
    metadata: ObjectMeta,
    spec: InitializerSpec,
    #[serde(default)]
    status: InitializerStatus,
}

impl View for Initializer {
    type Of = ClusterInitializer;
}

#[derive(PartialEq, Deserialize)]
struct Job {
    metadata: ObjectMeta,
    #[serde(default)]
    status: InitializerStatus,
}

impl View for Job {
    type Of = batch::Job;
}

/// A controller that was given neither the CRD nor the right to see Jobs still runs clusters.
pub fn start(runtime: &Runtime, image: String) -> anyhow::Result<()> {
    if !runtime.runs(NAME) {
        return Ok(());
    }
    let subjects = runtime.watch::<Initializer>().selected().optional().start();
    let jobs = runtime.watch::<Job>().labels(&job::SELECTOR.parse()?).optional().start();
    let queue = runtime.run(&subjects, Initializers { jobs: jobs.clone(), reader: runtime.reader(), image });
    jobs.on_change(move |job| {
        subjects
            .in_namespace(job.key.namespace.as_deref().unwrap_or_default())
            .iter()
            .for_each(|it| queue.add(it.key()));
    });
    Ok(())
}

pub fn check(manifest: &serde_json::Value) -> Verdict {
    Verdict::on::<Initializer>(manifest, |subject| {
        validate(&subject).map_err(|invalid| invalid.to_string())?;
        let warning = "spec.image: has no effect, as the Job runs the controller's image";
        Ok(Vec::from_iter(given(&subject.spec.image).map(|_| warning.into())))
    })
}

fn validate(subject: &Object<Initializer>) -> Result<(), Invalid> {
    let spec = &subject.spec;
    validate::dns_label("spec.cluster.name", &job::name(spec))?;
    let is_near =
        given(&spec.cluster.namespace).zip(subject.namespace()).is_none_or(|(its, ours)| its == ours);
    require(is_near, "spec.cluster.namespace", "must be the initializer's own")?;
    let inline = spec.init_sql.as_deref().filter(|_| given(&spec.init_sql_config_map).is_none());
    statements::split(inline.unwrap_or_default())
        .map(drop)
        .map_err(|cause| Invalid::new("spec.initSql", cause))
}

struct Initializers {
    jobs: Cache<Job>,
    reader: Reader,
    image: String,
}

struct Observed {
    subject: Arc<Object<Initializer>>,
    job: Option<Arc<Object<Job>>>,
    /// These two are read only while a Job is yet to be made.
    cluster: Option<Object<Cluster>>,
    sql: Option<Object<ConfigData>>,
}

fn key_beside(subject: &Object<Initializer>, name: &str) -> Key {
    Key::namespaced(subject.namespace().unwrap_or_default(), name)
}

impl Controller for Initializers {
    const NAME: &str = NAME;
    type Subject = Initializer;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, subject: Arc<Object<Initializer>>) -> Result<Observed, ApiError> {
        let key = key_beside(&subject, &job::name(&subject.spec));
        let (job, mut cluster, mut sql) = (self.jobs.get(&key), None, None);
        if job.is_none() && subject.status.phase != COMPLETED && validate(&subject).is_ok() {
            cluster = self.reader.get(key_beside(&subject, &subject.spec.cluster.name)).await?;
            sql = self.reader.get(key).await?;
        }
        Ok(Observed { subject, job, cluster, sql })
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        let Observed { subject, job, .. } = observed;
        let mut plan = Plan::new();
        let status = match job {
            // A Job that was tidied away is not run again.
            None if subject.status.phase == COMPLETED || subject.metadata.deletion_timestamp.is_some() => {
                return plan;
            }
            None => self.launch(observed, now, &mut plan),
            Some(job) => follow(subject, job, &mut plan),
        };
        let patch = Patch::new(subject).change(&["status"], &subject.status, &status);
        plan.write_together(Some(patch).filter(|_| status != subject.status));
        plan
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }
}

fn pending() -> InitializerStatus {
    InitializerStatus { phase: "Pending".into(), ..Default::default() }
}

impl Initializers {
    fn launch(
        &self,
        Observed { subject, cluster, sql, .. }: &Observed,
        now: Timestamp,
        plan: &mut Plan,
    ) -> InitializerStatus {
        if let Err(invalid) = validate(subject) {
            plan.reject("FailedValidation", invalid.to_string())
                .wait(Wait::new("FailedValidation", invalid.to_string()));
            return pending();
        }
        let Some(cluster) = cluster.as_ref().filter(|cluster| cluster.spec.tidb.is_some()) else {
            let id = ObjectRef::named::<windlass_api::tidb::TidbCluster>(key_beside(
                subject,
                &subject.spec.cluster.name,
            ));
            let why = format!("spec.cluster: {id} does not exist, or has no SQL servers");
            plan.wait(Wait::new("ClusterMissing", why).on(&id))
                .recheck_at(now + std::time::Duration::from_secs(5));
            return pending();
        };
        plan.write_together(job::sql_write(subject, sql.as_ref())).write(Write::create(&job::job(
            subject,
            cluster,
            &self.image,
        )));
        pending()
    }
}

fn follow(subject: &Object<Initializer>, job: &Object<Job>, plan: &mut Plan) -> InitializerStatus {
    let mut owners = job.metadata.owner_references.iter().flatten();
    if let Some(owner) = owners.find(|owner| owner.controller == Some(true) && owner.uid != *subject.id.uid) {
        let why = format!(
            "{} belongs to {} {}, and a cluster has one initializer at a time",
            job.id, owner.kind, owner.name
        );
        plan.wait(Wait::new("JobNotOurs", why));
        return pending();
    }
    let holds = |kind: &str| job.status.conditions.iter().any(|it| it.type_ == kind && it.status == "True");
    let phase = if holds("Complete") {
        COMPLETED
    } else if holds("Failed") {
        plan.wait(
            Wait::new(
                "JobFailed",
                format!("{} has failed, and its log says why. Delete it to try again", job.id),
            )
            .on(&job.id),
        );
        "Failed"
    } else {
        plan.wait(Wait::new("JobRunning", format!("{} has not finished", job.id)).on(&job.id));
        "Running"
    };
    InitializerStatus { phase: phase.into(), ..job.status.clone() }
}
