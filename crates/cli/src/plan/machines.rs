//! Joins the forecasts of the machine config programs, which in a cluster meet only through the API: the node
//! controller's order, the agent's disruption for each node, and the drain controller's evictions.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use anyhow::Context;
use serde::Deserialize;
use windlass_api::{
    machine_config::{MachineConfig, MachineConfigSpec},
    openshift_operator::MachineConfiguration,
};
use windlass_machine_config_agent::{
    config::Config,
    disruption::{self, Disruption, Policy},
};
use windlass_machine_config_node::{
    goal::Goal,
    os_image::OsImage,
    plan::Rollout,
    rollout::Member,
    view::{self, Pool, Stage},
};
use windlass_machine_config_protocol::{EMPTY_CONFIG, Progress, membership::Claims};
use windlass_runtime::{
    Action, Annotated, ApiError, Effect, Forecast, Key, Object, ObjectRef, Reader, Timestamp, View,
};

use crate::cluster::Cluster;

/// Each takes a list of its own.
const MOST_NODES_WITH_PODS: usize = 100;

/// The pools and nodes of the sketch, at one moment.
pub struct Fleet {
    pools: Vec<Arc<Object<Pool>>>,
    nodes: Vec<Member>,
    claims: Claims,
}

type NodeProgress = Annotated<k8s_openapi::api::core::v1::Node, Progress>;

impl Fleet {
    pub async fn read(cluster: &Cluster) -> anyhow::Result<Self> {
        let reader = cluster.preview.sketch().reader();
        let pools =
            async { reader.watch::<Pool>().list().await.context("cannot list the MachineConfigPools") };
        let nodes = async { reader.watch().list().await.context("cannot list the nodes") };
        let (pools, nodes) = futures::try_join!(pools, nodes)?;
        Ok(Self { claims: view::claims(pools.iter().map(Arc::as_ref), Vec::new()), pools, nodes })
    }

    pub fn pool_names(&self) -> BTreeSet<&str> {
        self.pools.iter().map(|pool| pool.name()).collect()
    }

    /// For each node, its pool and that one's target.
    fn targets(&self) -> HashMap<&str, (&str, &str)> {
        let targets: HashMap<_, _> = self.pools.iter().map(|pool| (pool.name(), pool.target())).collect();
        let of = |node: &Member| {
            targets.get_key_value(node.membership(&self.claims).pool()?).map(|(pool, to)| (*pool, *to))
        };
        self.nodes.iter().filter_map(|node| Some((node.name(), of(node)?))).collect()
    }

    /// A rollout that the edits have no bearing on is none of a plan's business.
    pub fn pools_changed_since(&self, before: &Self, edited: &[&ObjectRef]) -> BTreeSet<&str> {
        let is_edited =
            |kind: &str, name: &str| edited.iter().any(|id| id.kind.name() == kind && *id.key.name == *name);
        let earlier = before.targets();
        let moved = self
            .targets()
            .into_iter()
            .filter(|(node, to)| earlier.get(node) != Some(to) || is_edited("Node", node));
        let mut pools = self.pool_names();
        pools.retain(|pool| {
            is_edited("MachineConfigPool", pool) || is_edited("MachineConfiguration", "cluster")
        });
        moved.map(|(_, (pool, _))| pool).chain(pools).collect()
    }

    pub fn unselected<'a>(&'a self, edited: &'a [&ObjectRef]) -> impl Iterator<Item = &'a ObjectRef> {
        let sources = self.pools.iter().flat_map(|pool| &pool.spec.configuration.source);
        let merged = BTreeSet::from_iter(sources.map(|source| source.name.as_str()));
        edited
            .iter()
            .copied()
            .filter(move |id| id.kind.name() == "MachineConfig" && !merged.contains(&*id.key.name))
    }

