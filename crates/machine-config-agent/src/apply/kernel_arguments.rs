//! Kernel arguments: how each boot loader takes them, and whether the running kernel got them.

use std::path::Path;

use super::grubby;
use super::originals::Originals;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::host::{Attributes, Host};

/// Sorts last, because some images' drop-ins overwrite the variable.
pub const GRUB_DROP_IN: &str = "/etc/default/grub.d/zz-machine-config.cfg";
/// What an x86 or arm64 kernel keeps of its command line.
const LINE_BYTES: usize = 2047;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BootLoader {
    /// Debian and Ubuntu.
    UpdateGrub,
    /// Fedora and its relatives.
    Grubby,
}

impl BootLoader {
    pub fn of(host: &Host) -> Result<Self> {
        if host.has_program("update-grub")? {
            Ok(Self::UpdateGrub)
        } else if host.has_program("grubby")? {
            Ok(Self::Grubby)
        } else {
            Err(Error::Refused("kernelArguments need update-grub or grubby, and the host has neither".into()))
        }
    }

    /// Refuses an argument that would not reach the kernel as it was written.
    pub fn check(self, arguments: &[String]) -> Result<()> {
        let (program, passes): (_, fn(char) -> bool) = match self {
            // GRUB puts a backslash before each of these, and the kernel does not take it off.
            Self::UpdateGrub => ("update-grub", |c| !matches!(c, '\'' | '\\')),
            // grubby is a shell script that splits, globs and passes its arguments through sed.
            Self::Grubby => ("grubby", plain),
        };
        for argument in arguments {
            if let Some(c) = argument.chars().find(|c| !passes(*c)) {
                return Err(Error::Refused(format!(
                    "kernelArguments has {argument:?}: {program} cannot pass on {c:?}"
                )));
            }
        }
        Ok(())
    }

    pub fn apply(self, originals: &mut Originals, arguments: &[String]) -> Result<()> {
        let host = originals.host;
        self.check(arguments)?;
        match self {
            Self::Grubby => grubby::apply(originals, arguments)?,
            Self::UpdateGrub => {
                let path = Path::new(GRUB_DROP_IN);
                if arguments.is_empty() {
                    originals.restore(path)?;
                    originals.restore_folders(
                        path.ancestors().map(|folder| (folder, false)),
                        &Config::default(),
                    )?;
                } else {
                    originals
                        .take(path)?
                        .put_bytes(drop_in(arguments).as_bytes(), Attributes::root(0o644))?;
                }
                host.run(&["update-grub"])?;
            }
        }
        // Neither program flushes what it wrote, and half a boot menu is worse than half of anything else.
        host.run(&["sync", "-f", "/boot"]).map(drop)
    }
}

/// Refuses arguments that the kernel would cut off. `line` is the command line that has the `old` ones.
pub fn check_length(old: &[String], new: &[String], line: &str) -> Result<()> {
    let bytes = |words: &[String]| words.iter().map(|word| word.len() + 1).sum::<usize>();
    let (needed, room) = (bytes(new), LINE_BYTES.saturating_sub(line.len().saturating_sub(bytes(old))));
    if needed <= room {
        return Ok(());
    }
    Err(Error::Refused(format!(
        "kernelArguments take {needed} bytes, and the host's command line has room for {room}"
    )))
}

fn plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-.,:/=+@".contains(c)
}

/// The arguments are read twice as code: by the shell that sources this, and by GRUB in its menu.
/// `_DEFAULT` comes last on the line, so ours outrank the host's, and it is left out of the recovery entry.
fn drop_in(arguments: &[String]) -> String {
    let for_grub = |argument: &String| match unquoted(argument) {
        word if word.chars().all(plain) => word,
        word => format!("'{word}'"),
    };
    let for_shell = arguments.iter().map(for_grub).collect::<Vec<_>>().join(" ").replace('\'', r"'\''");
    format!(
        "# Written from MachineConfigs. Edits are lost.\nGRUB_CMDLINE_LINUX_DEFAULT=\"$GRUB_CMDLINE_LINUX_DEFAULT \"'{for_shell}'\n"
    )
}

