//! TiDB's smooth upgrade: schema changes are paused while servers of two versions run.

use semver::Version;
use windlass_runtime::Patch;
use windlass_tidb_children::{Component, Member as Blueprint, version_of};

use super::{Plan, course::Course, pass::Pass, roster::Group};
use crate::{
    Action,
    keys::cluster::{DDL_PAUSED, DDL_SINCE, DDL_SOURCE, DDL_TARGET},
};

/// Goes before the template is written. The annotations come first, so that no pause is ever forgotten.
pub(super) fn pause(pass: &Pass, group: &Group, blueprint: &Blueprint, plan: &mut Plan) {
    let Some(set) = group.set.filter(|_| group.component == Component::TiDb) else { return };
    let Some((from, to)) = version_of(&set.image).zip(version_of(blueprint.image())) else { return };
    // With no server running there is no schema change to pause, and the new template may be the cure.
    let running = group.members.iter().filter(|member| !member.down);
    let Some(server) = running.max_by_key(|member| member.is_healthy()).filter(|_| needs_pause(&from, &to))
    else {
        return;
    };
    let (from, to) = (format!("v{from}"), format!("v{to}"));
    if !pass.is_set(DDL_PAUSED) || pass.cluster.annotation(DDL_TARGET) != Some(&to) {
        let patch = Patch::new(pass.cluster).annotate(DDL_PAUSED, "true").annotate(DDL_SOURCE, from);
        plan.write(pass.stamp(patch.annotate(DDL_TARGET, to), DDL_SINCE));
    }
    plan.call(pass.ask_member(Component::TiDb, server.ordinal, Action::PauseDdl));
}

/// Also ends a pause that upstream began, or one whose upgrade was rolled back.
pub(super) fn resume(pass: &Pass, group: &Group, course: &Course) -> Plan {
    let mut plan = Plan::new();
    let is_over = course.update.is_some() && !course.has_new_template() && !course.rolling;
    if group.component != Component::TiDb || !pass.is_set(DDL_PAUSED) || !is_over {
        return plan;
    }
    let Some(server) = group.members.iter().find(|member| member.is_healthy()) else { return plan };
    let annotations = [DDL_PAUSED, DDL_SOURCE, DDL_TARGET, DDL_SINCE];
    plan.call(pass.ask_member(Component::TiDb, server.ordinal, Action::ResumeDdl))
        .write(annotations.into_iter().fold(Patch::new(pass.cluster), Patch::remove_annotation));
    plan
}

/// Releases between these two lines pause by themselves, and earlier ones cannot.
fn needs_pause(from: &Version, to: &Version) -> bool {
    let has_switch = |version: &Version| match (version.major, version.minor) {
        (7, 1) => version.patch >= 2,
        line => line >= (7, 4),
    };
    from < to && has_switch(from) && has_switch(to)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_rising_versions_that_both_have_the_switch_are_paused() {
        for (from, to, expected) in [
            ("7.1.2", "7.1.5", true),
            ("7.1.2", "7.5.0", true),
            ("8.1.0", "8.5.3", true),
            ("8.5.3", "8.1.0", false),
            ("8.5.3", "8.5.3", false),
            ("7.1.1", "7.5.0", false),
            ("7.1.2", "7.3.0", false),
            ("6.5.0", "7.5.0", false),
        ] {
            assert_eq!(needs_pause(&from.parse().unwrap(), &to.parse().unwrap()), expected, "{from} to {to}");
        }
    }
}
