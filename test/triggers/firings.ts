import { expect, vi } from "vitest";
import type { Delivery } from "../../src/gen/caproute/v1/trigger_pb.js";
import type { Clients } from "../support/clients.js";
import { query } from "../support/postgres.js";

export const YEARLY = { cron: "0 0 1 1 *", requiredCapabilities: ["job:a"] };

export async function createSchedule({ triggers }: Clients, fields: object = {}): Promise<string> {
  return (await triggers.createSchedule({ schedule: { ...YEARLY, ...fields } })).schedule?.scheduleId ?? "";
}

/** A scheduler sleeps through a change that SQL makes. Giving a schedule the state that it has wakes it. */
export async function wakeScheduler({ triggers }: Clients): Promise<void> {
  const { scheduleId, paused } = (await triggers.listSchedules({ pageSize: 1 })).schedules[0] ?? expect.unreachable();
  await triggers.setScheduleState({ scheduleId, paused });
}

/** Makes a schedule due, and returns the delivery of that firing. */
export async function fire(
  { databaseUrl = "" }: { databaseUrl?: string },
  clients: Clients,
  triggerId = "",
): Promise<Delivery> {
  const listed = async () => (await clients.triggers.listDeliveries({ triggerId })).deliveries;
  const { length } = await listed();
  await query(databaseUrl, "update schedule set next_time = date_trunc('second', now()) where id = $1", [triggerId]);
  await wakeScheduler(clients);
  return vi.waitFor(async () => {
    const deliveries = await listed();
    expect(deliveries).toHaveLength(length + 1);
    return deliveries[0] as Delivery;
  }, 20_000);
}
