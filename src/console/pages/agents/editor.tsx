import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Agent } from "../../../gen/caproute/v1/agent_pb.js";
import { useSession } from "../../data/session.js";
import { useAction } from "../../data/use-action.js";
import { CheckField, TextField } from "../../ui/field.js";
import { Notice, ProblemNotice } from "../../ui/loaded.js";
import { Card } from "../../ui/page.js";
import { agentOf, type Form, formOf, merged, withPattern } from "./form.js";
import { Impact } from "./impact.js";
import { PatternBox } from "./pattern-box.js";

/** `latest` only starts the form: taking a refresh's etag would let a save overwrite what nobody here has seen. */
export function Editor({ latest, onSaved }: { latest: Agent; onSaved(): void }): JSX.Element {
  const { api } = useSession();
  const action = useAction();
  const [base, setBase] = useState(latest);
  const [form, setForm] = useState(() => formOf(latest));
  const [text, setText] = useState("");
  const [saved, setSaved] = useState<readonly string[]>();
  const edited = { ...form, capabilities: withPattern(form.capabilities, text) };
  const dirty = JSON.stringify(edited) !== JSON.stringify(formOf(base));
  const change = (fields: Partial<Form>): void => setForm((before) => ({ ...before, ...fields }));
  const bound = (field: Exclude<keyof Form, "capabilities" | "acceptsTasks">) => ({
    value: form[field],
    onValue: (value: string): void => change({ [field]: value }),
  });

  function restart(from: Agent, next: Form): void {
    setBase(from);
    setForm(next);
    setText("");
    setSaved(undefined);
  }
  function save(event: Event): void {
    event.preventDefault();
    void action.run(async () => {
      const { agent = base, warnings } = await api.agents.putAgent({ agent: agentOf(base, edited) });
      // What was typed while the save was under way stays.
      setBase(agent);
      setForm((now) => (now === form ? formOf(agent) : merged(form, now, formOf(agent))));
      setText((now) => (now === text ? "" : now));
      setSaved(warnings);
      onSaved();
    });
  }
  const reread = (keep: boolean) => (): Promise<void> =>
    action.run(async () => {
      const { agent = base } = await api.agents.getAgent({ agentName: base.name });
      restart(agent, keep ? merged(formOf(base), edited, formOf(agent)) : formOf(agent));
    });

  return (
    <form class="columns wide" onSubmit={save}>
      <Card title="Capabilities" lead="The work that this agent declares it can do.">
        <PatternBox
          patterns={form.capabilities}
          text={text}
          onText={setText}
          onPatterns={(capabilities) => change({ capabilities })}
        />
        {dirty && <Impact change={{ fleet: { agents: [{ ...agentOf(base, edited), etag: "" }] } }} />}
      </Card>
      <Card title="Details" lead="How much it takes on, and how it is reached.">
        <TextField label="Description" rows={2} {...bound("description")} />
        <div class="columns">
          <TextField label="Capacity" type="number" required {...bound("capacity")} />
          <TextField label="Version" {...bound("version")} />
          <TextField label="Endpoint" {...bound("endpoint")} />
          <TextField label="Credentials" help="Names, never secrets." {...bound("credentials")} />
        </div>
        <CheckField
          label="Accepts tasks"
          checked={form.acceptsTasks}
          onValue={(acceptsTasks) => change({ acceptsTasks })}
        />
      </Card>
      <div class="stack editor-foot">
        {action.problem?.reason === "ETAG_MISMATCH" ? (
          <>
            <Notice tone="bad">
              Someone else changed this agent, so nothing was saved. Merge your edit into their version, check it, and
              save again.
            </Notice>
            <button type="button" onClick={reread(true)}>
              Merge my edit
            </button>
          </>
        ) : (
          <ProblemNotice problem={action.problem} />
        )}
        {saved && !dirty && <Notice tone={saved.length > 0 ? "warn" : "good"}>Saved. {saved.join("; ")}</Notice>}
        <div class="row">
          <button type="submit" class="primary" disabled={action.busy || !dirty}>
            Save
          </button>
          <button type="button" disabled={!dirty && latest.etag === base.etag} onClick={reread(false)}>
            {dirty ? "Discard my edit" : "Load the latest"}
          </button>
        </div>
      </div>
    </form>
  );
}
