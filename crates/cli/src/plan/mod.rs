//! `windlass plan`: what applying manifests does to their own objects, and what the controllers then do.

mod apply;
mod diff;
mod forecasts;
pub mod machines;
mod merge;
mod secrets;

use std::collections::BTreeSet;

use anyhow::bail;
use futures::{StreamExt, TryStreamExt};
use serde::Serialize;
use windlass_runtime::Action;

use self::{apply::Change, forecasts::foresee};
use crate::{
    cli::Exit,
    cluster::Cluster,
    installs::Overrides,
    manifest::Files,
    outlook::{self, Outlook},
    screen::{Format, Report, Screen, Tone, counted},
};

const EXIT_CODES: &str = "\
Exit codes: 0 no change, 1 a change, 2 an error or a refused manifest.
With --fail-on, a change that passes gives 0, and one that does not gives 3.";
const DRY_RUNS_AT_ONCE: usize = 8;

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// Fail only on these: reboot, restart, data-loss
    #[arg(long, value_delimiter = ',', value_name = "HARMS", hide_possible_values = true)]
    fail_on: Vec<Harm>,
    /// List every node and pod
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    manner: apply::Manner,
    #[command(flatten)]
    overrides: Overrides,
}

#[derive(Clone, Copy, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
enum Harm {
    Reboot,
    Restart,
    DataLoss,
}

impl Harm {
    fn covers(self, action: Action) -> bool {
        let is_loss = matches!(action, Action::DeleteVolume | Action::DeleteBackup);
        match self {
            Self::Reboot => action == Action::Reboot,
            Self::Restart => outlook::disrupts(action) && !is_loss,
            Self::DataLoss => is_loss,
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Plan {
    forecasts: Vec<Outlook>,
    changes: Vec<Change>,
    notes: Vec<String>,
    /// What `--fail-on` names, and would happen or cannot be ruled out.
    failed_on: Vec<Harm>,
    #[serde(skip)]
    is_full: bool,
}

pub async fn run(
    args: Args,
    cluster: impl Future<Output = anyhow::Result<Cluster>>,
    format: Option<Format>,
) -> anyhow::Result<Exit> {
    let (manifests, flaws) = args.files.read()?;
    if let Some(flaw) = flaws.first() {
        bail!("{flaw}");
    }
    let cluster = &cluster.await?;
    let tries = manifests.iter().map(|manifest| Change::of(manifest, cluster, &args.manner));
    let changes: Vec<_> = futures::stream::iter(tries).buffered(DRY_RUNS_AT_ONCE).try_collect().await?;
    apply::refuse_repeats(&changes)?;

    let mut notes = Vec::new();
    let forecasts = foresee(cluster, &changes, &args.overrides, &mut notes).await?;
    notes.dedup();
    let forecasts = outlook::gather(cluster, forecasts).await?;
    let may_happen = |harm: &Harm| {
        forecasts
            .iter()
            .any(|it| it.unknown.is_some() || it.effects.iter().any(|effect| harm.covers(effect.action)))
    };
    let failed_on = args.fail_on.iter().copied().filter(may_happen).collect();
    let plan = Plan { forecasts, changes, notes, failed_on, is_full: args.full };
    plan.show(format)?;
    Ok(match () {
        () if plan.is_refused() => Exit::Error,
        () if !plan.failed_on.is_empty() => Exit::Forbidden,
        () if args.fail_on.is_empty() && plan.changes.iter().any(Change::is_real) => Exit::Found,
        () => Exit::Nothing,
    })
}

impl Plan {
    fn is_refused(&self) -> bool {
        self.changes.iter().any(|it| it.refusal.is_some())
            || self.forecasts.iter().any(|it| it.refusal.is_some())
    }

    fn headline(&self) -> (Tone, String) {
        let is_foreign = |change: &Change| change.is_real() && change.is_for_another_controller();
        let changed = self.changes.iter().filter(|change| change.is_real()).count();
        let is_unknown = self.forecasts.iter().any(|outlook| outlook.unknown.is_some());
        match outlook::headline(&self.forecasts) {
            Some(disruption) if self.is_refused() => {
                (Tone::Bad, format!("Part of this is refused. Of the rest, {disruption}."))
            }
            None if self.is_refused() => (Tone::Bad, "This would be refused.".into()),
            Some(disruption) if is_unknown => {
                (Tone::Wary, format!("{disruption}, and more cannot be foreseen."))
            }
            None if is_unknown => (Tone::Wary, "What this disrupts cannot be foreseen.".into()),
            Some(disruption) => (Tone::Strong, disruption + "."),
            None if changed == 0 => (Tone::Good, "No change.".into()),
            None if self.changes.iter().any(is_foreign) => (
                Tone::Plain,
                format!(
                    "{} to change. What other controllers disrupt is not foreseen.",
                    counted(changed, "object")
                ),
            ),
            None => (
                Tone::Good,
                format!("{} to change. Windlass would disrupt nothing.", counted(changed, "object")),
            ),
        }
    }
}

impl Report for Plan {
    fn draw(&self, screen: &mut Screen) {
        let (tone, headline) = self.headline();
        screen.say(tone, "", &headline);
        if self.changes.iter().any(|change| change.approximate.is_some()) {
            let causes = BTreeSet::from_iter(self.changes.iter().filter_map(|change| change.approximate));
            let causes = Vec::from_iter(causes).join("; ");
            screen.say(
                Tone::Wary,
                "",
                &format!("This is approximate, with no dry run by the server: {causes}."),
            );
        }
        self.forecasts.iter().for_each(|outlook| outlook.draw(screen, self.is_full));
        self.changes.iter().for_each(|change| change.draw(screen));
        screen.gap();
        self.notes.iter().for_each(|note| screen.say(Tone::Faint, "Note: ", note));
        if !self.failed_on.is_empty() {
            let names = self.failed_on.iter().filter_map(clap::ValueEnum::to_possible_value);
            let names = Vec::from_iter(names.map(|name| name.get_name().to_owned())).join(", ");
            let is_unknown = self.forecasts.iter().any(|outlook| outlook.unknown.is_some());
            let verdict = if is_unknown { "Failed on what cannot be ruled out" } else { "Failed on" };
            screen.say(Tone::Bad, "", &format!("{verdict}: {names}."));
        }
        screen.text = screen.text.trim_end().to_owned() + "\n";
    }
}
