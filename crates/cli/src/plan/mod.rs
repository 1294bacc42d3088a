//! `windlass plan`: starts the controllers on a sketch of the cluster, lays the files over it, and asks what follows.

mod apply;
mod diff;
pub mod machines;

use std::collections::BTreeSet;

use anyhow::bail;
use futures::{StreamExt, TryStreamExt};
use serde::Serialize;
use windlass_runtime::{Action, Forecast, Kind, ObjectRef};

use self::{apply::Change, machines::Fleet};
use crate::{
    cli::Exit,
    cluster::Cluster,
    installs::{Installs, Overrides},
    manifest::Files,
    outlook::{self, Outlook},
    product::{MACHINE_CONFIG, PRODUCTS, Product},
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

async fn foresee(
    cluster: &Cluster,
    changes: &[Change],
    overrides: &Overrides,
    notes: &mut Vec<String>,
) -> anyhow::Result<Vec<(ObjectRef, Forecast)>> {
    let changes = Vec::from_iter(changes.iter().filter(|change| change.is_real()));
    let installs = Installs::find(cluster, overrides).await?;
    let (mut understudies, mut fleet) = (Vec::new(), None);
    for product in PRODUCTS.iter() {
        let (kinds, namespaces) = reach(product, &changes, cluster).await?;
        if kinds.is_empty() {
            continue;
        }
        let started = installs.start(product, &kinds, &namespaces);
        if product.program == MACHINE_CONFIG {
            let (started, before) = futures::try_join!(started, Fleet::read(cluster))?;
            (fleet, _) = (Some(before), understudies.push(started));
        } else {
            understudies.push(started.await?);
        }
        notes.extend(installs.doubt(product));
    }
    for change in &changes {
        change.suppose(cluster.preview.sketch())?;
    }
    let mut forecasts = Vec::new();
    for understudy in understudies {
        forecasts.extend(understudy.forecast_woken().await?);
    }
    if let Some(before) = fleet {
        let (after, edited) =
            (Fleet::read(cluster).await?, Vec::from_iter(changes.iter().map(|change| &change.id)));
        after.add_rollouts(cluster, &after.pools_changed_since(&before, &edited), &mut forecasts).await?;
        notes.extend(
            after.unselected(&edited).map(|config| format!("No pool has {config} among its configs")),
        );
    }
    let is_foreign =
        |kind: &&Kind| kind.name() != "Node" && Product::serving(kind.api_version(), kind.name()).is_none();
    let foreign =
        BTreeSet::from_iter(changes.iter().map(|change| &change.id.kind).filter(is_foreign).map(Kind::name));
    if !foreign.is_empty() {
        let kinds = Vec::from_iter(foreign).join(", ");
        notes.push(format!("What other controllers make of these kinds is not foreseen: {kinds}"));
    }
    Ok(forecasts)
}

/// The kinds whose controllers the changes may wake, and their namespaces. No namespace means all.
async fn reach<'a>(
    product: &'a Product,
    changes: &[&'a Change],
    cluster: &Cluster,
) -> anyhow::Result<(Vec<&'a Kind>, Vec<&'a str>)> {
    let has_node = changes.iter().any(|change| change.id.kind.name() == "Node");
    let own =
        Vec::from_iter(changes.iter().map(|change| &change.id).filter(|id| product.kinds.contains(&id.kind)));
    let (mut kinds, mut is_everywhere) = (Vec::new(), own.iter().any(|id| !id.kind.is_namespaced()));
    for kind in &product.kinds {
        let follows_nodes = has_node && matches!(kind.name(), "MachineConfigPool" | "DaemonSet");
        // A budget holds up the workloads' controllers only where its own runs too.
        let is_consulted = !own.is_empty() && kind.name() == "PodUnavailableBudget";
        if own.iter().any(|id| id.kind == *kind)
            || ((follows_nodes || is_consulted) && cluster.serves(kind).await?)
        {
            kinds.push(kind);
            is_everywhere |= follows_nodes;
        }
    }
    let namespaces = own.iter().filter(|_| !is_everywhere).filter_map(|id| id.key.namespace.as_deref());
    Ok((kinds, namespaces.collect()))
}

impl Plan {
    fn is_refused(&self) -> bool {
        self.changes.iter().any(|it| it.refusal.is_some())
            || self.forecasts.iter().any(|it| it.refusal.is_some())
    }

    fn headline(&self) -> (Tone, String) {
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
        if self.changes.iter().any(|change| change.is_real() && change.approximate.is_some()) {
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
            screen.say(Tone::Bad, "", &format!("Failed on: {names}."));
        }
        screen.text = screen.text.trim_end().to_owned() + "\n";
    }
}
