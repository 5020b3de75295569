mod addresses;
mod backends;
mod cloud_pools;
mod errors;
mod profiles;
mod properties;
mod versions;
