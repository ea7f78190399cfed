import { expect, vi } from "vitest";
import type { Delivery } from "../../src/gen/caproute/v1/trigger_pb.js";
import type { Clients } from "../support/clients.js";
import { query } from "../support/postgres.js";

export const YEARLY = { cron: "0 0 1 1 *", requiredCapabilities: ["job:a"] };

export async function createSchedule({ triggers }: Clients, fields: object = {}): Promise<string> {
  return (await triggers.createSchedule({ schedule: { ...YEARLY, ...fields } })).schedule?.scheduleId ?? "";
}

/** Makes a schedule due, and returns the delivery of that firing. */
export async function fire(
  { databaseUrl = "" }: { databaseUrl?: string },
  { triggers }: Clients,
  triggerId = "",
): Promise<Delivery> {
  const listed = async () => (await triggers.listDeliveries({ triggerId })).deliveries;
  const { length } = await listed();
  await query(databaseUrl, "update schedule set next_time = date_trunc('second', now()) where id = $1", [triggerId]);
  return vi.waitFor(async () => {
    const deliveries = await listed();
    expect(deliveries).toHaveLength(length + 1);
    return deliveries[0] as Delivery;
  }, 20_000);
}
