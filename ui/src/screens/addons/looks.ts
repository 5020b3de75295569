// How add-ons' states and categories look.

import type { AddonCategory, AddonState } from "$lib/api/generated";
import * as icons from "$lib/icons";
import { bad, good, type Look, warn } from "$lib/status";

export const STATES: Record<AddonState, Look> = {
  ready: good("Ready"),
  "not-ready": bad("Not ready"),
  missing: { word: "Not installed", tone: "warn", icon: icons.Pending },
  outdated: { word: "Outdated", tone: "warn", icon: icons.Change },
  drifted: warn("Drifted"),
  unfinished: { word: "Unfinished", tone: "warn", icon: icons.Interrupted },
  unwanted: { word: "To be removed", tone: "warn", icon: icons.Minus },
};

export const ICONS: Record<AddonCategory, icons.Icon> = {
  preset: icons.Preset,
  network: icons.Network,
  ingress: icons.Ingress,
  storage: icons.Disk,
  cloud: icons.Cloud,
  monitoring: icons.Chart,
  logging: icons.Log,
  security: icons.Shield,
  database: icons.Etcd,
  backup: icons.Backup,
  scaling: icons.Scaling,
  hardware: icons.Hardware,
  application: icons.Application,
};
