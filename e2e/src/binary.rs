//! A built binary, run as a child process.

use std::{
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::NamedTempFile;
use windlass_cluster::process::Run;

use crate::eventually;

/// The path of `windlass-<name>`, from the same build as the running program.
pub fn binary(name: &str) -> PathBuf {
    program(&format!("windlass-{name}"))
}

pub(crate) fn program(name: &str) -> PathBuf {
    let this = std::env::current_exe().expect("the running program has a path");
    let candidates = this.ancestors().skip(1).take(2).map(|folder| folder.join(name));
    let found = { candidates }.find(|path| path.exists());
    found.unwrap_or_else(|| panic!("{name} is not built; run these tests with `cargo xtask test`"))
}

/// Installs the CRDs that `windlass-<program>` needs.
pub fn install_crds(program: &str, kubeconfig: &Path) -> anyhow::Result<()> {
    Command::new(binary(program)).arg("install").arg("--kubeconfig").arg(kubeconfig).read().map(drop)
}

/// Killed when dropped. Its log is shown if a test is failing.
pub struct Running {
    child: Child,
    log: NamedTempFile,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let log = NamedTempFile::new().expect("a file for the log");
        let sink = || log.as_file().try_clone().expect("a second handle on the log");
        let child = command.env_remove("RUST_LOG").stdin(Stdio::null()).stdout(sink()).stderr(sink()).spawn();
        Self { child: child.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}")), log }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).expect("the log is text")
    }

    /// Waits for a log line that contains `text`, and returns it.
    pub async fn logged(&self, text: &str) -> String {
        let find = async || {
            self.log()
                .split_inclusive('\n')
                .find(|line| line.contains(text) && line.ends_with('\n'))
                .map(Into::into)
        };
        eventually(&format!("{text:?} in the log"), find).await
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).expect("the child can be signalled");
    }

    pub async fn exited(&mut self) -> ExitStatus {
        eventually("the process to end", async || self.child.try_wait().expect("the child can be waited for"))
            .await
    }

    /// Sends SIGTERM and waits.
    pub async fn stop(&mut self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.exited().await
    }

    /// Asks the listener that serves `what`: `metrics` or `debug`.
    pub async fn ask(&self, what: &str, method: &str, path: &str, body: &str) -> (u16, Vec<u8>) {
        let line = self.logged(&format!("serving {what}")).await;
        let address =
            line.rsplit("address").next().unwrap_or_default().trim_matches(|c: char| !c.is_ascii_digit());
        let answer = exchange(address, method, path, body).await;
        answer.unwrap_or_else(|error| panic!("{method} {path} on {address}: {error:#}"))
    }

    pub async fn metrics(&self) -> String {
        String::from_utf8(self.ask("metrics", "GET", "/metrics", "").await.1).expect("metrics are text")
    }

    /// The sum of the series whose line starts with `prefix`.
    pub async fn metric(&self, prefix: &str) -> f64 {
        sum(&self.metrics().await, prefix)
    }

    pub async fn ready(&self) {
        eventually("readiness", async || {
            (self.ask("metrics", "GET", "/readyz", "").await.0 == 200).then_some(())
        })
        .await;
    }

    pub async fn passes(&self) -> f64 {
        self.metric("controller_runtime_reconcile_total").await
    }

    /// Waits until it has made more than `passes` passes, and has none under way or queued.
    pub async fn idle_after(&self, passes: f64) {
        eventually("the controller to rest", async || {
            let text = self.metrics().await;
            let done = sum(&text, "workqueue_work_duration_seconds_count");
            (done > passes && done == sum(&text, "workqueue_adds_total")).then_some(())
        })
        .await;
    }

    pub async fn idle(&self) {
        self.idle_after(0.0).await;
    }
}

/// Sends one plain HTTP request, and returns the status and the body of the answer.
pub async fn exchange(address: &str, method: &str, path: &str, body: &str) -> anyhow::Result<(u16, Vec<u8>)> {
    let mut config = kube::Config::new(format!("http://{address}").parse()?);
    config.default_retry = false;
    let request = http::Request::builder().method(method).uri(path).body(body.as_bytes().to_vec().into())?;
    let response = kube::Client::try_from(config)?.send(request).await?;
    Ok((response.status().as_u16(), response.into_body().collect_bytes().await?.to_vec()))
}

/// The sum of the series whose line starts with `prefix`.
pub fn sum(metrics: &str, prefix: &str) -> f64 {
    let lines = metrics.lines().filter(|line| line.starts_with(prefix));
    lines.filter_map(|line| line.rsplit(' ').next()?.parse::<f64>().ok()).sum()
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().collect();
            eprintln!(
                "--- end of the log of process {}\n{}",
                self.id(),
                lines[lines.len().saturating_sub(40)..].join("\n")
            );
        }
    }
}
