//! The language of overlay paths, such as `spec.containers.[name:discovery].args.[-1]`.

use std::{fmt, str::FromStr};

const MAX_BYTES: usize = 1024;
const MAX_STEPS: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Path(pub Vec<Step>);

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(String),
    /// `[n]`. One past the end appends.
    Index(usize),
    /// `[-1]`.
    Append,
    /// What is between the brackets, escapes included: `key:value` for a map, or a pattern for a scalar.
    Select(String),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PathError {
    #[error("it is empty")]
    Empty,
    #[error("it is over the limit of {MAX_BYTES} bytes or {MAX_STEPS} steps")]
    TooLong,
    #[error("the bracket in {0:?} is not closed before a dot or the end")]
    Unclosed(String),
    #[error("it has brackets with nothing to match")]
    EmptyBrackets,
}

impl FromStr for Path {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        if text.len() > MAX_BYTES {
            return Err(PathError::TooLong);
        }
        let (mut steps, mut rest) = (Vec::new(), text.trim());
        loop {
            rest = rest.trim_start_matches('.');
            if rest.is_empty() {
                break;
            }
            let (step, after) = if rest.starts_with('[') { bracketed(rest)? } else { key(rest) };
            steps.push(step);
            rest = after;
        }
        match steps.len() {
            0 => Err(PathError::Empty),
            1..=MAX_STEPS => Ok(Self(steps)),
            _ => Err(PathError::TooLong),
        }
    }
}

/// Where `wanted` is, with no backslash before it.
fn unescaped(text: &str, wanted: char) -> impl Iterator<Item = usize> {
    text.match_indices(wanted).map(|(at, _)| at).filter(|at| !text[..*at].ends_with('\\'))
}

fn key(text: &str) -> (Step, &str) {
    let end = unescaped(text, '.').next().unwrap_or(text.len());
    let (key, rest) = text.split_at(text[..end].find('[').unwrap_or(end));
    (Step::Key(key.replace(r"\.", ".")), rest)
}

/// A pattern may have brackets of its own, so only one that ends the step closes it.
fn bracketed(text: &str) -> Result<(Step, &str), PathError> {
    let end = text.find("].").or_else(|| text.strip_suffix(']').map(str::len));
    let end = end.ok_or_else(|| PathError::Unclosed(text.into()))?;
    let step = match &text[1..end] {
        "" | ":" => return Err(PathError::EmptyBrackets),
        "-1" => Step::Append,
        digits if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            digits.parse().map_or(Step::Append, Step::Index)
        }
        inner => Step::Select(inner.into()),
    };
    Ok((step, &text[end + 1..]))
}

/// The field and the value that a selection asks of a map.
pub fn field_of(selection: &str) -> Option<(String, String)> {
    let colon = unescaped(selection, ':').next().filter(|at| *at > 0)?;
    let plain = |text: &str| text.replace(r"\.", ".").replace(r"\:", ":");
    Some((plain(&selection[..colon]), plain(&selection[colon + 1..])))
}

/// The regular expression that a selection asks of a scalar.
pub fn pattern_of(selection: &str) -> &str {
    selection.strip_prefix(':').unwrap_or(selection)
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Key(key) => f.write_str(&key.replace('.', r"\.")),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Append => f.write_str("[-1]"),
            Self::Select(selection) => write!(f, "[{selection}]"),
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(Step::to_string).collect::<Vec<_>>().join("."))
    }
}
