//! Where data is, as path segments, so that `a/b` never matches `a/bc`.

use std::{fmt, str::FromStr};

use windlass_api::tidb::StorageProvider;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    S3,
    Gcs,
    Azure,
    Local,
}

impl Provider {
    const ALL: [Self; 4] = [Self::S3, Self::Gcs, Self::Azure, Self::Local];

    fn scheme(self) -> &'static str {
        match self {
            Self::S3 => "s3",
            Self::Gcs => "gcs",
            Self::Azure => "azure",
            Self::Local => "local",
        }
    }
}

/// A prefix or one object. The endpoint is no part of it: two names may lead to one server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub provider: Provider,
    /// The bucket and then the key, or an absolute path without its first slash. No segment is empty, `.` or `..`.
    path: Box<str>,
}

/// Names the field, below the one that holds the storage.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadPlace {
    #[error("one of s3, gcs, azblob and local is needed")]
    NoProvider,
    #[error("{0} is needed")]
    Missing(&'static str),
    #[error("{0:?} has the segment `..`")]
    Climbs(String),
    #[error("{0:?} is not the URL of a known storage")]
    Scheme(String),
}

impl Place {
    /// The bucket or mount, and the prefix.
    pub fn of(storage: &StorageProvider) -> Result<Self, BadPlace> {
        let (root, prefix) = Self::parts(storage)?;
        root.join(prefix)
    }

    /// The bucket or mount alone.
    pub fn root_of(storage: &StorageProvider) -> Result<Self, BadPlace> {
        Ok(Self::parts(storage)?.0)
    }

    /// The dump that `path` names, with or without a scheme. In local storage, `prefix` names it.
    pub fn archive_in(storage: &StorageProvider) -> Result<Self, BadPlace> {
        let (provider, field, path) = match storage {
            StorageProvider { s3: Some(s3), .. } => (Provider::S3, "s3.path", &s3.path),
            StorageProvider { gcs: Some(gcs), .. } => (Provider::Gcs, "gcs.path", &gcs.path),
            StorageProvider { azblob: Some(blob), .. } => (Provider::Azure, "azblob.path", &blob.path),
            _ => return Self::of(storage),
        };
        let place =
            Self::new(provider, path.strip_prefix(&format!("{}://", provider.scheme())).unwrap_or(path))?;
        if place.key().is_empty() { Err(BadPlace::Missing(field)) } else { Ok(place) }
    }

    fn parts(storage: &StorageProvider) -> Result<(Self, &str), BadPlace> {
        let (provider, field, root, prefix) = match storage {
            StorageProvider { s3: Some(s3), .. } => (Provider::S3, "s3.bucket", &s3.bucket, &s3.prefix),
            StorageProvider { gcs: Some(gcs), .. } => (Provider::Gcs, "gcs.bucket", &gcs.bucket, &gcs.prefix),
            StorageProvider { azblob: Some(blob), .. } => {
                (Provider::Azure, "azblob.container", &blob.container, &blob.prefix)
            }
            StorageProvider { local: Some(local), .. } => (
                Provider::Local,
                "local.volumeMount.mountPath",
                &local.volume_mount.mount_path,
                &local.prefix,
            ),
            _ => return Err(BadPlace::NoProvider),
        };
        let root = Self::new(provider, root)?;
        if root.path.is_empty() { Err(BadPlace::Missing(field)) } else { Ok((root, prefix)) }
    }

    fn new(provider: Provider, path: &str) -> Result<Self, BadPlace> {
        let segments: Vec<_> = path.split('/').filter(|segment| !["", "."].contains(segment)).collect();
        if segments.contains(&"..") {
            return Err(BadPlace::Climbs(path.into()));
        }
        Ok(Self { provider, path: segments.join("/").into() })
    }

    pub fn join(&self, more: &str) -> Result<Self, BadPlace> {
        Self::new(self.provider, &format!("{}/{more}", self.path))
    }

    /// Empty for local storage.
    pub fn bucket(&self) -> &str {
        self.split().0
    }

