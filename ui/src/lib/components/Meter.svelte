<!-- @component How much of a whole is requested (a broad, pale bar) and used (a thin, strong one). Figures go beside it. -->
<script lang="ts">
type Props = { whole: number; requested?: number; used?: number; old?: boolean };
let { whole, requested = 0, used = 0, old = false }: Props = $props();

const FULL = 0.9;
const widthOf = (part: number) => `${part > 0 && whole > 0 ? Math.min(100, Math.ceil((part / whole) * 100)) : 0}%`;
</script>

<span class="meter" aria-hidden="true">
  <i class="requested" style:width={widthOf(requested)}></i>
  <i class={["used", { old, full: used >= whole * FULL }]} style:width={widthOf(used)}></i>
</span>

<style>
.meter {
  position: relative;
  display: block;
  width: 100%;
  height: 8px;
  overflow: hidden;
  border-radius: 2px;
  background: var(--pressed);
}
i {
  position: absolute;
  inset: 0 auto 0 0;
}
.requested {
  background: var(--requested);
}
.used {
  inset-block: 2px;
  border-radius: 0 2px 2px 0;
  background: var(--accent);
}
.full {
  background: var(--load-4);
}
.old {
  background: repeating-linear-gradient(90deg, var(--text-faint) 0 2px, transparent 2px 4px);
}
</style>
