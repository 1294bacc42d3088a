//! Plans: what one pass wants done, as data that tests, `--dry-run` and forecasts can read.

mod event;
mod merge;
mod wait;
mod write;

use std::{convert::Infallible, fmt};

pub use event::Event;
use jiff::Timestamp;
pub use merge::merge_strategically;
pub use wait::{Wait, WaitedOn};
pub use write::{Deletion, Patch, Write};

/// Steps run in order and stop at the first failure. `C` is the controller's own kind of outside call.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan<C = Infallible> {
    pub steps: Vec<Step<C>>,
    /// Stored on the subject once the steps are done. `None` clears what was stored.
    pub waiting: Option<Wait>,
    /// When to plan again if no watch event comes first.
    pub recheck: Option<Timestamp>,
    /// Nothing will help until the user changes something.
    pub rejected: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step<C = Infallible> {
    /// Independent writes, sent side by side. One that fails does not stop the others, only later steps.
    Writes(Vec<Write>),
    /// The same, in the [remote cluster](crate::Controller::remote) of this name.
    WritesIn(&'static str, Vec<Write>),
    Call(C),
    /// Best effort, and not repeated within ten minutes.
    Event(Event),
    /// Steps on which nothing later depends. A failure stops only these, and fails the pass at its end.
    Aside(Vec<Step<C>>),
}

impl<C> Default for Plan<C> {
    fn default() -> Self {
        Self { steps: Vec::new(), waiting: None, recheck: None, rejected: false }
    }
}

impl<C> Plan<C> {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn write(&mut self, write: impl Into<Write>) -> &mut Self {
        self.write_together([write])
    }

    /// Patches of one object become one, so that none fails another's precondition.
    pub fn write_together(&mut self, writes: impl IntoIterator<Item: Into<Write>>) -> &mut Self {
        let writes = write::coalesce(writes.into_iter().map(Into::into));
        if !writes.is_empty() {
            self.steps.push(Step::Writes(writes));
        }
        self
    }

    /// As [`write_together`](Self::write_together), in a remote cluster.
    pub fn write_in(
        &mut self,
        cluster: &'static str,
        writes: impl IntoIterator<Item: Into<Write>>,
    ) -> &mut Self {
        let writes = write::coalesce(writes.into_iter().map(Into::into));
        if !writes.is_empty() {
            self.steps.push(Step::WritesIn(cluster, writes));
        }
        self
    }

    pub fn call(&mut self, call: C) -> &mut Self {
        self.steps.push(Step::Call(call));
        self
    }

    pub fn event(&mut self, event: Event) -> &mut Self {
        self.steps.push(Step::Event(event));
        self
    }

    /// Adds a plan whose failure should not hold up what follows. Its wait counts if this one has none.
    pub fn aside(&mut self, other: Self) -> &mut Self {
        if !other.steps.is_empty() {
            self.steps.push(Step::Aside(other.steps));
        }
        self.waiting = self.waiting.take().or(other.waiting);
        self.recheck = self.recheck.into_iter().chain(other.recheck).min();
        self.rejected |= other.rejected;
        self
    }

    /// Reports, as a warning Event and a terminal error, that the subject is invalid.
    pub fn reject(&mut self, reason: &'static str, message: impl Into<String>) -> &mut Self {
        self.rejected = true;
        self.event(Event::warning(reason, message))
    }

    pub fn wait(&mut self, wait: Wait) -> &mut Self {
        self.waiting = Some(wait);
        self
    }

    /// The earliest time given wins.
    pub fn recheck_at(&mut self, time: Timestamp) -> &mut Self {
        self.recheck = Some(self.recheck.map_or(time, |earlier| earlier.min(time)));
        self
    }

    /// Why the subject is invalid, if it is.
    pub fn refusal(&self) -> Option<&str> {
        let warning = self.events().find(|event| event.warning).map(|event| &*event.message);
        let cause = self.waiting.as_ref().map(|wait| &*wait.message).or(warning);
        self.rejected.then(|| cause.unwrap_or("its status says why"))
    }

    /// In order, with those of each aside in its place.
    pub fn all_steps(&self) -> impl Iterator<Item = &Step<C>> {
        fn flatten<C>(step: &Step<C>) -> Vec<&Step<C>> {
            if let Step::Aside(steps) = step { steps.iter().flat_map(flatten).collect() } else { vec![step] }
        }
        self.steps.iter().flat_map(flatten)
    }

    /// In any cluster.
    pub fn writes(&self) -> impl Iterator<Item = &Write> {
        self.all_steps().flat_map(|step| match step {
            Step::Writes(writes) | Step::WritesIn(_, writes) => &writes[..],
            _ => &[],
        })
    }

    pub fn calls(&self) -> impl Iterator<Item = &C> {
        self.all_steps().filter_map(|step| if let Step::Call(call) = step { Some(call) } else { None })
    }

    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.all_steps().filter_map(|step| if let Step::Event(event) = step { Some(event) } else { None })
    }
}

/// One line for each effect, with secrets left out.
impl<C: fmt::Display> fmt::Display for Plan<C> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for step in self.all_steps() {
            match step {
                Step::Writes(writes) => writes.iter().try_for_each(|write| writeln!(f, "{write}"))?,
                Step::WritesIn(cluster, writes) => {
                    writes.iter().try_for_each(|write| writeln!(f, "in {cluster}: {write}"))?
                }
                Step::Call(call) => writeln!(f, "{call}")?,
                Step::Event(event) => writeln!(f, "{event}")?,
                Step::Aside(_) => {}
            }
        }
        self.waiting.iter().try_for_each(|wait| writeln!(f, "{wait}"))
    }
}