    /// Within the bucket, or from the root of the file system. It has no slash at either end.
    pub fn key(&self) -> &str {
        self.split().1
    }

    fn split(&self) -> (&str, &str) {
        match self.provider {
            Provider::Local => ("", &self.path),
            _ => self.path.split_once('/').unwrap_or((&self.path, "")),
        }
    }

    /// Whether `other` is this place, or lies under it.
    pub fn contains(&self, other: &Self) -> bool {
        let rest = other.path.strip_prefix(&*self.path).filter(|_| self.provider == other.provider);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// This place and each one that contains it.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        let ends = self.path.match_indices('/').map(|(end, _)| end).chain([self.path.len()]);
        ends.map(|end| Self { provider: self.provider, path: self.path[..end].into() })
    }
}

/// As `status.backupPath` has it. Nothing is escaped, so it is no URL to pass to br.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let root = if self.provider == Provider::Local { "/" } else { "" };
        write!(f, "{}://{root}{}", self.provider.scheme(), self.path)
    }
}

impl FromStr for Place {
    type Err = BadPlace;

    fn from_str(text: &str) -> Result<Self, BadPlace> {
        let (scheme, path) = text.split_once("://").unwrap_or_default();
        let provider = Provider::ALL.into_iter().find(|provider| provider.scheme() == scheme);
        Self::new(provider.ok_or_else(|| BadPlace::Scheme(text.into()))?, path)
    }
}

#[cfg(test)]
mod tests {
    use windlass_api::tidb::S3Storage;

    use super::*;

    fn place(text: &str) -> Place {
        text.parse().unwrap()
    }

    fn s3(bucket: &str, prefix: &str, path: &str) -> StorageProvider {
        let s3 = S3Storage {
            bucket: bucket.into(),
            prefix: prefix.into(),
            path: path.into(),
            ..Default::default()
        };
        StorageProvider { s3: Some(s3.into()), ..Default::default() }
    }

    #[test]
    fn a_place_contains_whole_segments_only() {
        let contains = |other| place("s3://x/a/b").contains(&place(other));

        assert!(["s3://x/a/b", "s3://x/a/b/", "s3://x/a/b/c"].into_iter().all(contains));
        assert!(!["s3://x/a/bc", "s3://x/a", "gcs://x/a/b", "s3://xy/a/b"].into_iter().any(contains));
    }

    #[test]
    fn stray_slashes_and_a_prefix_within_the_bucket_field_change_nothing() {
        for (bucket, prefix) in [("x", "a/b"), ("x/", "/a//b/"), ("x/a", "./b")] {
            let found = Place::of(&s3(bucket, prefix, "")).unwrap();
            assert_eq!((found.bucket(), found.key(), &*found.to_string()), ("x", "a/b", "s3://x/a/b"));
        }
    }

    #[test]
    fn a_place_needs_a_bucket_and_cannot_leave_it() {
        assert_eq!(Place::of(&s3("/", "a", "")), Err(BadPlace::Missing("s3.bucket")));
        assert_eq!(Place::of(&s3("x", "a/../../y", "")), Err(BadPlace::Climbs("x/a/../../y".into())));
        assert_eq!(Place::of(&StorageProvider::default()), Err(BadPlace::NoProvider));
    }

    #[test]
    fn an_archive_is_named_with_or_without_its_scheme() {
        for path in ["x/a.tgz", "s3://x/a.tgz"] {
            assert_eq!(Place::archive_in(&s3("", "", path)), Ok(place("s3://x/a.tgz")));
        }
        assert_eq!(Place::archive_in(&s3("x", "a", "x")), Err(BadPlace::Missing("s3.path")));
    }

    #[test]
    fn a_local_place_is_an_absolute_path() {
        let local = place("local:///nfs/a/");

        assert_eq!((local.bucket(), local.key()), ("", "nfs/a"));
        assert_eq!(
            Vec::from_iter(local.ancestors().map(|place| place.to_string())),
            ["local:///nfs", "local:///nfs/a"]
        );
    }
}
