//! The custom resource types that Windlass serves.
