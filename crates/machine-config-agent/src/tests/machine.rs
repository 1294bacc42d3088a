//! A host in a temporary folder. Its files are real; its programs, its boots and its kubelet are played.

use std::collections::BTreeMap;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use parking_lot::{Mutex, MutexGuard};
use tempfile::TempDir;

use crate::apply::kernel_arguments::{GRUB_DROP_IN, words};
use crate::host::{Attributes, Host, Native, Output, System};
use crate::store::{BALLAST, LEDGER};
use crate::watchdog;

/// The kubelet does not start while this file exists.
pub const BREAKS_KUBELET: &str = "/etc/kubernetes/kubelet.conf.d/broken.conf";
pub const HOST_ARGUMENTS: &str = "ro console=tty0";

/// What a killed process unwinds with.
pub struct Killed;

#[derive(Default)]
pub struct State {
    pub commands: Vec<String>,
    pub boots: u32,
    pub kubelet_works: bool,
    pub watchdog_runs: bool,
    pub reboot_requested: bool,
    pub ignores_reboots: bool,
    /// How many times a file was changed or a program run.
    pub steps: usize,
    pub kill_at_step: Option<usize>,
    /// Nothing at or below this path can be changed.
    pub read_only: Option<PathBuf>,
    /// Commands that start like this fail.
    pub failing: Option<&'static str>,
    /// Only removing the ballast makes room.
    pub disk_is_full: bool,
    pub ledger_changes: usize,
    pub kubelet_starts: u32,
    pub links_are_a_users: bool,
    /// The `LoadState` of each restarted unit, which follows the disk only when systemd reloads.
    running: BTreeMap<String, &'static str>,
}

#[derive(Clone)]
pub struct Machine {
    root: Arc<TempDir>,
    state: Arc<Mutex<State>>,
}

impl Machine {
    pub fn new() -> Self {
        // In memory, where the thousands of flushes cost nothing.
        let machine =
            Self { root: Arc::new(tempfile::tempdir_in("/dev/shm").unwrap()), state: Arc::default() };
        let Attributes { uid, gid, .. } = Attributes::root(0);
        for folder in ["/etc/systemd/system/sysinit.target.wants", "/home/core", "/opt", "/run"] {
            fs::create_dir_all(machine.path(folder)).unwrap();
        }
        machine.write("/etc/passwd", &format!("core:x:{uid}:{gid}::/home/core:/bin/sh\n"));
        machine.write("/etc/shadow", "core:*:\n");
        machine.write("/etc/motd", "from the distribution");
        machine.write("/usr/sbin/update-grub", "");
        machine.write("/usr/bin/agent", "the agent's binary");
        machine.write("/boot/cmdline", HOST_ARGUMENTS);
        for unit in ["kubelet", "cron", "spare"] {
            machine.write(
                &format!("/usr/lib/systemd/system/{unit}.service"),
                "[Install]\nWantedBy=multi-user.target",
            );
        }
        machine.link(
            "/etc/systemd/system/multi-user.target.wants/cron.service",
            "/usr/lib/systemd/system/cron.service",
        );
        machine.link("/etc/localtime", "/usr/share/zoneinfo/UTC");
        machine.mount(&[]);
        machine.boot();
        machine
    }

    pub fn with_grubby(self) -> Self {
        fs::rename(self.path("/usr/sbin/update-grub"), self.path("/usr/sbin/grubby")).unwrap();
        self
    }

    pub fn host(&self) -> Host {
        Host::open(self.root.path(), self.clone()).unwrap()
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.path().join(path.trim_start_matches('/'))
    }

