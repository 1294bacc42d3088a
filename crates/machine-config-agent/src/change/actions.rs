//! The actions that put a change into effect without a reboot.

use crate::config::Config;
use crate::disruption::{Action, OPTIONAL_SERVICES};
use crate::error::Result;
use crate::host::Host;

pub fn run(host: &Host, action: &Action, configs: [&Config; 2]) -> Result<()> {
    let (verb, service) = match action {
        Action::DaemonReload => return host.run(&["systemctl", "daemon-reload"]).map(drop),
        Action::Reload(service) => ("reload", service.as_str()),
        Action::Restart(service) => ("restart", service.as_str()),
    };
    if matches!(host.unit_property(service, "LoadState")?.as_str(), "not-found" | "masked") {
        // The change took this unit away, so its new state is to be stopped.
        if configs.iter().any(|config| config.declares_unit(service)) {
            let stopped =
                matches!(host.unit_property(service, "ActiveState")?.as_str(), "inactive" | "failed");
            return if stopped { Ok(()) } else { host.run(&["systemctl", "stop", "--", service]).map(drop) };
        }
        if OPTIONAL_SERVICES.contains(&service) {
            return Ok(());
        }
    }
    // A service that crashed in a loop has hit its start limit, which would also refuse this start.
    host.ask(&["systemctl", "reset-failed", "--", service])?;
    host.run(&["systemctl", verb, "--", service]).map(drop)
}
