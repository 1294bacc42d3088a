//! A diff for people: a MachineConfig's files are decoded, and secrets show only that they change.

use serde_json::{Map, Value, json};
use similar::{ChangeTag, TextDiff};
use windlass_api::machine_config::MachineConfigSpec;
use windlass_ignition::{File, Resolved};
use windlass_runtime::Wait;

use super::secrets::{PRIVATE, hide};
use crate::json::{fields, text};

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const CONTEXT_LINES: usize = 2;
/// Past this the diff is coarser, and no less true.
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(1);

/// The part of an object that a user writes.
pub fn essence(object: &Value) -> Value {
    let is_users = |key: &str| key != LAST_APPLIED && !key.starts_with(Wait::ANNOTATION_PREFIX);
    let mut metadata = Map::new();
    for field in ["labels", "annotations"] {
        let pairs = fields(&object["metadata"][field]).filter(|(key, _)| is_users(key));
        let pairs: Map<_, _> = pairs.map(|(key, value)| (key.clone(), value.clone())).collect();
        metadata.extend((!pairs.is_empty()).then(|| (field.into(), pairs.into())));
    }
    for field in ["finalizers", "ownerReferences"] {
        metadata.extend(object["metadata"].get(field).map(|list| (field.into(), list.clone())));
    }
    let body = fields(object)
        .filter(|(field, _)| !["apiVersion", "kind", "metadata", "status"].contains(&field.as_str()));
    let metadata = (!metadata.is_empty()).then(|| ("metadata".into(), metadata.into()));
    Value::Object(body.map(|(field, value)| (field.clone(), value.clone())).chain(metadata).collect())
}

pub fn between(before: Option<&Value>, after: &Value) -> String {
    let kind = text(&after["kind"]);
    let [old, new] = [before.unwrap_or(&Value::Null), after].map(|side| decoded(kind, essence(side)));
    let sides = [(&old, &old), (&new, &old)].map(|(side, old)| hide(side, old, false, kind == "Secret"));
    let [old, new] = sides.each_ref().map(|side| {
        let mut lines = Vec::new();
        outline(side, &mut Vec::new(), &mut lines);
        lines
    });
    let [old_text, new_text] =
        [&old, &new].map(|lines| Vec::from_iter(lines.iter().map(|line| line.text.as_str())));
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old_text, &new_text);
    let mut shown = String::new();
    for hunk in diff.grouped_ops(CONTEXT_LINES) {
        let changes = Vec::from_iter(hunk.iter().flat_map(|op| diff.iter_changes(op)));
        let first = changes
            .first()
            .and_then(|it| it.old_index().map(|at| &old[at]).or(it.new_index().map(|at| &new[at])));
        if let Some(Line { within, .. }) = first.filter(|line| !line.within.is_empty()) {
            shown += &format!("@ {within}\n");
        }
        let depth = |line: &str| line.len() - line.trim_start_matches(' ').len();
        let filled = changes.iter().map(|change| change.value()).filter(|line| !line.is_empty());
        let margin = filled.map(depth).min().unwrap_or(0);
        for change in changes {
            let sign = match change.tag() {
                ChangeTag::Insert => '+',
                ChangeTag::Delete => '-',
                ChangeTag::Equal => ' ',
            };
            let line = change.value().get(margin..).unwrap_or_default();
            shown += &format!("{sign}{}{line}\n", if line.is_empty() { "" } else { " " });
        }
    }
    shown
}

/// Puts a MachineConfig's files, as a node will have them, in the place of their encoded form.
fn decoded(kind: &str, mut object: Value) -> Value {
    let spec = serde_json::from_value::<MachineConfigSpec>(object["spec"].clone())
        .ok()
        .filter(|_| kind == "MachineConfig");
    let files = spec.and_then(|spec| Resolved::from_spec(&spec).ok()).map(|resolved| resolved.files);
    let declared = object.pointer_mut("/spec/config/storage/files").filter(|_| kind == "MachineConfig");
    for entry in
        declared.and_then(Value::as_array_mut).into_iter().flatten().filter(|entry| entry.is_object())
    {
        entry["contents"] = match files.as_ref().and_then(|files| files.get(text(&entry["path"]))) {
            Some(File { contents, mode, .. }) if mode & 0o004 != 0 => match str::from_utf8(&contents.0) {
                Ok(contents) => json!(contents),
                Err(_) => json!({ PRIVATE: entry["contents"].to_string() }),
            },
            _ => json!({ PRIVATE: entry["contents"].to_string() }),
        };
        if let Some(more) = entry.get_mut("append") {
            *more = json!({ PRIVATE: more.to_string() });
        }
        if let Some(mode) = entry["mode"].as_u64() {
            entry["mode"] = json!(format!("{mode:04o}"));
        }
    }
    object
}

struct Line {
    text: String,
    /// The path of the field that it is part of.
    within: String,
}

/// As YAML that is only to be read, with each line's place.
fn outline(value: &Value, path: &mut Vec<String>, lines: &mut Vec<Line>) {
    let (indent, within) = ("  ".repeat(path.len()), path.concat().trim_start_matches('.').to_owned());
    let line =
        |text: String| Line { text: format!("{indent}{text}").trim_end().into(), within: within.clone() };
    let children: Vec<(String, String, &Value)> = match value {
        Value::Object(all) => {
            let mut all = Vec::from_iter(all);
            all.sort_by_key(|(field, _)| !matches!(field.as_str(), "name" | "path"));
            all.into_iter().map(|(field, child)| (format!("{field}:"), format!(".{field}"), child)).collect()
        }
        Value::Array(all) => {
            let name = |at: usize, item: &Value| {
                item["name"].as_str().or(item["path"].as_str()).map_or(at.to_string(), Into::into)
            };
            all.iter()
                .enumerate()
                .map(|(at, item)| ("-".into(), format!("[{}]", name(at, item)), item))
                .collect()
        }
        _ => {
            return lines.extend(text(value).split_terminator('\n').map(|it| Line {
                text: if it.is_empty() { String::new() } else { format!("{indent}{it}") },
                within: within.clone(),
            }));
        }
    };
    for (label, step, child) in children {
        if let Some(scalar) = inline(child) {
            lines.push(line(format!("{label} {scalar}")));
            continue;
        }
        let (first, shares_line) = (lines.len(), label == "-" && !child.is_string());
        if !shares_line {
            let marker = child.as_str().map_or("", |it| if it.ends_with('\n') { " |" } else { " |-" });
            lines.push(line(format!("{label}{marker}")));
        }
        path.push(step);
        outline(child, path, lines);
        path.pop();
        if shares_line {
            lines[first].text.replace_range(indent.len()..=indent.len(), "-");
        }
    }
}

fn inline(value: &Value) -> Option<String> {
    match value {
        Value::String(it) if it.contains('\n') => None,
        Value::String(it) if !it.is_empty() && it.trim() == it && it.parse::<Value>().is_err() => {
            Some(it.clone())
        }
        Value::Object(all) if !all.is_empty() => None,
        Value::Array(all) if !all.is_empty() => None,
        _ => Some(value.to_string()),
    }
}
