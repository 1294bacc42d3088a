mod registration;
mod renewal;
mod reviews;
