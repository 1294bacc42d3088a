//! TiCDC's running captures, their owner, and the tables that it spreads over them.

use crate::UnsafeAct;

pub(crate) struct Capture {
    /// New at each start.
    pub id: String,
    pub host: String,
    pub tables: u32,
    /// Lasts until the capture restarts.
    pub draining: bool,
}

/// In order of seniority: the first is the owner.
#[derive(Default)]
pub(crate) struct Captures(pub Vec<Capture>);

impl Captures {
    pub fn start(&mut self, host: &str, random: &mut fastrand::Rng) {
        let id = format!("{:032x}", random.u128(..));
        self.0.push(Capture { id, host: host.to_owned(), tables: 0, draining: false });
    }

    pub fn stop(&mut self, host: &str) -> Vec<UnsafeAct> {
        let tables = self.0.iter().find(|capture| capture.host == host).map_or(0, |capture| capture.tables);
        self.0.retain(|capture| capture.host != host);
        let avoidable = tables > 0 && !self.0.is_empty();
        avoidable
            .then(|| UnsafeAct::BusyCaptureStopped { host: host.to_owned(), tables })
            .into_iter()
            .collect()
    }

    pub fn is_owner(&self, id: &str) -> bool {
        self.0.first().is_some_and(|owner| owner.id == id)
    }

    /// Places or moves one table. Returns whether it did.
    pub fn tick(&mut self, tables: u32) -> bool {
        let held = |index: &usize| self.0[*index].tables;
        let (draining, willing): (Vec<_>, Vec<_>) =
            (0..self.0.len()).partition(|index| self.0[*index].draining);
        let Some(to) = willing.iter().copied().min_by_key(held) else { return false };
        if self.0.iter().map(|capture| capture.tables).sum::<u32>() >= tables {
            let crowded = willing.into_iter().max_by_key(held).filter(|index| held(index) > held(&to) + 1);
            let Some(from) = draining.into_iter().find(|index| held(index) > 0).or(crowded) else {
                return false;
            };
            self.0[from].tables -= 1;
        }
        self.0[to].tables += 1;
        true
    }
}
