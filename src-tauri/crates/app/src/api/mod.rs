//! What the window may ask for, declared once. The same lists yield the dispatchers and the TypeScript.

use futures::stream::BoxStream;
use serde::de::DeserializeOwned;
use serde_json::Value;
use slipway_model::{Error, Result};

use crate::{App, typescript::Declarations};

/// Each line names a method of [`App`] with those arguments. A call returns `Result` of its type, and a stream a
/// `BoxStream` of it.
macro_rules! interface {
    (
        calls { $($call:ident($($argument:ident: $type:ty),*) -> $output:ty;)* }
        streams { $($stream:ident($($input:ident: $input_type:ty),*) -> $item:ty;)* }
    ) => {
        pub(super) const SUBJECT: super::Subject = super::Subject {
            calls: &[$((stringify!($call), |app, arguments| Box::pin(async move {
                #[derive(serde::Deserialize)]
                #[serde(deny_unknown_fields)]
                struct Arguments { $($argument: $type),* }
                let Arguments { $($argument),* } = super::decode(arguments)?;
                let output: $output = app.$call($($argument),*).await?;
                serde_json::to_value(output).map_err(Error::internal)
            }))),*],
            streams: &[$((stringify!($stream), |app, arguments| {
                #[derive(serde::Deserialize)]
                #[serde(deny_unknown_fields)]
                struct Arguments { $($input: $input_type),* }
                let Arguments { $($input),* } = super::decode(arguments)?;
                let encode = |item: $item| serde_json::to_string(&item).map_err(Error::internal);
                Ok(Box::pin(futures::StreamExt::map(app.$stream($($input),*), encode)))
            })),*],
            declare: |declarations| {
                $(
                    let arguments = [$((stringify!($argument), declarations.add::<$type>())),*];
                    let output = declarations.add::<$output>();
                    declarations.call(stringify!($call), &arguments, &output);
                )*
                $(
                    let arguments = [$((stringify!($input), declarations.add::<$input_type>())),*];
                    let item = declarations.add::<$item>();
                    declarations.stream(stringify!($stream), &arguments, &item);
                )*
            },
        };
    };
}

mod access;
mod addons;
mod backends;
mod care;
mod clouds;
mod fleet;
mod general;
mod installations;

const SUBJECTS: [Subject; 8] = [
    general::SUBJECT,
    access::SUBJECT,
    care::SUBJECT,
    fleet::SUBJECT,
    clouds::SUBJECT,
    backends::SUBJECT,
    addons::SUBJECT,
    installations::SUBJECT,
];

type Call = fn(&App, Value) -> futures::future::BoxFuture<'_, Result<Value>>;
type Subscribe = fn(&App, Value) -> Result<JsonStream>;
/// Each item is one JSON document.
pub type JsonStream = BoxStream<'static, Result<String>>;

struct Subject {
    calls: &'static [(&'static str, Call)],
    streams: &'static [(&'static str, Subscribe)],
    declare: fn(&mut Declarations),
}

impl App {
    /// Makes the call `name`, with its arguments as a JSON object.
    pub async fn call(&self, name: &str, arguments: Value) -> Result<Value> {
        named(name, |subject| subject.calls)?(self, arguments).await
    }

    /// Opens the stream `name`, which does its work for as long as it is read.
    pub fn subscribe(&self, name: &str, arguments: Value) -> Result<JsonStream> {
        named(name, |subject| subject.streams)?(self, arguments)
    }
}

fn named<F: Copy + 'static>(name: &str, list: fn(&Subject) -> &'static [(&'static str, F)]) -> Result<F> {
    let found = SUBJECTS.iter().flat_map(list).find(|(known, _)| *known == name);
    found.map(|(_, function)| *function).ok_or_else(|| Error::internal(format!("There is no call named `{name}`.")))
}

fn decode<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_json::from_value(arguments).map_err(|error| Error::bad_input(error.to_string()))
}

pub(crate) fn declare(declarations: &mut Declarations) {
    SUBJECTS.iter().for_each(|subject| (subject.declare)(declarations));
}
