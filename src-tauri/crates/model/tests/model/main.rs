mod addresses;
mod errors;
mod profiles;
mod versions;
