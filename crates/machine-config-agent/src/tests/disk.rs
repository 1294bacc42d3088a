//! What a change does to the disk, and what taking it back does.

use std::fs;
use std::os::unix::fs::MetadataExt;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::configs::{Rendered, data_url, rendered};
use super::machine::{HOST_ARGUMENTS, Machine};
use crate::apply::{self, Transition};
use crate::error::Result;

const KEYS: &str = "/home/core/.ssh/authorized_keys";

fn empty() -> Rendered {
    rendered("empty")
}

fn try_change(machine: &Machine, from: &Rendered, to: &Rendered) -> Result<()> {
    let transition = Transition { from: &from.resolve(), to: &to.resolve(), account: "core", forced: false };
    transition.check(&machine.host())?;
    transition.apply(&machine.host()).expect("what passes the check can be applied");
    assert_eq!(apply::drift(&machine.host(), transition.to).unwrap(), None);
    Ok(())
}

fn change(machine: &Machine, from: &Rendered, to: &Rendered) {
    try_change(machine, from, to).unwrap();
}

fn refusal(machine: &Machine, to: &Rendered) -> String {
    try_change(machine, &empty(), to).unwrap_err().to_string()
}

#[test]
fn a_path_written_by_two_configs_returns_to_its_state_before_the_first() {
    let machine = Machine::new();
    machine.chmod("/etc/motd", 0o4750);
    let before = machine.tree();
    let a = rendered("a").file("/etc/motd", "a").file("/etc/new/deep/file", "a").file("/etc/localtime", "a");
    let b = rendered("b").file("/etc/motd", "b").file("/etc/new/deep/file", "b").link("/etc/localtime", "/b");

    change(&machine, &empty(), &a);
    change(&machine, &a, &b);

    assert_eq!(machine.read("/etc/motd").unwrap(), "b");
    assert_eq!(
        machine.read("/etc/machine-config-daemon/orig/etc/motd.mcdorig").unwrap(),
        "from the distribution"
    );
    assert_eq!(machine.read("/etc/machine-config-daemon/noorig/etc/new/deep/file.mcdnoorig").unwrap(), "");
    change(&machine, &b, &empty());
    assert_eq!(machine.tree(), before);
}

#[test]
fn originals_saved_by_upstream_are_restored() {
    let machine = Machine::new();
    for (path, text) in [("/etc/motd", "theirs"), ("/etc/added", "theirs"), ("/etc/unmarked", "theirs")] {
        machine.write(path, text);
    }
    machine.write("/etc/machine-config-daemon/orig/etc/motd.mcdorig", "original");
    machine.write("/etc/machine-config-daemon/noorig/etc/added.mcdnoorig", "");
    let theirs = rendered("a")
        .file("/etc/motd", "theirs")
        .file("/etc/added", "theirs")
        .file("/etc/unmarked", "theirs");

    change(&machine, &theirs, &empty());

    assert_eq!(machine.read("/etc/motd").unwrap(), "original");
    assert_eq!(machine.read("/etc/added"), None);
    assert_eq!(machine.read("/etc/unmarked").unwrap(), "theirs");
}

#[test]
fn symlinks_on_the_way_resolve_inside_the_host() {
    let (machine, outside) = (Machine::new(), tempfile::tempdir().unwrap());
    let target = outside.path().to_str().unwrap();
    machine.write(&format!("{target}/keep"), "");
    machine.link("/etc/absolute", target);
    machine.link("/etc/climbing", &format!("../../../../../..{target}"));

    change(&machine, &empty(), &rendered("a").file("/etc/absolute/one", "1").file("/etc/climbing/two", "2"));

    assert_eq!(machine.read(&format!("{target}/one")).unwrap(), "1");
    assert_eq!(machine.read(&format!("{target}/two")).unwrap(), "2");
    assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 0);
}

#[test]
fn a_file_that_moves_to_another_name_for_the_same_spot_keeps_its_original() {
    let machine = Machine::new();
    machine.link("/conf", "etc");
    let before = machine.tree();
    let (a, b) = (rendered("a").file("/conf/motd", "a"), rendered("b").file("/etc/motd", "b"));

    change(&machine, &empty(), &a);
    change(&machine, &a, &b);
    change(&machine, &b, &empty());

    assert_eq!(machine.tree(), before);
}

