//! A folder of templates, laid out as upstream's: `common/<layer>/` and `<role>/<config>/<layer>/`, each with `files`,
//! `units` and `extensions`.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use walkdir::WalkDir;
use windlass_api::machine_config::MachineConfigSpec;
use windlass_ignition::Config;

use super::platform::Platform;
use crate::{files::data_url, generated::Wanted};

const COMMON: &str = "common";
const LARGEST: u64 = 16 << 20;

/// Each template, by its path in the folder.
pub struct Tree(BTreeMap<PathBuf, String>);

impl Tree {
    pub fn read(folder: &Path) -> anyhow::Result<Self> {
        // A ConfigMap's volume keeps its real files in folders that start with a dot.
        let is_shown = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let (mut templates, mut size) = (BTreeMap::new(), 0);
        for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_shown) {
            let entry = entry.context("--templates")?;
            let path = entry.path().strip_prefix(folder)?;
            if entry.file_type().is_file() && place(path).is_some() {
                size += entry.metadata()?.len();
                ensure!(size <= LARGEST, "--templates: the folder holds more than {} MiB", LARGEST >> 20);
                let text = std::fs::read_to_string(entry.path())
                    .with_context(|| entry.path().display().to_string())?;
                templates.insert(path.to_owned(), text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
            }
        }
        let tree = Self(templates);
        ensure!(
            !tree.configs().is_empty(),
            "--templates: {} has no <role>/<config>/<layer>/files",
            folder.display()
        );
        Ok(tree)
    }

    /// Each role and the name of each of its configs, in order.
    fn configs(&self) -> BTreeSet<(&str, &str)> {
        self.0.keys().filter_map(|path| place(path)?).collect()
    }

    /// `spec` is the ControllerConfig's, and `values` what templates see of it.
    pub fn expand(&self, spec: &Value, values: &Value) -> Result<Vec<Wanted>, String> {
        let data = gotmpl::to_value(values).map_err(|error| error.to_string())?;
        let (expansion, mut wanted) =
            (Expansion { tree: self, platform: Platform::of(values), data }, Vec::<Wanted>::new());
        let image = |field: &str| spec[field].as_str().unwrap_or_default().to_owned();
        for (role, name) in self
            .configs()
            .into_iter()
            .filter(|(role, _)| *role != "arbiter" || expansion.platform.has_arbiter())
        {
            // What is common goes into a role's first config.
            let common = wanted.last().is_none_or(|last| last.role != role).then(|| PathBuf::from(COMMON));
            let folders = Vec::from_iter(common.into_iter().chain([Path::new(role).join(name)]));
            let spec = MachineConfigSpec {
                config: Some(expansion.document(&folders)?),
                extensions: expansion.section(&folders, "extensions")?.into_keys().collect(),
                os_image_url: image("baseOSContainerImage"),
                base_os_extensions_container_image: image("baseOSExtensionsContainerImage"),
                ..Default::default()
            };
            wanted.push(Wanted { name: name.into(), role: role.into(), spec });
        }
        Ok(wanted)
    }
}

/// `None` for a file that is no template. Within that, the role and config of one that is not common.
fn place(path: &Path) -> Option<Option<(&str, &str)>> {
    let is_section = |name: &str| ["files", "units", "extensions"].contains(&name);
    match path.iter().map(|part| part.to_str()).collect::<Option<Vec<_>>>()?[..] {
        [COMMON, _, section, _, ..] => is_section(section).then_some(None),
        [role, config, _, section, _, ..] => is_section(section).then_some(Some((role, config))),
        _ => None,
    }
}

struct Expansion<'a> {
    tree: &'a Tree,
    platform: Platform<'a>,
    data: gotmpl::Value,
}

impl Expansion<'_> {
    fn document(&self, folders: &[PathBuf]) -> Result<Value, String> {
        let mut config = Config::default();
        for (section, list) in [("storage", "files"), ("systemd", "units")] {
            for (path, text) in self.section(folders, list)?.into_values() {
                let blame = |cause: &dyn std::fmt::Display| format!("{}: {cause}", path.display());
                let documents = windlass_runtime::yaml::documents(&text).map_err(|error| blame(&error))?;
                let entries = documents
                    .into_iter()
                    .map(|entry| if list == "files" { with_source(entry) } else { entry });
                let document =
                    json!({"ignition": {"version": "3.5.0"}, section: {list: Vec::from_iter(entries)}});
                let parsed = windlass_ignition::parse(&document).map_err(|error| blame(&error))?;
                parsed.warnings.first().map_or(Ok(()), |ignored| Err(blame(ignored)))?;
                config.merge(parsed.config);
            }
        }
        config.overwrite_files_by_default();
        Ok(config.to_json())
    }

    /// What the templates of a section come to, by file name. An empty template takes an earlier one away, and one
    /// that expands to nothing leaves it.
    fn section(
        &self,
        folders: &[PathBuf],
        section: &str,
    ) -> Result<BTreeMap<String, (&Path, String)>, String> {
        let (mut expanded, layers) = (BTreeMap::new(), self.platform.layers());
        for folder in
            folders.iter().flat_map(|folder| layers.iter().map(move |layer| folder.join(layer).join(section)))
        {
            for (path, template) in
                self.tree.0.range(folder.clone()..).take_while(|(path, _)| path.starts_with(&folder))
            {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                match self.expand(path, template)? {
                    _ if template.is_empty() => _ = expanded.remove(&name),
                    text if text.trim().is_empty() => {}
                    text => _ = expanded.insert(name, (path.as_path(), text)),
                }
            }
        }
        Ok(expanded)
    }

    fn expand(&self, path: &Path, template: &str) -> Result<String, String> {
        let name = path.display().to_string();
        let text =
            self.platform.template(&name).parse(template).and_then(|it| it.execute_to_string(&self.data));
        let text = text.map_err(|error| format!("{name}: {error}"))?;
        let has_gap =
            |line: &str| ["<no value>", "<nil>"].iter().any(|it| line.contains(it) && !template.contains(it));
        match text.lines().position(has_gap) {
            Some(at) => Err(format!(
                "{name}: line {} of its output needs a field that the ControllerConfig lacks",
                at + 1
            )),
            None => Ok(text),
        }
    }
}

/// Ignition has no `contents.inline`.
fn with_source(mut file: Value) -> Value {
    if let Some(fields) = file.as_object_mut() {
        let contents = fields.entry("contents").or_insert(json!({}));
        if let Some(contents) = contents.as_object_mut().filter(|it| !it.contains_key("source")) {
            let inline = contents.remove("inline").unwrap_or_default();
            let text = if inline.is_null() {
                String::new()
            } else {
                inline.as_str().map_or_else(|| inline.to_string(), Into::into)
            };
            contents.insert("source".into(), data_url(text).into());
        }
    }
    file
}
