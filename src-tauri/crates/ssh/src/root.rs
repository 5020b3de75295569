//! Finds out how to become root on a machine, and runs scripts that way.

use std::io::Read;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use slipway_model::{Error, ErrorCode, Question, Result, Secret};

use crate::Login;
use crate::connection::{CommandChannel, Connection};
use crate::connector::Context;
use crate::exec::{Command, Outcome, Output, Tag, exec, last_lines};
use crate::pool::Pooled;
use crate::route::Hop;

/// Longer than a dial, since sudo waits for DNS on a machine that cannot resolve its own name.
const DEADLINE: Duration = Duration::from_secs(30);

/// For `sh`. `-k` ignores a password that sudo remembers from a terminal and would soon forget.
const PROBE: &str = r#"
exec 2>&1
echo "$SSH_CONNECTION"
command -v bash >/dev/null || { echo no-bash; exit; }
[ "$(id -u)" != 0 ] || { echo root; exit; }
command -v sudo >/dev/null || { echo no-sudo; exit; }
echo sudo
LC_ALL=C sudo -n -k -H -- bash --norc -c : </dev/null
"#;

/// Passes through the login shell in single quotes, so it has no `'`, `\`, `!` or line break for fish or tcsh to read.
/// It skips to the line with the tag, and so past a password that sudo left unread, then runs all the script or none.
/// From a pipe or a socket `read` takes no byte too many, so what follows the script is left for it.
const LOADER: &str = concat!(
    r#"LC_ALL=C; echo "$1-begin" >&2; echo "$1-begin"; tag=; "#,
    r#"until [ "$tag" = "$1" ]; do read -r tag size || exit 125; done; "#,
    r#"read -r -N "$size" script || exit 125; eval "$script""#,
);

/// On the script's first line, so that bash's messages give the script's own line numbers.
const PREAMBLE: &str = concat!(
    "unset tag size script LANGUAGE BASH_ENV CDPATH; set --; cd /; umask 022; ",
    "export LC_ALL=C PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin; ",
);

/// The two ends of the connection, as the machine sees them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Endpoints {
    pub client: IpAddr,
    pub server: IpAddr,
    pub server_port: u16,
}

impl Endpoints {
    fn parse(ssh_connection: &str) -> Option<Self> {
        let [client, _, server, port] = ssh_connection.split(' ').collect::<Vec<_>>()[..] else { return None };
        // A link-local address ends with its interface.
        let address = |text: &str| text.split('%').next()?.parse().ok();
        Some(Self { client: address(client)?, server: address(server)?, server_port: port.parse().ok()? })
    }
}

enum Way {
    AlreadyRoot,
    Sudo,
    SudoWithPassword(Secret),
}

/// A connection on which scripts can be run as root.
pub struct Machine {
    pub connection: Arc<Connection>,
    pub endpoints: Option<Endpoints>,
    way: Way,
}

impl Pooled for Machine {
    fn is_usable(&self) -> bool {
        self.connection.is_usable()
    }
}

impl Machine {
    pub async fn prepare(connection: Connection, sudo_credential: Option<&str>, context: &Context) -> Result<Self> {
        let mut machine = Self { connection: Arc::new(connection), endpoints: None, way: Way::AlreadyRoot };
        if machine.probe().await? {
            match sudo_credential {
                Some(name) => machine.use_saved_password(name, context).await?,
                None => machine.use_answered_password(context).await?,
            }
        }
        Ok(machine)
    }

    pub async fn run(
        &self,
        channel: CommandChannel,
        script: &str,
        source: Option<&mut (dyn Read + Send)>,
        log: &(dyn Fn(&str) + Send + Sync),
    ) -> Result<Output> {
        let (hop, user) = (self.hop(), &self.hop().user);
        let error = match self.start(channel, script, source, log).await? {
            Outcome::Ran(output) => return Ok(output),
            Outcome::NeverBegan(printed) if matches!(self.way, Way::AlreadyRoot) => no_commands(hop, &printed),
            Outcome::NeverBegan(printed) if !wants_password(&printed) => sudo_refused(hop, &printed),
            _ => hop
                .error(
                    ErrorCode::Unauthorised,
                    format!("The password that sudo wants from the user {user} has changed."),
                )
                .remedy("Try again, and give the new one."),
        };
        // The next caller finds out afresh, and is asked what is needed.
        self.connection.retire();
        Err(error)
    }

    fn hop(&self) -> &Hop {
        &self.connection.hop
    }

    async fn start(
        &self,
        channel: CommandChannel,
        script: &str,
        source: Option<&mut (dyn Read + Send)>,
        log: &(dyn Fn(&str) + Send + Sync),
    ) -> Result<Outcome> {
        if script.contains('\0') {
            let error = self.hop().error(ErrorCode::BadInput, "A script cannot hold a NUL character.");
            return Err(error.remedy("Remove it."));
        }
        let tag = Tag::new();
        let (sudo, password) = match &self.way {
            Way::AlreadyRoot => (String::new(), None),
            Way::Sudo => ("sudo -n -H -- ".to_owned(), None),
            Way::SudoWithPassword(password) => (format!("sudo -S -k -H -p '{}' -- ", tag.prompt()), Some(password)),
        };
        let line = format!("exec env LC_ALL=C {sudo}bash --norc -c '{LOADER}' slipway {}", tag.0);
        let no_input = if source.is_some() { "" } else { "exec </dev/null; " };
        // `exit` keeps a script's ERR trap from firing once more for the `eval`.
        let body = Secret::new(format!("{PREAMBLE}{no_input}{script}\n\nexit\n"));
        let input = Secret::new(format!("{} {}\n{}", tag.0, body.expose().len(), body.expose()));
        exec(&self.connection, channel, Command { tag: &tag, line, password, input }, source, log).await
    }

