//! Keeps the status up to date: in place on a terminal, and otherwise with a line or a document for each change.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use console::{Term, truncate_str};
use serde_json::Value;
use tokio::sync::Notify;
use windlass_runtime::{Cache, Kind, View};

use super::{
    Status, needs_only_metadata,
    row::{APPLYING, Row, State},
};
use crate::{
    cluster::Cluster,
    json::{Metadata, Whole},
    screen::{self, Format, Report, Screen, Tone, one_line},
};

/// Ages move on with no event.
const TICK: Duration = Duration::from_secs(1);
/// Changes come in bursts.
const SHORTEST_FRAME: Duration = Duration::from_millis(100);
/// A watch that has broken is silent, as is one with no news.
const PROBE: Duration = Duration::from_secs(5);

type Source = Box<dyn Fn() -> Vec<Row>>;

async fn open<V: View>(cache: Cache<V>, whole: fn(&V) -> &Value, changed: &Arc<Notify>) -> Source {
    cache.notify(changed);
    cache.synced().await;
    Box::new(move || cache.all().iter().filter_map(|it| Row::of(&it.id, whole(it))).collect())
}

pub async fn follow(
    cluster: &Cluster,
    kinds: &[Kind],
    namespace: Option<&str>,
    mut status: Status,
    format: Option<Format>,
) -> anyhow::Result<()> {
    let (changed, mut sources) = (Arc::new(Notify::new()), Vec::new());
    for kind in kinds {
        sources.push(match needs_only_metadata(kind) {
            true => {
                open(cluster.watch::<Metadata>(kind, namespace).optional().start(), |it| &it.0, &changed)
                    .await
            }
            false => {
                open(cluster.watch::<Whole>(kind, namespace).optional().start(), |it| &it.0, &changed).await
            }
        });
    }
    let (silence, lasting_notes) = (std::cell::RefCell::new(None), status.notes.clone());
    let probe = async {
        loop {
            tokio::time::sleep(PROBE).await;
            let answer = cluster.answers().await;
            silence.replace(
                answer.err().map(|error| format!("The cluster does not answer, so this is stale: {error}")),
            );
        }
    };
    let draw = async {
        let mut shown = Shown::default();
        loop {
            status.items = never_back(sources.iter().flat_map(|rows| rows()), &status.items);
            status.notes = lasting_notes.iter().chain(silence.borrow().iter()).cloned().collect();
            if !screen::print(&shown.next(&status, format)?)? {
                return Ok(());
            }
            tokio::time::sleep(SHORTEST_FRAME).await;
            _ = tokio::time::timeout(TICK, changed.notified()).await;
        }
    };
    tokio::select! {
        drawn = draw => drawn,
        () = probe => Ok(()),
    }
}

/// Between two of its later steps a node looks as it did before them.
fn never_back(rows: impl Iterator<Item = Row>, earlier: &[Row]) -> Vec<Row> {
    let steps = |row: &Row| {
        row.progress.filter(|_| row.name.kind == "Node" && row.state == State::Working).map(|it| it.done)
    };
    let nodes: BTreeMap<_, _> =
        earlier.iter().filter(|row| steps(row).is_some()).map(|row| (&row.name.name, row)).collect();
    let furthest = |row: Row| match nodes.get(&row.name.name) {
        Some(&before) if steps(&row) == Some(APPLYING) && steps(before) > Some(APPLYING) => before.clone(),
        _ => row,
    };
    rows.map(furthest).collect()
}

#[derive(Default)]
struct Shown {
    text: String,
    /// The last line of each object, and each note.
    lines: BTreeMap<String, String>,
}

impl Shown {
    /// What to print, to bring the reader up to date.
    fn next(&mut self, status: &Status, format: Option<Format>) -> anyhow::Result<String> {
        let (lead, text) = match (format, Term::stdout().size_checked()) {
            (Some(format @ Format::Json), _) => (String::new(), format.write(status)?),
            (Some(format @ Format::Yaml), _) => ("---\n".into(), format.write(status)?),
            (None, None) => return Ok(self.news(status)),
            (None, Some(size)) => (self.erase(), frame(status, size)),
        };
        let is_news = std::mem::replace(&mut self.text, text) != self.text;
        Ok(if is_news { lead + &self.text } else { String::new() })
    }

    fn erase(&self) -> String {
        match self.text.lines().count() {
            0 => String::new(),
            lines => format!("\x1b[{lines}A\x1b[J"),
        }
    }

    fn news(&mut self, status: &Status) -> String {
        let line = |row: &Row| {
            let share = row.progress.filter(|_| row.name.kind != "Node");
            let share = share.map(|it| format!(" {}/{}", it.done, it.total)).unwrap_or_default();
            let colon = if row.message.is_empty() { "" } else { ": " };
            (row.name.to_string(), format!("{}{share}{colon}{}", row.state.word().0, row.message))
        };
        let notes = status.notes.iter().map(|note| ("Note".into(), note.clone()));
        let before = std::mem::replace(&mut self.lines, status.items.iter().map(line).chain(notes).collect());
        let changed = self.lines.iter().filter(|(name, line)| before.get(*name) != Some(line));
        let ended = before.keys().filter(|name| !self.lines.contains_key(*name) && *name != "Note");
        let ended = ended.map(|name| (name, if name.starts_with("Node ") { "Ready" } else { "Gone" }));
        let (all, time) =
            (changed.map(|(name, line)| (name, line.as_str())).chain(ended), jiff::Timestamp::now());
        all.map(|(name, line)| one_line(&format!("{} {name}: {line}", time.strftime("%T"))) + "\n").collect()
    }
}

/// A line that wrapped, or one that scrolled away, could not be erased.
fn frame(status: &Status, (height, width): (u16, u16)) -> String {
    let mut screen = Screen::new();
    status.draw(&mut screen);
    let (room, mut lines) =
        (usize::from(height).saturating_sub(1).max(1), Vec::from_iter(screen.text.lines()));
    let more = Tone::Faint.paint(&format!("and {} more lines", lines.len().saturating_sub(room - 1)));
    if lines.len() > room {
        lines.truncate(room - 1);
        lines.push(&more);
    }
    lines.iter().map(|line| truncate_str(line, width.into(), "…").into_owned() + "\n").collect()
}
