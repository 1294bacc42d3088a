//! What to do next, as a pure function of what was observed.

use std::time::Duration;

use jiff::Timestamp;
use kube::ResourceExt;
use windlass_machine_config_protocol::{EMPTY_CONFIG, State};
use windlass_runtime::{Event, Plan, Wait};

use super::kubelet::Health;
use super::observe::{AtRest, Changing, Observed, Rendered, Situation, Target};
use super::report::Report;
use super::{Call, NAME, Settings, upstream};
use crate::change::{Failure, Intent, Next, Stage, Step};
use crate::disruption::{self, Disruption, Policy};

/// For what no watch shows: upstream's daemon, a config that reappears, an obstacle that someone clears.
const LOOK_AGAIN: Duration = Duration::from_secs(30);
const LOOK_SOON: Duration = Duration::from_secs(1);
const DRAIN_PATIENCE: Duration = Duration::from_secs(3600);
const UNCORDON_PATIENCE: Duration = Duration::from_secs(600);

pub fn plan(observed: &Observed, settings: &Settings, now: Timestamp) -> Plan<Call> {
    let mut pass =
        Pass { observed, settings, now, report: Report::new(&observed.node), call: None, plan: Plan::new() };
    let progress = observed.node.progress();
    let is_enrolled = progress.is_enrolled() && !progress.desired_config.is_empty();
    if let Situation::AtRest(rest) = &observed.situation {
        pass.report.requires_reboot(rest.requires_reboot);
    }
    match &observed.situation {
        // The annotations are then that daemon's, so we leave them be.
        Situation::UpstreamDaemon => return stand_aside(now),
        Situation::Unreadable(cause) => pass.refuse(State::Degraded, "HostUnreadable", cause),
        Situation::Changing(changing) if !is_enrolled => {
            pass.enrol(&changing.journal.intent.from.name_any(), State::Working)
        }
        Situation::Changing(changing) => pass.carry_on(changing),
        // A host that was installed afresh under its old Node has lost the config that the Node names.
        Situation::AtRest(rest)
            if !is_enrolled || (!rest.has_record && progress.current_config != EMPTY_CONFIG) =>
        {
            pass.enrol(&rest.current.source.name_any(), State::Done);
        }
        Situation::AtRest(rest) => pass.set_out(rest),
    }
    pass.finish()
}

fn stand_aside(now: Timestamp) -> Plan<Call> {
    let message =
        format!("{} manages this node; the agent does nothing until it is removed", upstream::DAEMON);
    let mut plan = Plan::new();
    plan.event(Event::warning("UpstreamDaemonRunning", &message));
    plan.wait(Wait::new("UpstreamDaemonRunning", message)).recheck_at(now + LOOK_AGAIN / 6);
    plan
}

struct Pass<'a> {
    observed: &'a Observed,
    settings: &'a Settings,
    now: Timestamp,
    report: Report<'a>,
    call: Option<Call>,
    /// Events, the wait and the recheck. The write and the call join them at the end.
    plan: Plan<Call>,
}

