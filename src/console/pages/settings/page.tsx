import type { JSX } from "preact";
import { Page } from "../../ui/page.js";

export function SettingsPage(): JSX.Element {
  return <Page title="Settings" />;
}
