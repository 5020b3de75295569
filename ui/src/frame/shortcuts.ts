// The sections of the window, and the keys that work everywhere.

import { desktop } from "$lib/api/client";
import * as icons from "$lib/icons";
import { go } from "$lib/state/router.svelte";
import { newCluster } from "../screens/editor/session.svelte";

export const SECTIONS = [
  { screen: "clusters", name: "Clusters", icon: icons.Clusters },
  { screen: "profiles", name: "Profiles", icon: icons.File },
  { screen: "accounts", name: "Accounts", icon: icons.Key },
  { screen: "activity", name: "Activity", icon: icons.Activity },
  { screen: "settings", name: "Settings", icon: icons.Settings },
] as const;

export function onShortcut(event: KeyboardEvent, togglePalette: () => void) {
  const action = actionOf(event, togglePalette);
  if (!action) return;
  event.preventDefault();
  action();
}

function actionOf(event: KeyboardEvent, togglePalette: () => void): (() => unknown) | undefined {
  const modified = (event.ctrlKey || event.metaKey) && !event.altKey;
  if (modified && event.key === "q") return desktop.close;
  // Leaving the screen would throw away what was typed into its dialog.
  if (document.querySelector("[role=dialog] form")) return undefined;
  if (!modified) {
    const typing = (event.target as Element).matches("input, textarea, select");
    return event.key === "/" && !typing
      ? () => document.querySelector<HTMLElement>("[data-search]")?.focus()
      : undefined;
  }
  if (event.key === "k") return togglePalette;
  if (event.key === "n") return newCluster;
  const section = SECTIONS[Number(event.key) - 1];
  return section && (() => go({ screen: section.screen }));
}
