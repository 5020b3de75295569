//! Finds kOps, and OpenTofu or Terraform.

use slipway_addons::{Downloads, Tool, platform};
use slipway_cluster::kubeconfig::Program;
use slipway_model::{profile::TerraformProgram, *};

const KOPS: &str = "1.36.2";
/// Of the release above. kOps installs no Kubernetes that is newer than itself.
const KOPS_MINOR: u32 = 36;
const OPENTOFU: &str = "1.11.5";
/// Of both programs: the first that locks a state in S3 alone.
const TERRAFORM_MINOR: u32 = 10;

pub fn title(program: TerraformProgram) -> &'static str {
    match program {
        TerraformProgram::OpenTofu => "OpenTofu",
        TerraformProgram::Terraform => "Terraform",
    }
}

/// One that can install Kubernetes 1.`minor`.
pub async fn kops(downloads: &Downloads, minor: u32) -> Result<Program> {
    let tool = kops_tool(minor.max(KOPS_MINOR));
    if minor <= KOPS_MINOR {
        return tool.find(downloads).await;
    }
    tool.installed().await.ok_or_else(|| {
        Error::new(ErrorCode::Unsupported, format!("kOps {KOPS} installs Kubernetes up to 1.{KOPS_MINOR}."))
            .about("kubernetes")
            .remedy(format!("Choose that, or install kOps 1.{minor} yourself."))
    })
}

/// Of Kubernetes, that the user's kOps or Slipway's can install.
pub async fn newest_minor() -> u32 {
    let mut minor = KOPS_MINOR;
    while minor < NEWEST_MINOR && kops_tool(minor + 1).installed().await.is_some() {
        minor += 1;
    }
    minor
}

pub async fn terraform(downloads: &Downloads, program: TerraformProgram) -> Result<Program> {
    match program {
        TerraformProgram::OpenTofu => opentofu_tool().find(downloads).await,
        TerraformProgram::Terraform => terraform_tool().installed().await.ok_or_else(|| {
            let cause = format!("Terraform 1.{TERRAFORM_MINOR} or newer is not on PATH.");
            Error::new(ErrorCode::NotFound, cause)
                .about("kops.program")
                .remedy("Install it. For a new cluster, `program: opentofu` needs nothing installed.")
        }),
    }
}

pub async fn usual_terraform() -> TerraformProgram {
    if opentofu_tool().installed().await.is_none() && terraform_tool().installed().await.is_some() {
        return TerraformProgram::Terraform;
    }
    TerraformProgram::OpenTofu
}

fn kops_tool(least_minor: u32) -> Tool {
    let (system, processor) = platform();
    let url = format!("https://github.com/kubernetes/kops/releases/download/v{KOPS}/kops-{system}-{processor}");
    Tool {
        name: "kops",
        title: format!("kOps 1.{least_minor}"),
        version: KOPS.into(),
        checksums_url: format!("{url}.sha256"),
        url,
        version_arguments: &["version", "--short"],
        is_usable: Box::new(move |printed| minor_after(printed, "1.") >= Some(least_minor)),
    }
}

fn opentofu_tool() -> Tool {
    let (system, processor) = platform();
    let stem = format!("https://github.com/opentofu/opentofu/releases/download/v{OPENTOFU}/tofu_{OPENTOFU}");
    Tool {
        name: "tofu",
        title: format!("OpenTofu 1.{TERRAFORM_MINOR} or newer"),
        version: OPENTOFU.into(),
        url: format!("{stem}_{system}_{processor}.tar.gz"),
        checksums_url: format!("{stem}_SHA256SUMS"),
        version_arguments: &["version"],
        is_usable: Box::new(|printed| minor_after(printed, "OpenTofu v1.") >= Some(TERRAFORM_MINOR)),
    }
}

/// Only ever the user's own: its licence is theirs to accept.
fn terraform_tool() -> Tool {
    let is_usable = Box::new(|printed: &str| minor_after(printed, "Terraform v1.") >= Some(TERRAFORM_MINOR));
    Tool { name: "terraform", is_usable, ..opentofu_tool() }
}

fn minor_after(printed: &str, start: &str) -> Option<u32> {
    printed.lines().find_map(|line| line.strip_prefix(start)?.split('.').next()?.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_is_too_old_or_another_is_passed_over() {
        let (kops, tofu) = (kops_tool(KOPS_MINOR), opentofu_tool());
        assert!((kops.is_usable)(KOPS) && (kops.is_usable)("1.37.0-alpha.1\n") && !(kops.is_usable)("1.35.2\n"));
        assert!((tofu.is_usable)("OpenTofu v1.11.5\non linux_amd64\n") && !(tofu.is_usable)("OpenTofu v1.9.4\n"));
        assert!(!(terraform_tool().is_usable)("OpenTofu v1.11.5\n"));
    }
}
