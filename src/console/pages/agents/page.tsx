import type { JSX } from "preact";
import { Page } from "../../ui/page.js";

export function AgentsPage(): JSX.Element {
  return <Page title="Agents" />;
}
