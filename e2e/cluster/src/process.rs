//! Running other programs, and finding them again from another process.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};

use crate::wait;

/// Runs a [`Command`] to its end. A failure names the command and carries what it wrote to stderr.
pub trait Run {
    /// Returns what the command printed.
    fn read(&mut self) -> Result<String>;

    /// Like [`read`](Run::read), with `input` on the command's stdin.
    fn feed(&mut self, input: impl AsRef<[u8]>) -> Result<String>;

    /// Lets the command print to our own stdout and stderr.
    fn show(&mut self) -> Result<()>;
}

impl Run for Command {
    fn read(&mut self) -> Result<String> {
        let output = self.output().with_context(|| format!("cannot run {}", describe(self)))?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{} failed ({}): {}", describe(self), output.status, stderr.trim());
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn feed(&mut self, input: impl AsRef<[u8]>) -> Result<String> {
        let mut file = tempfile::tempfile()?;
        file.write_all(input.as_ref())?;
        file.rewind()?;
        self.stdin(file).read()
    }

    fn show(&mut self) -> Result<()> {
        let mut child = Daemon(self.spawn().with_context(|| format!("cannot run {}", describe(self)))?);
        let status = wait::until("a command", Duration::MAX, || Ok(child.0.try_wait()?))?;
        ensure!(status.success(), "{} failed ({status})", describe(self));
        Ok(())
    }
}

fn describe(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words: Vec<_> =
        [program].into_iter().chain(command.get_args()).map(|word| word.to_string_lossy()).collect();
    format!("`{}`", words.join(" "))
}

/// Finds `program` on `PATH`.
pub(crate) fn which(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(program)).find(|path| path.is_file())
}

/// The last lines of a log file, under its name.
pub(crate) fn tail(log: &Path, lines: usize) -> String {
    let bytes = fs::read(log).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let all: Vec<_> = text.lines().collect();
    format!("--- {}\n{}\n", log.display(), all[all.len().saturating_sub(lines)..].join("\n"))
}

/// A child process that is killed when dropped.
pub struct Daemon(pub Child);

impl Daemon {
    /// Starts `command` with its output appended to `log`.
    pub fn start(command: &mut Command, log: &Path) -> Result<Self> {
        let log = File::options().create(true).append(true).open(log)?;
        let child = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn();
        Ok(Self(child.with_context(|| format!("cannot run {}", describe(command)))?))
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        // Both fail only for a child that has already gone.
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// One process, told apart by its start time from any later one that gets the same ID.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Process {
    pub id: i32,
    started: u64,
}

impl Process {
    /// This process, under the ID that `/proc` knows it by: in a PID namespace that is not its own idea of it.
    pub fn current() -> Result<Self> {
        Self::find("self").context("cannot read /proc/self/stat")
    }

    pub fn find(id: impl ToString) -> Option<Self> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", id.to_string())).ok()?;
        let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
        let process =
            Self { id: stat.split_once(' ')?.0.parse().ok()?, started: fields.get(19)?.parse().ok()? };
        (fields[0] != "Z").then_some(process)
    }

    pub fn record(self, file: &Path) -> Result<()> {
        Ok(fs::write(file, format!("{} {}", self.id, self.started))?)
    }

    /// The process recorded in `file`, if it still runs.
    pub fn recorded(file: &Path) -> Option<Self> {
        let record = fs::read_to_string(file).ok()?;
        let (id, started) = record.split_once(' ')?;
        Self::find(id).filter(|process| started.parse() == Ok(process.started))
    }

    pub fn runs(self) -> bool {
        Self::find(self.id) == Some(self)
    }

    /// Kills the process and waits until it is gone. This is clean-up, so an interrupt does not end it.
    pub fn kill(self) -> Result<()> {
        let start = Instant::now();
        while self.runs() {
            ensure!(start.elapsed() < Duration::from_secs(60), "process {} does not die", self.id);
            kill_process(Pid::from_raw(self.id).context("process ID 0")?, Signal::KILL).ok();
            thread::sleep(wait::TICK);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_names_the_command_and_its_complaint() {
        let error = Command::new("/bin/sh").arg("-s").feed("echo no such thing >&2; exit 3").unwrap_err();

        assert_eq!(error.to_string(), "`sh -s` failed (exit status: 3): no such thing");
    }

    #[test]
    fn a_record_does_not_match_a_later_process_with_the_same_id() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let current = Process::current().unwrap();

        current.record(file.path()).unwrap();
        assert_eq!(Process::recorded(file.path()), Some(current));

        Process { started: current.started - 1, ..current }.record(file.path()).unwrap();
        assert_eq!(Process::recorded(file.path()), None);
    }
}