impl Pass<'_> {
    /// The Node hears of a step before the host takes it, and Events tell of it afterwards.
    fn finish(mut self) -> Plan<Call> {
        let events = std::mem::take(&mut self.plan.steps);
        self.plan.write_together(self.report.patch());
        if let Some(call) = self.call {
            self.plan.call(call);
        }
        self.plan.steps.extend(events);
        self.plan.recheck_at(self.now + LOOK_AGAIN);
        self.plan
    }

    fn enrol(&mut self, config: &str, state: State) {
        self.report.enrol(config).state(state, "");
        self.plan.event(Event::normal("Enrolled", format!("the host has config {config}")));
    }

    /// No change is under way.
    fn set_out(&mut self, rest: &AtRest) {
        let (current, desired) = (rest.current.source.name_any(), self.observed.node.desired());
        if let Some(drift) = rest.drift.as_ref().filter(|_| !rest.forced) {
            self.report.current(&current);
            return self.refuse(
                State::Degraded,
                "ConfigDriftDetected",
                &format!("the host has drifted from {current}: {drift}"),
            );
        }
        let progress = self.observed.node.progress();
        if progress.desired_image != progress.current_image {
            let message =
                "cannot change the OS image, as the pool's MachineOSConfig asks: the host is not image-based";
            self.report.current(&current);
            return self.refuse(State::Unreconcilable, "Unreconcilable", message);
        }
        let Some(target) = &rest.target else { return self.arrive(&current) };
        self.report.current(&current);
        match target {
            Target::Missing => self.refuse(
                State::Degraded,
                "ConfigMissing",
                &format!("MachineConfig {desired} does not exist"),
            ),
            Target::Invalid(error) => self.refuse_config(error),
            Target::Found { to, policy, obstacle } => self.head_for(rest, to, policy, obstacle.as_deref()),
        }
    }

    fn head_for(&mut self, rest: &AtRest, to: &Rendered, policy: &Policy, obstacle: Option<&str>) {
        let (name, reboot_turn) = (to.source.name_any(), self.observed.node.progress().pending_reboot());
        let disruption = match disruption::forecast(&rest.current.config, &to.config, policy) {
            Err(error) => return self.refuse_config(&error),
            Ok(_) if rest.forced || reboot_turn.is_some() => Disruption::REBOOT,
            Ok(Some(disruption)) => disruption,
            Ok(None) => {
                self.report_trouble();
                return self.call = Some(Call::Adopt(Box::new(to.source.clone())));
            }
        };
        if let Some(obstacle) = obstacle {
            return self.refuse(
                State::Unreconcilable,
                "Unreconcilable",
                &format!("cannot apply {name}: {obstacle}"),
            );
        }
        let disruption = disruption.on(self.observed.node.progress());

        if self.observed.node.progress().state != State::Working {
            self.plan.event(Event::normal("UpdatePlanned", format!("{name} needs: {disruption}")));
        }
        self.work();
        if !disruption.drain {
            self.report.withdraw_drain();
        } else if !self.report.drain(&name) {
            let message = format!("the node must be drained for {name} ({disruption})");
            return self.await_drain_controller("Draining", &message, DRAIN_PATIENCE, "FailedToDrain");
        }
        // The host is touched only once the Node shows that it is busy, and still has this target.
        if self.report.patch().is_some() {
            return;
        }
        self.plan.event(Event::normal("UpdateStarted", format!("applying {name}")));
        self.call = Some(Call::Begin(Box::new(Intent {
            from: rest.current.source.clone(),
            to: to.source.clone(),
            disruption,
            forced: rest.forced,
            reboot_turn: reboot_turn.map(Into::into),
            account: self.settings.account.clone(),
            timeout_seconds: self.settings.watchdog_timeout.as_secs(),
        })));
    }

    /// The host has the config that it should have.
    fn arrive(&mut self, config: &str) {
        if !self.report.release() {
            self.work();
            let message = format!("the node has {config} and must be uncordoned");
            return self.await_drain_controller(
                "Uncordoning",
                &message,
                UNCORDON_PATIENCE,
                "FailedToUncordon",
            );
        }
        self.report.current(config).state(State::Done, "");
        if self.report.patch().is_some() {
            self.plan.event(Event::normal("NodeDone", format!("the node has {config}")));
        }
    }

    /// A change is on record. It is taken to its end even if the target has moved.
    fn carry_on(&mut self, Changing { journal, boot, forced, health }: &Changing) {
        let (from, to) = (journal.intent.from.name_any(), journal.intent.to.name_any());
        self.report.current(&from);
        self.work();
        let reboot_turn = journal.intent.reboot_turn.as_deref();
        let step = match journal.next(boot, self.now) {
            Next::Step(step) => Some(step),
            Next::AwaitReboot { until } => {
                self.report.rebooting();
                self.plan.wait(Wait::new("Rebooting", "the host has been asked to reboot")).recheck_at(until);
                None
            }
            Next::AwaitKubelet => self.confirm(&journal.stage, health.as_ref()),
            Next::Reverted(failure) => {
                let reason = reverted(&from, &to, failure);
                let node = &self.observed.node;
                if node.desired() == to && node.progress().pending_reboot() == reboot_turn && !forced {
                    return self.refuse(State::Degraded, "ConfigReverted", &reason);
                }
                // Someone may have uncordoned the node since, and the rest of the revert disrupts it again.
                if failure.leftover.is_some() && journal.intent.disruption.drain && !self.report.drain(&to) {
                    let message = format!("the node must be drained to finish the revert to {from}");
                    return self.await_drain_controller(
                        "Draining",
                        &message,
                        DRAIN_PATIENCE,
                        "FailedToDrain",
                    );
                }
                self.plan.event(Event::warning("ConfigReverted", reason));
                Some(if failure.leftover.is_some() { Step::UndoRest } else { Step::Dismiss })
            }
        };
        // Said before the change is confirmed, after which the watchdog may close the journal.
        if let (Some(Step::Enter(Stage::Confirmed) | Step::Finish), Some(turn)) = (&step, reboot_turn) {
            self.report.rebooted(turn);
        }
        if step == Some(Step::Reboot) {
            self.report.rebooting();
        }
        self.call = step.map(|step| Call::Advance { from: Box::new(journal.stage.clone()), step });
    }

    /// Running out of time is for the watchdog to judge. We leave it our last word on what is wrong.
    fn confirm(&mut self, stage: &Stage, health: Option<&Health>) -> Option<Step> {
        let next = match health? {
            Health::Proven => Stage::Confirmed,
            Health::Hopeless(cause) => Stage::Reverting { cause: cause.clone(), reactivate: true },
            Health::Unproven(unmet) => {
                self.plan.wait(Wait::new("Confirming", unmet)).recheck_at(self.now + LOOK_SOON);
                Stage::Confirming { unmet: Some(unmet.clone()) }
            }
        };
        (next != *stage).then_some(Step::Enter(next))
    }

    fn await_drain_controller(
        &mut self,
        reason: &str,
        message: &str,
        patience: Duration,
        failure: &'static str,
    ) {
        let stored = self.observed.node.stored_wait(NAME).filter(|wait| wait.reason == reason);
        if stored.and_then(|wait| wait.since).is_some_and(|since| self.now >= since + patience) {
            let overdue = format!("{message}, and has not been in {} minutes", patience.as_secs() / 60);
            self.report.state(State::Degraded, &overdue);
            self.plan.event(Event::warning(failure, overdue));
        }
        self.plan.wait(Wait::new(reason, message));
    }

    fn work(&mut self) {
        self.report.state(State::Working, "");
        self.report_trouble();
    }

    fn report_trouble(&mut self) {
        if let Some(trouble) = &self.observed.trouble {
            self.report.state(State::Degraded, trouble);
        }
    }

    fn refuse_config(&mut self, error: &windlass_ignition::Error) {
        let message = format!("cannot apply {}: {error}", self.observed.node.desired());
        match error.is_unsupported() {
            true => self.refuse(State::Unreconcilable, "Unreconcilable", &message),
            false => self.refuse(State::Degraded, "ConfigInvalid", &message),
        }
    }

    /// Nothing will move until someone changes the host or the target.
    fn refuse(&mut self, state: State, reason: &'static str, message: &str) {
        self.report.state(state, message).withdraw_drain();
        self.plan.event(Event::warning(reason, message)).wait(Wait::new(reason, message));
    }
}

fn reverted(from: &str, to: &str, Failure { cause, leftover }: &Failure) -> String {
    match leftover {
        None if from == to => format!("the reboot failed: {cause}"),
        None => format!("{to} was reverted to {from}: {cause}"),
        Some(leftover) => format!("{to} was only partly reverted to {from}: {cause}; then {leftover}"),
    }
}