#[test]
fn a_hard_link_follows_its_rewritten_target() {
    let machine = Machine::new();
    let linked = |text| {
        let link = json!({"path": "/etc/alias", "target": "/etc/real", "hard": true});
        rendered(text).file("/etc/real", text).with("storage", "links", link)
    };

    change(&machine, &empty(), &linked("a"));
    change(&machine, &linked("a"), &linked("b"));

    assert_eq!(machine.read("/etc/alias").unwrap(), "b");
    assert_eq!(fs::metadata(machine.path("/etc/real")).unwrap().nlink(), 2);
}

#[test]
fn a_folder_that_we_made_stays_while_it_holds_the_files_of_others() {
    let machine = Machine::new();
    let a = rendered("a").folder("/srv/data", 0o700);
    change(&machine, &empty(), &a);
    machine.write("/srv/data/precious", "kept");

    change(&machine, &a, &empty());

    assert_eq!(machine.read("/srv/data/precious").unwrap(), "kept");
    assert_eq!(fs::metadata(machine.path("/srv/data")).unwrap().mode() & 0o777, 0o700);
}

#[test]
fn what_the_host_cannot_take_is_found_before_any_write() {
    let machine = Machine::new();
    fs::remove_file(machine.path("/usr/sbin/update-grub")).unwrap();
    let owned = json!({"path": "/etc/x", "contents": data_url(""), "user": {"name": "nobody"}});
    let hard = json!({"path": "/etc/x", "target": "/etc/gone", "hard": true});
    let cases = [
        (empty().file("/home", "x"), "/home is a directory on the host"),
        (empty().file("/etc/motd/x/y", "x"), "/etc/motd is a file on the host"),
        (empty().folder("/etc/localtime", 0o755), "/etc/localtime is a symbolic link on the host"),
        (
            empty().with("storage", "files", owned),
            r#"/etc/x: the host has no account "nobody" in /etc/passwd"#,
        ),
        (empty().with("storage", "links", hard), "/etc/gone, the target of a hard link, is not a file"),
        (
            empty().kernel_arguments("a"),
            "kernelArguments need update-grub or grubby, and the host has neither",
        ),
    ];
    for (config, message) in cases {
        assert_eq!(refusal(&machine, &config), message);
    }
    assert_eq!(machine.state().steps, 0);
}

#[test]
fn two_names_for_one_spot_are_refused() {
    let machine = Machine::new();
    machine.link("/lib", "usr/lib");
    for name in ["x", "new/x"] {
        let both = empty().file(&format!("/lib/{name}"), "1").file(&format!("/usr/lib/{name}"), "2");
        assert_eq!(
            refusal(&machine, &both),
            format!("/lib/{name} and /usr/lib/{name} are the same on the host")
        );
    }
    assert!(
        refusal(&machine, &empty().link("/lib/x", "/etc").file("/usr/lib/x/motd", ""))
            .contains("lies below /lib/x")
    );
}

#[test]
fn a_symlink_that_root_does_not_own_is_not_followed() {
    let machine = Machine::new();
    machine.link("/home/core/app", "/etc");
    machine.state().links_are_a_users = true;
    let (before, config) = (machine.tree(), empty().file("/home/core/app/motd", "x"));
    let transition =
        Transition { from: &empty().resolve(), to: &config.resolve(), account: "core", forced: false };

    for outcome in [transition.check(&machine.host()), transition.apply(&machine.host())] {
        assert_eq!(
            outcome.unwrap_err().to_string(),
            "/home/core/app is a symbolic link that root does not own"
        );
    }
    assert_eq!(machine.tree(), before);
}

