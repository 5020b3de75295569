<!-- @component Every operation, from the window and the command line alike. -->
<script lang="ts">
import Header from "$lib/components/Header.svelte";
import SearchBox from "$lib/components/SearchBox.svelte";
import OperationList from "./OperationList.svelte";

let search = $state("");
</script>

<Header title="Activity"><SearchBox label="Filter activity" bind:value={search} /></Header>
<OperationList {search} />
