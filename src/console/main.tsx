import { render } from "preact";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/ui.css";
import { App } from "./shell/app.js";

render(<App />, document.getElementById("app") ?? document.body);
