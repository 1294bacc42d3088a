//! DM's workers, and the sources that the masters' leader binds to them.

use jiff::Timestamp;

use crate::{Launch, UnsafeAct};

pub(crate) struct Worker {
    pub launch: Launch,
    pub running: bool,
    /// The masters take a worker that has stopped for alive until then.
    lease_ends: Option<Timestamp>,
    pub source: Option<usize>,
}

impl Worker {
    pub fn stage(&self) -> &'static str {
        match (self.running || self.lease_ends.is_some(), self.source) {
            (false, _) => "offline",
            (true, Some(_)) => "bound",
            (true, None) => "free",
        }
    }
}

#[derive(Default)]
pub(crate) struct Workers {
    pub all: Vec<Worker>,
    /// A source is made when there is first a worker for it.
    sources: usize,
}

impl Workers {
    pub fn start(&mut self, launch: &Launch) {
        let known = self.all.iter().position(|worker| worker.launch.name == launch.name);
        let source = known.and_then(|index| self.all.remove(index).source);
        self.all.push(Worker { launch: launch.clone(), running: true, lease_ends: None, source });
    }

    pub fn stop(&mut self, host: &str, lease_ends: Timestamp) -> Vec<UnsafeAct> {
        let is_stalled = self.replicated() < self.sources;
        let Some(worker) = self.all.iter_mut().find(|worker| worker.launch.host == host) else {
            return Vec::new();
        };
        (worker.running, worker.lease_ends) = (false, Some(lease_ends));
        Vec::from_iter(
            (is_stalled && worker.source.is_some()).then(|| UnsafeAct::SourcesStalled { host: host.into() }),
        )
    }

    /// How many sources have a worker that runs.
    pub fn replicated(&self) -> usize {
        self.all.iter().filter(|worker| worker.running && worker.source.is_some()).count()
    }

    /// The error is DM's reason to refuse.
    pub fn forget(&mut self, name: &str) -> Result<Option<UnsafeAct>, String> {
        let index = self.all.iter().position(|worker| worker.launch.name == name);
        let index = index.ok_or_else(|| format!("there is no worker {name}"))?;
        if self.all[index].stage() != "offline" {
            return Err(format!("worker {name} is still online"));
        }
        let host = self.all.remove(index).launch.host;
        Ok((self.all.len() < self.sources).then_some(UnsafeAct::SourceAbandoned { host }))
    }

    /// Ends leases and binds sources. Returns whether a lease has yet to end.
    pub fn tick(&mut self, sources: usize, now: Timestamp) -> bool {
        for worker in &mut self.all {
            if worker.lease_ends.take_if(|end| *end <= now).is_some() {
                worker.source = None;
            }
        }
        self.sources = self.sources.max(sources.min(self.all.len()));
        for source in 0..self.sources {
            if self.all.iter().all(|worker| worker.source != Some(source)) {
                // The highest goes first in a scale-in, so this is the hardest choice for a controller.
                let free = self.all.iter_mut().filter(|worker| worker.stage() == "free");
                free.max_by(|a, b| a.launch.name.cmp(&b.launch.name))
                    .into_iter()
                    .for_each(|it| it.source = Some(source));
            }
        }
        self.all.iter().any(|worker| worker.lease_ends.is_some())
    }
}
