//! Accepts the command line of the Go program that a binary replaces.

use std::ffi::OsString;

use clap::{Arg, ArgAction, ArgMatches, Command, builder::BoolishValueParser, parser::ValueSource};

/// Every Go program that logs through klog takes these.
const KLOG_OPTIONS: &[&str] = &[
    "log_backtrace_at",
    "log_dir",
    "log_file",
    "log_file_max_size",
    "log-flush-frequency",
    "stderrthreshold",
    "vmodule",
];
const KLOG_SWITCHES: &[&str] =
    &["add_dir_header", "alsologtostderr", "logtostderr", "one_output", "skip_headers", "skip_log_headers"];

/// Sets the IDs of ignored flags apart from those of the program's own.
const IGNORED: &str = "ignored ";

fn find<'c>(command: &'c Command, name: &str) -> Option<&'c Arg> {
    command.get_arguments().find(|arg| {
        arg.get_long() == Some(name) || arg.get_all_aliases().is_some_and(|all| all.contains(&name))
    })
}

/// How upstream's command line maps to ours. Names have no dashes in front.
#[derive(Clone, Copy, Debug)]
pub struct UpstreamFlags {
    /// The subcommand that runs upstream's controllers. It turns on a switch of that name, if there is one.
    pub subcommand: Option<&'static str>,
    /// Upstream's name, and the flag of ours that it means.
    pub renamed: &'static [(&'static str, &'static str)],
    /// Flags that take a value. Each only draws a warning, unless the program has a flag of that name.
    pub ignored: &'static [&'static str],
    /// The same, for those that need no value.
    pub ignored_switches: &'static [&'static str],
}

impl UpstreamFlags {
    pub const NONE: Self = Self { subcommand: None, renamed: &[], ignored: &[], ignored_switches: &[] };

    fn options(&self) -> impl Iterator<Item = &'static str> {
        self.ignored.iter().chain(KLOG_OPTIONS).copied()
    }

    fn switches(&self) -> impl Iterator<Item = &'static str> {
        self.ignored_switches.iter().chain(KLOG_SWITCHES).copied()
    }

    /// Parses a command line in either style.
    pub fn parse(
        &self,
        command: Command,
        args: impl IntoIterator<Item = OsString>,
    ) -> Result<ArgMatches, clap::Error> {
        let ignored = |name| {
            find(&command, name).is_none().then(|| Arg::new(format!("{IGNORED}{name}")).long(name).hide(true))
        };
        let switches = self.switches().filter_map(ignored).map(|arg| arg.action(ArgAction::SetTrue));
        let ignored = Vec::from_iter(self.options().filter_map(ignored).chain(switches));
        let command = command
            .args(ignored)
            .args_override_self(true)
            .mut_args(|arg| self.in_go_style(arg))
            .mut_subcommands(|subcommand| subcommand.mut_args(|arg| self.in_go_style(arg)));
        let args = self.normalise(&command, args);
        command.try_get_matches_from(args)
    }

    /// The flags on the command line that did nothing.
    pub(crate) fn ignored_in(&self, matches: &ArgMatches) -> Vec<&'static str> {
        let given =
            matches.ids().filter(|id| matches.value_source(id.as_str()) == Some(ValueSource::CommandLine));
        let given = Vec::from_iter(given.filter_map(|id| id.as_str().strip_prefix(IGNORED)));
        self.options().chain(self.switches()).filter(|name| given.contains(name)).collect()
    }

    /// Adds upstream's names, and lets every switch take `=true` or `=false`.
    fn in_go_style(&self, arg: Arg) -> Arg {
        let theirs =
            self.renamed.iter().filter(|(_, ours)| arg.get_long() == Some(ours)).map(|(theirs, _)| *theirs);
        let arg = arg.clone().aliases(theirs);
        if !matches!(arg.get_action(), ArgAction::SetTrue) {
            return arg;
        }
        let arg = if arg.get_default_values().is_empty() { arg.default_value("false") } else { arg };
        arg.action(ArgAction::Set)
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true")
            .value_parser(BoolishValueParser::new())
            .value_name("BOOL")
            .hide_possible_values(true)
    }

    /// Drops upstream's subcommand and doubles the dash of single-dash long flags, but leaves values alone.
    fn normalise(&self, command: &Command, args: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
        let mut args = args.into_iter();
        let mut normal = Vec::from_iter(args.next());
        while let Some(word) = args.next() {
            let text = word.to_string_lossy();
            let Some(flag) = text.strip_prefix("--").or_else(|| text.strip_prefix('-')) else {
                match self.subcommand == Some(&*text) {
                    true => normal.extend(find(command, &text).map(|_| format!("--{text}").into())),
                    false => normal.push(word.clone()),
                }
                continue;
            };
            let (name, has_value) = flag.split_once('=').map_or((flag, false), |(name, _)| (name, true));
            let arg = find(command, name);
            let is_long = arg.is_some() || ["help", "version"].contains(&name);
            let mut spelled = OsString::from(if is_long && !text.starts_with("--") { "-" } else { "" });
            spelled.push(&word);
            normal.push(spelled);
            if !has_value && arg.is_some_and(|arg| !arg.is_require_equals_set()) {
                normal.extend(args.next());
            }
        }
        normal
    }
}
