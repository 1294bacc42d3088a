//! Splits a script into statements.
//!
//! Upstream runs each line by itself, so a line needs no semicolon. A script that ends with one is read as SQL is
//! everywhere else, and its statements may span lines.

use std::ops::Range;

/// At the start of a line, these begin a statement even where the line before has no semicolon.
const OPENERS: [&str; 6] = ["CREATE", "FLUSH", "GRANT", "INSERT", "REVOKE", "USE"];
/// A statement that begins with one of these was cut off from the one before, which would do harm alone.
const TAILS: [&str; 7] = ["AND", "FROM", "JOIN", "LIMIT", "OR", "ORDER", "WHERE"];

#[derive(Debug, PartialEq)]
pub struct Statement<'s> {
    /// Counted from 1.
    pub line: usize,
    pub text: &'s str,
}

impl Statement<'_> {
    fn checked(self) -> Result<Self, String> {
        match (&*self.verb(), self.line) {
            ("ROLLBACK", line) => {
                Err(format!("line {line} would undo nothing, as each statement commits by itself"))
            }
            (_, line) if is_tail(self.text) => Err(format!(
                "line {line} seems to go on from the one before. For that, end the script with a semicolon"
            )),
            _ => Ok(self),
        }
    }

    pub fn verb(&self) -> String {
        words(self.text).next().unwrap_or_default()
    }

    /// It asks for something that a new connection does not know.
    pub fn looks_back(&self) -> bool {
        let text = self.text.to_ascii_uppercase();
        text.contains("LAST_INSERT_ID") || text.contains("ROW_COUNT")
    }

    /// It changes only the connection, so a new connection needs it again.
    pub fn is_about_the_session(&self) -> bool {
        let text = self
            .text
            .trim_start_matches(|c: char| "/*!".contains(c) || c.is_ascii_digit() || c.is_whitespace());
        let mut words = words(text);
        match &*words.next().unwrap_or_default() {
            "SET" => !matches!(words.next().as_deref(), Some("PASSWORD" | "GLOBAL" | "DEFAULT" | "CONFIG")),
            first => matches!(
                first,
                "USE" | "PREPARE" | "DEALLOCATE" | "BEGIN" | "START" | "COMMIT" | "LOCK" | "UNLOCK"
            ),
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_ascii_alphabetic())
        .filter(|word| !word.is_empty())
        .map(str::to_ascii_uppercase)
}

fn is_tail(text: &str) -> bool {
    let is_word = |word: &str, wanted| word.eq_ignore_ascii_case(wanted);
    let mut parts = text.split(|c: char| c == '(' || c.is_whitespace()).filter(|part| !part.is_empty());
    match (parts.next(), parts.next()) {
        // Both are reserved, so this is a hint and names no database.
        (Some(verb), Some(next)) if is_word(verb, "USE") => is_word(next, "INDEX") || is_word(next, "KEY"),
        _ => words(text).next().is_some_and(|verb| TAILS.contains(&&*verb)),
    }
}

/// A column of a `WHERE` may be called `insert_time`, so only a whole word counts.
fn is_opener(text: &str) -> bool {
    let first = text.split(char::is_whitespace).next().unwrap_or_default();
    OPENERS.iter().any(|opener| opener.eq_ignore_ascii_case(first)) && !is_tail(text)
}

/// A run of code between semicolons and line breaks that are outside all quotes and brackets.
struct Piece {
    span: Range<usize>,
    line: usize,
    has_semicolon: bool,
}

pub fn split(script: &str) -> Result<Vec<Statement<'_>>, String> {
    let script = script.trim_start_matches('\u{feff}');
    let pieces = pieces(script)?;
    let spans_lines = pieces.last().is_some_and(|last| last.has_semicolon);
    let mut whole = Vec::<Piece>::new();
    for piece in pieces {
        let opens = is_opener(&script[piece.span.clone()]);
        match whole.last_mut().filter(|last| spans_lines && !last.has_semicolon && !opens) {
            Some(last) => (last.span.end, last.has_semicolon) = (piece.span.end, piece.has_semicolon),
            None => whole.push(piece),
        }
    }
    whole
        .into_iter()
        .map(|piece| Statement { line: piece.line, text: &script[piece.span] }.checked())
        .collect()
}

fn pieces(script: &str) -> Result<Vec<Piece>, String> {
    let (mut pieces, mut is_open) = (Vec::<Piece>::new(), false);
    let (mut at, mut line, mut depth) = (0, 1, 0_usize);
    while let Some(first) = script[at..].chars().next() {
        let rest = &script[at..];
        let (length, is_code) = token(rest)
            .ok_or_else(|| format!("the quote or comment that opens in line {line} never closes"))?;
        // The server would not end a remark there, and so would skip what follows.
        let is_bare = |(at, _): (usize, _)| !rest[at + 1..].starts_with('\n');
        if !is_code && rest[..length].match_indices('\r').any(is_bare) {
            return Err(format!(
                "line {line} ends with a carriage return alone. Save the script with LF or CRLF"
            ));
        }
        match (first, pieces.last_mut()) {
            (';', last) => {
                last.into_iter().for_each(|last| last.has_semicolon = true);
                (is_open, depth) = (false, 0);
            }
            ('\n', _) => is_open &= depth > 0,
            _ if !is_code => {}
            (_, Some(last)) if is_open => last.span.end = at + length,
            _ => {
                pieces.push(Piece { span: at..at + length, line, has_semicolon: false });
                is_open = true;
            }
        }
        depth = (depth + usize::from(first == '(')).saturating_sub(usize::from(first == ')'));
        line += rest[..length].matches('\n').count();
        at += length;
    }
    Ok(pieces)
}

