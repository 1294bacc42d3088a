//! Everything that three clusters make. The scripts are files of their own, where shellcheck finds them.

use std::fmt::Write as _;

use serde_json::Value;
use windlass_tidb_children::Names;

use crate::support::{Manifest, elaborate, plain, remote};

/// JSON without its quotes, and without the parts of labels that never vary.
fn abridged(value: &Value) -> String {
    let json = value.to_string().replace('"', "").replace("app.kubernetes.io/", "~");
    json.replace("~managed-by:tidb-operator,~name:tidb-cluster", "~")
}

/// An outline: a value that fits on a line is shown as JSON, and the keys of the others are listed.
fn show(out: &mut String, key: &str, value: &Value, depth: usize) {
    let (indent, json) = ("  ".repeat(depth), abridged(value));
    match value {
        Value::String(text) if text.starts_with("#!") => writeln!(out, "{indent}{key} <script>").unwrap(),
        Value::String(text) if text.contains('\n') => {
            writeln!(out, "{indent}{key} |").unwrap();
            text.lines()
                .filter(|line| !line.is_empty())
                .for_each(|line| writeln!(out, "{indent}  {line}").unwrap());
        }
        Value::String(_) if key.contains("last-applied") => writeln!(out, "{indent}{key} <spec>").unwrap(),
        Value::Object(fields) if json.len() > 120 || json.contains("\\n") => {
            writeln!(out, "{indent}{key}").unwrap();
            fields.iter().for_each(|(key, field)| show(out, &format!("{key}:"), field, depth + 1));
        }
        Value::Array(items) if json.len() > 120 => {
            writeln!(out, "{indent}{key}").unwrap();
            items.iter().for_each(|item| show(out, "-", item, depth + 1));
        }
        _ => writeln!(out, "{indent}{key} {json}").unwrap(),
    }
}

fn check(name: &str, manifest: &Manifest, scripts_of: &[&str]) {
    let (children, cluster) = (manifest.created(), manifest.cluster());
    let names = Names::of(&cluster);
    let mut outline = String::new();
    for (key, object) in &children.0 {
        let mut object = object.clone();
        let metadata = object["metadata"].as_object_mut().unwrap();
        assert_eq!(metadata.remove("ownerReferences").unwrap(), serde_json::json!([names.owner()]), "{key}");
        assert_eq!(metadata.remove("namespace").unwrap(), "db", "{key}");
        metadata.remove("name");
        object.as_object_mut().unwrap().retain(|field, _| field != "kind" && field != "apiVersion");
        show(&mut outline, &format!("\n{key}"), &object, 0);
    }
    insta::assert_snapshot!(name, outline);
    for component in scripts_of {
        let script = children.script(&format!("{}-{component}", names.cluster()));
        insta::assert_binary_snapshot!(&format!("{name}_{component}.sh"), script.into_bytes());
    }
}

#[test]
fn a_plain_cluster() {
    check("plain", &plain(), &["pd", "tikv", "tiproxy", "pump"]);
}

#[test]
fn an_elaborate_cluster() {
    check("elaborate", &elaborate(), &["pd", "tso", "tidb", "tiflash", "ticdc"]);
}

#[test]
fn a_cluster_that_joins_one_elsewhere() {
    check("remote", &remote(), &["tiflash"]);
}
