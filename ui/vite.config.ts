import { fileURLToPath } from "node:url";
import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [svelte()],
  cacheDir: "../node_modules/.vite",
  resolve: { alias: { $lib: fileURLToPath(new URL("src/lib", import.meta.url)) } },
  // The content security policy allows no data: URLs.
  // Nothing is downloaded, so the size of a chunk costs little.
  build: {
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1500,
    reportCompressedSize: false,
    rolldownOptions: {
      checks: { bundlerTimings: false },
      // Each file is a round trip to the window's process, so all that the first screen needs is one.
      output: { codeSplitting: { groups: [{ name: "start", tags: ["$initial"] }] } },
    },
  },
});
