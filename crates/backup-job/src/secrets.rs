//! Keeps secrets out of what is logged and stored, in each spelling in which a tool may echo them.

use std::{cell::RefCell, cmp::Reverse};

use percent_encoding::percent_decode_str;
use windlass_api::tidb::StorageProvider;

const MASK: &str = "[redacted]";
/// The ends of the names of the tools' flags, and of the parameters in their URLs, that hold a secret.
const SECRET_FLAGS: [&str; 7] =
    ["password", "crypter.key", "access-key", "account-key", "encryption-key", "-token", "master-key"];

/// The longest come first, as one may hold another.
#[derive(Default)]
pub struct Secrets(RefCell<Vec<String>>);

impl Secrets {
    pub fn add(&self, secret: &str) {
        let mut all = self.0.borrow_mut();
        // Output is masked line by line.
        for part in secret.lines().map(str::trim).filter(|part| part.chars().any(char::is_alphanumeric)) {
            let quoted = serde_json::Value::from(part).to_string();
            let in_url = url::form_urlencoded::byte_serialize(part.as_bytes()).collect();
            all.extend([part.into(), quoted[1..quoted.len() - 1].into(), in_url]);
        }
        all.sort_by_key(|spelling| Reverse(spelling.len()));
        all.dedup();
    }

    pub fn add_signature_of(&self, storage: &StorageProvider) {
        let token = storage.azblob.as_ref().map_or("", |blob| &blob.sas_token);
        self.add(token);
        for signature in token.split(['?', '&']).filter_map(|pair| pair.strip_prefix("sig=")) {
            self.add(signature);
            self.add(&percent_decode_str(signature).decode_utf8_lossy());
        }
    }

    /// Users' own options may hold some.
    pub fn add_those_in(&self, arguments: &[String]) {
        let is_secret = |name: &str| SECRET_FLAGS.iter().any(|end| name.replace('_', "-").ends_with(end));
        for (at, argument) in arguments.iter().enumerate() {
            let whole_and_parameters = [&**argument].into_iter().chain(argument.split(['?', '&']).skip(1));
            let pairs = whole_and_parameters.filter_map(|part| part.split_once('='));
            pairs.filter(|(name, _)| is_secret(name)).for_each(|(_, value)| self.add(value));
            if argument.starts_with('-') && !argument.contains('=') && is_secret(argument) {
                arguments.get(at + 1).into_iter().for_each(|value| self.add(value));
            }
        }
    }

    /// In one pass, so that no secret is looked for within a mask.
    pub fn mask(&self, text: &str) -> String {
        let all = self.0.borrow();
        let present: Vec<_> = all.iter().filter(|secret| text.contains(*secret)).collect();
        let (mut masked, mut rest) = (String::with_capacity(text.len()), text);
        while let Some(next) = rest.chars().next() {
            let secret = present.iter().find(|secret| rest.starts_with(**secret)).map(|secret| secret.len());
            let hidden = if rest.starts_with(MASK) { Some(MASK.len()) } else { secret };
            masked.push_str(if hidden.is_some() { MASK } else { &rest[..next.len_utf8()] });
            rest = &rest[hidden.unwrap_or(next.len_utf8())..];
        }
        masked
    }
}

#[cfg(test)]
mod tests {
    use windlass_api::tidb::AzblobStorage;

    use super::*;

    #[test]
    fn a_secret_is_masked_as_it_is_and_quoted_and_in_a_url() {
        let secrets = Secrets::default();
        secrets.add("p\"a ss/é\n");
        secrets.add("");

        assert_eq!(
            secrets.mask(r#"p"a ss/é p\"a ss/é p%22a+ss%2F%C3%A9 é"#),
            "[redacted] [redacted] [redacted] é"
        );
    }

    #[test]
    fn a_signature_is_masked_apart_from_its_token() {
        let (secrets, sas_token) = (Secrets::default(), "?sv=1&sig=ab%2Bcd%3D".into());
        let azblob = Some(AzblobStorage { sas_token, ..Default::default() }.into());
        secrets.add_signature_of(&StorageProvider { azblob, ..Default::default() });

        assert_eq!(secrets.mask("sig=ab+cd= sig%3Dab%252Bcd%253D"), "sig=[redacted] sig%3D[redacted]");
    }

    #[test]
    fn secrets_among_a_users_options_are_masked_and_nothing_else() {
        let options = [
            "--crypter.key=0f0f",
            "--password",
            "h&x",
            "-s=s3://b/p?secret_access_key=zz&acl=own",
            "--key=/k",
        ];
        let secrets = Secrets::default();
        secrets.add_those_in(&options.map(String::from));

        assert_eq!(
            secrets.mask(&options.join(" ")),
            "--crypter.key=[redacted] --password [redacted] -s=s3://b/p?secret_access_key=[redacted]&acl=own --key=/k"
        );
    }

    #[test]
    fn masking_twice_changes_nothing() {
        let secrets = Secrets::default();
        secrets.add("red");

        assert_eq!(secrets.mask(&secrets.mask("a red b")), "a [redacted] b");
    }
}
