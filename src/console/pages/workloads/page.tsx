import type { JSX } from "preact";
import { Page } from "../../ui/page.js";

export function WorkloadsPage(): JSX.Element {
  return <Page title="Workloads" />;
}
