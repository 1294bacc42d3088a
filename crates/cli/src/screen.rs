//! Text for a terminal, and documents for programs.
//!
//! Much of the text comes from the cluster or from files, so none of it may carry a control character.

use std::io::{self, Write};

use console::{Style, Term};
use serde::Serialize;
use windlass_runtime::Timestamp;

const USUAL_WIDTH: usize = 80;
const WIDTHS: (usize, usize) = (40, 120);

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Json,
    Yaml,
}

impl Format {
    pub fn write(self, report: &impl Serialize) -> anyhow::Result<String> {
        Ok(match self {
            Self::Json => serde_json::to_string_pretty(report)? + "\n",
            Self::Yaml => serde_saphyr::to_string(&serde_json::to_value(report)?)?,
        })
    }
}

/// What a command has to say.
pub trait Report: Serialize + Sized {
    fn draw(&self, screen: &mut Screen);

    fn show(&self, format: Option<Format>) -> anyhow::Result<()> {
        let mut screen = Screen::new();
        match format {
            Some(format) => screen.text = format.write(self)?,
            None => self.draw(&mut screen),
        }
        print(&screen.text).map(drop)
    }
}

/// Returns false once the reader has gone, as `head` does.
pub fn print(text: &str) -> anyhow::Result<bool> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => Ok(written.map(|()| true)?),
    }
}

/// Colours show only on a terminal.
#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Wary,
    Bad,
}

impl Tone {
    pub fn paint(self, text: &str) -> String {
        let style = match self {
            Self::Plain => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Faint => Style::new().dim(),
            Self::Good => Style::new().green(),
            Self::Wary => Style::new().yellow(),
            Self::Bad => Style::new().red(),
        };
        style.apply_to(visible(text)).to_string()
    }
}

pub struct Screen {
    pub width: usize,
    pub text: String,
}

impl Screen {
    pub fn new() -> Self {
        let columns = Term::stdout().size_checked().map_or(USUAL_WIDTH, |(_, columns)| columns.into());
        Self { width: columns.clamp(WIDTHS.0, WIDTHS.1), text: String::new() }
    }

    /// Wraps `text`, with its later lines under the start of the first.
    pub fn say(&mut self, tone: Tone, lead: &str, text: &str) {
        let hanging = " ".repeat(console::measure_text_width(lead));
        let options = textwrap::Options::new(self.width).initial_indent(lead).subsequent_indent(&hanging);
        // A name that is broken at a hyphen cannot be copied.
        let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation).break_words(false);
        textwrap::wrap(&one_line(text), options).iter().for_each(|line| self.line(tone, line));
    }

    /// Leaves the line as long as it is.
    pub fn line(&mut self, tone: Tone, line: &str) {
        self.text += &tone.paint(line);
        self.text.push('\n');
    }

    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }
}

pub fn one_line(text: &str) -> String {
    visible(&Vec::from_iter(text.split_whitespace()).join(" "))
}

fn visible(text: &str) -> String {
    let escape = |letter: char| match letter.is_control() && letter != '\t' {
        true => letter.escape_default().to_string(),
        false => letter.into(),
    };
    text.chars().map(escape).collect()
}

/// As kubectl shows an age.
pub fn age(since: Timestamp) -> String {
    match Timestamp::now().duration_since(since).as_secs().max(0) {
        seconds @ ..120 => format!("{seconds}s"),
        seconds @ ..7_200 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3_600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    let ending = if noun.ends_with('s') { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { ending })
}
