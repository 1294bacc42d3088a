//! `windlass validate`: what the API server and the controllers would have against manifests, with no cluster.

mod metadata;
mod schema;

use serde::Serialize;
use serde_json::{Value, json};
use windlass_runtime::{Kind, Verdict};

pub use self::schema::{Schemas, UNKNOWN};
use crate::{
    cli::Exit,
    json::{fields, group_of, text},
    manifest::{Files, Finding},
    product::Product,
    screen::{Format, Report, Screen, Tone, counted},
};

const EXIT_CODES: &str = "Exit codes: 0 valid, 1 invalid, 2 a file cannot be read";

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    #[command(flatten)]
    files: Files,
}

#[derive(Default, Serialize)]
struct Validation {
    checked: usize,
    /// Objects of kinds that are not Windlass's.
    skipped: usize,
    errors: Vec<Finding>,
    warnings: Vec<Finding>,
}

pub fn run(args: &Args, format: Option<Format>) -> anyhow::Result<Exit> {
    let (manifests, errors) = args.files.read()?;
    let (mut report, mut schemas) = (Validation { errors, ..Validation::default() }, Schemas::default());
    for manifest in &manifests {
        let Some(Verdict { faults, warnings }) = judge(&manifest.object, &mut schemas)? else {
            report.skipped += 1;
            continue;
        };
        report.checked += 1;
        report.errors.extend(faults.iter().map(|fault| manifest.finding(fault)));
        report.warnings.extend(warnings.iter().map(|warning| manifest.finding(warning)));
    }
    for findings in [&mut report.errors, &mut report.warnings] {
        findings.sort_by(|one, other| (&one.file, one.line).cmp(&(&other.file, other.line)));
    }
    report.show(format)?;
    Ok(if report.errors.is_empty() { Exit::Nothing } else { Exit::Found })
}

/// `None` for a kind that is none of our business.
fn judge(manifest: &Value, schemas: &mut Schemas) -> anyhow::Result<Option<Verdict>> {
    let (api_version, name) = (text(&manifest["apiVersion"]), text(&manifest["kind"]));
    let Some((product, kind)) = Product::serving(api_version, name) else {
        return Ok(unserved(api_version, name));
    };
    let faults = refused_by_server(manifest, schemas)?;
    // A controller only ever sees what the server has let in, and completed.
    if faults.is_empty() {
        let mut stored = schemas.with_defaults(product, kind, manifest)?;
        if kind.is_namespaced() && stored["metadata"]["namespace"].is_null() {
            stored["metadata"]["namespace"] = json!("default");
        }
        for map in ["labels", "annotations"] {
            let values = stored["metadata"].get_mut(map).and_then(Value::as_object_mut).into_iter().flatten();
            values.filter(|(_, value)| value.is_null()).for_each(|(_, value)| *value = json!(""));
        }
        return Ok(Some(product.check(&stored)));
    }
    Ok(Some(Verdict { faults, warnings: Vec::new() }))
}

/// Of a kind that is not ours, only the metadata is known.
pub fn refused_by_server(manifest: &Value, schemas: &mut Schemas) -> anyhow::Result<Vec<String>> {
    let Some((product, kind)) = Product::serving(text(&manifest["apiVersion"]), text(&manifest["kind"]))
    else {
        let maps = ["data", "stringData"]
            .into_iter()
            .filter(|_| matches!(text(&manifest["kind"]), "Secret" | "ConfigMap"));
        let entries = maps.flat_map(|map| fields(&manifest[map]).map(move |entry| (map, entry)));
        let mistyped = entries.filter(|(_, (_, value))| !value.is_string() && !value.is_null());
        let of_labels = metadata::faults(&manifest["metadata"])
            .into_iter()
            .filter(|it| !it.starts_with("metadata.name:"));
        return Ok(of_labels
            .chain(mistyped.map(|(map, (key, _))| format!("{map}[{key}]: must be text; put it in quotes")))
            .collect());
    };
    Ok([metadata::faults(&manifest["metadata"]), schemas.faults(product, kind, manifest)?].concat())
}

/// A kind in one of our groups is a slip of the keyboard, or one that only upstream acts on.
fn unserved(api_version: &str, name: &str) -> Option<Verdict> {
    let group = group_of(api_version);
    let ours = Product::all_kinds().filter(|kind| group_of(kind.api_version()) == group);
    let distance = |kind: &str| strsim::osa_distance(&kind.to_lowercase(), &name.to_lowercase());
    match ours.map(|kind| kind.name()).min_by_key(|kind| distance(kind)) {
        Some(near) if distance(near) <= 2 => {
            Some(Verdict::fault(format!("kind: is unknown; did you mean {near}?")))
        }
        Some(_) if group != "operator.openshift.io" => {
            Some(Verdict { faults: Vec::new(), warnings: vec!["kind: Windlass does not serve it".into()] })
        }
        _ => {
            let is_near =
                |kind: &&Kind| group.is_empty() || strsim::osa_distance(kind.api_version(), api_version) <= 3;
            let meant = Product::all_kinds().filter(|kind| kind.name() == name).find(is_near)?;
            Some(Verdict::fault(format!("apiVersion: is unknown; did you mean {}?", meant.api_version())))
        }
    }
}

impl Report for Validation {
    fn draw(&self, screen: &mut Screen) {
        for (findings, tone, word) in
            [(&self.errors, Tone::Bad, "error"), (&self.warnings, Tone::Wary, "warning")]
        {
            for Finding { file, line, object, field, message } in findings {
                screen.line(
                    tone,
                    &format!("{file}:{line}: {word}{}{object}", if object.is_empty() { "" } else { " in " }),
                );
                screen.say(
                    Tone::Plain,
                    "  ",
                    &format!("{field}{}{message}", if field.is_empty() { "" } else { ": " }),
                );
            }
        }
        screen.gap();
        let mut summary =
            format!("{} checked: {}", counted(self.checked, "object"), counted(self.errors.len(), "error"));
        if !self.warnings.is_empty() {
            summary += &format!(", {}", counted(self.warnings.len(), "warning"));
        }
        if self.skipped > 0 {
            summary += &format!(". {} of other kinds not checked", self.skipped);
        }
        screen.say(if self.errors.is_empty() { Tone::Good } else { Tone::Strong }, "", &(summary + "."));
    }
}