#[test]
fn a_folder_keeps_what_the_config_does_not_declare() {
    let machine = Machine::new();
    let mode = |path| fs::metadata(machine.path(path)).unwrap().mode() & 0o7777;
    let bare = |config: Rendered, path| config.with("storage", "directories", json!({"path": path}));
    let (a, b) = (bare(bare(empty(), "/opt"), "/new"), empty().folder("/opt", 0o750));
    machine.chmod("/opt", 0o1777);

    change(&machine, &empty(), &a);
    assert_eq!((mode("/opt"), mode("/new")), (0o1777, 0o755));
    change(&machine, &a, &b);
    assert_eq!(mode("/opt"), 0o750);
    change(&machine, &b, &a);
    assert_eq!(mode("/opt"), 0o1777);

    machine.chmod("/opt", 0o700);
    change(&machine, &a, &empty());
    assert_eq!(mode("/opt"), 0o700);
}

#[test]
fn the_ledger_is_not_rewritten_for_each_folder() {
    let ledger_changes = |folders| {
        let machine = Machine::new();
        let config =
            (0..folders).fold(empty(), |config, index| config.file(&format!("/srv/{index}/file"), ""));
        change(&machine, &empty(), &config);
        change(&machine, &config, &empty());
        machine.state().ledger_changes
    };

    assert_eq!(ledger_changes(30), ledger_changes(1));
}

#[test]
fn what_the_old_config_leaves_behind_is_found_before_any_write() {
    let machine = Machine::new();
    let old = empty().file("/home/core/a", "").file("/srv/made/a", "").file("/etc/motd", "");
    change(&machine, &empty(), &old);
    machine.write("/srv/made/foreign", "");
    let cases = [
        (empty().file("/home/core", ""), "/home/core is a directory on the host"),
        (empty().file("/srv", ""), "/srv is a directory on the host"),
        (empty().file("/etc/motd/a", ""), "/etc/motd is a file on the host"),
        (
            empty().kernel_arguments(&"a".repeat(2032)),
            "kernelArguments take 2033 bytes, and the host's command line has room for 2032",
        ),
    ];
    for (config, message) in cases {
        assert_eq!(try_change(&machine, &old, &config).unwrap_err().to_string(), message);
    }
}

#[test]
fn a_path_is_refused_if_its_original_could_not_be_kept() {
    let machine = Machine::new();
    let named = |length| empty().file(&format!("/etc/{}", "x".repeat(length)), "");

    assert!(refusal(&machine, &named(246)).ends_with("is too long to keep an original for"));
    assert!(
        refusal(&machine, &empty().file(&"/folder".repeat(580), ""))
            .ends_with("is too long to keep an original for")
    );
    assert!(
        refusal(&machine, &empty().file("/etc/.windlass-tmp", "")).ends_with("the agent's temporary files")
    );
    change(&machine, &empty(), &named(245));
}

#[test]
fn a_mask_goes_when_it_is_switched_off_or_deleted() {
    let unit = "/etc/systemd/system/cron.service";
    let masked = rendered("a").unit(json!({"name": "cron.service", "mask": true, "enabled": false}));
    for after in [rendered("b").unit(json!({"name": "cron.service", "mask": false})), empty()] {
        let machine = Machine::new();
        machine.write(unit, "the administrator's own unit");
        let before = machine.tree();

        change(&machine, &empty(), &masked);
        assert_eq!(machine.link_target(unit).unwrap(), "/dev/null");
        change(&machine, &masked, &after);

        assert_eq!(machine.tree(), before);
    }
}

#[test]
fn the_hosts_own_mask_is_lifted_and_later_restored() {
    let (machine, unit) = (Machine::new(), "/etc/systemd/system/spare.service");
    machine.link(unit, "/dev/null");
    let before = machine.tree();
    let unmasked = rendered("a").unit(json!({"name": "spare.service", "mask": false, "enabled": true}));

    change(&machine, &empty(), &unmasked);
    assert_eq!(machine.link_target(unit), None);
    change(&machine, &unmasked, &empty());

    assert_eq!(machine.tree(), before);
}