/// The length of the quoted text, comment or character at the start, and whether the server acts on it.
fn token(text: &str) -> Option<(usize, bool)> {
    let first = text.chars().next()?;
    let is_remark = first == '#'
        || text.strip_prefix("--").is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace));
    if is_remark {
        return Some((text.find('\n').unwrap_or(text.len()), false));
    }
    if let Some(comment) = text.strip_prefix("/*") {
        return Some((comment.find("*/")? + 4, comment.starts_with('!') || comment.starts_with("T!")));
    }
    if !matches!(first, '\'' | '"' | '`') {
        return Some((first.len_utf8(), !first.is_whitespace()));
    }
    let mut inside = text.char_indices().skip(1);
    loop {
        match inside.next()? {
            (at, quote) if quote == first => return Some((at + 1, true)),
            (_, '\\') if first != '`' => _ = inside.next(),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn texts(script: &str) -> Vec<&str> {
        split(script).unwrap().iter().map(|statement| statement.text).collect()
    }

    #[test]
    fn statements_end_at_semicolons_or_else_at_lines() {
        for (script, expected) in [
            ("create database a\nuse a\n\n", &["create database a", "use a"][..]),
            ("use a; select 1;;\nselect 2", &["use a", "select 1", "select 2"]),
            ("UPDATE t SET a = 1 -- all?\nWHERE id = 2\n;", &["UPDATE t SET a = 1 -- all?\nWHERE id = 2"]),
            ("create database a\ngrant all on a.* to b;", &["create database a", "grant all on a.* to b"]),
            (
                "create database a\nuse a\ncreate table t (a int);",
                &["create database a", "use a", "create table t (a int)"],
            ),
            ("create table t (\n  a int\n)\ndrop table u", &["create table t (\n  a int\n)", "drop table u"]),
            ("delete from t\nuse index (a) where a = 1;", &["delete from t\nuse index (a) where a = 1"]),
            ("delete from t where\ncreate_time < 5;", &["delete from t where\ncreate_time < 5"]),
            ("create database index_1\nuse index_1;", &["create database index_1", "use index_1"]),
            ("# it's; a remark\n/* and; \n another */ select 1--2;", &["select 1--2"]),
            (r#"select ';', "\";", 'it''s;', `a;\`;"#, &[r#"select ';', "\";", 'it''s;', `a;\`"#]),
            ("\u{feff}use a;\r\nselect 1;\r\n", &["use a", "select 1"]),
            ("/*!40101 SET NAMES utf8 */;", &["/*!40101 SET NAMES utf8 */"]),
            (" \n-- nothing", &[]),
        ] {
            assert_eq!(texts(script), expected, "{script}");
        }
    }

    #[test]
    fn an_open_quote_is_refused_with_its_line() {
        assert_eq!(
            split("use a;\nselect 'b;\n").unwrap_err(),
            "the quote or comment that opens in line 2 never closes"
        );
    }

    #[test]
    fn a_carriage_return_alone_is_refused_outside_quotes() {
        for script in ["-- first\ruse a;\r", "use a\rselect 1"] {
            assert!(split(script).unwrap_err().starts_with("line 1 ends with a carriage return"), "{script}");
        }
        assert_eq!(texts("-- first\r\nselect '\r'"), ["select '\r'"]);
    }

    #[test]
    fn what_would_delete_more_than_it_seems_to_is_refused() {
        assert!(
            split("DELETE FROM t\nWHERE id = 1;\nSELECT 1").unwrap_err().starts_with("line 2 seems to go on")
        );
        assert!(
            split("BEGIN;\nDELETE FROM t;\nrollback;").unwrap_err().starts_with("line 3 would undo nothing")
        );
    }

    #[test]
    fn only_what_a_new_connection_forgets_is_about_the_session() {
        let is_about = |text| Statement { line: 1, text }.is_about_the_session();

        assert_eq!(["use a", "SET @a = 1", "/*!40101 SET NAMES utf8 */"].map(is_about), [true; 3]);
        assert_eq!(
            ["set password for a = 'b'", "SET @@global.a = 1", "insert into a set b = 1"].map(is_about),
            [false; 3]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(10), failure_persistence: None, ..Default::default() })]

        #[test]
        fn quoted_text_never_ends_a_statement(
            values in prop::collection::vec(r#"[a;\n'"`\\#/*() é-]{0,12}"#, 1..5),
            end in "(;|;\n|\n|\r\n)",
        ) {
            let quoted = values.iter().map(|value| value.replace('\\', r"\\").replace('\'', "''"));
            let statements = Vec::from_iter(quoted.map(|value| format!("select '{value}'")));
            let script = statements.join(&end) + &end;

            prop_assert_eq!(texts(&script), statements);
        }
    }
}
