// The command lines that do what the window does to an installation. None of them holds a secret.

import type {
  InstallationSecrets,
  InstallationSettings,
  InstallationTask,
  S3Bucket,
  SecretSource,
} from "$lib/api/generated";
import { commandLine } from "$lib/format";

const line = (verb: string, ...words: string[]) => commandLine("slipway", "installation", verb, ...words);

export const listCommand = (cluster: string) => line("list", cluster);
export const showCommand = (cluster: string, name: string) => line("show", cluster, name);
export const backupsCommand = (cluster: string, name: string) => line("backups", cluster, name);
export const mmctlCommand = (cluster: string, name: string, words: string[]) =>
  line("mmctl", cluster, name, "--", ...words);

const urlOf = ({ endpoint, name, prefix, region }: S3Bucket) =>
  `${endpoint.replace(/\/$/, "")}/${name}${prefix && `/${prefix}`}${region && `?region=${region}`}`;

function fileStoreFlag(store: InstallationSettings["fileStore"]): string {
  if (store.kind === "s3") return `--file-store=${urlOf(store.bucket)}`;
  if (store.kind === "minio-operator") return `--minio=${store.storage}`;
  return `--${store.shared ? "shared-volume" : "volume"}=${store.storage}`;
}

/** The flags that would give these settings from any others. */
function flagsOf(settings: InstallationSettings): string[] {
  const { database, backups, helpers } = settings;
  const values = {
    domain: settings.domain,
    version: settings.version,
    image: settings.image,
    size: settings.size,
    "ingress-class": settings.ingressClass,
    issuer: settings.issuer,
    "tls-secret": settings.tlsSecret,
    backups: backups && urlOf(backups),
    "network-policies": settings.networkPolicies,
    slo: settings.slo,
    ndots: settings.ndots,
    "postgres-image": helpers.postgresImage,
    "rclone-image": helpers.rcloneImage,
    "nginx-image": helpers.nginxImage,
    "keep-jobs": helpers.keepJobsSeconds ?? -1,
  };
  return [
    ...Object.entries(values).map(([flag, value]) => (value === null ? `--without=${flag}` : `--${flag}=${value}`)),
    ...(database.kind === "mysql-operator" ? [`--mysql=${database.storage}`] : []),
    fileStoreFlag(settings.fileStore),
    ...(settings.licensed ? [] : ["--without=licence"]),
    ...Object.entries(settings.environment).map(([name, value]) => `--env=${name}=${value}`),
  ];
}

function changeFlags(after: InstallationSettings, before?: InstallationSettings): string[] {
  const variablesOf = (settings: InstallationSettings) => [
    ...Object.keys(settings.environment),
    ...settings.secretEnvironment,
  ];
  const [old, kept] = [new Set(before && flagsOf(before)), variablesOf(after)];
  const unset = before ? variablesOf(before).filter((name) => !kept.includes(name)) : [];
  return [...flagsOf(after).filter((flag) => !old.has(flag)), ...unset.map((name) => `--unset-env=${name}`)];
}

/** What was typed into the window would be in a file. */
function sourceOf(given: SecretSource, file: string): string {
  if (given.source === "credential") return `credential:${given.name}`;
  return given.source === "file" ? given.path : `${file}.txt`;
}

function secretFlags({ licence, databaseUrl, fileStoreKeys, backupKeys, environment }: InstallationSecrets): string[] {
  const single = { "database-url": databaseUrl, licence, "file-store-keys": fileStoreKeys, "backup-keys": backupKeys };
  return [
    ...Object.entries(single).flatMap(([flag, given]) => (given ? [`--${flag}=${sourceOf(given, flag)}`] : [])),
    ...Object.entries(environment).map(([name, given]) => `--secret-env=${name}=${sourceOf(given, name)}`),
  ];
}

function argumentsOf(cluster: string, name: string, task: InstallationTask, before?: InstallationSettings): string[] {
  switch (task.kind) {
    case "create":
    case "update":
      return [...changeFlags(task.settings, before), ...secretFlags(task.secrets)];
    case "refresh-secrets":
      return secretFlags(task.secrets);
    case "job":
      return [`--minutes=${task.minutes}`, "--", ...task.command];
    case "restore": {
      const { from } = task;
      if (from.kind === "object") return [`--object=${from.key}`];
      return [
        from.id,
        ...(from.installation === name ? [] : [`--from=${from.installation}`]),
        ...(from.cluster === cluster ? [] : [`--from-cluster=${from.cluster}`]),
      ];
    }
    default:
      return [];
  }
}

/** `before` are the settings that the flags start from. */
export const commandOf = (cluster: string, name: string, task: InstallationTask, before?: InstallationSettings) =>
  line(task.kind, cluster, name, ...argumentsOf(cluster, name, task, before));
