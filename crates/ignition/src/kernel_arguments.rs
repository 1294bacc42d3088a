//! Splitting `spec.kernelArguments` into the words that the kernel will see.

use crate::error::{Error, Field};

/// Splits each entry at whitespace outside double quotes. Quotes, order and repeats are kept.
pub fn split_kernel_arguments(entries: &[String]) -> Result<Vec<String>, Error> {
    let mut words = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let field = || Field::spec("kernelArguments").index(index);
        let mut quoted = false;
        let between_words = |c: char| {
            quoted ^= c == '"';
            c.is_ascii_whitespace() && !quoted
        };
        for word in entry.split(between_words).filter(|word| !word.is_empty()) {
            if word.contains(char::is_control) {
                return Err(field().invalid("has a control character"));
            }
            words.push(word.to_owned());
        }
        if quoted {
            return Err(
                field().invalid("has an unclosed double quote, which would swallow the arguments after it")
            );
        }
    }
    Ok(words)
}
