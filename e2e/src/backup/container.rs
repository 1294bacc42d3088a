//! A Job's container, as a local process group with a folder in place of its mounts.

use std::{
    fs::{self, File},
    os::unix::{fs::symlink, process::ExitStatusExt},
    path::Path,
    process::Stdio,
};

use anyhow::{Context, Result, bail, ensure};
use k8s_openapi::api::core::v1::{EnvVar, PodSpec, Secret};
use kube::{Api, api::PostParams, config::Kubeconfig};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::{Value, json};
use tokio::process::{Child, Command};
use windlass_backup_stand_in::PROGRAMS;

use crate::{Admin, Kind, binary};

/// What every container gets that a real one would find in its pod.
pub(super) struct Surroundings {
    pub admin: Admin,
    /// The administrator's. Only its server is passed on.
    pub kubeconfig: Kubeconfig,
    pub env: Vec<(&'static str, String)>,
}

/// All its processes are killed when it is dropped.
pub(super) struct Container {
    main: Child,
    id: Pid,
}

impl Container {
    /// Its output goes to the file `log` in `root`.
    pub async fn start(pod: &PodSpec, root: &Path, around: &Surroundings) -> Result<Self> {
        let [spec] = &pod.containers[..] else { bail!("a Job has one container") };
        let mut command = Command::new(binary("backup"));
        command.env_clear().envs(around.env.iter().cloned());
        for argument in spec.args.iter().flatten() {
            command.arg(unescape(argument)?);
        }
        for variable in spec.env.iter().flatten() {
            command.env(&variable.name, value_of(variable, &around.admin).await?);
        }

        let within = |path: &str| root.join(path.trim_start_matches('/'));
        for mount in spec.volume_mounts.iter().flatten() {
            fs::create_dir_all(within(&mount.mount_path))?;
        }
        for copier in pod.init_containers.iter().flatten() {
            let Some([_cp, tool, place]) = copier.command.as_deref() else { bail!("not a copy: {copier:?}") };
            ensure!(PROGRAMS.contains(&&**tool), "no image has {tool}");
            symlink(binary("backup-stand-in"), within(place))?;
        }
        let folders =
            [("WINDLASS_TOOLS_DIR", "/var/lib"), ("WINDLASS_STAGING_DIR", "/backup"), ("TMPDIR", "/tmp")];
        command.envs(folders.map(|(variable, path)| (variable, within(path))));
        let account = pod.service_account_name.as_deref().unwrap_or("default");
        fs::write(root.join("kubeconfig"), kubeconfig_of(account, around).await?.to_string())?;
        command.env("KUBECONFIG", root.join("kubeconfig"));

        let log = File::create(root.join("log"))?;
        command.current_dir(root).process_group(0).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let main = command.spawn()?;
        let id = main.id().and_then(|id| Pid::from_raw(id.cast_signed())).context("it has no ID")?;
        Ok(Self { main, id })
    }

    /// Only the first process gets it, as in a container.
    pub fn signal(&self, signal: Signal) {
        _ = kill_process(self.id, signal);
    }

    pub async fn exit_code(&mut self) -> Result<i32> {
        let status = self.main.wait().await?;
        Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default()))
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        _ = kill_process_group(self.id, Signal::KILL);
    }
}

/// The kubelet reads `$$` as `$`, and would put a variable's value in place of `$(NAME)`.
fn unescape(text: &str) -> Result<String> {
    let parts: Vec<_> = text.split("$$").collect();
    ensure!(!parts.iter().any(|part| part.contains("$(")), "the kubelet would expand {text:?}");
    Ok(parts.join("$"))
}

async fn value_of(variable: &EnvVar, admin: &Admin) -> Result<String> {
    let Some(source) = &variable.value_from else {
        return unescape(variable.value.as_deref().unwrap_or_default());
    };
    let wanted = source.secret_key_ref.as_ref().context("only Secrets are played")?;
    let secret = Api::<Secret>::namespaced(admin.client.clone(), &admin.namespace).get(&wanted.name).await?;
    let value = secret.data.unwrap_or_default().remove(&wanted.key).context("the Secret lacks the key")?;
    Ok(String::from_utf8(value.0)?)
}

async fn kubeconfig_of(
    account: &str,
    Surroundings { admin, kubeconfig, .. }: &Surroundings,
) -> Result<Value> {
    let request = json!({"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": {}});
    let accounts = admin.api(Kind::ServiceAccount);
    let issued: Value =
        accounts.create_subresource("token", account, &PostParams::default(), &request).await?;
    let mut config = json!(kubeconfig);
    config["users"][0]["user"] = json!({"token": issued["status"]["token"]});
    Ok(config)
}
