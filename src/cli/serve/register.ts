import type { Command } from "commander";
import { wholeNumber } from "../flags.js";
import type { AgentFlags } from "./agent.js";
import type { SharedFlags } from "./options.js";
import type { ServeFlags } from "./serve.js";

export function registerServiceCommands(program: Command): void {
  const command = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .option("--config <FILE>", "the cluster's options, in YAML or JSON")
      .option(
        "--work-dir <DIR>",
        "for state and output (default: /var/lib/fairlot for root, else ~/.local/state/fairlot)",
      )
      .option("--etcd <URLS>", "share the cluster through this etcd; commas join its members")
      .option(
        "--run-as <USER>",
        "the system user of administrators' jobs (default: a private uid for root, else this user)",
      )
      .option("--insecure", "allow an etcd that is open to all, and no TLS beyond loopback");

  command("serve", "keep a queue of jobs and run them, with an HTTP API and a dashboard")
    .option("--listen <HOST:PORT>", "port 0 picks a free one (default: 127.0.0.1:7420)")
    .option("--tls-cert <FILE>", "serve HTTPS with this PEM certificate")
    .option("--tls-key <FILE>", "its key")
    .option("--rate-limit <N>", "requests a second for each token but administrators'", wholeNumber(1, 1_000_000), 200)
    .option("--no-socket", "make the users of this machine show tokens too")
    .option("--agent", "run tasks on this machine (the default without etcd)")
    .option("--no-agent", "run none here")
    .action(async (flags: ServeFlags) => {
      const { serveCommand } = await import("./serve.js");
      await serveCommand(flags);
    });

  command("agent", "join this machine to a cluster in etcd, and run the tasks that it is given")
    .option("--id <ID>", "its name in the cluster (default: the host's)")
    .option("--resources <TEXT>", 'what it offers, such as "cpus:8;mem:32GiB"; the rest is detected')
    .action(async (flags: AgentFlags) => {
      const { agentCommand } = await import("./agent.js");
      await agentCommand(flags);
    });

  const storeCommand = (name: string, description: string, file: string): Command =>
    program
      .command(name)
      .description(description)
      .argument("<FILE>", file)
      .option("--config <FILE>", "the server's")
      .option("--work-dir <DIR>", "the server's, if it has no etcd")
      .option("--etcd <URLS>", "the server's")
      .option("--insecure", "allow etcd's password to travel without TLS beyond loopback");

  storeCommand(
    "backup",
    "save a service's jobs, tokens, settings and usage, also while it serves",
    "a new file",
  ).action(async (file: string, flags: SharedFlags) => (await import("./backup.js")).backupCommand(file, flags));

  storeCommand("restore", "fill an empty store from a backup, and hold the jobs that were open", "a backup").action(
    async (file: string, flags: SharedFlags) => (await import("./backup.js")).restoreCommand(file, flags),
  );
}
