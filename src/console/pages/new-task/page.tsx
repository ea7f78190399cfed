import type { JSX } from "preact";
import { Page } from "../../ui/page.js";

export function NewTaskPage(): JSX.Element {
  return <Page title="New task" />;
}
