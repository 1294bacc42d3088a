//! What every Windlass controller runs on.
