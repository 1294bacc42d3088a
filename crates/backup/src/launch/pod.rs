//! A Job and its pod. Every Job of a resource gets the same scheduling, security and mounts.

use k8s_openapi::api::{
    batch::v1::{Job, JobSpec},
    core::v1::{
        ConfigMapProjection, Container, DownwardAPIProjection, DownwardAPIVolumeFile, EnvVar, KeyToPath,
        ObjectFieldSelector, PersistentVolumeClaimVolumeSource, PodSecurityContext, PodSpec, PodTemplateSpec,
        ProjectedVolumeSource, SecretVolumeSource, ServiceAccountTokenProjection, Volume, VolumeMount,
        VolumeProjection,
    },
};
use kube::core::ObjectMeta;
use windlass_api::tidb::TidbCluster;
use windlass_backup_protocol::{
    LogCommand,
    pod::{CLUSTER_TLS, SCRATCH, SQL_TLS, STAGING, TOOLS, Tool},
};
use windlass_runtime::{Kind, ObjectRef, Wait};

use super::{
    Obstacle, Owner, Surroundings, Task,
    credentials::{self, literal, plain},
    staging,
};
use crate::{
    Settings,
    view::{Cluster, SqlTls},
};

const SERVICE_ACCOUNT: &str = "tidb-backup-manager";
const TOKEN_FOLDER: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// The parts of the pod that differ from one task to another.
#[derive(Default)]
struct Parts {
    arguments: Vec<String>,
    env: Vec<EnvVar>,
    volumes: Vec<Volume>,
    mounts: Vec<VolumeMount>,
    copiers: Vec<Container>,
}

pub fn job(owner: Owner, task: Task, around: &Surroundings, settings: &Settings) -> Result<Job, Obstacle> {
    let cluster = cluster(owner, task, around)?;
    let mut parts = Parts { arguments: owner.arguments(task), ..Default::default() };
    parts.mount(Volume { empty_dir: Some(Default::default()), ..named("windlass-scratch") }, SCRATCH);
    parts.env.extend(settings.time_zone.iana_name().map(|zone| plain("TZ", zone)));
    if task != Task::PutBackGc {
        parts.reach_storage(owner, task, around)?;
    }
    if matches!(task, Task::Main | Task::PutBackGc) {
        parts.reach_database(owner, cluster, around)?;
    }
    if let Some(cluster) = cluster.filter(|_| owner.tools(task) == [Tool::Br]) {
        parts.reach_cluster(cluster, around)?;
    }
    for &tool in owner.tools(task) {
        parts.bring(tool, tool_image(tool, owner, cluster, settings), owner);
    }

    let mut annotations = owner.metadata().annotations.clone();
    annotations.iter_mut().for_each(|all| all.retain(|key, _| !key.starts_with("windlass.dev/")));
    let inherited = ObjectMeta { labels: Some(owner.job_labels(task)), annotations, ..Default::default() };
    let template = PodTemplateSpec {
        metadata: Some(inherited.clone()),
        spec: Some(parts.into_pod(owner, task, settings)),
    };
    Ok(Job {
        metadata: ObjectMeta {
            name: Some(owner.job_name(task)),
            namespace: Some(owner.namespace().into()),
            owner_references: owner.reference().map(|reference| vec![reference]),
            ..inherited
        },
        spec: Some(JobSpec {
            backoff_limit: Some(owner.backoff_limit(task)),
            template,
            ..Default::default()
        }),
        status: None,
    })
}

/// Cleaning needs none, so data can be removed after its cluster is gone.
fn cluster<'a>(owner: Owner, task: Task, around: &'a Surroundings) -> Result<Option<&'a Cluster>, Obstacle> {
    let Some(key) = owner.cluster().filter(|_| task != Task::Clean) else { return Ok(None) };
    let wait = |reason, message: &str| {
        let id = ObjectRef { kind: Kind::of::<TidbCluster>(), key: key.clone(), uid: "".into() };
        Wait::new(reason, message).on(&id)
    };
    let Some(cluster) = &around.cluster else {
        let absent = format!("TidbCluster {key} does not exist");
        return Err(Obstacle::watched(wait(
            "ClusterMissing",
            around.cluster_fault.as_ref().unwrap_or(&absent),
        )));
    };
    let takes_data = matches!((owner, task), (Owner::Backup(_), Task::Main | Task::Log(LogCommand::Start)));
    if takes_data && !cluster.ready {
        return Err(Obstacle::watched(wait("ClusterNotReady", &format!("TidbCluster {key} is not Ready"))));
    }
    Ok(Some(cluster))
}

