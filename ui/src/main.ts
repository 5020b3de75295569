// Starts the window.

import "./lib/locale";
import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/surfaces.css";
import { mount } from "svelte";
import App from "./frame/App.svelte";

mount(App, { target: document.body });
