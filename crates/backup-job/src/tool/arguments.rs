//! A tool's arguments. A flag and its value are one word, so that no value is taken for a flag.

#[derive(Default)]
pub struct Arguments(pub Vec<String>);

impl Arguments {
    pub fn words(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.0.extend(words.into_iter().map(Into::into));
        self
    }

    /// Once for each value that is not empty.
    pub fn flag(self, name: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        let values = values.into_iter().map(|value| value.to_string()).filter(|value| !value.is_empty());
        self.words(values.map(|value| format!("--{name}={value}")))
    }
}
