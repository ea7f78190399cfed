import type { JSX } from "preact";
import { Page } from "../../ui/page.js";

export function TriggersPage(): JSX.Element {
  return <Page title="Triggers" />;
}