    /// Adds to the forecast that each of these pools has from its rendering.
    pub async fn add_rollouts(
        &self,
        cluster: &Cluster,
        chosen: &BTreeSet<&str>,
        forecasts: &mut Vec<(ObjectRef, Forecast)>,
    ) -> anyhow::Result<()> {
        let reader = cluster.preview.sketch().reader();
        let mut agents = Agents::new(reader).await?;
        let (os_configs, os_builds) = (where_served(reader).await?, where_served(reader).await?);
        for pool in self.pools.iter().filter(|pool| chosen.contains(pool.name())) {
            let at = forecasts.iter().position(|(id, _)| id.kind == pool.id.kind && id.key == pool.id.key);
            let at = at.unwrap_or_else(|| {
                forecasts.push((pool.id.clone(), Forecast::default()));
                forecasts.len() - 1
            });
            let forecast = &mut forecasts[at].1;
            let goal = Goal::new(pool.clone(), OsImage::of(pool, &os_configs, &os_builds), Timestamp::now());
            match windlass_machine_config_node::plan::forecast(&goal, &self.claims, &self.nodes) {
                _ if forecast.refusal.is_some() => {}
                Ok(rollout) => agents.play(&goal, rollout, forecast).await?,
                Err(fault) => forecast.refusal = Some(fault),
            }
            add_evictions(reader, forecast).await?;
        }
        Ok(())
    }
}

/// The objects of a kind that most clusters lack, and most users have no right to.
async fn where_served<V: View>(reader: &Reader) -> Result<Vec<Arc<Object<V>>>, ApiError> {
    match reader.watch().list().await {
        Err(ApiError::Status { code: 403 | 404, .. }) => Ok(Vec::new()),
        found => found,
    }
}

/// What a change costs, or why an agent would refuse it. `None` is no change on the host.
type Cost = Result<Option<Disruption>, String>;

struct Agents<'a> {
    reader: &'a Reader,
    policy: Policy,
    progress: HashMap<Key, Arc<Object<NodeProgress>>>,
    /// By the names of the two configs. `None` if the first no longer exists.
    costs: HashMap<(String, String), Option<Cost>>,
}

impl<'a> Agents<'a> {
    async fn new(reader: &'a Reader) -> anyhow::Result<Self> {
        let id = ObjectRef::named::<MachineConfiguration>("cluster".into());
        let policy =
            reader.get_whole(&id).await.with_context(|| format!("cannot read {id}"))?.unwrap_or_default();
        let policy =
            Option::deserialize(&policy["spec"]["nodeDisruptionPolicy"]).with_context(|| id.to_string())?;
        let progress = reader
            .watch::<NodeProgress>()
            .list()
            .await?
            .into_iter()
            .map(|it| (it.key().clone(), it))
            .collect();
        Ok(Self {
            reader,
            policy: Policy::with(&policy.unwrap_or_default()),
            progress,
            costs: HashMap::new(),
        })
    }