/// To the kernel `a="b c"` and `"a=b c"` are the same, and GRUB always passes the second.
fn unquoted(word: &str) -> String {
    word.replace('"', "")
}

/// Splits as the kernel does, on spaces outside double quotes.
pub fn words(line: &str) -> Vec<String> {
    let mut quoted = false;
    let separator = |c: char| {
        quoted ^= c == '"';
        c.is_whitespace() && !quoted
    };
    line.split(separator).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Says how the command line after a reboot fails to show the change from `old` to `new`.
pub fn not_in_effect(old: &[String], new: &[String], line_before: &str, line_after: &str) -> Option<String> {
    let clean = |words: &[String]| words.iter().map(|word| unquoted(word)).collect::<Vec<_>>();
    let (old, new, before, after) =
        (clean(old), clean(new), clean(&words(line_before)), clean(&words(line_after)));
    let mut rest = after.iter();
    if let Some(missing) = new.iter().find(|wanted| !rest.any(|word| word == *wanted)) {
        return Some(format!("kernel argument {missing:?} is missing from /proc/cmdline, or out of order"));
    }
    // The host may have the same word for reasons of its own, so we look only for one fewer.
    let count = |words: &[String], word: &String| words.iter().filter(|other| *other == word).count();
    let dropped =
        |word: &&String| count(&new, word) < count(&old, word) && count(&before, word) >= count(&old, word);
    let stayed = old.iter().filter(dropped).find(|word| count(&after, word) >= count(&before, word))?;
    Some(format!("kernel argument {stayed:?} is still in /proc/cmdline"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::{Native, System};

    #[test]
    fn arguments_stay_text_for_the_shell_and_for_grub() {
        let arguments = words(r#"quiet memmap=4G$0x100 ds=nocloud;s=x a="b  c" $(id) `id` {x}"#);
        let script = format!(
            "GRUB_CMDLINE_LINUX_DEFAULT=ro\n{}printf %s \"$GRUB_CMDLINE_LINUX_DEFAULT\"",
            drop_in(&arguments)
        );

        let sourced = Native.run(&["sh"], script.as_bytes()).unwrap().stdout;

        assert_eq!(sourced, "ro quiet 'memmap=4G$0x100' 'ds=nocloud;s=x' 'a=b  c' '$(id)' '`id`' '{x}'");
    }

    #[test]
    fn an_argument_that_would_be_mangled_is_refused() {
        let cases = [
            (
                BootLoader::UpdateGrub,
                "a='b'",
                r#"kernelArguments has "a='b'": update-grub cannot pass on '\''"#,
            ),
            (BootLoader::Grubby, "a=*", r#"kernelArguments has "a=*": grubby cannot pass on '*'"#),
        ];
        for (loader, argument, message) in cases {
            assert_eq!(loader.check(&[argument.to_owned()]).unwrap_err().to_string(), message);
        }
    }

    #[test]
    fn the_command_line_must_show_order_repeats_and_removals() {
        let cases = [
            ("", "a=1 n=4 a=2 n=4", "ro", "ro a=1 n=4 a=2 n=4 quiet", true),
            ("", "a=1 n=4 a=2 n=4", "ro", "ro a=1 a=2 n=4", false),
            ("", "a b", "ro", "ro b a", false),
            ("", r#"a="b c""#, "ro", r#"ro "a=b c""#, true),
            ("a", "", "ro a", "ro a", false),
            ("quiet", "", "quiet quiet", "quiet", true),
            ("a", "", "ro", "ro", true),
        ];
        for (old, new, before, after, in_effect) in cases {
            let problem = not_in_effect(&words(old), &words(new), before, after);
            assert_eq!(problem.is_none(), in_effect, "{old:?} to {new:?} gave {after:?}: {problem:?}");
        }
    }
}
