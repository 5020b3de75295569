//! Runs a program in a pod's container, as `kubectl exec` does.

use std::time::Duration;

use k8s_openapi::api::core::v1::Pod;
use kube::api::AttachParams;
use serde_json::Value;
use slipway_model::{CommandOutput, Error, ErrorCode, Result};
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::Api;

const MOST_BYTES: u64 = 32 << 20;

impl Api {
    /// An error means that the program could not be run, or that its end was not seen. Its own failure is the status.
    pub async fn exec(
        &self,
        namespace: &str,
        pod: &str,
        container: &str,
        command: &[String],
        deadline: Duration,
    ) -> Result<CommandOutput> {
        let pods = kube::Api::<Pod>::namespaced(self.client.clone(), namespace);
        let streams = AttachParams::default().container(container);
        let mut process = self.request(pods.exec(pod, command.to_vec(), &streams)).await?;
        let (stdout, stderr, status) = (process.stdout(), process.stderr(), process.take_status());
        let status = async { Ok(futures::future::OptionFuture::from(status).await.flatten()) };
        let all = async { tokio::try_join!(text_of(stdout), text_of(stderr), status) };
        let late = |_| {
            Error::new(ErrorCode::Timeout, format!("The program did not end within {} s.", deadline.as_secs()))
                .about(pod)
                .remedy("It may still be running in the pod.")
        };
        let (stdout, stderr, status) = tokio::time::timeout(deadline, all).await.map_err(late)??;
        let status = exit_status(&serde_json::json!(status)).map_err(|error| error.about(pod))?;
        Ok(CommandOutput { status, stdout, stderr })
    }
}

async fn text_of(stream: Option<impl AsyncRead + Unpin>) -> Result<String> {
    let mut bytes = Vec::new();
    if let Some(stream) = stream {
        stream.take(MOST_BYTES + 1).read_to_end(&mut bytes).await.map_err(Error::internal)?;
    }
    if bytes.len() as u64 > MOST_BYTES {
        let cause = format!("The program printed more than {} MiB.", MOST_BYTES >> 20);
        return Err(Error::new(ErrorCode::Unsupported, cause).remedy("Run it through `slipway kubectl`."));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn exit_status(status: &Value) -> Result<u32> {
    if status["status"] == "Success" {
        return Ok(0);
    }
    let mut causes = status["details"]["causes"].as_array().into_iter().flatten();
    let code = causes.find(|cause| cause["reason"] == "ExitCode").and_then(|cause| cause["message"].as_str());
    match (code.and_then(|code| code.parse().ok()), status["message"].as_str()) {
        (Some(code), _) => Ok(code),
        (None, Some(why)) => Err(Error::new(ErrorCode::Command, format!("The program could not be started: {why}."))
            .remedy("Check that the pod's image has it.")),
        (None, None) => Err(Error::new(ErrorCode::Unreachable, "The connection ended before the program did.")
            .remedy("It may have done its work: look before you run it again.")),
    }
}
