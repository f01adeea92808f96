//! `--allow`, on the commands that open models or hooks.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command};
use twinlight::{Error, files};

const ALLOW: &str = "allow";
const READERS: [&str; 8] = ["view", "render", "bench", "bake", "check", "info", "test", "inspect"];

pub fn add_to(program: Command) -> Command {
    let flag = Arg::new(ALLOW)
        .long(ALLOW)
        .value_name("DIR")
        .value_parser(clap::value_parser!(PathBuf))
        .action(ArgAction::Append)
        .help("Let models and includes read from this folder too; may be given again");
    program.mut_subcommands(|command| if READERS.contains(&command.get_name()) { command.arg(&flag) } else { command })
}

/// Sets what this process may read and replace.
pub fn apply(matches: &ArgMatches) -> Result<(), Error> {
    files::protect_inputs();
    let reader = matches.subcommand().filter(|(name, _)| READERS.contains(name));
    reader.and_then(|(_, flags)| flags.get_many::<PathBuf>(ALLOW)).into_iter().flatten().try_for_each(files::allow)
}
