import type { JSX } from "preact";
import { Page } from "../../ui/page.js";

export function ActivityPage(): JSX.Element {
  return <Page title="Activity" />;
}
