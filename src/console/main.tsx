import { render } from "preact";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/ui.css";
import "./ui/form/form.css";
import { finishSignIn } from "./data/credential.js";
import { App } from "./shell/app.js";
import { keepScrollPositions } from "./shell/scrolling.js";

function show(signInError?: string): void {
  keepScrollPositions();
  render(<App signInError={signInError} />, document.getElementById("app") ?? document.body);
}

finishSignIn().then(
  () => show(),
  (error: Error) => show(error.message),
);
