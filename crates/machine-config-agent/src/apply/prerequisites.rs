//! What generated drop-ins need of a host. Without it they would be written, and silently do nothing.

use std::path::Path;

use toml::{Table, Value};
use windlass_machine_config_protocol::paths::{
    CONTAINERD_DROP_INS, CONTAINERD_HOSTS, CONTAINERD_RUNTIME, GENERATED_MARK, HEADER, KUBELET_DROP_INS,
};

use crate::config::{Config, Entry};
use crate::disruption::KUBELET;
use crate::error::{Error, Result};
use crate::host::Host;

const CONTAINERD_CONFIG: &str = "/etc/containerd/config.toml";

fn written<'a>(from: &'a Config, to: &'a Config) -> impl Iterator<Item = (&'a Path, &'a Entry)> + Clone {
    to.entries
        .iter()
        .filter(|(path, entry)| from.entries.get(*path) != Some(entry))
        .map(|(path, it)| (&**path, it))
}

fn contents(entry: &Entry) -> &[u8] {
    if let Entry::File { contents, .. } = entry { contents } else { &[] }
}

pub fn check_runtime(host: &Host, from: &Config, to: &Config) -> Result<()> {
    let generated = written(from, to).filter(|(_, entry)| contents(entry).starts_with(HEADER.as_bytes()));
    let writes = |place: &str| generated.clone().any(|(path, _)| path.starts_with(place));
    let require = |holds: bool, what: String| if holds { Ok(()) } else { Err(Error::Refused(what)) };
    for (program, places) in
        [("containerd", &["/etc/containerd"][..]), ("crio", &["/etc/crio", "/etc/containers"])]
    {
        let advice = "annotate the pool with its windlass.dev/container-runtime";
        let is_needed = places.iter().any(|place| writes(place));
        require(!is_needed || host.has_program(program)?, format!("the host has no {program}; {advice}"))?;
    }
    if !writes("/etc/containerd") {
        return Ok(());
    }

    let main = match to.entries.get(Path::new(CONTAINERD_CONFIG)) {
        Some(entry) => parse(contents(entry)),
        None => parse(&host.read(CONTAINERD_CONFIG)?.unwrap_or_default()),
    };
    // The dump has this version's defaults, and the config may be about to bring drop-ins of its own.
    let drop_ins = to.entries.iter().filter(|(path, _)| path.starts_with(CONTAINERD_DROP_INS));
    let mut all = vec![main.clone(), parse(host.ask(&["containerd", "config", "dump"])?.as_bytes())];
    all.extend(drop_ins.map(|(_, entry)| parse(contents(entry))));
    let add = |setting: String| format!("containerd would not read it: {CONTAINERD_CONFIG} needs {setting}");
    require(
        !writes(CONTAINERD_HOSTS) || all.iter().any(reads_hosts),
        add(format!("config_path = \"{CONTAINERD_HOSTS}\" in the CRI plugin's registry section")),
    )?;
    require(
        !writes(CONTAINERD_DROP_INS) || all.iter().any(imports_drop_ins),
        add(format!("imports = [\"{CONTAINERD_DROP_INS}/*.toml\"]")),
    )?;
    // Before 2.0 an import replaces a plugin's whole section, with the cgroup driver and the sandbox image.
    require(
        !writes(CONTAINERD_RUNTIME) || main.get("version").and_then(Value::as_integer) >= Some(3),
        format!("defaultRuntime needs containerd 2, and version = 3 in {CONTAINERD_CONFIG}"),
    )
}

fn parse(text: &[u8]) -> Table {
    toml::from_slice(text).unwrap_or_default()
}

fn reads_hosts(config: &Table) -> bool {
    let plugins = config.get("plugins").and_then(Value::as_table).into_iter().flatten();
    let settings = plugins.filter_map(|(_, plugin)| plugin.get("registry")?.get("config_path")?.as_str());
    settings
        .flat_map(|folders| folders.split(':'))
        .any(|folder| Path::new(folder) == Path::new(CONTAINERD_HOSTS))
}

fn imports_drop_ins(config: &Table) -> bool {
    let imports =
        config.get("imports").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    let patterns = ["*.toml", "*"].map(|pattern| Path::new(CONTAINERD_DROP_INS).join(pattern));
    imports.map(|import| Path::new("/etc/containerd").join(import)).any(|import| patterns.contains(&import))
}

/// Says so if the kubelet, now that it has been restarted, does not read the drop-ins that the change wrote.
pub fn unread_by_kubelet(host: &Host, from: &Config, to: &Config) -> Result<Option<String>> {
    let is_generated =
        |path: &Path| path.starts_with(KUBELET_DROP_INS) && path.to_string_lossy().contains(GENERATED_MARK);
    if !written(from, to).any(|(path, _)| is_generated(path)) {
        return Ok(None);
    }
    let process = Path::new("/proc").join(host.unit_property(KUBELET, "MainPID")?);
    let read = |file| host.read(process.join(file)).ok().flatten().unwrap_or_default();
    let line = String::from_utf8_lossy(&read("cmdline")).replace("--config-dir\0", "--config-dir=");
    let folder = line.rsplit('\0').find_map(|word| word.strip_prefix("--config-dir="));
    // Nothing can be said of a wrapper, or of a process that has ended.
    let is_wrong = !line.is_empty()
        && read("comm") == b"kubelet\n"
        && folder.map(Path::new) != Some(Path::new(KUBELET_DROP_INS));
    Ok(is_wrong
        .then(|| format!("the kubelet runs without --config-dir={KUBELET_DROP_INS}; add that to its unit")))
}
