import type { JSX } from "preact";
import { Page } from "../../ui/page.js";

export function ExplainPage(): JSX.Element {
  return <Page title="Explain" />;
}
