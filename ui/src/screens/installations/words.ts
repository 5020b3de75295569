// How installations and their backups are described.

import type {
  Installation,
  InstallationBackupState,
  InstallationSettings,
  InstallationSize,
  InstallationState,
  S3Bucket,
} from "$lib/api/generated";
import { bytes, cores } from "$lib/format";
import { Hibernate, Pending, Wait } from "$lib/icons";
import { bad, busy, good, type Look, warn } from "$lib/status";

const STATES: Record<InstallationState, Look> = {
  incomplete: { word: "Incomplete", tone: "warn", icon: Pending },
  // No spinner: without an operator that runs, it stays so for ever.
  reconciling: { word: "Reconciling", tone: "busy", icon: Wait },
  ready: good("Ready"),
  stable: good("Stable"),
  hibernating: { word: "Hibernating", tone: "plain", icon: Hibernate },
  deleting: busy("Deleting"),
};

export const lookOf = ({ state }: Installation) => STATES[state];
export const DRIFTED = warn("Drifted");

export const BACKUPS: Record<InstallationBackupState, Look> = {
  running: busy("Running"),
  succeeded: good("Succeeded"),
  failed: bad("Failed"),
};

export const DATABASES: Record<InstallationSettings["database"]["kind"], string> = {
  postgres: "Your own PostgreSQL",
  "mysql-operator": "MySQL, by its operator",
};

export const FILE_STORES: Record<InstallationSettings["fileStore"]["kind"], string> = {
  volume: "A volume",
  s3: "An S3 bucket",
  "minio-operator": "MinIO, by its operator",
};

export const addressOf = ({ name, prefix }: S3Bucket) => `s3://${name}${prefix && `/${prefix}`}`;
export const amountOf = ({ cpuMillis, memoryBytes }: InstallationSize["requests"]) =>
  `${cores(cpuMillis)} and ${bytes(memoryBytes)}`;