impl Parts {
    fn mount(&mut self, volume: Volume, path: &str) -> VolumeMount {
        let mount = VolumeMount { name: volume.name.clone(), mount_path: path.into(), ..Default::default() };
        self.volumes.push(volume);
        self.mounts.push(mount.clone());
        mount
    }

    fn mount_secret(
        &mut self,
        name: &str,
        secret: &str,
        path: &str,
        around: &Surroundings,
    ) -> Result<(), Obstacle> {
        around.supplies.secret(secret)?;
        let secret = SecretVolumeSource { secret_name: Some(secret.into()), ..Default::default() };
        self.mount(Volume { secret: Some(secret), ..named(name) }, path);
        Ok(())
    }

    fn reach_storage(&mut self, owner: Owner, task: Task, around: &Surroundings) -> Result<(), Obstacle> {
        self.env.extend(credentials::storage(&owner.settings().storage, &around.supplies)?);
        for local in owner.storages().filter_map(|storage| storage.local.as_ref()) {
            self.volumes.push(local.volume.clone());
            self.mounts.push(local.volume_mount.clone());
        }
        if let Some(claim_name) = staging::claim_name(owner).filter(|_| task == Task::Main) {
            let claim = PersistentVolumeClaimVolumeSource { claim_name, read_only: None };
            self.mount(Volume { persistent_volume_claim: Some(claim), ..named(owner.word()) }, STAGING);
        }
        Ok(())
    }

    fn reach_database(
        &mut self,
        owner: Owner,
        cluster: Option<&Cluster>,
        around: &Surroundings,
    ) -> Result<(), Obstacle> {
        let Some(sql) = owner.sql() else { return Ok(()) };
        self.env.push(credentials::password(sql, owner.settings().use_kms, &around.supplies)?);
        if let Some(secret) = credentials::sql_tls_secret(owner, cluster) {
            self.mount_secret("tidb-client-tls", &secret, SQL_TLS, around)?;
            self.arguments.push("--client-tls=true".into());
            let is_unverified = cluster.is_some_and(|cluster| cluster.sql_tls == SqlTls::Unverified);
            self.arguments.extend(is_unverified.then(|| "--skipClientCA=true".into()));
        }
        Ok(())
    }

    fn reach_cluster(&mut self, cluster: &Cluster, around: &Surroundings) -> Result<(), Obstacle> {
        self.env.push(plain("BR_LOG_TO_TERM", "1"));
        self.arguments
            .extend(cluster.tikv_image.as_deref().and_then(tag).map(|tag| format!("--tikvVersion={tag}")));
        if let Some(secret) = &cluster.client_secret {
            self.mount_secret("cluster-client-tls", secret, CLUSTER_TLS, around)?;
            self.arguments.push("--cluster-tls=true".into());
        }
        Ok(())
    }

    fn bring(&mut self, tool: Tool, image: String, owner: Owner) {
        let folder = format!("{TOOLS}/{}", tool.folder());
        let mount =
            self.mount(Volume { empty_dir: Some(Default::default()), ..named(tool.folder()) }, &folder);
        self.copiers.push(Container {
            name: tool.file().trim_start_matches("tidb-").into(),
            image: Some(image),
            command: Some(vec![
                "cp".into(),
                format!("/{}", tool.file()),
                format!("{folder}/{}", tool.file()),
            ]),
            volume_mounts: Some(vec![mount]),
            resources: owner.settings().resources.as_deref().cloned(),
            image_pull_policy: Some("IfNotPresent".into()),
            ..Default::default()
        });
    }

