//! Azure's public and sovereign clouds. A file can only pick one of them, so it cannot send the secret elsewhere.

use slipway_model::{Error, Result};
use url::Url;

#[derive(Debug, PartialEq)]
pub struct Environment {
    /// As `az cloud list` has it.
    pub name: &'static str,
    pub name_for_controller: &'static str,
    name_for_terraform: &'static str,
    pub login_host: &'static str,
    pub manager_host: &'static str,
    pub scope: &'static str,
}

pub const PUBLIC: Environment = Environment {
    name: "AzureCloud",
    name_for_controller: "AzurePublicCloud",
    name_for_terraform: "public",
    login_host: "login.microsoftonline.com",
    manager_host: "management.azure.com",
    scope: "https://management.azure.com/.default",
};

const US_GOVERNMENT: Environment = Environment {
    name: "AzureUSGovernment",
    name_for_controller: "AzureUSGovernmentCloud",
    name_for_terraform: "usgovernment",
    login_host: "login.microsoftonline.us",
    manager_host: "management.usgovcloudapi.net",
    scope: "https://management.core.usgovcloudapi.net/.default",
};

pub const CHINA: Environment = Environment {
    name: "AzureChinaCloud",
    name_for_controller: "AzureChinaCloud",
    name_for_terraform: "china",
    login_host: "login.chinacloudapi.cn",
    manager_host: "management.chinacloudapi.cn",
    scope: "https://management.chinacloudapi.cn/.default",
};

impl Environment {
    /// By any of its names, or by the address of one of its services.
    pub fn named(text: &str) -> Result<&'static Self> {
        let url = Url::parse(text).ok();
        let text = url.as_ref().and_then(Url::host_str).unwrap_or(text.trim_end_matches('/'));
        let is_it = |each: &&Self| {
            [each.name, each.name_for_controller, each.name_for_terraform, each.login_host, each.manager_host]
                .iter()
                .any(|name| name.eq_ignore_ascii_case(text))
        };
        [&PUBLIC, &US_GOVERNMENT, &CHINA].into_iter().find(is_it).ok_or_else(|| {
            Error::bad_input("It is none of Azure's clouds.")
                .about("cloud")
                .remedy("Use AzureCloud, AzureUSGovernment or AzureChinaCloud.")
        })
    }
}
