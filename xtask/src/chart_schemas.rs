//! Helm cannot share a part of `values.schema.json` between charts, so this keeps the copies alike.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::cargo;

/// Only a chart whose upstream has no usual namespace lets it be empty.
const MAY_DIFFER: &str = ".leaderElection.upstreamNamespace";

/// Each value's path, with its rules but for those of its fields.
fn rules(path: String, mut schema: Value) -> Vec<(String, Value)> {
    let fields = schema.as_object_mut().and_then(|schema| schema.remove("properties"));
    let fields = fields.iter().filter_map(Value::as_object).flatten();
    let mut found: Vec<_> =
        fields.flat_map(|(name, field)| rules(format!("{path}.{name}"), field.clone())).collect();
    found.push((path, schema));
    found
}

#[test]
fn a_value_that_two_charts_have_is_checked_alike_in_both() {
    let mut first_seen = BTreeMap::new();
    let mut compared = 0;
    for chart in fs::read_dir(cargo::workspace().join("charts")).unwrap().map(|entry| entry.unwrap().path()) {
        if !chart.join("values.yaml").exists() {
            continue;
        }
        let schema = serde_json::from_slice(&fs::read(chart.join("values.schema.json")).unwrap()).unwrap();
        for (path, rule) in rules(String::new(), schema) {
            let (other, expected) =
                first_seen.entry(path.clone()).or_insert_with(|| (chart.clone(), rule.clone()));
            if *other != chart && !["", MAY_DIFFER].contains(&&*path) {
                assert_eq!(
                    rule,
                    *expected,
                    "{path} differs between {} and {}",
                    chart.display(),
                    other.display()
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 0);
}
