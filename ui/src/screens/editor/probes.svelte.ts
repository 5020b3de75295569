// Looks at a draft's machines as they arrive, a few at a time, and again when what matters to one changes.

import { SvelteMap } from "svelte/reactivity";
import type { MachineReport, Profile } from "$lib/api/generated";
import { asProblem, parts } from "$lib/api/problems";
import { loginOf, type Machine, machinesOf } from "./draft";

/** Below the ten logins at once at which a jump host's sshd starts to refuse them. */
export const AT_ONCE = 8;

type Job = { address: string; inputs: string };

export class Probes {
  /** By address. A machine that is being looked at again keeps its last report meanwhile. */
  readonly reports = new SvelteMap<string, MachineReport>();
  readonly pending = new SvelteMap<string, Job>();
  readonly #inputs = new Map<string, string>();
  readonly #probe: (profile: Profile, address: string) => Promise<MachineReport>;
  #profile: Profile = { name: "", pools: [] };
  #queue: Job[] = [];
  #running = 0;

  constructor(probe: (profile: Profile, address: string) => Promise<MachineReport>) {
    this.#probe = probe;
  }

  /** Brings the reports in line with the profile. `members` are in the cluster already, and need no look. */
  follow(profile: Profile, members: ReadonlySet<string>) {
    this.#profile = profile;
    const machines = machinesOf(profile).filter(({ address }) => !members.has(address));
    const addresses = new Set(machines.map(({ address }) => address));
    for (const address of [...this.#inputs.keys()].filter((address) => !addresses.has(address))) {
      for (const map of [this.#inputs, this.reports, this.pending]) map.delete(address);
    }
    for (const machine of machines) {
      const inputs = inputsOf(profile, machine);
      if (this.#inputs.get(machine.address) !== inputs) this.#enqueue({ address: machine.address, inputs });
    }
  }

  again(which: (report: MachineReport) => boolean) {
    for (const [address, inputs] of this.#inputs) {
      const report = this.reports.get(address);
      if (report && which(report)) this.#enqueue({ address, inputs });
    }
  }

  #enqueue(job: Job) {
    this.#inputs.set(job.address, job.inputs);
    this.pending.set(job.address, job);
    this.#queue.push(job);
    if (this.#running < AT_ONCE) void this.#work();
  }

  async #work() {
    this.#running++;
    for (let job = this.#queue.shift(); job; job = this.#queue.shift()) {
      const { address } = job;
      if (this.pending.get(address) !== job) continue;
      const report = await this.#probe(this.#profile, address).catch(
        (error): MachineReport => ({
          address,
          hostKey: null,
          system: null,
          problems: parts(asProblem(error)),
          warnings: [],
        }),
      );
      // The answer to settings that have since changed would mislead.
      if (this.pending.get(address) !== job) continue;
      this.reports.set(address, report);
      this.pending.delete(address);
    }
    this.#running--;
  }
}

function inputsOf(profile: Profile, machine: Machine): string {
  const { name, internal, pool } = machine;
  return JSON.stringify([loginOf(profile, machine), name, internal, pool.role, profile.kubernetes, profile.network]);
}