    async fn play(&mut self, goal: &Goal, rollout: Rollout, forecast: &mut Forecast) -> anyhow::Result<()> {
        let (Rollout { rounds, waiting, held, window }, pool) = (rollout, &goal.pool);
        // Any other wait may end with nobody looking at a plan again.
        let is_stopped =
            waiting.as_ref().is_some_and(|wait| ["Paused", "Deleting", "NoTarget"].contains(&&*wait.reason));
        let rounds = (1..)
            .zip(rounds)
            .flat_map(|(round, nodes)| nodes.into_iter().map(move |node| (node, Some(round))));
        let held = held.into_iter().filter(|_| !is_stopped).map(|node| (node, None));
        forecast.waiting = waiting.or(forecast.waiting.take());
        forecast
            .caveats
            .extend(window.map(|wait| format!("Nodes start only inside their window. {}", wait.message)));
        let (due, mut caveats) = (goal.clone().in_due_course(), BTreeSet::new());
        for (node, round) in rounds.chain(held) {
            let progress =
                self.progress.get(node.key()).map(|it| it.metadata.annotations.clone()).unwrap_or_default();
            let mut cost = self.cost(&progress.current_config, pool.target()).await?;
            // An update that has begun is taken to its end first.
            if node.stage == Stage::Busy && node.error.is_none() && goal.admits(&node) {
                let first = self.cost(&progress.current_config, &progress.desired_config).await?;
                let second = self.cost(&progress.desired_config, pool.target()).await?;
                cost = first.zip(second).map(|(first, second)| {
                    Ok(first.unwrap_or_default().into_iter().chain(second?).reduce(Disruption::and))
                });
            }
            let gets_image = goal.new_image(&node).is_some() || matches!(goal.image, OsImage::Awaited(_));
            if gets_image || due.reboots(&node) || progress.pending_reboot().is_some() {
                cost = Some(cost.unwrap_or(Ok(None)).and(Ok(Some(Disruption::REBOOT))));
            }
            let notes = [
                (cost.is_none(), "Some nodes name a config that no longer exists, so a reboot is assumed"),
                (gets_image, "Only upstream's daemon can boot an OS image; our agent refuses it"),
                (due.reboots(&node) && !goal.reboots(&node), "Some reboots are requested for a later time"),
            ];
            caveats.extend(notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note));
            let effect = match cost.unwrap_or(Ok(Some(Disruption::REBOOT))) {
                Ok(Some(disruption)) => effect_of(&disruption.on(&progress), &node.id),
                Ok(None) => Action::Update.on(&node.id),
                Err(cause) => {
                    forecast.refusal =
                        Some(format!("the agent of {} would not apply it: {cause}", node.name()));
                    break;
                }
            };
            let wait = if round.is_none() { "once the wait has ended" } else { "" };
            let detail =
                Vec::from_iter([&*effect.detail, wait].into_iter().filter(|it| !it.is_empty())).join("; ");
            forecast.effects.push(Effect { round, detail, ..effect });
        }
        forecast.caveats.extend(caveats.into_iter().map(Into::into));
        Ok(())
    }

    async fn cost(&mut self, from: &str, to: &str) -> anyhow::Result<Option<Cost>> {
        let pair = (from.to_owned(), to.to_owned());
        if !self.costs.contains_key(&pair) {
            let cost = self.config(from).await?.zip(self.config(to).await?).map(|(from, to)| {
                disruption::forecast(&Config::new(&from)?, &Config::new(&to)?, &self.policy)
            });
            self.costs.insert(pair.clone(), cost.map(|cost| cost.map_err(|error| error.to_string())));
        }
        Ok(self.costs[&pair].clone())
    }

    async fn config(&self, name: &str) -> anyhow::Result<Option<MachineConfig>> {
        if name == EMPTY_CONFIG || name.is_empty() {
            return Ok(Some(MachineConfig::new(name, MachineConfigSpec::default())));
        }
        let id = ObjectRef::named::<MachineConfig>(name.into());
        let whole = self.reader.get_whole(&id).await.with_context(|| format!("cannot read {id}"))?;
        whole.map(serde_json::from_value).transpose().with_context(|| id.to_string())
    }
}

fn effect_of(disruption: &Disruption, node: &ObjectRef) -> Effect {
    let actions = Disruption { drain: false, reboot: false, ..disruption.clone() };
    let actions = if actions == Disruption::NONE { String::new() } else { actions.to_string() };
    let (action, detail) = match (disruption.reboot, disruption.drain) {
        (true, true) => (Action::Reboot, "drained first".into()),
        (true, false) => (Action::Reboot, "with no drain".into()),
        (false, true) => (Action::Drain, actions),
        (false, false) => (Action::Reconfigure, actions),
    };
    Effect { detail, ..action.on(node) }
}

async fn add_evictions(reader: &Reader, forecast: &mut Forecast) -> anyhow::Result<()> {
    let is_drained = |it: &&Effect| it.action == Action::Drain || it.detail.starts_with("drained first");
    let nodes =
        Vec::from_iter(forecast.effects.iter().filter(is_drained).map(|effect| effect.target.key.clone()));
    let cause = match nodes.len() {
        0 => return Ok(()),
        1..=MOST_NODES_WITH_PODS => match windlass_machine_config_drain::forecast(reader, &nodes).await {
            Ok(drains) => {
                forecast.effects.extend(drains.effects);
                forecast.caveats.extend(drains.caveats);
                return Ok(());
            }
            Err(ApiError::Status { code: 403, message, .. }) => message,
            Err(error) => return Err(error).context("cannot foresee the drains"),
        },
        _ => format!("that is done for at most {MOST_NODES_WITH_PODS} nodes of a pool"),
    };
    forecast.caveats.push(format!("The pods that the drains evict are not listed: {cause}"));
    Ok(())
}
