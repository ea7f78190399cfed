import type { JSX } from "preact";
import type { Place } from "../../data/place.js";
import { AgentView } from "./agent.js";
import { AgentList } from "./list.js";
import "./agents.css";

export function AgentsPage({ path: [name] }: Place): JSX.Element {
  return name ? <AgentView key={name} name={name} /> : <AgentList />;
}
