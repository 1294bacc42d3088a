//! A line of a tool's log, in PingCAP's format of bracketed parts or in JSON.

use std::collections::BTreeMap;

use serde_json::Value;

#[derive(Debug, Default, PartialEq)]
pub struct Line {
    pub level: String,
    pub message: String,
    fields: BTreeMap<String, String>,
}

impl Line {
    /// `None` for text that is in neither format.
    pub fn parse(text: &str) -> Option<Self> {
        if text.starts_with('{') { Self::from_json(text) } else { Self::from_brackets(text) }
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields.get(name).map(String::as_str)
    }

    fn from_json(text: &str) -> Option<Self> {
        let values: BTreeMap<String, Value> = serde_json::from_str(text).ok()?;
        let as_text = |value: Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let mut fields: BTreeMap<_, _> =
            values.into_iter().map(|(name, value)| (name.to_lowercase(), as_text(value))).collect();
        Some(Self {
            message: fields.remove("message")?,
            level: fields.remove("level").unwrap_or_default(),
            fields,
        })
    }

    /// `[time] [level] [caller] [message] [name=value]...`
    fn from_brackets(mut rest: &str) -> Option<Self> {
        let mut parts = std::iter::from_fn(|| {
            let (first, after) = word(rest.trim_start().strip_prefix('[')?)?;
            let (second, after) = after.strip_prefix('=').map_or(Some((String::new(), after)), word)?;
            rest = after.strip_prefix(']')?;
            Some((first, second))
        });
        let (level, message) = (parts.nth(1)?.0, parts.nth(1)?.0);
        Some(Self { level, message, fields: parts.collect() })
    }
}

/// Text that holds a bracket or `=` is quoted as in JSON.
fn word(text: &str) -> Option<(String, &str)> {
    if !text.starts_with('"') {
        let (word, rest) = text.split_at(text.find(['=', ']'])?);
        return Some((word.into(), rest));
    }
    let mut strings = serde_json::Deserializer::from_str(text).into_iter();
    Some((strings.next()?.ok()?, &text[strings.byte_offset()..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_formats_give_the_same_line() {
        let brackets = r#"[2030/01/31 10:00:00.000 +00:00] [ERROR] [a.go:1] ["it failed"] [error="[BR:x] \"a=b\""] [n=7]"#;
        let json = r#"{"level":"ERROR","message":"it failed","error":"[BR:x] \"a=b\"","n":7}"#;

        let line = Line::parse(brackets).unwrap();
        assert_eq!((&*line.level, &*line.message), ("ERROR", "it failed"));
        assert_eq!((line.field("error"), line.field("n")), (Some("[BR:x] \"a=b\""), Some("7")));
        assert_eq!(Line::parse(json), Some(line));
    }

    #[test]
    fn other_text_is_no_line_and_a_cut_one_keeps_its_whole_fields() {
        for text in ["", "Error: [BR:x] y", "[a] [b]", "{\"a\":", "[\"é"] {
            assert_eq!(Line::parse(text), None, "{text}");
        }
        let cut = Line::parse("[t] [INFO] [c] [m] [a=1] [b=\"unfinished").unwrap();
        assert_eq!((cut.field("a"), cut.field("b")), (Some("1"), None));
    }
}
