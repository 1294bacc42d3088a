//! `windlass takeover check`: what Windlass's controllers would make of a cluster as it is.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Context;
use k8s_openapi::{api::coordination::v1::Lease, apimachinery::pkg::apis::meta::v1::APIGroup};
use serde::Serialize;
use windlass_runtime::{Forecast, Kind, ObjectRef};

use crate::{
    cli::Exit,
    cluster::{Cluster, kind_of},
    installs::{Installs, Overrides},
    json::{Metadata, Whole, group_of, text},
    outlook::{self, Outlook},
    plan::machines::Fleet,
    product::{MACHINE_CONFIG, PRODUCTS, Product},
    screen::{Format, Report, Screen, Tone, counted},
    validate::{Schemas, UNKNOWN},
};

const EXIT_CODES: &str = "Exit codes: 0 nothing stands in the way, 1 something needs a look, 2 an error";
/// Upstream makes these for its own use, on any cluster.
const UPSTREAMS_OWN: [&str; 4] = ["NodeImage", "NodePodProbe", "MachineConfigNode", "MachineOSBuild"];
/// They hold the settings of all of OpenShift's operators.
const SHARED_GROUPS: [&str; 2] = ["config.openshift.io", "operator.openshift.io"];

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    /// List every object
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    overrides: Overrides,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Check {
    operators: Vec<Operator>,
    forecasts: Vec<Outlook>,
    unserved_kinds: Vec<Unserved>,
    notes: BTreeSet<String>,
    #[serde(skip)]
    is_full: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Operator {
    upstream: &'static str,
    replacement: &'static str,
    /// How many there are of each kind.
    objects: BTreeMap<String, usize>,
    /// Who last held upstream's Lease.
    #[serde(skip_serializing_if = "Option::is_none")]
    lock_holder: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Unserved {
    api_version: String,
    kind: String,
    objects: Vec<String>,
}

pub async fn run(args: Args, cluster: &Cluster, format: Option<Format>) -> anyhow::Result<Exit> {
    cluster.require_chosen_namespace().await?;
    let installs = Installs::find(cluster, &args.overrides).await?;
    let mut check =
        Check { unserved_kinds: unserved(cluster).await?, is_full: args.full, ..Check::default() };
    let (namespace, mut schemas) = (cluster.chosen_namespace.as_deref(), Schemas::default());
    for product in
        PRODUCTS.iter().filter(|product| namespace.is_none() || product.kinds.iter().any(Kind::is_namespaced))
    {
        let (mut objects, mut kinds, mut strange) = (BTreeMap::new(), Vec::new(), Vec::new());
        for kind in product.kinds.iter().filter(|kind| namespace.is_none() || kind.is_namespaced()) {
            if !cluster.serves(kind).await? {
                continue;
            }
            kinds.push(kind);
            let all = cluster.watch::<Whole>(kind, namespace).list().await;
            for object in all.with_context(|| format!("cannot list {}", kind.resource()))? {
                *objects.entry(kind.name().to_owned()).or_default() += 1;
                let faults = schemas.faults(product, kind, &object.0)?.into_iter();
                let fields =
                    faults.filter_map(|fault| Some(fault.split_once(&format!(": {UNKNOWN}"))?.0.to_owned()));
                strange.extend(
                    fields.map(|field| (object.id.clone(), format!("{field}: Windlass has no such field"))),
                );
            }
        }
        if objects.is_empty() {
            continue;
        }
        let forecasts = foresee(cluster, &installs, product, &kinds, strange).await?;
        check.forecasts.extend(outlook::gather(cluster, forecasts).await?);
        check.notes.extend(installs.doubt(product));
        let lock_holder = lock_holder(cluster, product).await?;
        check.operators.push(Operator {
            upstream: product.upstream,
            replacement: product.chart(),
            objects,
            lock_holder,
        });
    }
    check.show(format)?;
    Ok(if check.objections().is_empty() { Exit::Nothing } else { Exit::Found })
}

async fn foresee(
    cluster: &Cluster,
    installs: &Installs<'_>,
    product: &Product,
    kinds: &[&Kind],
    warnings: Vec<(ObjectRef, String)>,
) -> anyhow::Result<Vec<(ObjectRef, Forecast)>> {
    let understudy = installs.start(product, kinds, cluster.chosen_namespace.as_deref().as_slice()).await?;
    let mut forecasts = understudy.forecast_all().await?;
    if product.program == MACHINE_CONFIG {
        let fleet = Fleet::read(cluster).await?;
        fleet.add_rollouts(cluster, &fleet.pool_names(), &mut forecasts).await?;
    }
    for (id, warning) in warnings {
        match forecasts.iter_mut().find(|(subject, _)| *subject == id) {
            Some((_, forecast)) => forecast.warnings.push(warning),
            None => forecasts.push((id, Forecast { warnings: vec![warning], ..Forecast::default() })),
        }
    }
    Ok(forecasts)
}

/// The Lease may be in any namespace. Not being allowed to look is no obstacle to the rest.
pub async fn lock_holder(cluster: &Cluster, product: &Product) -> anyhow::Result<Option<String>> {
    let Some(lock) = (product.upstream_locks)()?.into_iter().next() else { return Ok(None) };
    let leases =
        cluster.watch::<Whole>(&Kind::of::<Lease>(), None).named(&lock.name).list().await.unwrap_or_default();
    let holders = leases.iter().map(|lease| text(&lease.0["spec"]["holderIdentity"]));
    Ok(holders.filter(|holder| !holder.is_empty()).map(Into::into).next())
}

/// The kinds of upstream's API groups that are in use, and that no controller of ours would read.
async fn unserved(cluster: &Cluster) -> anyhow::Result<Vec<Unserved>> {
    let groups = Product::all_kinds()
        .map(|kind| group_of(kind.api_version()))
        .filter(|group| !SHARED_GROUPS.contains(group));
    let mut unserved = Vec::new();
    for group in BTreeSet::from_iter(groups) {
        let versions = cluster.live().get_path::<APIGroup>(&format!("/apis/{group}")).await?;
        let mut seen: BTreeSet<String> = UPSTREAMS_OWN.map(Into::into).into();
        for version in versions.into_iter().flat_map(|group| group.versions).map(|it| it.group_version) {
            for resource in
                cluster.resources(&version).await?.iter().filter(|it| seen.insert(it.kind.clone()))
            {
                if let Some((_, kind)) = Product::serving(&version, &resource.kind)
                    && cluster.serves(kind).await?
                {
                    continue;
                }
                let kind = kind_of(&version, resource);
                let all = cluster.watch::<Metadata>(&kind, cluster.chosen_namespace.as_deref()).list().await;
                let all = all.with_context(|| format!("cannot list {}", kind.resource()))?;
                let objects = Vec::from_iter(all.iter().map(|object| object.key().to_string()));
                if !objects.is_empty() {
                    unserved.push(Unserved {
                        api_version: version.clone(),
                        kind: resource.kind.clone(),
                        objects,
                    });
                }
            }
        }
    }
    Ok(unserved)
}

impl Check {
    fn objections(&self) -> Vec<String> {
        let with = |has: fn(&Outlook) -> bool, what: &str| {
            let count = self.forecasts.iter().filter(|outlook| has(outlook)).count();
            (count > 0).then(|| format!("{} {what}", counted(count, "object")))
        };
        let kinds = self.unserved_kinds.len();
        let all = [
            outlook::headline(&self.forecasts),
            with(|it| it.refusal.is_some(), "would be refused"),
            with(|it| it.unknown.is_some(), "cannot be foreseen"),
            with(
                |it| it.waiting.as_ref().is_some_and(|wait| wait.reason == "WouldRestart"),
                "would wait for you",
            ),
            with(|it| !it.warnings.is_empty(), "with warnings"),
            (kinds > 0).then(|| format!("{} in use and not served", counted(kinds, "kind"))),
        ];
        all.into_iter().flatten().collect()
    }
}

impl Report for Check {
    fn draw(&self, screen: &mut Screen) {
        match self.objections().join("; ") {
            _ if self.operators.is_empty() && self.unserved_kinds.is_empty() => {
                return screen.say(Tone::Plain, "", "There is nothing here for Windlass to take over.");
            }
            objections if objections.is_empty() => {
                screen.say(Tone::Good, "", "Nothing would restart, and all that is in use is served.");
            }
            objections => screen.say(Tone::Wary, "", &format!("Before you take over: {objections}.")),
        }
        screen.gap();
        for Operator { upstream, replacement, objects, lock_holder } in &self.operators {
            let objects =
                Vec::from_iter(objects.iter().map(|(kind, count)| counted(*count, kind))).join(", ");
            let lock = lock_holder.as_ref().map(|holder| format!(" Its lock was last held by {holder}."));
            let line =
                format!("{replacement} replaces {upstream} for {objects}.{}", lock.unwrap_or_default());
            screen.say(Tone::Plain, "", &line);
        }
        for Unserved { api_version, kind, objects } in &self.unserved_kinds {
            screen.gap();
            screen.line(Tone::Strong, &format!("{kind} ({api_version})"));
            let shown = &objects[..if self.is_full { objects.len() } else { objects.len().min(5) }];
            let more = if shown.len() < objects.len() { ", and more" } else { "" };
            let line = format!(
                "nothing would act on {}: {}{more}",
                counted(objects.len(), "object"),
                shown.join(", ")
            );
            screen.say(Tone::Wary, "  Not served, so ", &line);
        }
        self.forecasts.iter().for_each(|outlook| outlook.draw(screen, self.is_full));
        if !self.notes.is_empty() {
            screen.gap();
        }
        self.notes.iter().for_each(|note| screen.say(Tone::Faint, "Note: ", note));
    }
}