    pub fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.path(path)).ok()
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub fn chmod(&self, path: &str, mode: u32) {
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(mode)).unwrap();
    }

    pub fn link(&self, path: &str, target: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        _ = fs::remove_file(self.path(path));
        symlink(target, self.path(path)).unwrap();
    }

    pub fn link_target(&self, path: &str) -> Option<String> {
        Some(fs::read_link(self.path(path)).ok()?.display().to_string())
    }

    /// Sets the mount table. The files are the test's to move.
    pub fn mount(&self, points: &[&str]) {
        let rows = ["/"].iter().chain(points).map(|point| format!("1 1 8:1 / {point} rw - ext4 disk rw\n"));
        self.write("/proc/1/mountinfo", &rows.collect::<String>());
    }

    pub fn count(&self, command: &str) -> usize {
        self.state().commands.iter().filter(|run| run.starts_with(command)).count()
    }

    /// As a container node does, it keeps its boot ID.
    pub fn boot(&self) {
        let mut state = self.state();
        state.boots += 1;
        self.write("/proc/sys/kernel/random/boot_id", "same-boot-id\n");
        self.write(
            "/proc/1/stat",
            &format!("1 (systemd) S {}{}{}", "0 ".repeat(18), state.boots, " 0".repeat(30)),
        );
        self.write("/proc/cmdline", &self.read("/boot/cmdline").unwrap());
        fs::remove_dir_all(self.path("/run")).and_then(|()| fs::create_dir(self.path("/run"))).unwrap();
        self.write("/proc/uptime", "5.00 5.00\n");
        state.running.clear();
        state.reboot_requested = false;
        state.kubelet_works = self.read(BREAKS_KUBELET).is_none();
        state.watchdog_runs = self
            .link_target(&format!("/etc/systemd/system/sysinit.target.wants/{}", watchdog::UNIT))
            .is_some();
    }

    /// Every path with what it holds, but for `/proc` and the agent's own records.
    pub fn tree(&self) -> BTreeMap<String, String> {
        let (mut tree, mut folders) = (BTreeMap::new(), vec![self.root.path().to_owned()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
                let name = format!("/{}", entry.path().strip_prefix(self.root.path()).unwrap().display());
                let metadata = entry.metadata().unwrap();
                if name == "/proc" || name == "/etc/machine-config-daemon" {
                    continue;
                }
                folders.extend(metadata.is_dir().then(|| entry.path()));
                let holds = self.link_target(&name).or_else(|| self.read(&name)).unwrap_or_default();
                tree.insert(
                    name,
                    format!("{:o} {}:{} {holds}", metadata.mode(), metadata.uid(), metadata.gid()),
                );
            }
        }
        tree
    }

    fn step(&self) {
        let mut state = self.state();
        state.steps += 1;
        if state.kill_at_step == Some(state.steps) {
            drop(state);
            std::panic::resume_unwind(Box::new(Killed));
        }
    }

    fn unit_file(&self, unit: &str) -> Option<String> {
        let paths = ["/etc", "/usr/lib"].map(|top| format!("{top}/systemd/system/{unit}"));
        paths.into_iter().find(|path| self.path(path).symlink_metadata().is_ok())
    }

    fn load_state(&self, unit: &str) -> &'static str {
        match self.unit_file(unit) {
            None => "not-found",
            Some(file) if self.link_target(&file).as_deref() == Some("/dev/null") => "masked",
            Some(_) => "loaded",
        }
    }

    fn systemctl(&self, arguments: &[&str]) -> Option<String> {
        let unit = *arguments.last()?;
        let loaded = (self.load_state(unit) == "loaded").then_some(());
        match arguments {
            ["daemon-reload"] => {
                self.state().running.iter_mut().for_each(|(unit, state)| *state = self.load_state(unit))
            }
            ["reset-failed", ..] => {}
            ["reboot"] => self.state().reboot_requested = true,
            ["is-enabled", ..] => return Some(self.load_state(unit).into()),
            ["show", _, _, "LoadState", ..] => {
                return Some(self.state().running.get(unit).copied().unwrap_or(self.load_state(unit)).into());
            }
            ["show", _, _, "InvocationID", ..] => return Some(self.state().kubelet_starts.to_string()),
            ["show", _, _, "ActiveState", ..] => return Some("active".into()),
            ["show", _, _, "MainPID", ..] => return Some("2".into()),
            ["stop", _, watchdog::UNIT] => self.state().watchdog_runs = false,
            ["restart", _, watchdog::UNIT] => self.state().watchdog_runs = true,
            ["restart", _, "kubelet.service"] => {
                self.state().kubelet_works = self.read(BREAKS_KUBELET).is_none()
            }
            ["stop", ..] => {}
            ["restart" | "reload", ..] => {
                _ = self.state().running.insert(unit.into(), loaded.map(|()| "loaded")?)
            }
            ["enable", ..] => {
                let file = loaded.and(self.unit_file(unit))?;
                for target in self.read(&file)?.lines().filter_map(|line| line.strip_prefix("WantedBy=")) {
                    self.link(&format!("/etc/systemd/system/{target}.wants/{unit}"), &file);
                }
            }
            ["disable", ..] => {
                loaded?;
                for folder in
                    fs::read_dir(self.path("/etc/systemd/system")).unwrap().map(|entry| entry.unwrap().path())
                {
                    _ = fs::remove_file(folder.join(unit)).and_then(|()| fs::remove_dir(&folder));
                }
            }
            other => panic!("systemctl {other:?} is not played"),
        }
        Some(String::new())
    }

    fn play(&self, command: &[&str], input: &[u8]) -> Option<String> {
        match command {
            ["systemctl", arguments @ ..] => return self.systemctl(arguments),
            ["sync", ..] | ["containerd", "config", "dump"] => {}
            ["chpasswd", "--encrypted"] => {
                self.write("/etc/shadow", &String::from_utf8_lossy(input).replace('\n', ":\n"))
            }
            ["update-grub"] => {
                let drop_in = self.read(GRUB_DROP_IN).unwrap_or_default();
                let script = format!(
                    "GRUB_CMDLINE_LINUX=ro GRUB_CMDLINE_LINUX_DEFAULT=console=tty0\n{drop_in}\
                     printf %s \"$GRUB_CMDLINE_LINUX $GRUB_CMDLINE_LINUX_DEFAULT\""
                );
                self.write("/boot/cmdline", &Native.run(&["sh"], script.as_bytes()).unwrap().stdout);
            }
            ["grubby", "--info=DEFAULT"] => {
                return Some(format!("index=0\nargs=\"{}\"\n", self.read("/boot/cmdline")?));
            }
            // grubby drops every argument with the key of one that is removed or added, and then appends.
            ["grubby", "--update-kernel=ALL", remove, add] => {
                let (remove, add) =
                    (words(remove.strip_prefix("--remove-args=")?), words(add.strip_prefix("--args=")?));
                let mut line = words(&self.read("/boot/cmdline")?);
                line.retain(|word| {
                    !remove.iter().chain(&add).any(|other| other.split('=').next() == word.split('=').next())
                });
                self.write("/boot/cmdline", &[line, add].concat().join(" "));
            }
            other => panic!("{other:?} is not played"),
        }
        Some(String::new())
    }
}