#[test]
fn enablement_is_restored_link_for_link() {
    let (machine, units) = (Machine::new(), "/etc/systemd/system");
    machine
        .link(&format!("{units}/by-hand.target.wants/cron.service"), "/usr/lib/systemd/system/cron.service");
    let before = machine.tree();
    let disabled = |name: &str| json!({"name": name, "enabled": false});
    let a = rendered("a")
        .service("app.service", "one.target")
        .unit(disabled("cron.service"))
        .unit(disabled("none.service"));
    let b = rendered("b").service("app.service", "two.target");

    change(&machine, &empty(), &a);
    assert_eq!(machine.link_target(&format!("{units}/multi-user.target.wants/cron.service")), None);
    change(&machine, &a, &b);
    assert_eq!(machine.link_target(&format!("{units}/one.target.wants/app.service")), None);
    assert!(machine.link_target(&format!("{units}/two.target.wants/app.service")).is_some());
    change(&machine, &b, &empty());

    assert_eq!(machine.tree(), before);
}

#[test]
fn only_our_block_of_authorized_keys_is_touched() {
    let machine = Machine::new();
    machine.write(KEYS, "ssh-ed25519 OWN without a final newline");
    let (a, b) = (
        rendered("a").keys(&["ssh-ed25519 A"]),
        rendered("b").keys(&["ssh-ed25519 B", "# END keys from MachineConfigs", "ssh-rsa C"]),
    );

    change(&machine, &empty(), &a);
    machine.write(KEYS, &(machine.read(KEYS).unwrap() + "\nssh-ed25519 LATER\n"));
    change(&machine, &a, &b);

    let lines: Vec<_> =
        machine.read(KEYS).unwrap().lines().map(|line| line[..line.len().min(13)].to_owned()).collect();
    assert_eq!(
        lines,
        ["# BEGIN keys ", "ssh-ed25519 B", "ssh-rsa C", "# END keys fr", "ssh-ed25519 O", "ssh-ed25519 L"]
    );
    change(&machine, &b, &empty());
    assert_eq!(machine.read(KEYS).unwrap(), "ssh-ed25519 OWN without a final newline\nssh-ed25519 LATER\n");
}

