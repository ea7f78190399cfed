import type { DescMessage } from "@bufbuild/protobuf";
import type { ComponentChildren, ComponentType, JSX } from "preact";
import { useSession } from "../../data/session.js";
import { AdminButton, RowButton } from "../../ui/buttons.js";
import { useEditing } from "../../ui/form/use-editing.js";
import { List, type ListProps } from "../../ui/list.js";
import { Notice } from "../../ui/loaded.js";

export interface DialogProps {
  /** Undefined for a new one. */
  readonly name: string | undefined;
  onClose(): void;
}

interface Props<I extends DescMessage, O extends DescMessage, Row> extends Omit<ListProps<I, O, Row>, "keyOf"> {
  readonly kind: string;
  readonly Dialog: ComponentType<DialogProps>;
  /** A row's button to delete it. */
  deleter(row: Row): ComponentChildren;
}

/** A list of named things, which an admin adds, edits and deletes. */
export function NamedList<I extends DescMessage, O extends DescMessage, Row extends { name: string }>(
  props: Props<I, O, Row>,
): JSX.Element {
  const { kind, Dialog, deleter, columns, ...list } = props;
  const { isAdmin } = useSession();
  const { isOpen, name, add, edit, close } = useEditing();
  return (
    <>
      {isOpen &&
        (isAdmin ? <Dialog name={name} onClose={close} /> : <Notice>Only an admin can change {kind}s.</Notice>)}
      <List
        {...list}
        title={list.label}
        actions={<AdminButton label={`New ${kind}`} onClick={add} />}
        keyOf={(row) => row.name}
        columns={[
          { title: "Name", cell: (row) => <strong>{row.name}</strong> },
          ...columns,
          isAdmin && {
            title: "Actions",
            kind: "actions",
            cell: (row) => (
              <>
                <RowButton label="Edit" subject={`${kind} ${row.name}`} onClick={() => edit(row.name)} />
                {deleter(row)}
              </>
            ),
          },
        ]}
      />
    </>
  );
}
