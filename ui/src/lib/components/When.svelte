<!-- @component How long ago, with the exact time as its tooltip. -->
<script lang="ts">
import { ago, moment } from "../format";
import { roughlyNow } from "../state/clock";

let { at }: { at: number } = $props();
</script>

<time class="figures" datetime={new Date(at).toISOString()} title={moment(at)}>{ago(at, roughlyNow())}</time>
