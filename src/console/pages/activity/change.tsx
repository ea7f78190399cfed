import type { JSX } from "preact";
import { ChangeAction, type FleetChange } from "../../../gen/caproute/v1/admin_pb.js";
import { wordsOf } from "../../ui/marks.js";

export function ChangeName({ change: { kind, name, action } }: { change: FleetChange }): JSX.Element {
  return (
    <>
      {wordsOf(ChangeAction[action])} {kind} <strong>{name}</strong>
    </>
  );
}

export function ChangeDetails({ change }: { change: FleetChange }): JSX.Element {
  return (
    <>
      {change.details.map((line) => (
        <p key={line} class="code">
          {line}
        </p>
      ))}
    </>
  );
}
