import { are, type Gate, howToWait, say, when } from "./check.js";

export const HAS_FREE_SLOT = {
  AT_CAPACITY: {
    temporary: true,
    find: (agent) => when(!agent.hasFreeSlot),
    explain(_, { name, activeLeases, capacity, row: { stuckHandlers } }, inquiry) {
      const detail = `${activeLeases + stuckHandlers} of ${capacity} slots are in use`;
      if (stuckHandlers === 0)
        return say(detail, `wait for a slot on ${name}${howToWait(inquiry)} or raise its capacity`, {
          neededLimit: activeLeases + 1,
        });
      return say(
        `${detail}, ${stuckHandlers} by work that has not stopped although its lease has ended`,
        `restart ${name}, and have its handlers stop when they are told to`,
      );
    },
    summarise: () => are("at capacity"),
  },
} satisfies Gate;
