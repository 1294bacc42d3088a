//! Start scripts, in POSIX sh.
//!
//! A value enters a script only through [`quote`]. Text that the shell expands is `&'static str`, so it cannot
//! come from a spec. A script builds the server's command in `"$@"`.

mod peers;

use std::borrow::Cow;
use std::fmt::Display;

pub(crate) use self::peers::{Discovery, DnsWait, Flag, PdAddress, PdForm};

pub(crate) const FILL_TEMPLATES: &str = include_str!("fill_templates.sh");
pub(crate) const JOIN: &str = include_str!("join.sh");
pub(crate) const JOIN_DM: &str = include_str!("join_dm.sh");
pub(crate) const STORE_LABELS: &str = include_str!("store_labels.sh");

/// One word to the shell, whatever the text holds.
pub(crate) fn quote(text: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-+=:,./@%".contains(c);
    match !text.is_empty() && text.chars().all(is_plain) {
        true => text.into(),
        false => format!("'{}'", text.replace('\'', r"'\''")).into(),
    }
}

/// Text that reaches a container unchanged as its command or in its environment, where Kubernetes replaces
/// `$(NAME)` by a variable and `$$` by `$`.
pub fn verbatim(text: &str) -> String {
    let mut pieces = text.split('$').peekable();
    let mut escaped = pieces.next().unwrap_or_default().to_owned();
    while let Some(piece) = pieces.next() {
        let is_special = piece.starts_with('(') || (piece.is_empty() && pieces.peek().is_some());
        escaped += if is_special { "$$" } else { "$" };
        escaped += piece;
    }
    escaped
}

pub(crate) struct Script {
    text: String,
    /// Words of the command that are not yet in the text.
    words: Vec<String>,
    has_command: bool,
}

impl Script {
    pub fn new() -> Self {
        let text = concat!("#!/bin/sh\n", include_str!("prologue.sh")).into();
        Self { text, words: Vec::new(), has_command: false }
    }

    /// Sets `$pod`, and `$host`, the name that the server advertises.
    pub fn for_pod_in(domain: &str) -> Self {
        let mut script = Self::new();
        script.include(include_str!("pod_name.sh"));
        script.text += &format!("host=$pod.{}\n", quote(domain));
        script
    }

    pub fn include(&mut self, lines: &'static str) -> &mut Self {
        self.flush();
        self.text.push('\n');
        self.text += lines;
        self
    }

    pub fn line(&mut self, line: &'static str) -> &mut Self {
        self.flush();
        self.text += line;
        self.text.push('\n');
        self
    }

    pub fn assign(&mut self, variable: &'static str, value: impl Display) -> &mut Self {
        self.flush();
        self.text += &format!("{variable}={}\n", quote(&value.to_string()));
        self
    }

    /// Adds a word to the command, as it is.
    pub fn word(&mut self, text: impl Display) -> &mut Self {
        self.words.push(quote(&text.to_string()).into());
        self
    }

    pub fn flag(&mut self, name: &'static str, value: impl Display) -> &mut Self {
        self.word(format_args!("{name}={value}"))
    }

    /// Adds a word in which the shell expands variables.
    pub fn expand(&mut self, word: &'static str) -> &mut Self {
        self.words.push(format!("\"{word}\""));
        self
    }

    /// Hands the process over to the server, which so receives the pod's signals.
    pub fn exec(&mut self) -> String {
        self.include("echo \"Starting $*\"\nexec \"$@\"\n");
        std::mem::take(&mut self.text)
    }

    /// Runs the server, and idles once it has ended well.
    pub fn run_once(&mut self) -> String {
        self.include(include_str!("until_offline.sh"));
        std::mem::take(&mut self.text)
    }

    fn flush(&mut self) {
        if self.words.is_empty() {
            return;
        }
        self.text += if self.has_command { "\nset -- \"$@\" " } else { "\nset -- " };
        self.text += &self.words.join(" \\\n  ");
        self.text.push('\n');
        self.words.clear();
        self.has_command = true;
    }
}
