//! Applies a rendered config to a systemd host.