    fn into_pod(mut self, owner: Owner, task: Task, settings: &Settings) -> PodSpec {
        let spec = owner.settings();
        if spec.automount_service_account_token == Some(false) {
            self.mount(Volume { projected: Some(token()), ..named("kube-api-access") }, TOKEN_FOLDER);
        }
        let main = Container {
            name: match owner {
                Owner::Compaction(_) => "backup-manager",
                _ if task == Task::Clean => "clean",
                _ => owner.word(),
            }
            .into(),
            image: Some(settings.job_image.clone()),
            image_pull_policy: Some("IfNotPresent".into()),
            args: Some(self.arguments.iter().map(|argument| literal(argument)).collect()),
            env: Some(overridden(self.env, &spec.env, |variable| &variable.name)),
            volume_mounts: Some(overridden(self.mounts, &spec.additional_volume_mounts, |mount| {
                &mount.mount_path
            })),
            resources: spec.resources.as_deref().cloned(),
            ..Default::default()
        };
        let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        PodSpec {
            init_containers: Some(self.copiers),
            containers: vec![main],
            volumes: Some(overridden(self.volumes, &spec.additional_volumes, |volume| &volume.name)),
            restart_policy: Some("Never".into()),
            service_account_name: given(&spec.service_account).or(Some(SERVICE_ACCOUNT.into())),
            automount_service_account_token: spec.automount_service_account_token,
            security_context: spec.pod_security_context.as_deref().cloned().or_else(|| owner_of_files(owner)),
            affinity: spec.affinity.as_deref().cloned(),
            tolerations: Some(spec.tolerations.clone()),
            image_pull_secrets: Some(spec.image_pull_secrets.clone()),
            priority_class_name: given(&spec.priority_class_name),
            ..Default::default()
        }
    }
}

/// A new volume belongs to root, and so do the files that TiKV writes to a shared one.
fn owner_of_files(owner: Owner) -> Option<PodSecurityContext> {
    let has_files = owner.staging().is_some() || owner.storages().any(|storage| storage.local.is_some());
    has_files.then(|| PodSecurityContext { run_as_user: Some(0), ..Default::default() })
}

fn named(name: &str) -> Volume {
    Volume { name: name.into(), ..Default::default() }
}

/// Ours and then the user's, keeping the last of each key.
fn overridden<T: Clone>(ours: Vec<T>, theirs: &[T], key: fn(&T) -> &String) -> Vec<T> {
    let mut seen = std::collections::BTreeSet::new();
    let mut kept: Vec<_> =
        ours.iter().chain(theirs).rev().filter(|item| seen.insert(key(item))).cloned().collect();
    kept.reverse();
    kept
}

fn tool_image(tool: Tool, owner: Owner, cluster: Option<&Cluster>, settings: &Settings) -> String {
    let tikv = cluster.and_then(|cluster| cluster.tikv_image.as_deref());
    let (chosen, default) = match (tool, owner) {
        (Tool::TikvCtl, Owner::Compaction(compaction)) => {
            (&compaction.spec.tikv_image, tikv.unwrap_or("pingcap/tikv"))
        }
        (Tool::Dumpling, _) => (&owner.settings().tool_image, &*settings.dumpling_image),
        (Tool::Lightning, _) => (&owner.settings().tool_image, &*settings.lightning_image),
        _ => (&owner.settings().tool_image, &*settings.br_image),
    };
    let image = if chosen.is_empty() { default } else { chosen };
    match tikv.and_then(tag) {
        Some(version) if tag(image).is_none() && !image.contains('@') => format!("{image}:{version}"),
        _ => image.into(),
    }
}

/// A registry's port and a digest have colons too.
fn tag(image: &str) -> Option<&str> {
    let named = image.split('@').next()?.rsplit('/').next()?;
    Some(named.split_once(':')?.1)
}

/// What Kubernetes would have mounted by itself.
fn token() -> ProjectedVolumeSource {
    let token = ServiceAccountTokenProjection {
        path: "token".into(),
        expiration_seconds: Some(3600),
        audience: None,
    };
    let authority = KeyToPath { key: "ca.crt".into(), path: "ca.crt".into(), mode: None };
    let authority =
        ConfigMapProjection { name: "kube-root-ca.crt".into(), items: Some(vec![authority]), optional: None };
    let field = ObjectFieldSelector { field_path: "metadata.namespace".into(), api_version: None };
    let namespace =
        DownwardAPIVolumeFile { path: "namespace".into(), field_ref: Some(field), ..Default::default() };
    let sources = vec![
        VolumeProjection { service_account_token: Some(token), ..Default::default() },
        VolumeProjection { config_map: Some(authority), ..Default::default() },
        VolumeProjection {
            downward_api: Some(DownwardAPIProjection { items: Some(vec![namespace]) }),
            ..Default::default()
        },
    ];
    ProjectedVolumeSource { sources: Some(sources), default_mode: None }
}