    /// Returns whether sudo wants a password.
    async fn probe(&mut self) -> Result<bool> {
        let tag = Tag::new();
        let input = Secret::new(format!("echo {0}-begin >&2; echo {0}-begin{PROBE}", tag.0));
        let command = Command { tag: &tag, line: "exec /bin/sh".to_owned(), password: None, input };
        let probing =
            async { exec(&self.connection, self.connection.open_command().await?, command, None, &|_| {}).await };
        let output = match self.in_time(probing).await? {
            Outcome::Ran(output) => output,
            Outcome::NeverBegan(printed) => return Err(no_commands(self.hop(), &printed)),
            Outcome::WrongPassword => return Err(no_commands(self.hop(), "")),
        };
        let mut parts = output.stdout.splitn(3, '\n');
        self.endpoints = parts.next().and_then(Endpoints::parse);
        let (finding, printed) = (parts.next().unwrap_or_default(), last_lines(parts.next().unwrap_or_default()));
        let hop = &self.connection.hop;
        match finding {
            "root" => Ok(false),
            "no-bash" => Err(hop.error(ErrorCode::Preflight, "The machine has no bash.").remedy("Install bash there.")),
            "no-sudo" => Err(hop
                .error(ErrorCode::Preflight, format!("The user {} is not root, and the machine has no sudo.", hop.user))
                .remedy("Log in as root, or install sudo there and allow this user to run it.")),
            _ if output.status == 0 => {
                self.way = Way::Sudo;
                Ok(false)
            }
            _ if wants_password(&printed) => Ok(true),
            _ => Err(sudo_refused(hop, &printed)),
        }
    }

    async fn use_saved_password(&mut self, name: &str, context: &Context) -> Result<()> {
        let Login::Password(password) = context.keychain.credential(name).await? else {
            let error = self.hop().error(ErrorCode::BadInput, format!("`{name}` is a key, and sudo needs a password."));
            return Err(error.remedy("Name a saved password in `ssh.sudoCredential`."));
        };
        if self.try_password(&password).await? {
            return Ok(());
        }
        let cause = format!("The saved password `{name}` is wrong for sudo as the user {}.", self.hop().user);
        Err(self.hop().error(ErrorCode::Unauthorised, cause).remedy("Save the right password."))
    }

    async fn use_answered_password(&mut self, context: &Context) -> Result<()> {
        let (connection, answers) = (self.connection.clone(), &context.answers);
        let (hop, user) = (&connection.hop, &connection.hop.user);
        if let Some(password) = connection.login_password.as_ref().filter(|_| !answers.has_separate_sudo(hop)) {
            if self.try_password(password).await? {
                return Ok(());
            }
            answers.note_separate_sudo(hop);
        }
        let question = Question::SudoPassword { user: user.clone() };
        let Some(password) = answers.password(&question, hop) else {
            let cause = format!("sudo asks the user {user} for a password.");
            return Err(hop.error(ErrorCode::NeedsAnswer, cause).asking(question));
        };
        if self.try_password(&password).await? {
            answers.accept(&question, hop, &password);
            return Ok(());
        }
        answers.refuse(&question, hop, &password);
        let cause = format!("The sudo password for the user {user} is wrong.");
        Err(hop.error(ErrorCode::Unauthorised, cause).remedy("Enter it again.").asking(question))
    }

    async fn try_password(&mut self, password: &Secret) -> Result<bool> {
        // sudo would read each line as a try of its own.
        if password.expose().contains(['\n', '\r', '\0']) {
            return Ok(false);
        }
        self.way = Way::SudoWithPassword(password.clone());
        match self.in_time(async { self.start(self.connection.open_command().await?, "", None, &|_| {}).await }).await?
        {
            Outcome::Ran(_) => Ok(true),
            Outcome::NeverBegan(printed) if !wants_password(&printed) => Err(sudo_refused(self.hop(), &printed)),
            _ => Ok(false),
        }
    }

    async fn in_time(&self, work: impl Future<Output = Result<Outcome>>) -> Result<Outcome> {
        tokio::time::timeout(DEADLINE, work).await.unwrap_or_else(|_| {
            let cause = format!("The login worked, but a first command took over {} seconds.", DEADLINE.as_secs());
            let remedy = "Check that neither the user's shell start-up files nor sudo wait for anything.";
            Err(self.hop().error(ErrorCode::Timeout, cause).remedy(remedy))
        })
    }
}

/// The words of sudo and of sudo-rs, which both run in the C locale.
fn wants_password(printed: &str) -> bool {
    ["password is required", "incorrect password", "authentication is required", "incorrect authentication"]
        .iter()
        .any(|words| printed.contains(words))
}

fn sudo_refused(hop: &Hop, printed: &str) -> Error {
    let user = &hop.user;
    if printed.contains("must have a tty") {
        let error = hop.error(ErrorCode::Preflight, "sudo runs only in a terminal there, because `requiretty` is set.");
        return error.remedy(format!("Add `Defaults:{user} !requiretty` with visudo, or log in as root."));
    }
    hop.error(ErrorCode::Unauthorised, format!("The user {user} may not run bash with sudo, which says: {printed}"))
        .remedy(format!("Add `{user} ALL=(ALL) ALL` to sudoers with visudo, or log in as root."))
}

fn no_commands(hop: &Hop, printed: &str) -> Error {
    let said = if printed.is_empty() { String::new() } else { format!(" The machine says: {printed}") };
    hop.error(ErrorCode::Unauthorised, format!("The user {} can log in but cannot run commands.{said}", hop.user))
        .remedy("Use an account that has a working shell, a current password and no forced command.")
}
