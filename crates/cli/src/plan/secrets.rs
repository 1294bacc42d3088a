//! Takes out of a diff what is secret, or looks it, and leaves a sign of whether it changes.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};
use serde_json::{Value, json};

use crate::json::{items, text};

const HIDDEN: &str = "(hidden)";
const HIDDEN_AND_NEW: &str = "(hidden, changed)";
/// In the name of a field or a variable.
const SECRET_WORDS: [&str; 4] = ["password", "passwd", "token", "credential"];
/// Names that end as a secret's do, and hold none.
const PUBLIC_NAMES: [&str; 4] = ["key", "topologykey", "labelkey", "publickey"];

/// Marks a file that is not for everyone to read, is not text, or cannot be decoded.
pub const PRIVATE: &str = "\0private";

fn is_scalar(value: &Value) -> bool {
    value.is_string() || value.is_number()
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_lowercase().replace(['_', '-', '.'], "");
    let ends_as_one = (name.ends_with("key") || name.ends_with("pwd") || name.ends_with("secret"))
        && !PUBLIC_NAMES.contains(&&*name);
    let is_reference = name.ends_with("name") || name.ends_with("path");
    ends_as_one || (SECRET_WORDS.iter().any(|word| name.contains(word)) && !is_reference)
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
            let name = text(&value["name"]);
            let is_secret_variable = is_secret_name(name) || name.to_lowercase().contains("secret");
            let is_secret = |field: &str, child: &Value| {
                is_secret
                    || (is_a_secrets_top && matches!(field, "data" | "stringData"))
                    || (is_scalar(child)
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
            all.iter().enumerate().map(|(at, item)| hide(item, twin(at, item), is_secret, false)).collect()
        }
        Value::String(new) => {
            new.split_inclusive('\n').map(|line| hide_in_line(line, text(old))).collect::<String>().into()
        }
        _ => value.clone(),
    }
}

/// A setting, a flag or the password of a URL, with the rest of its line. `old` is all of the text as it was.
fn hide_in_line(line: &str, old: &str) -> String {
    static SETTING: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r#"://[^/:@ ]*:(?<password>[^/@ ]+)@|(?<name>[A-Za-z][\w.-]*)["']? *[=:] *(?<value>[^/\s])"#;
        RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is fixed")
    });
    let start = SETTING.captures_iter(line.as_bytes()).find_map(|found| {
        let is_secret = found.name("name").is_some_and(|name| is_secret_name(&line[name.range()]));
        found.name("password").or(found.name("value").filter(|_| is_secret)).map(|value| value.start())
    });
    let Some(start) = start else { return line.into() };
    let (lead, bare) = (&line[..start], line.trim_end_matches('\n'));
    let is_new = old.contains(lead) && !old.lines().any(|earlier| earlier == bare);
    format!("{lead}{}{}", if is_new { HIDDEN_AND_NEW } else { HIDDEN }, &line[bare.len()..])
}
