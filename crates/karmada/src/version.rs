//! What an image tag says about a version.

use std::fmt;

/// The Karmada release whose behaviour this controller follows. It is a constant so that its tarball exists.
pub const DEFAULT_RELEASE: &str = "v1.18.2";

/// A minor version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Minor(pub u32, pub u32);

impl Minor {
    pub fn of(tag: &str) -> Option<Self> {
        numbers(tag).map(|([major, minor, _], _)| Self(major, minor))
    }

    pub fn is_next_to(self, other: Self) -> bool {
        self.0 == other.0 && self.1.abs_diff(other.1) <= 1
    }
}

impl fmt::Display for Minor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

/// The Karmada release that an image was built from. A suffix of someone's own build is dropped.
pub fn release_of(tag: &str) -> String {
    let Some(([major, minor, patch], suffix)) = numbers(tag) else { return DEFAULT_RELEASE.into() };
    let pre_release = suffix.split('-').next().and_then(|suffix| suffix.split_once('.'));
    match pre_release.and_then(|(stage, number)| Some((stage, number.parse::<u32>().ok()?))) {
        Some((stage @ ("alpha" | "beta" | "rc"), number)) => {
            format!("v{major}.{minor}.{patch}-{stage}.{number}")
        }
        _ => format!("v{major}.{minor}.{patch}"),
    }
}

/// Empty if the image has none.
pub fn tag_of(image: &str) -> &str {
    let name = image.split('@').next().and_then(|name| name.rsplit('/').next());
    name.and_then(|name| name.split_once(':')).map_or("", |(_, tag)| tag)
}

fn numbers(tag: &str) -> Option<([u32; 3], &str)> {
    let tag = tag.split('@').next()?;
    let (version, suffix) = tag.split_once('-').unwrap_or((tag, ""));
    let numbers: Option<Vec<_>> =
        version.trim_start_matches('v').split('.').map(|part| part.parse().ok()).collect();
    Some((numbers?.try_into().ok()?, suffix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_names_its_release_or_else_the_default_one() {
        for (tag, release) in [
            ("v1.17.3", "v1.17.3"),
            ("1.17.3@sha256:ab", "v1.17.3"),
            ("v1.17.3-ours.2", "v1.17.3"),
            ("v1.19.0-beta.0-12-gabcdef", "v1.19.0-beta.0"),
            ("latest", DEFAULT_RELEASE),
            ("v1.17", DEFAULT_RELEASE),
            ("v1.17.3-rc./../x", "v1.17.3"),
        ] {
            assert_eq!(release_of(tag), release, "{tag}");
        }
    }

    #[test]
    fn neither_a_port_nor_a_digest_is_a_tag() {
        assert_eq!(["host:5000/etcd:3.6.6-0@sha256:ab", "host:5000/etcd"].map(tag_of), ["3.6.6-0", ""]);
    }
}
