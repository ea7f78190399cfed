import type { Context } from "../../api/context.js";
import { queryOf, required } from "../../api/fields.js";
import { pagerOf } from "../../api/paging.js";
import { ADMINS, implement, READERS, type Rpc } from "../../api/service.js";
import { normaliseName } from "../../core/capability/normalise.js";
import { PolicyService } from "../../gen/caproute/v1/policy_pb.js";
import { deleteRule, putRule, ruleMessage, ruleOf, ruleWarnings } from "./rule.js";

export function policyService({ engine, limits }: Context): Rpc[] {
  return implement(PolicyService, {
    putRule: {
      roles: ADMINS,
      handle(request, { namespace, caller }) {
        const rule = ruleOf(required(request.rule, "rule"), "rule", limits);
        return engine.submit(namespace, {
          actor: caller.principal,
          run({ draft }) {
            putRule(draft, rule, "rule");
            return { rule: ruleMessage(rule), warnings: ruleWarnings(rule, draft.fleet) };
          },
        });
      },
    },
    deleteRule: {
      roles: ADMINS,
      async handle(request, { namespace, caller }) {
        const name = normaliseName(request.ruleName, "rule_name");
        await engine.submit(namespace, {
          actor: caller.principal,
          run: ({ draft }) => deleteRule(draft, name, "rule_name"),
        });
        return {};
      },
    },
    listRules: {
      roles: READERS,
      handle(request, { namespace }) {
        const pager = pagerOf(request, "rules");
        const query = queryOf(request.query);
        return engine.read(namespace, (fleet) => {
          const matching = [...fleet.rows("rule")].filter(({ name, principals, capabilities, groups }) =>
            [name, ...principals, ...capabilities, ...groups].some((text) => text.includes(query)),
          );
          const { items, nextPageToken } = pager.pick(matching, (rule) => rule.name);
          return { rules: items.map(ruleMessage), nextPageToken, totalSize: matching.length };
        });
      },
    },
  });
}
