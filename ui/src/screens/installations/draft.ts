// An installation's settings and secrets as a form holds them, and the request that comes of them.

import type { InstallationSecrets, InstallationSettings, S3Bucket, SecretSource } from "$lib/api/generated";

export type SecretKey = Exclude<keyof InstallationSecrets, "environment">;
/** A secret one with no value keeps what the cluster has. */
export type Variable = { name: string; value: string; secret: boolean };
export type Draft = {
  settings: InstallationSettings;
  variables: Variable[];
  secrets: Record<SecretKey, SecretSource | null>;
};

export const NO_BUCKET: S3Bucket = { endpoint: "", name: "", region: "", prefix: "" };

const copy = <T>(value: T): T => JSON.parse(JSON.stringify(value));

export function draftOf(settings: InstallationSettings): Draft {
  const plain = Object.entries(settings.environment).map(([name, value]) => ({ name, value, secret: false }));
  const secret = settings.secretEnvironment.map((name) => ({ name, value: "", secret: true }));
  return {
    settings: copy(settings),
    variables: [...plain, ...secret],
    secrets: { licence: null, databaseUrl: null, fileStoreKeys: null, backupKeys: null },
  };
}

export const secretsInUse = (settings: InstallationSettings): Record<SecretKey, boolean> => ({
  licence: settings.licensed,
  databaseUrl: settings.database.kind === "postgres",
  fileStoreKeys: settings.fileStore.kind === "s3",
  backupKeys: settings.backups !== null,
});

/** Without the secrets of what has since been turned off: giving a licence would turn it on again. */
export function requestOf(draft: Draft): { settings: InstallationSettings; secrets: InstallationSecrets } {
  const { settings, variables, secrets } = copy(draft);
  const used = variables.filter(({ name, value }) => name || value);
  const [plain, secret] = [used.filter((each) => !each.secret), used.filter((each) => each.secret)];
  for (const [key, inUse] of Object.entries(secretsInUse(settings))) if (!inUse) secrets[key as SecretKey] = null;
  const given = secret.filter(({ value }) => value).map(({ name, value }) => [name, { source: "text", text: value }]);
  return {
    settings: {
      ...settings,
      environment: Object.fromEntries(plain.map(({ name, value }) => [name, value])),
      secretEnvironment: secret.map(({ name }) => name),
    },
    secrets: { ...secrets, environment: Object.fromEntries(given) },
  };
}

export const repeatedVariable = ({ variables }: Draft) =>
  variables.find(({ name }, index) => name && variables.findIndex((other) => other.name === name) < index)?.name;

/** A line's words as a shell would split them, with no expansion. Undefined while a quote is open. */
export function wordsOf(line: string): string[] | undefined {
  const word = /(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs;
  if (line.replace(word, "").trim()) return undefined;
  const unquoted = (_: string, escaped?: string, single?: string, double?: string) =>
    escaped ?? single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? "";
  return (line.match(word) ?? []).map((each) => each.replace(/\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs, unquoted));
}
