//! Which of the user's variables the programs see.
//!
//! Only those that are listed: others lead to another account, store or cluster, and kOps copies the credentials of any
//! cloud that it finds (`HCLOUD_TOKEN`, `OS_PASSWORD` and more) into the manifests of a cluster on AWS.

const SYSTEM: [&str; 9] = ["PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "LANG", "TZ", "LD_LIBRARY_PATH", "GODEBUG"];
const WINDOWS: [&str; 13] = [
    "APPDATA",
    "COMSPEC",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "PATHEXT",
    "PROGRAMDATA",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "USERNAME",
    "USERPROFILE",
    "WINDIR",
];
const NETWORK: [&str; 7] =
    ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "AWS_CA_BUNDLE", "TF_CLI_CONFIG_FILE"];
/// The program on PATH may be a version manager's shim.
const PREFIXES: [&str; 6] = ["XDG_", "ASDF_", "MISE_", "TENV_", "TFENV_", "TOFUENV_"];

pub fn is_passed_on(name: &str) -> bool {
    let name = name.to_uppercase();
    SYSTEM.iter().chain(&WINDOWS).chain(&NETWORK).any(|known| *known == name)
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proxy_is_passed_on_and_no_clouds_credentials_are() {
        for name in ["Path", "https_proxy", "SystemRoot", "XDG_CONFIG_HOME"] {
            assert!(is_passed_on(name), "{name}");
        }
        for name in ["AWS_PROFILE", "HCLOUD_TOKEN", "OS_PASSWORD", "SCW_PROFILE", "NODEUP_URL", "TF_LOG"] {
            assert!(!is_passed_on(name), "{name}");
        }
    }
}
