//! Merges each pool's MachineConfigs into one rendered config.