#[test]
fn nothing_that_the_accounts_owner_planted_is_followed() {
    type Plant = fn(&Machine);
    let cases: [(Plant, &str); 5] = [
        (|machine| machine.link("/home/core/.ssh", "/etc"), ".ssh is a symbolic link"),
        (|machine| machine.link(KEYS, "/etc/shadow"), "authorized_keys is a symbolic link"),
        (
            |machine| fs::hard_link(machine.path("/etc/shadow"), machine.path(KEYS)).unwrap(),
            "authorized_keys is a hard link",
        ),
        (
            |machine| {
                machine.write(KEYS, "# BEGIN keys from MachineConfigs: edits inside this block are lost\n")
            },
            "has lost the END line",
        ),
        (|machine| machine.write("/etc/passwd", ""), r#"the host has no account "core""#),
    ];
    let (from, to) = (empty().resolve(), rendered("a").keys(&["ssh-ed25519 A"]).resolve());
    for (plant, message) in cases {
        let machine = Machine::new();
        fs::create_dir(machine.path("/home/core/.ssh")).unwrap();
        (message.starts_with(".ssh")).then(|| fs::remove_dir(machine.path("/home/core/.ssh")).unwrap());
        plant(&machine);
        let (before, transition) =
            (machine.tree(), Transition { from: &from, to: &to, account: "core", forced: false });

        for outcome in [transition.check(&machine.host()), transition.apply(&machine.host())] {
            let error = outcome.unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
        assert_eq!(machine.tree(), before);
    }
}

#[test]
fn a_password_never_reaches_a_command_line_and_is_locked_when_it_leaves() {
    let machine = Machine::new();
    machine.write("/etc/shadow", "core::\n");
    let a = rendered("a").password("$6$salt$secret");

    change(&machine, &empty(), &a);
    assert_eq!(machine.read("/etc/shadow").unwrap(), "core:$6$salt$secret:\n");
    change(&machine, &a, &empty());

    assert_eq!(machine.read("/etc/shadow").unwrap(), "core:*:\n");
    assert_eq!(machine.state().commands, ["chpasswd --encrypted"; 2]);
}

#[test]
fn a_password_is_also_locked_on_a_host_without_shadow_passwords() {
    let machine = Machine::new();
    fs::remove_file(machine.path("/etc/shadow")).unwrap();
    machine.write("/etc/passwd", "core:$6$hash:1000:1000::/home/core:/bin/sh\n");

    change(&machine, &rendered("a").password("$6$hash"), &empty());

    assert_eq!(machine.state().commands, ["chpasswd --encrypted"]);
}

#[test]
fn kernel_arguments_keep_their_order_and_repeats_with_either_boot_loader() {
    let pages = "hugepagesz=1G hugepages=4 hugepagesz=2M hugepages=4";
    let (a, b) =
        (rendered("a").kernel_arguments("console=ttyS0 hugepages=1"), rendered("b").kernel_arguments(pages));
    for machine in [Machine::new(), Machine::new().with_grubby()] {
        let before = machine.tree();

        change(&machine, &empty(), &a);
        assert_eq!(
            machine.read("/boot/cmdline").unwrap(),
            format!("{HOST_ARGUMENTS} console=ttyS0 hugepages=1")
        );
        change(&machine, &a, &b);
        assert_eq!(machine.read("/boot/cmdline").unwrap(), format!("{HOST_ARGUMENTS} {pages}"));
        change(&machine, &b, &empty());

        assert_eq!(machine.tree(), before);
    }
}

/// Few paths and units, so that two configs often claim the same one in different ways.
fn any_config() -> impl Strategy<Value = Rendered> {
    const PATHS: [&str; 7] =
        ["/etc/motd", "/etc/localtime", "/etc/a", "/etc/a/b", "/etc/a/b/c", "/etc/a/d", "/home/core"];
    const UNITS: [&str; 3] = ["cron.service", "spare.service", "new.service"];
    type UnitChoice = (u8, Option<bool>, u8);
    let paths = proptest::array::uniform7(0..14_u8);
    let units = proptest::array::uniform3((0..5_u8, any::<Option<bool>>(), 0..4_u8));
    let build = |(paths, units, login, arguments): ([u8; 7], [UnitChoice; 3], u8, usize)| {
        let mut config = rendered("random").kernel_arguments(["", "a a", "console=x a"][arguments]);
        for (path, choice) in PATHS.into_iter().zip(paths) {
            let (leaf_allowed, folder_allowed) = (path != "/home/core", !PATHS[..2].contains(&path));
            config = match choice {
                0 | 1 if leaf_allowed => config.file(path, &choice.to_string()),
                2 if leaf_allowed => config.link(path, "/home"),
                3 | 4 if folder_allowed => config.folder(path, [0o700, 0o750][usize::from(choice) - 3]),
                _ => config,
            };
        }
        for (name, (kind, enabled, drop_in)) in UNITS.into_iter().zip(units) {
            let mut unit = json!({"name": name, "enabled": enabled.filter(|on| !on || kind < 2 || name != "new.service")});
            match kind {
                0 | 1 => unit["contents"] = json!(format!("[Install]\nWantedBy=t{kind}.target\n")),
                2 | 3 => unit["mask"] = json!(kind == 2),
                _ => {}
            }
            if let Some(text) = ["", "[Unit]\n"].get(usize::from(drop_in)) {
                unit["dropins"] = json!([{"name": "10.conf", "contents": text}]);
            }
            config = config.unit(unit);
        }
        match login {
            0 | 1 => config.keys(&[&format!("ssh-ed25519 {login}")]),
            2 => config.password("$6$hash"),
            _ => config,
        }
    };
    let configs = (paths, units, 0..5_u8, 0..3_usize).prop_map(build);
    configs.prop_filter("nothing lies below a file", |config| crate::config::Config::new(&config.0).is_ok())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 100, ..Default::default() })]

    #[test]
    fn a_then_b_is_b_alone_and_the_empty_config_restores_the_host(a in any_config(), b in any_config()) {
        let (through_a, direct) = (Machine::new().with_grubby(), Machine::new().with_grubby());
        let before = direct.tree();

        change(&through_a, &empty(), &a);
        change(&through_a, &a, &b);
        change(&direct, &empty(), &b);
        prop_assert_eq!(through_a.tree(), direct.tree());

        change(&through_a, &b, &empty());
        prop_assert_eq!(through_a.tree(), before);
    }
}
