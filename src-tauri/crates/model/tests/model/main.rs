mod addresses;
mod cloud_pools;
mod errors;
mod profiles;
mod versions;
