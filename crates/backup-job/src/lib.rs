//! The program in the backup controller's Jobs.