impl System for Machine {
    fn run(&self, command: &[&str], input: &[u8]) -> io::Result<Output> {
        let line = command.join(" ");
        // A question changes nothing, so a kill there is the same as one at the next step.
        let is_question = line.starts_with("systemctl show");
        (!is_question).then(|| self.step());
        let fails = self.state().failing.is_some_and(|start| line.starts_with(start));
        self.state().commands.push(line);
        let stdout = if fails { None } else { self.play(command, input) };
        Ok(Output {
            failure: stdout.is_none().then(|| "it went wrong".into()),
            stdout: stdout.unwrap_or_default(),
        })
    }

    fn own_files(&self) -> io::Result<Vec<PathBuf>> {
        Ok(vec![self.path("/usr/bin/agent")])
    }

    fn root_uid(&self) -> u32 {
        Attributes::root(0).uid + u32::from(self.state().links_are_a_users)
    }

    fn before_change(&self, path: &Path) -> io::Result<()> {
        self.step();
        let mut state = self.state();
        state.ledger_changes += usize::from(path == Path::new(LEDGER));
        state.disk_is_full &= !(path == Path::new(BALLAST) && self.path(BALLAST).exists());
        match &state.read_only {
            _ if state.disk_is_full => Err(io::ErrorKind::StorageFull.into()),
            Some(folder) if path.starts_with(folder) => Err(io::ErrorKind::ReadOnlyFilesystem.into()),
            _ => Ok(()),
        }
    }
}
