import { expect, test } from "vitest";
import type { InstallationSettings } from "$lib/api/generated";
import { commandOf } from "./command";
import { draftOf, requestOf, wordsOf } from "./draft";

const BEFORE: InstallationSettings = {
  version: "11.7.3",
  image: "mattermost/mattermost-team-edition",
  size: "100users",
  domain: "chat.example.com",
  ingressClass: "traefik",
  issuer: "public",
  tlsSecret: null,
  licensed: true,
  environment: { OLD: "1" },
  secretEnvironment: [],
  database: { kind: "postgres" },
  fileStore: { kind: "volume", storage: "10Gi", shared: false },
  networkPolicies: true,
  slo: null,
  ndots: 5,
  backups: null,
  helpers: { postgresImage: "postgres:18", rcloneImage: "rclone:1", nginxImage: "nginx:1", keepJobsSeconds: 60 },
};

test("an edit's command has what changed, and no secret", () => {
  const draft = draftOf(BEFORE);
  const backups = { endpoint: "https://s3.example.com/", name: "dumps", prefix: "a/b", region: "north" };
  Object.assign(draft.settings, { issuer: null, licensed: false, backups });
  draft.variables = [
    { name: "NOTE", value: "a b", secret: false },
    { name: "TOKEN", value: "hidden", secret: true },
  ];
  draft.secrets.backupKeys = { source: "credential", name: "keys" };
  draft.secrets.licence = { source: "text", text: "hidden" };
  expect(commandOf("host", "chat", { kind: "update", ...requestOf(draft) }, BEFORE)).toBe(
    "slipway installation update host chat --without=issuer '--backups=https://s3.example.com/dumps/a/b?region=north' " +
      "--without=licence '--env=NOTE=a b' --unset-env=OLD --backup-keys=credential:keys --secret-env=TOKEN=TOKEN.txt",
  );
});

test("a restore names only the source that is another", () => {
  const from = { kind: "listed", cluster: "host", installation: "other", id: "7" } as const;
  expect(commandOf("host", "chat", { kind: "restore", from })).toBe(
    "slipway installation restore host chat 7 --from=other",
  );
});

test.each([
  [`user create --name "a \\"b\\"" 'c $d' e\\ f`, ["user", "create", "--name", 'a "b"', "c $d", "e f"]],
  [`say "open`, undefined],
])("the words of %s", (line, words) => expect(wordsOf(line)).toEqual(words));
