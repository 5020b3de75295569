//! Reading the journal: `activity` and `logs`.

use std::process::ExitCode;

use console::style;
use slipway_model::{Error, ErrorCode, LogLine, OperationDetail, OperationId, Result};

use super::Cli;
use crate::text;

impl Cli {
    pub async fn activity(&self, name: Option<String>) -> Result<ExitCode> {
        self.listing(&self.app.operations(name).await?, text::operations, "There are no operations yet.")
    }

    pub async fn operation(&self, name: Option<String>, id: OperationId) -> Result<ExitCode> {
        let detail = self.find_operation(name, Some(id)).await?;
        self.output.result(&detail, || {
            let summary = text::operations(std::slice::from_ref(&detail.operation));
            let error = detail.operation.error.as_ref().map(|error| format!("\n{}", text::error(error)));
            format!("{summary}\n{}{}", text::steps(&detail.steps), error.unwrap_or_default())
        })
    }

    pub async fn logs(&self, name: Option<String>, id: Option<OperationId>, step: Option<String>) -> Result<ExitCode> {
        let OperationDetail { operation, steps, .. } = self.find_operation(name, id).await?;
        if let Some(key) = step.as_ref().filter(|&key| steps.iter().all(|step| step.key != *key)) {
            return Err(Error::new(ErrorCode::NotFound, format!("Operation {} has no such step.", operation.id))
                .about(key)
                .remedy(format!("`slipway activity --operation {}` lists its steps.", operation.id)));
        }
        let mut lines: Vec<LogLine> = Vec::new();
        loop {
            let page = self.app.logs(operation.id, step.clone(), lines.last().map_or(0, |line| line.id)).await?;
            if page.is_empty() {
                break;
            }
            lines.extend(page);
        }
        let row = |line: &LogLine| {
            let source = if step.is_some() { String::new() } else { format!(" {}", text::plain(&line.step)) };
            format!("{}  {}\n", style(text::time(line.at, "%H:%M:%S") + &source).dim(), line.text)
        };
        self.output.result(&lines, || lines.iter().map(row).collect())
    }

    /// The operation with this id, or else the cluster's latest.
    async fn find_operation(&self, name: Option<String>, id: Option<OperationId>) -> Result<OperationDetail> {
        let not_found = |cause: String| {
            Error::new(ErrorCode::NotFound, cause)
                .about(name.as_deref().unwrap_or_default())
                .remedy("`slipway activity` lists every cluster's operations.")
        };
        let id = match id {
            Some(id) => id,
            None => match self.app.operations(name.clone()).await?.first() {
                Some(latest) => latest.id,
                None => return Err(not_found("The cluster has had no operation.".into())),
            },
        };
        let detail = self.app.operation(id).await?;
        if name.as_ref().is_some_and(|name| *name != detail.operation.cluster) {
            return Err(not_found(format!("Operation {id} belongs to {}.", detail.operation.cluster)));
        }
        Ok(detail)
    }
}
