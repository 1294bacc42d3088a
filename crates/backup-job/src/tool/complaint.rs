//! Picks out of a tool's output the line that says why it failed.

use std::collections::VecDeque;

use super::Line;

/// How br, dumpling, lightning, tikv-ctl and Go's runtime begin their last words.
const VERDICTS: [&str; 9] = [
    "Error: ",
    "dump failed: ",
    "create dumper failed: ",
    "parse arguments failed: ",
    "tidb lightning encountered error",
    "Failed to parse",
    "error: ",
    "panic: ",
    "fatal error: ",
];
const TAIL: usize = 3;

#[derive(Default)]
pub struct Complaint {
    verdict: Option<String>,
    logged: Option<String>,
    tail: VecDeque<String>,
}

impl Complaint {
    pub fn hear(&mut self, text: &str) {
        if VERDICTS.iter().any(|start| text.starts_with(start)) {
            self.verdict = Some(text.trim_start_matches("Error: ").into());
        } else if let Some(line) =
            Line::parse(text).filter(|line| ["ERROR", "FATAL", "PANIC"].contains(&&*line.level))
        {
            let cause = line.field("error").or(line.field("err"));
            self.logged = Some(
                cause.map_or_else(|| line.message.clone(), |cause| format!("{}: {cause}", line.message)),
            );
        } else if !text.is_empty() {
            self.tail.push_back(text.into());
            self.tail.drain(..self.tail.len().saturating_sub(TAIL));
        }
    }

    pub fn text(self) -> String {
        let tail = Some(Vec::from(self.tail).join(" / ")).filter(|tail| !tail.is_empty());
        self.verdict.or(self.logged).or(tail).unwrap_or_else(|| "it printed nothing".into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_verdict_counts_before_a_logged_error_and_that_before_the_last_lines() {
        let logged = r#"[t] [ERROR] [main.go:1] ["br failed"] [error="no leader"] [stack="a\nb"]"#;
        let cases: [(&[&str], _); 4] = [
            (&[logged, "Error: unknown flag: --x", "Usage:", "  br backup"], "unknown flag: --x"),
            (&[logged, "[t] [INFO] [a.go:1] [closing]"], "br failed: no leader"),
            (&["a", "b", "c", "", "d"], "b / c / d"),
            (&[], "it printed nothing"),
        ];

        for (lines, expected) in cases {
            let mut complaint = Complaint::default();
            lines.iter().for_each(|line| complaint.hear(line));
            assert_eq!(complaint.text(), expected);
        }
    }
}
