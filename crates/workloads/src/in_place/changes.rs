//! The changes that take a workload's pods to one revision, each worked out once.

use std::collections::HashMap;

use super::{Change, Obstacle, Rules};
use crate::{
    revisions::{History, Version},
    view::Pod,
};

pub struct Changes<'a> {
    history: &'a History,
    target: &'a Version,
    rules: Rules,
    by_revision: HashMap<&'a str, Result<Change, Obstacle>>,
}

impl<'a> Changes<'a> {
    pub fn to(target: &'a Version, history: &'a History, rules: Rules) -> Self {
        Self { history, target, rules, by_revision: HashMap::new() }
    }

    pub fn of(&mut self, pod: &'a Pod) -> Result<&Change, Obstacle> {
        let compare = || Change::between(self.history.find(pod.revision()).as_ref(), self.target, self.rules);
        self.by_revision
            .entry(pod.revision())
            .or_insert_with(compare)
            .as_ref()
            .map_err(Clone::clone)?
            .suits(pod)
    }
}
