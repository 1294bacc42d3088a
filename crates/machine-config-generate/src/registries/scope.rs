//! A registry, a path in one, or `*.domain`.

use std::fmt;

/// Checked, so that it is safe as the name of a folder and in a URL.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Scope(String);

/// The name of a folder of containerd's, with room for the agent's own suffix.
const LONGEST_HOST: usize = 240;
const LONGEST: usize = 512;

impl Scope {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (host, path) = text.split_once('/').map_or((text, None), |(host, path)| (host, Some(path)));
        let (name, port) = host.split_once(':').map_or((host, None), |(name, port)| (name, Some(port)));
        let domain = name.strip_prefix("*.").filter(|_| path.is_none() && port.is_none()).unwrap_or(name);
        let is_word = |word: &str, marks: &str| {
            word.starts_with(|c: char| c.is_ascii_alphanumeric())
                && word.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
        };
        // A tag or a digest may narrow it to one image.
        let is_valid = domain.split('.').all(|label| is_word(label, "-"))
            && port
                .is_none_or(|port| port.bytes().all(|it| it.is_ascii_digit()) && port.parse::<u16>().is_ok())
            && path.is_none_or(|path| path.split('/').all(|part| is_word(part, "._-:@")))
            && host.len() <= LONGEST_HOST
            && text.len() <= LONGEST;
        match is_valid {
            true => Ok(Self(text.into())),
            false if text.contains("://") => Err(format!("{text:?} must be written without its scheme")),
            false => Err(format!("{text:?} is not of the form host[:port][/path] or *.domain")),
        }
    }

    pub fn is_wildcard(&self) -> bool {
        self.0.starts_with('*')
    }

    pub fn host(&self) -> &str {
        self.0.split('/').next().unwrap_or_default()
    }

    /// With its leading slash, or empty.
    pub fn path(&self) -> &str {
        &self.0[self.host().len()..]
    }

    /// Every scope that covers this one, from itself to the widest.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        let ends =
            self.0.rmatch_indices(['/', ':', '@']).map(|(at, _)| at).filter(|at| *at >= self.host().len());
        let paths = [self.0.len()].into_iter().chain(ends).map(|end| Self(self.0[..end].into()));
        let name = self.host().split(':').next().unwrap_or_default();
        let dots = name.match_indices('.').skip(usize::from(self.is_wildcard()));
        paths.chain(dots.map(move |(at, _)| Self(format!("*{}", &name[at..]))))
    }

    /// Where this scope lies in `mirror`, which stands in for its ancestor `source`.
    pub fn moved(&self, source: &Self, mirror: &Self) -> Self {
        let rest = if source.is_wildcard() { self.path() } else { &self.0[source.0.len()..] };
        Self(format!("{mirror}{rest}"))
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}
