//! Runs one of PingCAP's tools: passes its output on with secrets masked, tells why it failed, and stops it when told to.

mod arguments;
mod complaint;
mod line;
pub mod progress;

use std::{os::unix::process::ExitStatusExt, process::Stdio, time::Duration};

pub use arguments::Arguments;
use futures::{Stream, StreamExt};
pub use line::Line;
use rustix::process::{Pid, Signal, kill_process};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader},
    process::{Child, Command},
};
use windlass_backup_protocol::pod::Tool;

use self::complaint::Complaint;
use crate::{
    error::{Cause, Error, Reason, Result},
    pod::Pod,
};

/// The rest of a longer line is dropped.
const LONGEST_LINE: u64 = 64 << 10;
/// A pod has 30 seconds to end, and the GC lifetime is put back after this.
const GRACE: Duration = Duration::from_secs(10);

pub struct Run {
    pub tool: Tool,
    pub arguments: Vec<String>,
    /// The reason to report if the tool fails.
    pub failed: Reason,
}

impl Run {
    /// `hear` gets each line, unmasked, before it is logged.
    pub async fn run(&self, pod: &Pod, mut hear: impl FnMut(&str)) -> Result<()> {
        let (name, mut complaint) = (self.tool.file(), Complaint::default());
        let mut child = self.start(pod)?;
        let mut output =
            std::pin::pin!(futures::stream::select(lines(child.stdout.take()), lines(child.stderr.take())));
        let pid = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        let finish = async {
            while let Some(line) = output.next().await {
                hear(&line);
                let line = pod.secrets.mask(&line);
                println!("{line}");
                complaint.hear(&line);
            }
            child.wait().await
        };
        let stop = async {
            pod.stop.cancelled().await;
            pid.into_iter().for_each(|pid| _ = kill_process(pid, Signal::TERM));
            tokio::time::sleep(GRACE).await;
        };
        let ended = tokio::select! { biased; ended = finish => Some(ended), () = stop => None };
        // Whatever its exit code: lightning's is zero when it is interrupted.
        let Some(ended) = ended.filter(|_| !pod.stop.is_cancelled()) else {
            _ = child.kill().await;
            return Err(Error::Stopped);
        };
        let status = ended.map_err(|error| Reason::ToolCannotRun.because(format!("{name}: {error}")))?;
        match status.signal() {
            _ if status.success() => Ok(()),
            Some(_) => Err(Error::Unfinished(Cause {
                reason: Reason::ToolKilled,
                message: format!("{name} was ended by {status}, as when it runs out of memory"),
            })),
            None => Err(self.failed.because(format!("{name} failed ({status}): {}", complaint.text()))),
        }
    }

    fn start(&self, pod: &Pod) -> Result<Child> {
        if pod.stop.is_cancelled() {
            return Err(Error::Stopped);
        }
        let program = pod.tool(self.tool);
        pod.secrets.add_those_in(&self.arguments);
        tracing::info!("running {} {}", self.tool.file(), pod.secrets.mask(&self.arguments.join(" ")));
        let mut command = Command::new(&program);
        command.args(&self.arguments).env_clear().env("BR_LOG_TO_TERM", "1").envs(pod.variables());
        command.current_dir(pod.scratch()).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.kill_on_drop(true).spawn().map_err(|error| {
            let lacks_loader = error.kind() == std::io::ErrorKind::NotFound && program.exists();
            let hint = if lacks_loader { "; it needs a C library other than glibc" } else { "" };
            Reason::ToolCannotRun.because(format!("{}: {error}{hint}", program.display()))
        })
    }
}

fn lines(pipe: Option<impl AsyncRead + Unpin>) -> impl Stream<Item = String> {
    futures::stream::unfold(pipe.map(BufReader::new), |pipe| async {
        let (mut pipe, mut line) = (pipe?, Vec::new());
        let length = (&mut pipe).take(LONGEST_LINE).read_until(b'\n', &mut line).await.ok()?;
        if length as u64 == LONGEST_LINE && !line.ends_with(b"\n") {
            // A secret that is cut in two would not be recognised, so the last word goes too.
            line.truncate(line.iter().rposition(u8::is_ascii_whitespace).unwrap_or(0));
            line.extend(" …".bytes());
            let mut rest = Vec::new();
            while (&mut pipe).take(LONGEST_LINE).read_until(b'\n', &mut rest).await.ok()? > 0
                && !rest.ends_with(b"\n")
            {
                rest.clear();
            }
        }
        (length > 0).then(|| (String::from_utf8_lossy(&line).trim_end().into(), Some(pipe)))
    })
}
