//! Runs `helm template`, with no cluster, no credentials and a time limit.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use serde_json::Value;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::Command,
    sync::Semaphore,
};

use crate::RenderSettings;

/// Each takes about 100 MiB. With two, one that hangs holds up no other resource.
const AT_ONCE: usize = 2;
/// Istio's largest chart gives under 1 MiB.
const MAX_OUTPUT_MIB: u64 = 16;

pub struct Helm {
    program: PathBuf,
    timeout: Duration,
    turns: Semaphore,
}

pub struct Call<'a> {
    pub chart: &'a Path,
    pub namespace: &'a str,
    pub kubernetes: &'a str,
    pub values: &'a Value,
}

impl Helm {
    pub fn new(settings: &RenderSettings) -> Self {
        Self {
            program: settings.helm.clone(),
            timeout: settings.render_timeout,
            turns: Semaphore::new(AT_ONCE),
        }
    }

    pub async fn template(&self, call: Call<'_>) -> anyhow::Result<Vec<Value>> {
        let _turn = self.turns.acquire().await;
        let Ok(output) = tokio::time::timeout(self.timeout, self.run(call)).await else {
            bail!("helm did not finish within --render-timeout, {:?}", self.timeout);
        };
        let output = output?;
        let documents =
            tokio::task::spawn_blocking(move || windlass_runtime::yaml::documents(&output)).await?;
        documents.context("cannot read what helm rendered")
    }

    async fn run(&self, Call { chart, namespace, kubernetes, values }: Call<'_>) -> anyhow::Result<String> {
        let mut helm = Command::new(&self.program)
            .args(["template", "istio", "--include-crds", "--values=-"])
            .args([format!("--namespace={namespace}"), format!("--kube-version={kubernetes}")])
            // helm takes a relative path that does not exist for a chart in a repository.
            .arg(std::path::absolute(chart)?)
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .env("HOME", "/nonexistent")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .with_context(|| format!("cannot run {}", self.program.display()))?;
        let (Some(mut input), Some(output), Some(errors)) =
            (helm.stdin.take(), helm.stdout.take(), helm.stderr.take())
        else {
            bail!("helm has no pipes");
        };
        // If helm ends early, it says why.
        let feed = async move { Ok(input.write_all(values.to_string().as_bytes()).await) };
        let (_, output, errors) = tokio::try_join!(feed, read(output), read(errors))?;
        let status = helm.wait().await?;
        ensure!(status.success(), "helm failed: {}", cause(&errors).unwrap_or_else(|| status.to_string()));
        Ok(output)
    }
}

async fn read(pipe: impl AsyncRead + Unpin) -> anyhow::Result<String> {
    let (mut text, mut pipe) = (String::new(), pipe.take(MAX_OUTPUT_MIB << 20));
    pipe.read_to_string(&mut text).await?;
    ensure!(pipe.limit() > 0, "helm's output is over the limit of {MAX_OUTPUT_MIB} MiB");
    Ok(text)
}

/// On one line, without the warnings before it and the advice after it.
fn cause(errors: &str) -> Option<String> {
    let (_, error) = errors.split_once("Error: ")?;
    Some(error.split("\n\n").next()?.split_whitespace().collect::<Vec<_>>().join(" "))
}
