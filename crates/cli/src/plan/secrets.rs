//! Takes out of a diff what is secret, or looks it, and leaves a sign of whether it changes.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};
use serde_json::{Value, json};

use crate::json::{items, text};

const HIDDEN: &str = "(hidden)";
const HIDDEN_AND_NEW: &str = "(hidden, changed)";
/// In the name of a field or a variable.
const SECRET_WORDS: [&str; 5] = ["password", "passwd", "token", "credential", "secret"];
/// Names that end as a secret's do, and hold none.
const PUBLIC_NAMES: [&str; 4] = ["key", "topologykey", "labelkey", "publickey"];

/// Marks a file that is not for everyone to read, is not text, or cannot be decoded.
pub const PRIVATE: &str = "\0private";

fn is_scalar(value: &Value) -> bool {
    value.is_string() || value.is_number()
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_lowercase().replace(['_', '-', '.'], "");
    let ends_as_one = (name.ends_with("key") || name.ends_with("pwd")) && !PUBLIC_NAMES.contains(&&*name);
    let is_reference = ["name", "names", "namespace", "path", "ref"].iter().any(|end| name.ends_with(end));
    ends_as_one || (SECRET_WORDS.iter().any(|word| name.contains(word)) && !is_reference)
}

/// One whose value is the next word.
fn is_secret_flag(word: &str) -> bool {
    word.starts_with('-') && !word.contains(['=', ' ']) && is_secret_name(word)
}

/// `old` is what was in the same place before.
pub fn hide(value: &Value, old: &Value, is_secret: bool, is_a_secrets_top: bool) -> Value {
    match value {
        _ if value.get(PRIVATE).is_some()
            || (is_secret && is_scalar(value))
            || text(value).contains("PRIVATE KEY") =>
        {
            json!(if value == old || old.is_null() { HIDDEN } else { HIDDEN_AND_NEW })
        }
        Value::Object(all) => {
            let is_secret_variable = is_secret_name(text(&value["name"]));
            let is_secret = |field: &str, child: &Value| {
                is_secret
                    || (is_a_secrets_top && matches!(field, "data" | "stringData"))
                    || ((is_scalar(child) || is_scalar(&child[0]))
                        && (is_secret_name(field) || (field == "value" && is_secret_variable)))
            };
            all.iter()
                .map(|(field, it)| (field.clone(), hide(it, &old[field], is_secret(field, it), false)))
                .collect()
        }
        Value::Array(all) => {
            let twin = |at: usize, item: &Value| match ["name", "path"]
                .into_iter()
                .find(|key| item[key].is_string())
            {
                Some(key) => items(old).iter().find(|other| other[key] == item[key]).unwrap_or(&Value::Null),
                None => &old[at],
            };
            let is_secret = |at: usize| is_secret || (at > 0 && is_secret_flag(text(&all[at - 1])));
            all.iter()
                .enumerate()
                .map(|(at, item)| hide(item, twin(at, item), is_secret(at), false))
                .collect()
        }
        Value::String(new) => hide_in_text(new, text(old)).into(),
        _ => value.clone(),
    }
}

fn hide_in_text(new: &str, old: &str) -> String {
    let old_lines: HashSet<&str> = old.lines().collect();
    let old_leads: HashSet<&str> = leads(old).flatten().collect();
    let mut shown = String::new();
    for (line, lead) in new.split_inclusive('\n').zip(leads(new)) {
        let bare = line.trim_end_matches(['\r', '\n']);
        match lead {
            None => shown.push_str(line),
            Some(lead) => {
                let is_new = old_leads.contains(lead) && !old_lines.contains(bare);
                shown.extend([lead, if is_new { HIDDEN_AND_NEW } else { HIDDEN }, &line[bare.len()..]]);
            }
        }
    }
    shown
}

/// For each line that holds a secret, what comes before that. A YAML key's value may go on in the deeper lines below it.
fn leads(text: &str) -> impl Iterator<Item = Option<&str>> {
    let mut depth_of_key = None;
    text.lines().map(move |line| {
        let (line, depth) = (line.trim_end_matches('\r'), line.len() - line.trim_start().len());
        if line.trim().is_empty() {
            return None;
        }
        let is_item = line[depth..].starts_with("- ");
        if depth_of_key.is_some_and(|key| depth > key || (depth == key && is_item)) {
            return Some(&line[..depth]);
        }
        let (lead, key) = (before_the_secret(line), line.trim_end().strip_suffix(':'));
        let goes_on = lead.is_some_and(|lead| line[lead.len()..].starts_with(['|', '>']));
        depth_of_key = (goes_on || key.is_some_and(|key| is_secret_name(key.trim()))).then_some(depth);
        lead
    })
}

/// The line up to the value of a secret setting or flag, or up to the password of a URL.
fn before_the_secret(line: &str) -> Option<&str> {
    fn ascii(pattern: &str) -> Regex {
        RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is fixed")
    }
    static SETTING: LazyLock<Regex> = LazyLock::new(|| ascii(r#"([A-Za-z][\w.-]*)["']?\s*[=:]\s*"#));
    static FLAG: LazyLock<Regex> = LazyLock::new(|| ascii(r"(?:^|\s)--?([A-Za-z][\w.-]*)"));
    static URL: LazyLock<Regex> = LazyLock::new(|| ascii(r"://[^/:@ ]*:([^/@ ]+)@"));

    let value = SETTING.captures_iter(line.as_bytes()).find_map(|found| {
        let (name, end) = (found.get(1)?, found.get(0)?.end());
        (end < line.len() && is_secret_name(&line[name.range()])).then_some(end)
    });
    let flag = FLAG.captures_iter(line.as_bytes()).find_map(|found| {
        let name = found.get(1)?;
        (line[name.end()..].starts_with(' ') && is_secret_name(&line[name.range()])).then_some(name.end() + 1)
    });
    let password = URL.captures(line.as_bytes()).and_then(|found| Some(found.get(1)?.start()));
    [value, flag, password].into_iter().flatten().min().map(|start| &line[..start])
}
