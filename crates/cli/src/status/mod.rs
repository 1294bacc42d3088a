//! `windlass status`: a line for each thing that Windlass manages.

mod row;
mod watch;

use anyhow::Context;
use console::{Alignment, pad_str, truncate_str};
use futures::future::join_all;
use k8s_openapi::api::core::v1::Node;
use serde::Serialize;
use windlass_runtime::Kind;

use self::row::{Row, Share, State};
use crate::{
    cli::Exit,
    cluster::{Cluster, is_denied},
    json::{Metadata, Whole},
    product::Product,
    screen::{self, Format, Report, Screen, Tone, one_line},
};

const BAR_WIDTH: u64 = 12;
const WIDEST_NAME: usize = 30;
/// Of one kind, how many rows that need no attention are shown without `--full`.
const MOST_AT_REST: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// Keep it up to date, until Ctrl-C
    #[arg(short, long)]
    watch: bool,
    /// List every object, finished backups too
    #[arg(long)]
    full: bool,
    /// All namespaces are shown unless --namespace is given.
    #[arg(short = 'A', long, hide = true)]
    all_namespaces: bool,
}

#[derive(Serialize)]
struct Status {
    items: Vec<Row>,
    notes: Vec<String>,
    #[serde(skip)]
    is_full: bool,
}

pub async fn run(args: Args, cluster: &Cluster, format: Option<Format>) -> anyhow::Result<Exit> {
    let namespace = cluster.chosen_namespace.as_deref().filter(|_| !args.all_namespaces);
    cluster.require_chosen_namespace().await?;
    let mut kinds = Vec::new();
    for kind in Product::all_kinds().filter(|kind| namespace.is_none() || kind.is_namespaced()) {
        if !crate::json::is_silent(kind.name()) && cluster.serves(kind).await? {
            kinds.push(kind.clone());
            kinds.extend((kind.name() == "MachineConfigPool").then(Kind::of::<Node>));
        }
    }
    anyhow::ensure!(!kinds.is_empty(), "the cluster has none of Windlass's CRDs; its charts install them");

    let (mut status, mut denied, mut readable) =
        (Status { items: vec![], notes: vec![], is_full: args.full }, vec![], vec![]);
    for (kind, rows) in
        kinds.iter().zip(join_all(kinds.iter().map(|kind| list(cluster, kind, namespace))).await)
    {
        match rows {
            Ok(rows) => {
                status.items.extend(rows);
                readable.push(kind.clone());
            }
            Err(error) if is_denied(&error) => denied.push(kind.name()),
            Err(error) => return Err(error),
        }
    }
    if readable.is_empty() {
        let hint = if namespace.is_none() { " in all namespaces; try --namespace" } else { "" };
        anyhow::bail!("you may list none of Windlass's kinds{hint}");
    }
    if !denied.is_empty() {
        status.notes.push(format!("You may not list: {}", denied.join(", ")));
    }
    match args.watch {
        true => watch::follow(cluster, &readable, namespace, status, format).await?,
        false => status.show(format)?,
    }
    Ok(Exit::Nothing)
}

/// A Node's status is large, and changes with every heartbeat.
fn needs_only_metadata(kind: &Kind) -> bool {
    kind.name() == "Node"
}

async fn list(cluster: &Cluster, kind: &Kind, namespace: Option<&str>) -> anyhow::Result<Vec<Row>> {
    let rows = match needs_only_metadata(kind) {
        true => cluster
            .watch::<Metadata>(kind, namespace)
            .list()
            .await
            .map(|all| all.iter().filter_map(|it| Row::of(&it.id, &it.0)).collect()),
        false => cluster
            .watch::<Whole>(kind, namespace)
            .list()
            .await
            .map(|all| all.iter().filter_map(|it| Row::of(&it.id, &it.0)).collect()),
    };
    rows.with_context(|| format!("cannot list {}", kind.resource()))
}

impl Report for Status {
    fn draw(&self, screen: &mut Screen) {
        let is_shown = |row: &&Row| self.is_full || row.state != State::Done;
        let longest = self.items.iter().filter(is_shown).map(|row| row.name.key().len()).max().unwrap_or(0);
        for rows in self.items.chunk_by(|one, next| one.name.kind == next.name.kind) {
            let mut shown = Vec::from_iter(rows.iter().filter(is_shown));
            shown.sort_by_key(|row| row.state.min(State::Ready));
            let astir = shown.iter().filter(|row| row.state < State::Ready).count();
            shown.truncate(if self.is_full { usize::MAX } else { astir + MOST_AT_REST });
            screen.line(Tone::Strong, &rows[0].name.kind);
            shown.iter().for_each(|row| draw_row(row, longest.min(WIDEST_NAME), screen));
            if shown.len() < rows.len() {
                screen.line(
                    Tone::Faint,
                    &format!("  {} ready or done, which --full lists", rows.len() - shown.len()),
                );
            }
        }
        if self.items.is_empty() {
            screen.line(Tone::Plain, "There is nothing for Windlass to manage.");
        }
        if let Some(Row { name, .. }) = self.items.iter().find(|row| row.state <= State::Waiting) {
            let namespace = name.namespace.as_ref().map(|it| format!(" -n {it}")).unwrap_or_default();
            screen.gap();
            screen.say(
                Tone::Faint,
                "",
                &format!("For the cause: windlass why {}/{}{namespace}", name.kind.to_lowercase(), name.name),
            );
        }
        self.notes.iter().for_each(|note| screen.say(Tone::Wary, "Note: ", note));
    }
}

impl State {
    fn word(self) -> (&'static str, Tone) {
        match self {
            Self::Failed => ("Failed", Tone::Bad),
            Self::Waiting => ("Waiting", Tone::Wary),
            Self::Working => ("Working", Tone::Plain),
            Self::Paused => ("Paused", Tone::Wary),
            Self::Ready => ("Ready", Tone::Good),
            Self::Done => ("Done", Tone::Good),
        }
    }
}

fn draw_row(row: &Row, name_width: usize, screen: &mut Screen) {
    let (word, tone) = row.state.word();
    let (bar, figures) = match row.progress {
        Some(Share { done, total }) => {
            let filled = done.saturating_mul(BAR_WIDTH).checked_div(total).unwrap_or(BAR_WIDTH);
            let figures = if row.name.kind == "Node" { String::new() } else { format!("{done}/{total}") };
            ("█".repeat(filled as usize) + &"░".repeat((BAR_WIDTH - filled) as usize), figures)
        }
        None => (" ".repeat(BAR_WIDTH as usize), String::new()),
    };
    let name = row.name.key();
    let name = pad_str(&name, name_width, Alignment::Left, None);
    let age = row.since.map(|since| format!(" for {}", screen::age(since))).unwrap_or_default();
    let (start, message) = (format!("  {name}  {bar} {figures:>7}  {word}{age}"), one_line(&row.message));
    let fits =
        console::measure_text_width(&start) + 2 + console::measure_text_width(&message) <= screen.width;
    match &*message {
        "" => screen.line(tone, &start),
        _ if fits => screen.line(tone, &format!("{start}: {message}")),
        _ => {
            screen.line(tone, &start);
            screen.line(Tone::Faint, &truncate_str(&format!("    {message}"), screen.width, "…"));
        }
    }
}
