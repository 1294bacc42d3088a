//! The host's programs (systemctl and friends), behind the one trait that tests replace.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use procfs::process::{MMapPath, Process};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

pub(super) const PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
/// The subcommand through which the agent enters the host's root to run a program.
pub const ON_HOST: &str = "on-host";
/// Programs run under the journal's lock, so one that hangs would also hold up the watchdog.
const TIMEOUT: Duration = Duration::from_secs(300);
const OWN_BINARY: &str = "/proc/self/exe";

pub struct Output {
    pub stdout: String,
    /// The exit status and the last words of a program that did not succeed.
    pub failure: Option<String>,
}

pub trait System: Send + Sync {
    fn run(&self, command: &[&str], input: &[u8]) -> io::Result<Output>;

    /// The files that make up this program: the binary, then its loader and libraries.
    fn own_files(&self) -> io::Result<Vec<PathBuf>> {
        let binary = std::env::current_exe()?;
        let mut files = vec![binary];
        for map in Process::myself().and_then(|process| process.maps()).map_err(io::Error::other)? {
            if let MMapPath::Path(path) = map.pathname
                && map.perms.contains(procfs::process::MMPermissions::EXECUTE)
                && !files.contains(&path)
            {
                files.push(path);
            }
        }
        Ok(files)
    }

    /// The one user whose symlinks may lead a write elsewhere: the user that we run as.
    fn root_uid(&self) -> u32 {
        rustix::process::geteuid().as_raw()
    }

    /// Called before each change to a file. This is where tests cut the power or fill the disk.
    fn before_change(&self, _path: &Path) -> io::Result<()> {
        Ok(())
    }
}

/// For a process that runs on the host itself.
pub struct Native;

impl System for Native {
    fn run(&self, command: &[&str], input: &[u8]) -> io::Result<Output> {
        let (program, arguments) = command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        finish(Command::new(program).args(arguments), input)
    }
}

/// For a container that has the host's root mounted at this path.
pub struct Chroot(pub PathBuf);

impl System for Chroot {
    fn run(&self, command: &[&str], input: &[u8]) -> io::Result<Output> {
        finish(Command::new(OWN_BINARY).arg(ON_HOST).arg(&self.0).args(command), input)
    }
}

/// The other half of [`Chroot`]: takes `ROOT PROGRAM ARGUMENT...` and returns only if it fails.
pub fn exec_on_host(arguments: &[OsString]) -> io::Error {
    let [root, program, arguments @ ..] = arguments else { return io::ErrorKind::InvalidInput.into() };
    match std::os::unix::fs::chroot(root) {
        Ok(()) => std::process::Command::new(program).args(arguments).current_dir("/").exec(),
        Err(error) => error,
    }
}

fn finish(command: &mut Command, input: &[u8]) -> io::Result<Output> {
    command.env_clear().env("PATH", PATH).env("LC_ALL", "C").kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let mut child = command.spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            stdin.write_all(input).await?;
        }
        let timed_out = |_| io::Error::other(format!("it did not finish in {} s", TIMEOUT.as_secs()));
        tokio::time::timeout(TIMEOUT, child.wait_with_output()).await.map_err(timed_out)?
    })?;
    let failure = (!output.status.success()).then(|| {
        let stderr = String::from_utf8_lossy(&output.stderr);
        let lines: Vec<_> = stderr.lines().collect();
        format!("{} ({})", lines[lines.len().saturating_sub(3)..].join(" "), output.status)
    });
    Ok(Output { stdout: String::from_utf8_lossy(&output.stdout).into_owned(), failure })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_gets_its_input_and_none_of_our_environment() {
        let output = Native.run(&["sh", "-c", "cat; echo ${CARGO_PKG_NAME-unset}"], b"secret ").unwrap();

        assert_eq!((output.stdout.as_str(), output.failure), ("secret unset\n", None));
    }

    #[test]
    fn a_failure_carries_the_status_and_the_last_words() {
        let output = Native.run(&["sh", "-c", "seq 5 >&2; exit 3"], b"").unwrap();

        assert_eq!(output.failure.as_deref(), Some("3 4 5 (exit status: 3)"));
    }
}
