CREATE TABLE public.agent (
    id text GENERATED ALWAYS AS (((namespace || '/'::text) || name)) STORED NOT NULL,
    namespace text NOT NULL,
    name text NOT NULL,
    "group" text NOT NULL,
    description text NOT NULL,
    version text NOT NULL,
    endpoint text NOT NULL,
    capacity integer NOT NULL,
    accepts_tasks boolean NOT NULL,
    credentials jsonb NOT NULL,
    source text NOT NULL,
    registration_id text,
    process_id text,
    heartbeat_ttl integer,
    offline_time timestamp with time zone,
    down_capabilities jsonb NOT NULL,
    self_draining boolean NOT NULL,
    disabled boolean NOT NULL,
    draining boolean NOT NULL
);
CREATE TABLE public.agent_capability (
    agent_id text NOT NULL,
    capability text NOT NULL
);
CREATE TABLE public.agent_choice (
    namespace text NOT NULL,
    principal text NOT NULL,
    "group" text NOT NULL
);
CREATE TABLE public.approval (
    namespace text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL,
    tool text NOT NULL,
    arguments text NOT NULL,
    requester text NOT NULL,
    token_id text NOT NULL,
    summary jsonb NOT NULL,
    next_times jsonb NOT NULL,
    create_time timestamp with time zone NOT NULL,
    expire_time timestamp with time zone NOT NULL,
    end_time timestamp with time zone NOT NULL,
    decider text,
    decide_time timestamp with time zone,
    comment text NOT NULL,
    result text,
    error text,
    live_test jsonb
);
CREATE TABLE public.change_log (
    namespace text NOT NULL,
    revision bigint NOT NULL,
    turn_id text NOT NULL,
    previous_turn_id text NOT NULL,
    create_time timestamp with time zone NOT NULL,
    changes text NOT NULL
);
CREATE TABLE public.connection (
    namespace text NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL,
    provider text NOT NULL,
    secret text,
    allowed_principals jsonb NOT NULL,
    requester text,
    request_reason text NOT NULL,
    create_time timestamp with time zone NOT NULL
);
CREATE TABLE public.decision (
    namespace text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    create_time timestamp with time zone NOT NULL,
    last_time timestamp with time zone NOT NULL,
    count integer NOT NULL,
    actor text NOT NULL,
    outcome text,
    retryable boolean NOT NULL,
    route jsonb,
    reason text NOT NULL,
    task_id text,
    traceparent text,
    change jsonb
);
CREATE TABLE public.delivery (
    namespace text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    trigger_id text NOT NULL,
    creator text NOT NULL,
    outcome text NOT NULL,
    task_id text,
    error text,
    schedule_time timestamp with time zone,
    event_id text,
    event_type text,
    create_time timestamp with time zone NOT NULL
);
CREATE TABLE public.event_type (
    namespace text NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    description text NOT NULL,
    sample text NOT NULL
);
CREATE TABLE public.executor (
    namespace text NOT NULL,
    name text NOT NULL,
    remote boolean NOT NULL,
    credentials jsonb NOT NULL,
    settings_url text NOT NULL
);
CREATE TABLE public.group_switch (
    namespace text NOT NULL,
    name text NOT NULL,
    disabled boolean NOT NULL,
    draining boolean NOT NULL
);
CREATE TABLE public.heartbeat (
    namespace text NOT NULL,
    agent text NOT NULL,
    expire_time timestamp with time zone NOT NULL,
    graced boolean NOT NULL
);
CREATE TABLE public.lease (
    namespace text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL,
    agent text NOT NULL,
    active_agent_id text GENERATED ALWAYS AS (
CASE
    WHEN (state = 'ACTIVE'::text) THEN ((namespace || '/'::text) || agent)
    ELSE NULL::text
END) STORED,
    "group" text NOT NULL,
    slot integer NOT NULL,
    fencing_token bigint NOT NULL,
    route jsonb NOT NULL,
    terms jsonb NOT NULL,
    matched jsonb NOT NULL,
    reason text NOT NULL,
    endpoint text NOT NULL,
    ttl integer NOT NULL,
    create_time timestamp with time zone NOT NULL,
    expire_time timestamp with time zone NOT NULL,
    end_time timestamp with time zone,
    end_reason text,
    graced boolean NOT NULL,
    request_key text,
    call_id text,
    awaited_by jsonb
);
CREATE TABLE public.mikro_orm_migrations (
    id integer NOT NULL,
    name character varying(255),
    executed_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP
);
CREATE SEQUENCE public.mikro_orm_migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.mikro_orm_migrations_id_seq OWNED BY public.mikro_orm_migrations.id;
CREATE TABLE public.namespace (
    name text NOT NULL,
    revision bigint NOT NULL,
    turn_id text NOT NULL,
    sequence bigint NOT NULL,
    alive_time timestamp with time zone NOT NULL,
    due_time timestamp with time zone,
    heartbeat_due_time timestamp with time zone
);
CREATE TABLE public.replica (
    id text NOT NULL,
    seen_time timestamp with time zone NOT NULL
);
CREATE TABLE public.rule (
    namespace text NOT NULL,
    name text NOT NULL,
    effect text NOT NULL,
    principals jsonb NOT NULL,
    capabilities jsonb NOT NULL,
    groups jsonb NOT NULL
);
CREATE TABLE public.schedule (
    namespace text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    requirements jsonb NOT NULL,
    workload_id text,
    pin text,
    principal text NOT NULL,
    description text NOT NULL,
    paused boolean NOT NULL,
    creator text NOT NULL,
    token_id text,
    request_key text,
    create_time timestamp with time zone NOT NULL,
    cron text NOT NULL,
    time_zone text NOT NULL,
    start_time timestamp with time zone,
    end_time timestamp with time zone,
    input text NOT NULL,
    allow_overlap boolean NOT NULL,
    next_time timestamp with time zone,
    last_task_id text
);
CREATE TABLE public.seen_event (
    namespace text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    mark text NOT NULL,
    create_time timestamp with time zone NOT NULL
);
CREATE TABLE public.seen_route (
    namespace text NOT NULL,
    id text NOT NULL,
    route jsonb NOT NULL,
    routable boolean NOT NULL,
    seen_time timestamp with time zone NOT NULL
);
CREATE TABLE public.setting (
    namespace text NOT NULL,
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.subscription (
    namespace text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    requirements jsonb NOT NULL,
    workload_id text,
    pin text,
    principal text NOT NULL,
    description text NOT NULL,
    paused boolean NOT NULL,
    creator text NOT NULL,
    token_id text,
    request_key text,
    create_time timestamp with time zone NOT NULL,
    connection_id text NOT NULL,
    event_type text NOT NULL,
    filter jsonb NOT NULL,
    input_mapping jsonb NOT NULL
);
CREATE TABLE public.task (
    namespace text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL,
    arrival bigint NOT NULL,
    root_id text NOT NULL,
    request_key text,
    route jsonb NOT NULL,
    terms jsonb NOT NULL,
    ttl integer NOT NULL,
    max_wait integer NOT NULL,
    wait_for_agent boolean NOT NULL,
    max_attempts integer NOT NULL,
    attempts jsonb NOT NULL,
    outcome text NOT NULL,
    retryable boolean NOT NULL,
    lease_id text,
    agent text,
    "group" text,
    matched jsonb NOT NULL,
    reason text NOT NULL,
    error text,
    create_time timestamp with time zone NOT NULL,
    end_time timestamp with time zone
);
CREATE TABLE public.task_payload (
    namespace text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    input text NOT NULL,
    output text
);
CREATE TABLE public.token (
    namespace text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    hash text NOT NULL,
    role text NOT NULL,
    principal text NOT NULL,
    act_as jsonb NOT NULL,
    max_priority integer,
    max_leases integer,
    builder boolean NOT NULL,
    description text NOT NULL,
    creator text NOT NULL,
    create_time timestamp with time zone NOT NULL,
    expire_time timestamp with time zone,
    revoke_time timestamp with time zone
);
CREATE TABLE public.waiter (
    namespace text NOT NULL,
    id text NOT NULL,
    arrival bigint NOT NULL,
    route jsonb NOT NULL,
    terms jsonb NOT NULL,
    ttl integer NOT NULL,
    create_time timestamp with time zone NOT NULL,
    expire_time timestamp with time zone NOT NULL,
    calls jsonb NOT NULL
);
CREATE TABLE public.workflow (
    namespace text NOT NULL,
    name text NOT NULL,
    locked_agent text NOT NULL
);
CREATE TABLE public.workload (
    namespace text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    flow text NOT NULL,
    name text NOT NULL,
    slug text,
    description text NOT NULL,
    requirement text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.mikro_orm_migrations ALTER COLUMN id SET DEFAULT nextval('public.mikro_orm_migrations_id_seq'::regclass);
INSERT INTO public.agent (namespace, name, "group", description, version, endpoint, capacity, accepts_tasks, credentials, source, registration_id, process_id, heartbeat_ttl, offline_time, down_capabilities, self_draining, disabled, draining) VALUES ('released', 'solo', 'solo', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', '1.2', 'https://solo.test', 1, false, '[]', 'OPERATOR', NULL, NULL, NULL, NULL, '[]', false, false, false);
INSERT INTO public.agent (namespace, name, "group", description, version, endpoint, capacity, accepts_tasks, credentials, source, registration_id, process_id, heartbeat_ttl, offline_time, down_capabilities, self_draining, disabled, draining) VALUES ('released', 'planner', 'planner', '', '', '', 9, true, '["key"]', 'OPERATOR', NULL, NULL, NULL, NULL, '[]', false, false, false);
INSERT INTO public.agent (namespace, name, "group", description, version, endpoint, capacity, accepts_tasks, credentials, source, registration_id, process_id, heartbeat_ttl, offline_time, down_capabilities, self_draining, disabled, draining) VALUES ('released', 'worker', 'worker', '', '', '', 99, true, '[]', 'OPERATOR', NULL, NULL, NULL, NULL, '[]', false, false, false);
INSERT INTO public.agent (namespace, name, "group", description, version, endpoint, capacity, accepts_tasks, credentials, source, registration_id, process_id, heartbeat_ttl, offline_time, down_capabilities, self_draining, disabled, draining) VALUES ('released', 'narrow', 'narrow', '', '', '', 1, true, '[]', 'OPERATOR', NULL, NULL, NULL, NULL, '[]', false, false, false);
INSERT INTO public.agent (namespace, name, "group", description, version, endpoint, capacity, accepts_tasks, credentials, source, registration_id, process_id, heartbeat_ttl, offline_time, down_capabilities, self_draining, disabled, draining) VALUES ('released', 'idle-1', 'idle', '', '', '', 1, false, '[]', 'OPERATOR', NULL, NULL, NULL, NULL, '[]', false, true, false);
INSERT INTO public.agent (namespace, name, "group", description, version, endpoint, capacity, accepts_tasks, credentials, source, registration_id, process_id, heartbeat_ttl, offline_time, down_capabilities, self_draining, disabled, draining) VALUES ('released', 'coded-1', 'coded', '', '', '', 1, false, '[]', 'CODE', NULL, NULL, 600000, '2026-12-25 09:57:29.19+00', '[]', false, false, false);
INSERT INTO public.agent (namespace, name, "group", description, version, endpoint, capacity, accepts_tasks, credentials, source, registration_id, process_id, heartbeat_ttl, offline_time, down_capabilities, self_draining, disabled, draining) VALUES ('released', 'coded-2', 'coded', '', '', '', 1, false, '[]', 'CODE', '000000000011-47586e61', 'one', 3600000, NULL, '["tool:bad"]', true, false, false);
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/solo', 'action:solo');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/planner', 'skill:plan');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/worker', 'job:*');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/worker', 'report:*');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/narrow', 'tool:narrow');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/idle-1', 'tool:idle');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/coded-1', 'tool:coded');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/coded-2', 'tool:*d');
INSERT INTO public.agent_choice (namespace, principal, "group") VALUES ('released', 'user:a', 'worker');
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '00000000003f-d7d310ef', 'SUCCEEDED', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:approved"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:worker', '01a2aca25c9eb5d1f20dc633', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:approved\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 09:57:31.752+00', '2026-12-26 09:57:31.752+00', '2026-12-25 09:57:31.784+00', 'token:admin', '2026-12-25 09:57:31.784+00', '', '{"schedule":{"schedule_id":"000000000040-812739f8","cron":"0 0 1 1 *","time_zone":"UTC","start_time":"2125-01-01T00:00:00Z","input":{},"allow_overlap":false,"required_capabilities":["job:approved"],"workload_id":"","agent":"worker","principal":"agent:worker","description":"","paused":false,"creator":"agent:worker","create_time":"2026-12-25T09:57:31.784Z","next_times":["2125-01-01T00:00:00Z","2126-01-01T00:00:00Z","2127-01-01T00:00:00Z","2128-01-01T00:00:00Z","2129-01-01T00:00:00Z"],"blocked_reason":""},"warnings":[]}', NULL, NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000041-23d7fbb2', 'SUCCEEDED', 'create_subscription', '{"connection":"shop","event_type":"order.paid","required_capabilities":["job:order"]}', 'agent:worker', '01a2aca25c9eb5d1f20dc633', '["Creates a subscription.", "It dispatches a task for each \"order.paid\" event from the connection \"shop\", with no filter.", "Each task needs [\"job:order\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input has the event''s whole payload."]', '[]', '2026-12-25 09:57:31.815+00', '2026-12-26 09:57:31.815+00', '2026-12-25 09:57:31.834+00', 'token:admin', '2026-12-25 09:57:31.834+00', '', '{"subscription":{"subscription_id":"000000000042-1ca040c6","connection":"shop","event_type":"order.paid","filter":{},"input_mapping":{},"required_capabilities":["job:order"],"workload_id":"","agent":"worker","principal":"agent:worker","description":"","paused":false,"creator":"agent:worker","create_time":"2026-12-25T09:57:31.834Z","blocked_reason":""},"warnings":[]}', NULL, NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000044-3d6b3b8e', 'DENIED', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:denied"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:worker', '01a2aca25c9eb5d1f20dc633', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:denied\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 09:57:31.899+00', '2026-12-26 09:57:31.899+00', '2026-12-25 09:57:31.909+00', 'token:admin', '2026-12-25 09:57:31.909+00', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', NULL, NULL, NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000046-5a92b90b', 'FAILED', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:failed"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:planner', '01a2aca25eab51b13d5463dc', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:failed\"], goes to the group \"planner\", and runs as \"agent:planner\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished.", "Warning: no agent can take its task now: 0 of 1 agent can take job:failed (pinned to planner): 1 does not declare it."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 09:57:31.988+00', '2026-12-26 09:57:31.988+00', '2026-12-25 09:57:32.012+00', 'token:admin', '2026-12-25 09:57:32.012+00', '', NULL, 'token 01a2aca25eab51b13d5463dc was revoked; ask an admin for another', NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000043-42212a9a', 'RUNNING', 'test_subscription', '{"connection":"shop","event_type":"order.paid"}', 'agent:worker', '01a2aca25c9eb5d1f20dc633', '["Waits up to 300 s for one \"order.paid\" event from the connection \"shop\", with no filter.", "Shows that event''s whole payload to \"agent:worker\".", "It dispatches no task and creates no subscription."]', '[]', '2026-12-25 09:57:31.855+00', '2126-12-26 09:57:31.855+00', '2126-12-25 10:02:31.88+00', 'token:admin', '2026-12-25 09:57:31.88+00', '', NULL, NULL, '{"filter": {}, "eventType": "order.paid", "connectionId": "37d62cbc-eedb-4dd7-aa24-9d50f8c1f4e9", "inputMapping": {}}');
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000047-687486e5', 'PENDING', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:pending"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:worker', '01a2aca25c9eb5d1f20dc633', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:pending\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 09:57:32.031+00', '2126-12-26 09:57:32.031+00', '2126-12-26 09:57:32.031+00', NULL, NULL, '', NULL, NULL, NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000045-3adebc2d', 'PENDING', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:expired"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:worker', '01a2aca25c9eb5d1f20dc633', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:expired\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 09:57:31.938+00', '2026-12-25 09:57:31.938+00', '2026-12-25 09:57:31.938+00', NULL, NULL, '', NULL, NULL, NULL);
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 1, '7c37ce66-4703-4f86-8ebd-48c3136e9a82', '', '2026-12-25 09:57:29.01+00', '[{"table":"rule","kind":"insert","rows":[{"name":"allow-all","effect":"ALLOW","principals":["*"],"capabilities":["*"],"groups":["*"]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 2, '417210c7-1d23-4ea3-bb30-3d11c6d85b2e', '7c37ce66-4703-4f86-8ebd-48c3136e9a82', '2026-12-25 09:57:29.108+00', '[{"table":"setting","kind":"insert","rows":[{"name":"default_agent","value":"solo"}]},{"table":"rule","kind":"insert","rows":[{"name":"no-secrets","effect":"DENY","principals":["*"],"capabilities":["job:secret*"],"groups":["*"]}]},{"table":"executor","kind":"insert","rows":[{"name":"cloud","remote":true,"credentials":["key"],"settingsUrl":"https://settings.test"}]},{"table":"groupSwitch","kind":"insert","rows":[{"name":"idle","disabled":false,"draining":true}]},{"table":"agent","kind":"insert","rows":[{"name":"solo","group":"solo","description":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","version":"1.2","endpoint":"https://solo.test","capabilities":["action:solo"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"planner","group":"planner","description":"","version":"","endpoint":"","capabilities":["skill:plan"],"capacity":9,"acceptsTasks":true,"credentials":["key"],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"worker","group":"worker","description":"","version":"","endpoint":"","capabilities":["job:*","report:*"],"capacity":99,"acceptsTasks":true,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"narrow","group":"narrow","description":"","version":"","endpoint":"","capabilities":["tool:narrow"],"capacity":1,"acceptsTasks":true,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"doomed","group":"doomed","description":"","version":"","endpoint":"","capabilities":["tool:doomed"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"idle-1","group":"idle","description":"","version":"","endpoint":"","capabilities":["tool:idle"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":true,"draining":false}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 3, '456a3611-818d-4ed8-81a5-86b8ce3b8b45', '417210c7-1d23-4ea3-bb30-3d11c6d85b2e', '2026-12-25 09:57:29.181+00', '[{"table":"agent","kind":"insert","rows":[{"name":"coded-1","group":"coded","description":"","version":"","endpoint":"","capabilities":["tool:coded"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"CODE","registrationId":"00000000000e-456a3611","processId":null,"heartbeatTtl":600000,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 4, '3349a3a8-7596-40bd-bf18-00931fdb0a67', '456a3611-818d-4ed8-81a5-86b8ce3b8b45', '2026-12-25 09:57:29.19+00', '[{"table":"agent","kind":"update","rows":[{"name":"coded-1","registrationId":null,"offlineTime":1798192649190}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 5, '47586e61-b1c0-4ab2-a491-33bdf3517c99', '3349a3a8-7596-40bd-bf18-00931fdb0a67', '2026-12-25 09:57:29.2+00', '[{"table":"agent","kind":"insert","rows":[{"name":"coded-2","group":"coded","description":"","version":"","endpoint":"","capabilities":["tool:*d"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"CODE","registrationId":"000000000011-47586e61","processId":"one","heartbeatTtl":3600000,"offlineTime":null,"downCapabilities":["tool:bad"],"selfDraining":true,"disabled":false,"draining":false}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 6, 'b992fbce-082a-4788-a369-3cb1a21e4842', '47586e61-b1c0-4ab2-a491-33bdf3517c99', '2026-12-25 09:57:29.21+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000013-b992fbce","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":19,"route":{"requirements":["job:expired"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"matched":["job:*"],"reason":"worker declares job:* (for job:expired) and was chosen because no other agent can take it now","endpoint":"","ttl":1000,"createTime":1798192649210,"expireTime":1798192650210,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"65f5b7ce1","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 7, 'b3ef29f8-15c8-432b-acee-d461c9c05c34', 'b992fbce-082a-4788-a369-3cb1a21e4842', '2026-12-25 09:57:29.222+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000014-b3ef29f8","state":"ACTIVE","agent":"worker","group":"worker","slot":1,"fencingToken":20,"route":{"requirements":["job:released"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"matched":["job:*"],"reason":"worker declares job:* (for job:released) and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798192649222,"expireTime":1798192709222,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"65f5b7ce2","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 8, 'ef36d308-77da-454d-b2f1-873dc2e73840', 'b3ef29f8-15c8-432b-acee-d461c9c05c34', '2026-12-25 09:57:29.229+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000014-b3ef29f8","state":"RELEASED","endTime":1798192649229}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 9, '39b2da46-c95a-4c7b-852c-41a18649947e', 'ef36d308-77da-454d-b2f1-873dc2e73840', '2026-12-25 09:57:29.237+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000015-39b2da46","state":"ACTIVE","agent":"doomed","group":"doomed","slot":0,"fencingToken":21,"route":{"requirements":["tool:doomed"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"matched":["tool:doomed"],"reason":"doomed declares tool:doomed and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798192649237,"expireTime":1798192709237,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"65f5b7ce3","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 10, '36377619-f36f-44be-aae7-c70b1d9a89fa', '39b2da46-c95a-4c7b-852c-41a18649947e', '2026-12-25 09:57:29.247+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000015-39b2da46","state":"REVOKED","endTime":1798192649247,"endReason":"agent doomed was deleted"}]},{"table":"agent","kind":"delete","rows":[{"name":"doomed"}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 11, '5890c84b-5680-4870-a610-95050f378b81', '36377619-f36f-44be-aae7-c70b1d9a89fa', '2026-12-25 09:57:29.256+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000017-5890c84b","state":"ACTIVE","agent":"solo","group":"solo","slot":0,"fencingToken":23,"route":{"requirements":["action:solo"],"principal":"app:one","restricted":true},"terms":{"owner":"app:one","quota":{"tokenId":"01a2aca253559433ebf402d9","maxLeases":9}},"matched":["action:solo"],"reason":"solo declares action:solo and was chosen because no other agent can take it now","endpoint":"https://solo.test","ttl":3600000,"createTime":1798192649256,"expireTime":1798196249256,"endTime":null,"endReason":null,"graced":false,"requestKey":"ohxFzA-3phG9kgl9Yr25ls","callId":"65f5b7ce4","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 12, '5ac3ca58-d750-44b8-bb2b-ec31453389c2', '5890c84b-5680-4870-a610-95050f378b81', '2026-12-25 09:57:29.263+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000018-5ac3ca58","state":"ACTIVE","agent":"planner","group":"planner","slot":0,"fencingToken":24,"route":{"requirements":["skill:plan"],"principal":"user:a","pin":"planner","preferred":["planner"],"excluded":["solo"],"executor":"cloud"},"terms":{"owner":"token:admin","priority":3,"scope":["job:*"],"labels":{"note":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"},"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"},"matched":["skill:plan"],"reason":"planner declares skill:plan and was chosen because the work is pinned to planner, and planner is the first preference that can take it","endpoint":"","ttl":3600000,"createTime":1798192649263,"expireTime":1798196249263,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"65f5b7ce5","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 13, '4c16e166-e79f-42aa-9547-92ad0a994377', '5ac3ca58-d750-44b8-bb2b-ec31453389c2', '2026-12-25 09:57:29.271+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000019-4c16e166","state":"ACTIVE","agent":"worker","group":"worker","slot":1,"fencingToken":25,"route":{"requirements":["job:delegated"],"principal":"user:a","executor":"cloud","chain":[{"leaseId":"000000000018-5ac3ca58","group":"planner","scope":["job:*"]}]},"terms":{"owner":"token:admin","priority":3,"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"},"matched":["job:*"],"reason":"worker declares job:* (for job:delegated) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798192649271,"expireTime":1798196249271,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"65f5b7ce6","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 14, '639ee9c0-0441-4493-85be-d4fe8b01b94c', '4c16e166-e79f-42aa-9547-92ad0a994377', '2026-12-25 09:57:29.281+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000001a-639ee9c0","state":"ACTIVE","agent":"worker","group":"worker","slot":2,"fencingToken":26,"route":{"requirements":["job:unclaimed"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"matched":["job:*"],"reason":"worker declares job:* (for job:unclaimed) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798192649281,"expireTime":1798196249281,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"65f5b7ce7","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 15, '8298b529-9fe8-4459-90fc-7988619ccb14', '639ee9c0-0441-4493-85be-d4fe8b01b94c', '2026-12-25 09:57:29.33+00', '[{"table":"waiter","kind":"insert","rows":[{"id":"k5Zg2BZ5dnvYoAyO7vUgRA","route":{"requirements":["action:solo"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"ttl":60000,"calls":[{"id":"65f5b7cec","replica":"8f481ddc-6ac7-4c0c-9505-bd221a5d06f3"}],"arrival":30,"createTime":1798192649330,"expireTime":1798196249330}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 16, '30b226d3-21a3-4fc4-8d6b-80cef5d521ca', '8298b529-9fe8-4459-90fc-7988619ccb14', '2026-12-25 09:57:30.215+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000013-b992fbce","state":"EXPIRED","endTime":1798192650215,"endReason":"it was not renewed in time"}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 17, '1ea8de9a-c863-482d-86d1-a7f0b7af38d1', '30b226d3-21a3-4fc4-8d6b-80cef5d521ca', '2026-12-25 09:57:30.237+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000020-1ea8de9a","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":32,"route":{"requirements":["job:a"],"principal":"token:admin","pin":"worker","forTask":true},"terms":{"owner":"token:admin","workflow":"locked","taskId":"00000000001f-1ea8de9a","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because the work is pinned to worker","endpoint":"","ttl":60000,"createTime":1798192650237,"expireTime":1798192710237,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000001f-1ea8de9a","arrival":31,"rootId":"00000000001f-1ea8de9a","requestKey":"_dyb8h6VmbkkHz9yOhTWKo","route":{"requirements":["job:a"],"principal":"token:admin","pin":"worker","forTask":true},"terms":{"owner":"token:admin","workflow":"locked","taskId":"00000000001f-1ea8de9a"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because the work is pinned to worker","createTime":1798192650237,"endTime":null,"error":null,"leaseId":"000000000020-1ea8de9a","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000020-1ea8de9a","agent":"worker","startTime":1798192650237}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 18, 'd906889e-4056-443e-9f9e-466622f33465', '1ea8de9a-c863-482d-86d1-a7f0b7af38d1', '2026-12-25 09:57:30.252+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000020-1ea8de9a","state":"RELEASED","endTime":1798192650252,"endReason":"its task succeeded"}]},{"table":"task","kind":"update","rows":[{"id":"00000000001f-1ea8de9a","state":"SUCCEEDED","endTime":1798192650252,"attempts":[{"leaseId":"000000000020-1ea8de9a","agent":"worker","startTime":1798192650237,"endTime":1798192650252}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 24, '9c8f979b-e939-4d4d-aa0a-d04fb12d685f', '4ddc9a75-e8a3-4845-8530-eef6e447196c', '2026-12-25 09:57:30.305+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000028-9c8f979b","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":40,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","timeout":3600000,"taskId":"000000000027-9c8f979b","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798192650305,"expireTime":1798196250305,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"000000000027-9c8f979b","arrival":39,"rootId":"000000000027-9c8f979b","requestKey":null,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","timeout":3600000,"taskId":"000000000027-9c8f979b"},"ttl":3600000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":2,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","createTime":1798192650305,"endTime":null,"error":null,"leaseId":"000000000028-9c8f979b","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000028-9c8f979b","agent":"worker","startTime":1798192650305}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 25, '70615e2b-ce62-4fd1-9773-000fa473df74', '9c8f979b-e939-4d4d-aa0a-d04fb12d685f', '2026-12-25 09:57:30.314+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000028-9c8f979b","state":"RELEASED","endTime":1798192650314}]},{"table":"task","kind":"update","rows":[{"id":"000000000027-9c8f979b","leaseId":"000000000029-70615e2b","attempts":[{"leaseId":"000000000028-9c8f979b","agent":"worker","startTime":1798192650305,"endTime":1798192650314,"error":"its lease was released with no result"},{"leaseId":"000000000029-70615e2b","agent":"worker","startTime":1798192650314}]}]},{"table":"lease","kind":"insert","rows":[{"id":"000000000029-70615e2b","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":41,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","timeout":3600000,"taskId":"000000000027-9c8f979b","attempt":2},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798192650314,"expireTime":1798196250314,"endTime":null,"endReason":null,"graced":false,"requestKey":"000000000027-9c8f979b","callId":null,"awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 29, '4896f02d-515e-4524-b4f5-3501a9e19db0', 'bbaa0a7b-415e-45ab-9280-3044dec58e23', '2026-12-25 09:57:30.35+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000002f-4896f02d","state":"ACTIVE","agent":"narrow","group":"narrow","slot":0,"fencingToken":47,"route":{"requirements":["tool:narrow"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"00000000002e-4896f02d","attempt":1},"matched":["tool:narrow"],"reason":"narrow declares tool:narrow and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798192650350,"expireTime":1798196250350,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000002e-4896f02d","arrival":46,"rootId":"00000000002e-4896f02d","requestKey":null,"route":{"requirements":["tool:narrow"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"00000000002e-4896f02d"},"ttl":3600000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"narrow declares tool:narrow and was chosen because no other agent can take it now","createTime":1798192650350,"endTime":null,"error":null,"leaseId":"00000000002f-4896f02d","agent":"narrow","group":"narrow","matched":["tool:narrow"],"attempts":[{"leaseId":"00000000002f-4896f02d","agent":"narrow","startTime":1798192650350}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 19, '7498b66e-fb49-4bbc-ad95-1e2619f16835', 'd906889e-4056-443e-9f9e-466622f33465', '2026-12-25 09:57:30.261+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000022-7498b66e","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":34,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000021-7498b66e","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798192650261,"expireTime":1798192710261,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"000000000021-7498b66e","arrival":33,"rootId":"000000000021-7498b66e","requestKey":null,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000021-7498b66e"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","createTime":1798192650261,"endTime":null,"error":null,"leaseId":"000000000022-7498b66e","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000022-7498b66e","agent":"worker","startTime":1798192650261}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 20, 'adb0d450-4da7-438a-9d66-8116c8683452', '7498b66e-fb49-4bbc-ad95-1e2619f16835', '2026-12-25 09:57:30.27+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000022-7498b66e","state":"RELEASED","endTime":1798192650270,"endReason":"its task failed"}]},{"table":"task","kind":"update","rows":[{"id":"000000000021-7498b66e","state":"FAILED","endTime":1798192650270,"error":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","attempts":[{"leaseId":"000000000022-7498b66e","agent":"worker","startTime":1798192650261,"endTime":1798192650270,"error":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 21, 'dbf154d1-f41a-4080-b8c9-c9acb8fc9640', 'adb0d450-4da7-438a-9d66-8116c8683452', '2026-12-25 09:57:30.279+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000024-dbf154d1","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":36,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000023-dbf154d1","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798192650279,"expireTime":1798192710279,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"000000000023-dbf154d1","arrival":35,"rootId":"000000000023-dbf154d1","requestKey":null,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000023-dbf154d1"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","createTime":1798192650279,"endTime":null,"error":null,"leaseId":"000000000024-dbf154d1","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000024-dbf154d1","agent":"worker","startTime":1798192650279}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 22, '73b47348-b336-4d8c-9264-c640c58d5acb', 'dbf154d1-f41a-4080-b8c9-c9acb8fc9640', '2026-12-25 09:57:30.287+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000024-dbf154d1","state":"REVOKED","endTime":1798192650287,"endReason":"its task was cancelled by token:admin"}]},{"table":"task","kind":"update","rows":[{"id":"000000000023-dbf154d1","state":"CANCELLED","endTime":1798192650287,"error":"cancelled by token:admin","attempts":[{"leaseId":"000000000024-dbf154d1","agent":"worker","startTime":1798192650279,"endTime":1798192650287,"error":"cancelled by token:admin"}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 23, '4ddc9a75-e8a3-4845-8530-eef6e447196c', '73b47348-b336-4d8c-9264-c640c58d5acb', '2026-12-25 09:57:30.297+00', '[{"table":"task","kind":"insert","rows":[{"id":"000000000025-4ddc9a75","arrival":37,"rootId":"000000000025-4ddc9a75","requestKey":null,"route":{"requirements":["skill:none"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000025-4ddc9a75"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"UNROUTABLE","outcome":"UNROUTABLE","retryable":false,"reason":"0 of 7 agents can take skill:none: 7 do not declare it","createTime":1798192650297,"endTime":1798192650297,"error":"0 of 7 agents can take skill:none: 7 do not declare it","leaseId":null,"agent":null,"group":null,"matched":[],"attempts":[]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 26, '57fb8c60-d6ea-48d1-91b6-8568936ef9e1', '70615e2b-ce62-4fd1-9773-000fa473df74', '2026-12-25 09:57:30.323+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000002b-57fb8c60","state":"ACTIVE","agent":"planner","group":"planner","slot":1,"fencingToken":43,"route":{"requirements":["skill:plan"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"00000000002a-57fb8c60","attempt":1},"matched":["skill:plan"],"reason":"planner declares skill:plan and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798192650323,"expireTime":1798192710323,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000002a-57fb8c60","arrival":42,"rootId":"00000000002a-57fb8c60","requestKey":null,"route":{"requirements":["skill:plan"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"00000000002a-57fb8c60"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"planner declares skill:plan and was chosen because no other agent can take it now","createTime":1798192650323,"endTime":null,"error":null,"leaseId":"00000000002b-57fb8c60","agent":"planner","group":"planner","matched":["skill:plan"],"attempts":[{"leaseId":"00000000002b-57fb8c60","agent":"planner","startTime":1798192650323}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 30, '749e7767-05f8-4d2c-815e-61b144e86540', '4896f02d-515e-4524-b4f5-3501a9e19db0', '2026-12-25 09:57:30.359+00', '[{"table":"waiter","kind":"insert","rows":[{"id":"000000000030-749e7767","arrival":48,"route":{"requirements":["tool:narrow"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000030-749e7767"},"ttl":3600000,"createTime":1798192650359,"expireTime":1798196250359,"calls":[]}]},{"table":"task","kind":"insert","rows":[{"id":"000000000030-749e7767","arrival":48,"rootId":"000000000030-749e7767","requestKey":null,"route":{"requirements":["tool:narrow"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000030-749e7767"},"ttl":3600000,"maxWait":3600000,"waitForAgent":true,"maxAttempts":1,"state":"QUEUED","outcome":"BUSY","retryable":true,"reason":"0 of 7 agents can take tool:narrow: 6 do not declare it, 1 is at capacity","createTime":1798192650359,"endTime":null,"error":null,"leaseId":null,"agent":null,"group":null,"matched":[],"attempts":[]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 27, '4b5f3371-81e9-48be-939e-eb344ec3154a', '57fb8c60-d6ea-48d1-91b6-8568936ef9e1', '2026-12-25 09:57:30.332+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000002d-4b5f3371","state":"ACTIVE","agent":"worker","group":"worker","slot":3,"fencingToken":45,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true,"chain":[{"leaseId":"00000000002b-57fb8c60","taskId":"00000000002a-57fb8c60","group":"planner","detached":true}]},"terms":{"owner":"token:admin","taskId":"00000000002c-4b5f3371","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798192650332,"expireTime":1798196250332,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000002c-4b5f3371","arrival":44,"rootId":"00000000002a-57fb8c60","requestKey":null,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true,"chain":[{"leaseId":"00000000002b-57fb8c60","taskId":"00000000002a-57fb8c60","group":"planner","detached":true}]},"terms":{"owner":"token:admin","taskId":"00000000002c-4b5f3371"},"ttl":3600000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","createTime":1798192650332,"endTime":null,"error":null,"leaseId":"00000000002d-4b5f3371","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"00000000002d-4b5f3371","agent":"worker","startTime":1798192650332}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 28, 'bbaa0a7b-415e-45ab-9280-3044dec58e23', '4b5f3371-81e9-48be-939e-eb344ec3154a', '2026-12-25 09:57:30.342+00', '[{"table":"lease","kind":"update","rows":[{"id":"00000000002b-57fb8c60","state":"RELEASED","endTime":1798192650342,"endReason":"its task succeeded"}]},{"table":"task","kind":"update","rows":[{"id":"00000000002a-57fb8c60","state":"SUCCEEDED","endTime":1798192650342,"attempts":[{"leaseId":"00000000002b-57fb8c60","agent":"planner","startTime":1798192650323,"endTime":1798192650342}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 31, '1d948e54-6677-4f54-a694-157b9550ae95', '749e7767-05f8-4d2c-815e-61b144e86540', '2026-12-25 09:57:30.679+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000036-1d948e54","state":"ACTIVE","agent":"worker","group":"worker","slot":4,"fencingToken":54,"route":{"requirements":["job:solo"],"principal":"token:admin","pin":"worker","forTask":true},"terms":{"owner":"token:admin","labels":{"trigger":"000000000031-8f0333c5"},"workloadId":"000000000004-417210c7","taskId":"000000000035-1d948e54","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:solo) and was chosen because the work is pinned to worker","endpoint":"","ttl":60000,"createTime":1798192650679,"expireTime":1798192710679,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"000000000035-1d948e54","arrival":53,"rootId":"000000000035-1d948e54","requestKey":null,"route":{"requirements":["job:solo"],"principal":"token:admin","pin":"worker","forTask":true},"terms":{"owner":"token:admin","labels":{"trigger":"000000000031-8f0333c5"},"workloadId":"000000000004-417210c7","taskId":"000000000035-1d948e54"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:solo) and was chosen because the work is pinned to worker","createTime":1798192650679,"endTime":null,"error":null,"leaseId":"000000000036-1d948e54","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000036-1d948e54","agent":"worker","startTime":1798192650679}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 32, '5487b837-a836-4e9b-87e5-9d48875767e5', '1d948e54-6677-4f54-a694-157b9550ae95', '2026-12-25 09:57:30.84+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000003c-5487b837","state":"ACTIVE","agent":"worker","group":"worker","slot":5,"fencingToken":60,"route":{"requirements":["job:yearly"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","labels":{"trigger":"00000000003a-1ee8c53d"},"taskId":"00000000003b-5487b837","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:yearly) and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798192650840,"expireTime":1798192710840,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000003b-5487b837","arrival":59,"rootId":"00000000003b-5487b837","requestKey":null,"route":{"requirements":["job:yearly"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","labels":{"trigger":"00000000003a-1ee8c53d"},"taskId":"00000000003b-5487b837"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:yearly) and was chosen because no other agent can take it now","createTime":1798192650840,"endTime":null,"error":null,"leaseId":"00000000003c-5487b837","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"00000000003c-5487b837","agent":"worker","startTime":1798192650840}]}]}]');
INSERT INTO public.connection (namespace, name, id, provider, secret, allowed_principals, requester, request_reason, create_time) VALUES ('released', 'shop', '37d62cbc-eedb-4dd7-aa24-9d50f8c1f4e9', 'STANDARD_WEBHOOKS', 'v1.b75cef93e44c.OPKSpVabj8v6Y2chFHAuKZRYIMbVdou-SUv1k6Bl3A4AbDFfvHSrCPDCHFGZk3h0q48VTO8r7ECt6aHJoe-wjRpygWB45w', '["*"]', NULL, '', '2026-12-25 09:57:30.415+00');
INSERT INTO public.connection (namespace, name, id, provider, secret, allowed_principals, requester, request_reason, create_time) VALUES ('released', 'hub', '0ff997c7-34b2-4e7e-b44b-4a9c087626e6', 'GITHUB', 'v1.b75cef93e44c.GQ8Wd7QUi3ei3x_OTKfDmPJ4FN-6Pmau_x1SHS3658nlEj2hL5KxHCm1jV2GqmSi9Si8xvBky3WnSwDXQKXsUgOgFOC09A', '["*"]', NULL, '', '2026-12-25 09:57:30.424+00');
INSERT INTO public.connection (namespace, name, id, provider, secret, allowed_principals, requester, request_reason, create_time) VALUES ('released', 'wanted', '61594539-7a75-4a0a-bd4b-d8c6df7bbae2', 'GITHUB', NULL, '[]', 'agent:worker', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', '2026-12-25 09:57:31.717+00');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000001-7c37ce66', 'CHANGE', '2026-12-25 09:57:29.01+00', '2026-12-25 09:57:29.01+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "allow-all", "table": "rule", "action": "CREATED", "before": null, "details": ["effect: \"ALLOW\"", "principals: +*", "capabilities: +*", "groups: +*"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000005-417210c7', 'CHANGE', '2026-12-25 09:57:29.108+00', '2026-12-25 09:57:29.108+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "solo", "group": "solo", "table": "agent", "action": "CREATED", "before": null, "details": ["description: \"it''s \\\"quoted\\\", \\\\ back-slashed; 字 😀\\non two lines\"", "version: \"1.2\"", "endpoint: \"https://solo.test\"", "capabilities: +action:solo", "capacity: 1", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000006-417210c7', 'CHANGE', '2026-12-25 09:57:29.108+00', '2026-12-25 09:57:29.108+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "planner", "group": "planner", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +skill:plan", "capacity: 9", "accepts_tasks: true", "credentials: +key", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000007-417210c7', 'CHANGE', '2026-12-25 09:57:29.108+00', '2026-12-25 09:57:29.108+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "worker", "group": "worker", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +job:* +report:*", "capacity: 99", "accepts_tasks: true", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000008-417210c7', 'CHANGE', '2026-12-25 09:57:29.108+00', '2026-12-25 09:57:29.108+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "narrow", "group": "narrow", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:narrow", "capacity: 1", "accepts_tasks: true", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000009-417210c7', 'CHANGE', '2026-12-25 09:57:29.108+00', '2026-12-25 09:57:29.108+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "doomed", "group": "doomed", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:doomed", "capacity: 1", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000a-417210c7', 'CHANGE', '2026-12-25 09:57:29.108+00', '2026-12-25 09:57:29.108+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "idle-1", "group": "idle", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:idle", "capacity: 1", "source: \"OPERATOR\"", "disabled: true", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000b-417210c7', 'CHANGE', '2026-12-25 09:57:29.108+00', '2026-12-25 09:57:29.108+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "idle", "group": "idle", "table": "groupSwitch", "action": "UPDATED", "before": null, "details": ["draining: false -> true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000c-417210c7', 'CHANGE', '2026-12-25 09:57:29.108+00', '2026-12-25 09:57:29.108+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "no-secrets", "table": "rule", "action": "CREATED", "before": null, "details": ["effect: \"DENY\"", "principals: +*", "capabilities: +job:secret*", "groups: +*"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000d-417210c7', 'CHANGE', '2026-12-25 09:57:29.108+00', '2026-12-25 09:57:29.108+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "cloud", "table": "executor", "action": "CREATED", "before": null, "details": ["remote: true", "credentials: +key", "settings_url: \"https://settings.test\""]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000f-456a3611', 'CHANGE', '2026-12-25 09:57:29.181+00', '2026-12-25 09:57:29.181+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "coded-1", "group": "coded", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:coded", "capacity: 1", "source: \"CODE\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000010-3349a3a8', 'CHANGE', '2026-12-25 09:57:29.19+00', '2026-12-25 09:57:29.19+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "coded-1", "group": "coded", "table": "agent", "action": "UPDATED", "before": {"name": "coded-1", "group": "coded", "source": "CODE", "version": "", "capacity": 1, "disabled": false, "draining": false, "endpoint": "", "processId": null, "credentials": [], "description": "", "offlineTime": null, "acceptsTasks": false, "capabilities": ["tool:coded"], "heartbeatTtl": 600000, "selfDraining": false, "registrationId": "00000000000e-456a3611", "downCapabilities": []}, "details": ["online: true -> false"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000012-47586e61', 'CHANGE', '2026-12-25 09:57:29.2+00', '2026-12-25 09:57:29.2+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "coded-2", "group": "coded", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:*d", "capacity: 1", "source: \"CODE\"", "self_draining: true", "down_capabilities: +tool:bad", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000016-36377619', 'CHANGE', '2026-12-25 09:57:29.247+00', '2026-12-25 09:57:29.247+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "doomed", "group": "doomed", "table": "agent", "action": "DELETED", "before": {"name": "doomed", "group": "doomed", "source": "OPERATOR", "version": "", "capacity": 1, "disabled": false, "draining": false, "endpoint": "", "processId": null, "credentials": [], "description": "", "offlineTime": null, "acceptsTasks": false, "capabilities": ["tool:doomed"], "heartbeatTtl": null, "selfDraining": false, "registrationId": null, "downCapabilities": []}, "details": []}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000001b-d978c2ee', 'REFUSAL', '2026-12-25 09:57:29.288+00', '2026-12-25 09:57:29.296+00', 2, 'token:admin', 'BUSY', true, '{"principal": "token:admin", "requirements": ["action:solo"]}', '0 of 7 agents can take action:solo: 6 do not declare it, 1 is at capacity', NULL, '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01', NULL);
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000001c-c70da1a2', 'REFUSAL', '2026-12-25 09:57:29.311+00', '2026-12-25 09:57:29.311+00', 1, 'token:admin', 'UNROUTABLE', false, '{"principal": "token:admin", "requirements": ["job:secret"]}', '0 of 7 agents can take job:secret: 6 do not declare it, 1 is not authorized for token:admin', NULL, '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01', NULL);
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000001d-8b36b52e', 'REFUSAL', '2026-12-25 09:57:29.316+00', '2026-12-25 09:57:29.316+00', 1, 'token:admin', 'UNROUTABLE', false, '{"principal": "token:admin", "requirements": ["skill:none"]}', '0 of 7 agents can take skill:none: 7 do not declare it', NULL, '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01', NULL);
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000026-4ddc9a75', 'REFUSAL', '2026-12-25 09:57:30.297+00', '2026-12-25 09:57:30.297+00', 1, 'token:admin', 'UNROUTABLE', false, '{"forTask": true, "principal": "token:admin", "requirements": ["skill:none"]}', '0 of 7 agents can take skill:none: 7 do not declare it', '000000000025-4ddc9a75', NULL, NULL);
INSERT INTO public.delivery (namespace, id, trigger_id, creator, outcome, task_id, error, schedule_time, event_id, event_type, create_time) VALUES ('released', '000000000037-1d948e54', '000000000031-8f0333c5', 'token:admin', 'DISPATCHED', '000000000035-1d948e54', NULL, NULL, 'b6ed6435-77cf-4d9f-8f89-2d49ab296b40', 'github.issues.opened', '2026-12-25 09:57:30.679+00');
INSERT INTO public.delivery (namespace, id, trigger_id, creator, outcome, task_id, error, schedule_time, event_id, event_type, create_time) VALUES ('released', '000000000038-1d948e54', '000000000032-4bb05bca', 'token:01a2aca259559fc7cce6eed9', 'FAILED', NULL, 'token 01a2aca259559fc7cce6eed9 was revoked; ask an admin for another', NULL, 'b6ed6435-77cf-4d9f-8f89-2d49ab296b40', 'github.issues.opened', '2026-12-25 09:57:30.679+00');
INSERT INTO public.delivery (namespace, id, trigger_id, creator, outcome, task_id, error, schedule_time, event_id, event_type, create_time) VALUES ('released', '00000000003d-5487b837', '00000000003a-1ee8c53d', 'token:admin', 'DISPATCHED', '00000000003b-5487b837', NULL, '2026-12-25 09:57:30+00', NULL, NULL, '2026-12-25 09:57:30.84+00');
INSERT INTO public.delivery (namespace, id, trigger_id, creator, outcome, task_id, error, schedule_time, event_id, event_type, create_time) VALUES ('released', '00000000003e-7e1dad8f', '00000000003a-1ee8c53d', 'token:admin', 'SKIPPED', NULL, 'its last task 00000000003b-5487b837 was unfinished; set allow_overlap to fire all the same', '2026-12-25 09:57:30+00', NULL, NULL, '2026-12-25 09:57:31.368+00');
INSERT INTO public.event_type (namespace, name, description, sample) VALUES ('released', 'order.paid', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', '{"id":1}');
INSERT INTO public.executor (namespace, name, remote, credentials, settings_url) VALUES ('released', 'cloud', true, '["key"]', 'https://settings.test');
INSERT INTO public.group_switch (namespace, name, disabled, draining) VALUES ('released', 'idle', false, true);
INSERT INTO public.heartbeat (namespace, agent, expire_time, graced) VALUES ('released', 'coded-2', '2126-12-25 10:57:29.2+00', false);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000014-b3ef29f8', 'RELEASED', 'worker', 'worker', 1, 20, '{"principal": "token:admin", "requirements": ["job:released"]}', '{"owner": "token:admin"}', '["job:*"]', 'worker declares job:* (for job:released) and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:57:29.222+00', '2026-12-25 09:58:29.222+00', '2026-12-25 09:57:29.229+00', NULL, false, NULL, '65f5b7ce2', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000015-39b2da46', 'REVOKED', 'doomed', 'doomed', 0, 21, '{"principal": "token:admin", "requirements": ["tool:doomed"]}', '{"owner": "token:admin"}', '["tool:doomed"]', 'doomed declares tool:doomed and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:57:29.237+00', '2026-12-25 09:58:29.237+00', '2026-12-25 09:57:29.247+00', 'agent doomed was deleted', false, NULL, '65f5b7ce3', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000013-b992fbce', 'EXPIRED', 'worker', 'worker', 0, 19, '{"principal": "token:admin", "requirements": ["job:expired"]}', '{"owner": "token:admin"}', '["job:*"]', 'worker declares job:* (for job:expired) and was chosen because no other agent can take it now', '', 1000, '2026-12-25 09:57:29.21+00', '2026-12-25 09:57:30.21+00', '2026-12-25 09:57:30.215+00', 'it was not renewed in time', false, NULL, '65f5b7ce1', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000020-1ea8de9a', 'RELEASED', 'worker', 'worker', 0, 32, '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "00000000001f-1ea8de9a", "attempt": 1, "workflow": "locked"}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because the work is pinned to worker', '', 60000, '2026-12-25 09:57:30.237+00', '2026-12-25 09:58:30.237+00', '2026-12-25 09:57:30.252+00', 'its task succeeded', false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000022-7498b66e', 'RELEASED', 'worker', 'worker', 0, 34, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000021-7498b66e", "attempt": 1}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:57:30.261+00', '2026-12-25 09:58:30.261+00', '2026-12-25 09:57:30.27+00', 'its task failed', false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000024-dbf154d1', 'REVOKED', 'worker', 'worker', 0, 36, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000023-dbf154d1", "attempt": 1}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:57:30.279+00', '2026-12-25 09:58:30.279+00', '2026-12-25 09:57:30.287+00', 'its task was cancelled by token:admin', false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000028-9c8f979b', 'RELEASED', 'worker', 'worker', 0, 40, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000027-9c8f979b", "attempt": 1, "timeout": 3600000}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:57:30.305+00', '2026-12-25 10:57:30.305+00', '2026-12-25 09:57:30.314+00', NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000002b-57fb8c60', 'RELEASED', 'planner', 'planner', 1, 43, '{"forTask": true, "principal": "token:admin", "requirements": ["skill:plan"]}', '{"owner": "token:admin", "taskId": "00000000002a-57fb8c60", "attempt": 1}', '["skill:plan"]', 'planner declares skill:plan and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:57:30.323+00', '2026-12-25 09:58:30.323+00', '2026-12-25 09:57:30.342+00', 'its task succeeded', false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000017-5890c84b', 'ACTIVE', 'solo', 'solo', 0, 23, '{"principal": "app:one", "restricted": true, "requirements": ["action:solo"]}', '{"owner": "app:one", "quota": {"tokenId": "01a2aca253559433ebf402d9", "maxLeases": 9}}', '["action:solo"]', 'solo declares action:solo and was chosen because no other agent can take it now', 'https://solo.test', 3600000, '2026-12-25 09:57:29.256+00', '2126-12-25 10:57:29.256+00', NULL, NULL, false, 'ohxFzA-3phG9kgl9Yr25ls', '65f5b7ce4', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000036-1d948e54', 'ACTIVE', 'worker', 'worker', 4, 54, '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:solo"]}', '{"owner": "token:admin", "labels": {"trigger": "000000000031-8f0333c5"}, "taskId": "000000000035-1d948e54", "attempt": 1, "workloadId": "000000000004-417210c7"}', '["job:*"]', 'worker declares job:* (for job:solo) and was chosen because the work is pinned to worker', '', 60000, '2026-12-25 09:57:30.679+00', '2126-12-25 09:58:30.679+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000018-5ac3ca58', 'ACTIVE', 'planner', 'planner', 0, 24, '{"pin": "planner", "excluded": ["solo"], "executor": "cloud", "preferred": ["planner"], "principal": "user:a", "requirements": ["skill:plan"]}', '{"owner": "token:admin", "scope": ["job:*"], "labels": {"note": "it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}, "priority": 3, "traceparent": "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}', '["skill:plan"]', 'planner declares skill:plan and was chosen because the work is pinned to planner, and planner is the first preference that can take it', '', 3600000, '2026-12-25 09:57:29.263+00', '2126-12-25 10:57:29.263+00', NULL, NULL, false, NULL, '65f5b7ce5', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000019-4c16e166', 'ACTIVE', 'worker', 'worker', 1, 25, '{"chain": [{"group": "planner", "scope": ["job:*"], "leaseId": "000000000018-5ac3ca58"}], "executor": "cloud", "principal": "user:a", "requirements": ["job:delegated"]}', '{"owner": "token:admin", "priority": 3, "traceparent": "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}', '["job:*"]', 'worker declares job:* (for job:delegated) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:57:29.271+00', '2126-12-25 10:57:29.271+00', NULL, NULL, false, NULL, '65f5b7ce6', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000029-70615e2b', 'ACTIVE', 'worker', 'worker', 0, 41, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000027-9c8f979b", "attempt": 2, "timeout": 3600000}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:57:30.314+00', '2126-12-25 10:57:30.314+00', NULL, NULL, false, '000000000027-9c8f979b', NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000002d-4b5f3371', 'ACTIVE', 'worker', 'worker', 3, 45, '{"chain": [{"group": "planner", "taskId": "00000000002a-57fb8c60", "leaseId": "00000000002b-57fb8c60", "detached": true}], "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "00000000002c-4b5f3371", "attempt": 1}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:57:30.332+00', '2126-12-25 10:57:30.332+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000002f-4896f02d', 'ACTIVE', 'narrow', 'narrow', 0, 47, '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', '{"owner": "token:admin", "taskId": "00000000002e-4896f02d", "attempt": 1}', '["tool:narrow"]', 'narrow declares tool:narrow and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:57:30.35+00', '2126-12-25 10:57:30.35+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000003c-5487b837', 'ACTIVE', 'worker', 'worker', 5, 60, '{"forTask": true, "principal": "token:admin", "requirements": ["job:yearly"]}', '{"owner": "token:admin", "labels": {"trigger": "00000000003a-1ee8c53d"}, "taskId": "00000000003b-5487b837", "attempt": 1}', '["job:*"]', 'worker declares job:* (for job:yearly) and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:57:30.84+00', '2126-12-25 09:58:30.84+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000001a-639ee9c0', 'ACTIVE', 'worker', 'worker', 2, 26, '{"principal": "token:admin", "requirements": ["job:unclaimed"]}', '{"owner": "token:admin"}', '["job:*"]', 'worker declares job:* (for job:unclaimed) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:57:29.281+00', '2126-12-25 10:57:29.281+00', NULL, NULL, false, NULL, '65f5b7ce7', '["a replica that died"]');
INSERT INTO public.mikro_orm_migrations (id, name, executed_at) VALUES (1, '0001-initial-94d6d3ad', '2026-12-25 09:57:28.659836+00');
INSERT INTO public.namespace (name, revision, turn_id, sequence, alive_time, due_time, heartbeat_due_time) VALUES ('default', 0, '', 0, '2026-12-25 09:57:28.794+00', NULL, NULL);
INSERT INTO public.namespace (name, revision, turn_id, sequence, alive_time, due_time, heartbeat_due_time) VALUES ('released', 32, '5487b837-a836-4e9b-87e5-9d48875767e5', 71, '2026-12-25 09:57:32.031+00', '2026-12-25 09:58:30.679+00', '2026-12-25 10:07:29.181+00');
INSERT INTO public.replica (id, seen_time) VALUES ('8f481ddc-6ac7-4c0c-9505-bd221a5d06f3', '2026-12-25 09:57:31.87706+00');
INSERT INTO public.rule (namespace, name, effect, principals, capabilities, groups) VALUES ('released', 'allow-all', 'ALLOW', '["*"]', '["*"]', '["*"]');
INSERT INTO public.rule (namespace, name, effect, principals, capabilities, groups) VALUES ('released', 'no-secrets', 'DENY', '["*"]', '["job:secret*"]', '["*"]');
INSERT INTO public.schedule (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, cron, time_zone, start_time, end_time, input, allow_overlap, next_time, last_task_id) VALUES ('released', '000000000039-0c04a0f0', '[]', '000000000004-417210c7', 'worker', 'token:admin', '', false, 'token:admin', NULL, NULL, '2026-12-25 09:57:30.739+00', '0 9 * * MON', 'Etc/GMT-2', '2125-01-01 00:00:00+00', '2126-01-01 00:00:00+00', '{}', true, '2125-01-01 07:00:00+00', NULL);
INSERT INTO public.schedule (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, cron, time_zone, start_time, end_time, input, allow_overlap, next_time, last_task_id) VALUES ('released', '00000000003a-1ee8c53d', '["job:yearly"]', NULL, NULL, 'token:admin', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', true, 'token:admin', NULL, '6xDv25d40KVTSa4R41rUt5', '2026-12-25 09:57:30.763+00', '0 0 1 1 *', 'UTC', NULL, NULL, '{"text":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}', false, NULL, '00000000003b-5487b837');
INSERT INTO public.schedule (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, cron, time_zone, start_time, end_time, input, allow_overlap, next_time, last_task_id) VALUES ('released', '000000000040-812739f8', '["job:approved"]', NULL, 'worker', 'agent:worker', '', false, 'agent:worker', '01a2aca25c9eb5d1f20dc633', NULL, '2026-12-25 09:57:31.784+00', '0 0 1 1 *', 'UTC', '2125-01-01 00:00:00+00', NULL, '{}', false, '2125-01-01 00:00:00+00', NULL);
INSERT INTO public.seen_event (namespace, id, mark, create_time) VALUES ('released', '000000000033-1d948e54', 'No5v9YZafVpwpZH7I8I_lM3Alr1-NKHCCjb9M6rVSpo', '2026-12-25 09:57:30.679+00');
INSERT INTO public.seen_event (namespace, id, mark, create_time) VALUES ('released', '000000000034-1d948e54', 'UXdcxrLte7t3f0HlbmgbCvW6_QMLMkuA-Jyi7eFurKA', '2026-12-25 09:57:30.679+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'qySKGZgX8CCsbF2RY1c2ep', '{"principal": "token:admin", "requirements": ["job:expired"]}', true, '2026-12-25 09:57:29.21+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'CLkBLiN7bFHe04_Lm_Dy4R', '{"principal": "token:admin", "requirements": ["job:released"]}', true, '2026-12-25 09:57:29.222+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'h-T-ybzWNkdfA9rOpLl7L8', '{"principal": "token:admin", "requirements": ["tool:doomed"]}', true, '2026-12-25 09:57:29.237+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', '5psO4FGrmsQLSPM4pB5PTL', '{"principal": "app:one", "restricted": true, "requirements": ["action:solo"]}', true, '2026-12-25 09:57:29.256+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'o25s7FAUnwSdxMLr4XuYYb', '{"pin": "planner", "excluded": ["solo"], "executor": "cloud", "preferred": ["planner"], "principal": "user:a", "requirements": ["skill:plan"]}', true, '2026-12-25 09:57:29.263+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'QX6qr-a5--lbt6lt8XwMUY', '{"chain": [{"group": "planner", "scope": ["job:*"], "leaseId": "000000000018-5ac3ca58"}], "executor": "cloud", "principal": "user:a", "requirements": ["job:delegated"]}', true, '2026-12-25 09:57:29.271+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'tSvqN_paodnQteJ-MeNjcv', '{"principal": "token:admin", "requirements": ["job:unclaimed"]}', true, '2026-12-25 09:57:29.281+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'mlymFdTAfCayStf0FSi3HF', '{"principal": "token:admin", "requirements": ["action:solo"]}', true, '2026-12-25 09:57:29.288+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'n81kfs9QfgiONS1LOQTP9l', '{"principal": "token:admin", "requirements": ["job:secret"]}', false, '2026-12-25 09:57:29.311+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'INXMCqmuRdZPUQpDyMiRs8', '{"principal": "token:admin", "requirements": ["skill:none"]}', false, '2026-12-25 09:57:29.316+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'geuI6lVGFRBAvmh71Ec_WN', '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', true, '2026-12-25 09:57:30.237+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', '6Lhh3N6Ym8K2MpBV1X1vW1', '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', true, '2026-12-25 09:57:30.261+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'sls3ZRXjyNaxHwrvv-EVpv', '{"forTask": true, "principal": "token:admin", "requirements": ["skill:none"]}', false, '2026-12-25 09:57:30.297+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'tS0hiXPqNtk0we1A60bHKK', '{"forTask": true, "principal": "token:admin", "requirements": ["skill:plan"]}', true, '2026-12-25 09:57:30.323+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'vaABsBYObmXMvRWgv7nTry', '{"chain": [{"group": "planner", "taskId": "00000000002a-57fb8c60", "leaseId": "00000000002b-57fb8c60", "detached": true}], "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', true, '2026-12-25 09:57:30.332+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'fmnm1cbzd80FlEqH7716Vi', '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', true, '2026-12-25 09:57:30.35+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'j9fFOBw-b-H06j020zqA6U', '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:solo"]}', true, '2026-12-25 09:57:30.679+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'vRdFKbjWG2ECH1GYB2RVjg', '{"forTask": true, "principal": "token:admin", "requirements": ["job:yearly"]}', true, '2026-12-25 09:57:30.84+00');
INSERT INTO public.setting (namespace, name, value) VALUES ('released', 'default_agent', 'solo');
INSERT INTO public.subscription (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, connection_id, event_type, filter, input_mapping) VALUES ('released', '000000000031-8f0333c5', '[]', '000000000004-417210c7', 'worker', 'token:admin', '', false, 'token:admin', NULL, '3NJdcHi7EKn6_tlUtBwWDA', '2026-12-25 09:57:30.565+00', '0ff997c7-34b2-4e7e-b44b-4a9c087626e6', 'github.issues.opened', '{"/issue/title": "*"}', '{"fixed": {"literal": "it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}, "title": {"pointer": "/issue/title"}}');
INSERT INTO public.subscription (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, connection_id, event_type, filter, input_mapping) VALUES ('released', '000000000032-4bb05bca', '["job:orphan"]', NULL, 'worker', 'token:01a2aca259559fc7cce6eed9', '', false, 'token:01a2aca259559fc7cce6eed9', '01a2aca259559fc7cce6eed9', NULL, '2026-12-25 09:57:30.6+00', '0ff997c7-34b2-4e7e-b44b-4a9c087626e6', 'github.issues.opened', '{}', '{}');
INSERT INTO public.subscription (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, connection_id, event_type, filter, input_mapping) VALUES ('released', '000000000042-1ca040c6', '["job:order"]', NULL, 'worker', 'agent:worker', '', false, 'agent:worker', '01a2aca25c9eb5d1f20dc633', NULL, '2026-12-25 09:57:31.834+00', '37d62cbc-eedb-4dd7-aa24-9d50f8c1f4e9', 'order.paid', '{}', '{}');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000001f-1ea8de9a', 'SUCCEEDED', 31, '00000000001f-1ea8de9a', '_dyb8h6VmbkkHz9yOhTWKo', '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "00000000001f-1ea8de9a", "workflow": "locked"}', 60000, 3600000, false, 1, '[{"agent": "worker", "endTime": 1798192650252, "leaseId": "000000000020-1ea8de9a", "startTime": 1798192650237}]', 'GRANTED', false, '000000000020-1ea8de9a', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because the work is pinned to worker', NULL, '2026-12-25 09:57:30.237+00', '2026-12-25 09:57:30.252+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000021-7498b66e', 'FAILED', 33, '000000000021-7498b66e', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000021-7498b66e"}', 60000, 3600000, false, 1, '[{"agent": "worker", "error": "it''s \"quoted\", \\ back-slashed; 字 😀\non two lines", "endTime": 1798192650270, "leaseId": "000000000022-7498b66e", "startTime": 1798192650261}]', 'GRANTED', false, '000000000022-7498b66e', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', '2026-12-25 09:57:30.261+00', '2026-12-25 09:57:30.27+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000023-dbf154d1', 'CANCELLED', 35, '000000000023-dbf154d1', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000023-dbf154d1"}', 60000, 3600000, false, 1, '[{"agent": "worker", "error": "cancelled by token:admin", "endTime": 1798192650287, "leaseId": "000000000024-dbf154d1", "startTime": 1798192650279}]', 'GRANTED', false, '000000000024-dbf154d1', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', 'cancelled by token:admin', '2026-12-25 09:57:30.279+00', '2026-12-25 09:57:30.287+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000025-4ddc9a75', 'UNROUTABLE', 37, '000000000025-4ddc9a75', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["skill:none"]}', '{"owner": "token:admin", "taskId": "000000000025-4ddc9a75"}', 60000, 3600000, false, 1, '[]', 'UNROUTABLE', false, NULL, NULL, NULL, '[]', '0 of 7 agents can take skill:none: 7 do not declare it', '0 of 7 agents can take skill:none: 7 do not declare it', '2026-12-25 09:57:30.297+00', '2026-12-25 09:57:30.297+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000027-9c8f979b', 'RUNNING', 39, '000000000027-9c8f979b', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000027-9c8f979b", "timeout": 3600000}', 3600000, 3600000, false, 2, '[{"agent": "worker", "error": "its lease was released with no result", "endTime": 1798192650314, "leaseId": "000000000028-9c8f979b", "startTime": 1798192650305}, {"agent": "worker", "leaseId": "000000000029-70615e2b", "startTime": 1798192650314}]', 'GRANTED', false, '000000000029-70615e2b', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', NULL, '2026-12-25 09:57:30.305+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000002c-4b5f3371', 'RUNNING', 44, '00000000002a-57fb8c60', NULL, '{"chain": [{"group": "planner", "taskId": "00000000002a-57fb8c60", "leaseId": "00000000002b-57fb8c60", "detached": true}], "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "00000000002c-4b5f3371"}', 3600000, 3600000, false, 1, '[{"agent": "worker", "leaseId": "00000000002d-4b5f3371", "startTime": 1798192650332}]', 'GRANTED', false, '00000000002d-4b5f3371', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', NULL, '2026-12-25 09:57:30.332+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000002a-57fb8c60', 'SUCCEEDED', 42, '00000000002a-57fb8c60', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["skill:plan"]}', '{"owner": "token:admin", "taskId": "00000000002a-57fb8c60"}', 60000, 3600000, false, 1, '[{"agent": "planner", "endTime": 1798192650342, "leaseId": "00000000002b-57fb8c60", "startTime": 1798192650323}]', 'GRANTED', false, '00000000002b-57fb8c60', 'planner', 'planner', '["skill:plan"]', 'planner declares skill:plan and was chosen because no other agent can take it now', NULL, '2026-12-25 09:57:30.323+00', '2026-12-25 09:57:30.342+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000002e-4896f02d', 'RUNNING', 46, '00000000002e-4896f02d', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', '{"owner": "token:admin", "taskId": "00000000002e-4896f02d"}', 3600000, 3600000, false, 1, '[{"agent": "narrow", "leaseId": "00000000002f-4896f02d", "startTime": 1798192650350}]', 'GRANTED', false, '00000000002f-4896f02d', 'narrow', 'narrow', '["tool:narrow"]', 'narrow declares tool:narrow and was chosen because no other agent can take it now', NULL, '2026-12-25 09:57:30.35+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000030-749e7767', 'QUEUED', 48, '000000000030-749e7767', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', '{"owner": "token:admin", "taskId": "000000000030-749e7767"}', 3600000, 3600000, true, 1, '[]', 'BUSY', true, NULL, NULL, NULL, '[]', '0 of 7 agents can take tool:narrow: 6 do not declare it, 1 is at capacity', NULL, '2026-12-25 09:57:30.359+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000035-1d948e54', 'RUNNING', 53, '000000000035-1d948e54', NULL, '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:solo"]}', '{"owner": "token:admin", "labels": {"trigger": "000000000031-8f0333c5"}, "taskId": "000000000035-1d948e54", "workloadId": "000000000004-417210c7"}', 60000, 3600000, false, 1, '[{"agent": "worker", "leaseId": "000000000036-1d948e54", "startTime": 1798192650679}]', 'GRANTED', false, '000000000036-1d948e54', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:solo) and was chosen because the work is pinned to worker', NULL, '2026-12-25 09:57:30.679+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000003b-5487b837', 'RUNNING', 59, '00000000003b-5487b837', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["job:yearly"]}', '{"owner": "token:admin", "labels": {"trigger": "00000000003a-1ee8c53d"}, "taskId": "00000000003b-5487b837"}', 60000, 3600000, false, 1, '[{"agent": "worker", "leaseId": "00000000003c-5487b837", "startTime": 1798192650840}]', 'GRANTED', false, '00000000003c-5487b837', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:yearly) and was chosen because no other agent can take it now', NULL, '2026-12-25 09:57:30.84+00', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000001f-1ea8de9a', '{"text":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","nested":[1.5,null,{"yes":true}]}', '{"text":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","nested":[1.5,null,{"yes":true}]}');
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000021-7498b66e', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000023-dbf154d1', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000025-4ddc9a75', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000027-9c8f979b', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000002c-4b5f3371', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000002a-57fb8c60', '{}', '{}');
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000002e-4896f02d', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000030-749e7767', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000035-1d948e54', '{"fixed":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","title":"Crash on save"}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000003b-5487b837', '{"text":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}', NULL);
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2aca253559433ebf402d9', 'L26zLAkvw1AxxR5LzRPMReYqsz3F8IMxsX3L-5aRcJc', 'CALLER', 'app:one', '["user:*"]', 5, 9, false, 'it''s "quoted", \ back-slashed; 字 😀
on two lines', 'token:admin', '2026-12-25 09:57:29.045+00', '2125-01-01 00:00:00+00', NULL);
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2aca25369f7f136aab026', '3_98KYlS1PwKK48DijrcEmHP4Ifroiz1hE5ayvuWMok', 'VIEWER', 'token:01a2aca25369f7f136aab026', '[]', NULL, NULL, false, '', 'token:admin', '2026-12-25 09:57:29.065+00', NULL, '2026-12-25 09:57:29.093+00');
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2aca259559fc7cce6eed9', 'UrdLeXrrGNMGbVkXQDJhknA5aUFXPZUFoYXNH0v0qlA', 'ADMIN', 'token:01a2aca259559fc7cce6eed9', '[]', NULL, NULL, false, '', 'token:admin', '2026-12-25 09:57:30.581+00', NULL, '2026-12-25 09:57:30.613+00');
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2aca25c9eb5d1f20dc633', 'jT_MU68rxda4qU3fF9KKJkx0xM86H6n39_UeJchCsdk', 'AGENT', 'agent:worker', '[]', NULL, NULL, true, '', 'token:admin', '2026-12-25 09:57:31.422+00', NULL, NULL);
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2aca25eab51b13d5463dc', 'gIE-GuYVAgFCvt9hVLvdqvYN5KsCVsi7F1PIyhyey1A', 'AGENT', 'agent:planner', '[]', NULL, NULL, true, '', 'token:admin', '2026-12-25 09:57:31.947+00', NULL, '2026-12-25 09:57:32+00');
INSERT INTO public.waiter (namespace, id, arrival, route, terms, ttl, create_time, expire_time, calls) VALUES ('released', 'k5Zg2BZ5dnvYoAyO7vUgRA', 30, '{"principal": "token:admin", "requirements": ["action:solo"]}', '{"owner": "token:admin"}', 60000, '2026-12-25 09:57:29.33+00', '2126-12-25 10:57:29.33+00', '[{"id": "65f5b7cec", "replica": "8f481ddc-6ac7-4c0c-9505-bd221a5d06f3"}]');
INSERT INTO public.waiter (namespace, id, arrival, route, terms, ttl, create_time, expire_time, calls) VALUES ('released', '000000000030-749e7767', 48, '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', '{"owner": "token:admin", "taskId": "000000000030-749e7767"}', 3600000, '2026-12-25 09:57:30.359+00', '2126-12-25 10:57:30.359+00', '[]');
INSERT INTO public.workflow (namespace, name, locked_agent) VALUES ('released', 'locked', 'worker');
INSERT INTO public.workflow (namespace, name, locked_agent) VALUES ('released', 'open', '');
INSERT INTO public.workload (namespace, id, flow, name, slug, description, requirement) VALUES ('released', '000000000002-417210c7', 'ACTION', 'Solo', NULL, 'it''s "quoted", \ back-slashed; 字 😀
on two lines', 'action:solo');
INSERT INTO public.workload (namespace, id, flow, name, slug, description, requirement) VALUES ('released', '000000000003-417210c7', 'REPORT', 'Solo', 'solo', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', 'report:solo');
INSERT INTO public.workload (namespace, id, flow, name, slug, description, requirement) VALUES ('released', '000000000004-417210c7', 'JOB', 'Solo', 'solo', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', 'job:solo');
SELECT pg_catalog.setval('public.mikro_orm_migrations_id_seq', 1, true);
ALTER TABLE ONLY public.agent_capability
    ADD CONSTRAINT agent_capability_pkey PRIMARY KEY (agent_id, capability);
ALTER TABLE ONLY public.agent_choice
    ADD CONSTRAINT agent_choice_pkey PRIMARY KEY (namespace, principal);
ALTER TABLE ONLY public.agent
    ADD CONSTRAINT agent_namespace_name_unique UNIQUE (namespace, name);
ALTER TABLE ONLY public.agent
    ADD CONSTRAINT agent_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.approval
    ADD CONSTRAINT approval_pkey PRIMARY KEY (namespace, id);
ALTER TABLE ONLY public.change_log
    ADD CONSTRAINT change_log_pkey PRIMARY KEY (namespace, revision);
ALTER TABLE ONLY public.connection
    ADD CONSTRAINT connection_id UNIQUE (id);
ALTER TABLE ONLY public.connection
    ADD CONSTRAINT connection_pkey PRIMARY KEY (namespace, name);
ALTER TABLE ONLY public.decision
    ADD CONSTRAINT decision_pkey PRIMARY KEY (namespace, id);
ALTER TABLE ONLY public.delivery
    ADD CONSTRAINT delivery_pkey PRIMARY KEY (namespace, id);
ALTER TABLE ONLY public.event_type
    ADD CONSTRAINT event_type_pkey PRIMARY KEY (namespace, name);
ALTER TABLE ONLY public.executor
    ADD CONSTRAINT executor_pkey PRIMARY KEY (namespace, name);
ALTER TABLE ONLY public.group_switch
    ADD CONSTRAINT group_switch_pkey PRIMARY KEY (namespace, name);
ALTER TABLE ONLY public.heartbeat
    ADD CONSTRAINT heartbeat_pkey PRIMARY KEY (namespace, agent);
ALTER TABLE ONLY public.lease
    ADD CONSTRAINT lease_pkey PRIMARY KEY (namespace, id);
ALTER TABLE ONLY public.mikro_orm_migrations
    ADD CONSTRAINT mikro_orm_migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.namespace
    ADD CONSTRAINT namespace_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.replica
    ADD CONSTRAINT replica_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rule
    ADD CONSTRAINT rule_pkey PRIMARY KEY (namespace, name);
ALTER TABLE ONLY public.schedule
    ADD CONSTRAINT schedule_pkey PRIMARY KEY (namespace, id);
ALTER TABLE ONLY public.schedule
    ADD CONSTRAINT schedule_request_key UNIQUE (request_key);
ALTER TABLE ONLY public.seen_event
    ADD CONSTRAINT seen_event_mark UNIQUE (mark);
ALTER TABLE ONLY public.seen_event
    ADD CONSTRAINT seen_event_pkey PRIMARY KEY (namespace, id);
ALTER TABLE ONLY public.seen_route
    ADD CONSTRAINT seen_route_pkey PRIMARY KEY (namespace, id);
ALTER TABLE ONLY public.setting
    ADD CONSTRAINT setting_pkey PRIMARY KEY (namespace, name);
ALTER TABLE ONLY public.subscription
    ADD CONSTRAINT subscription_pkey PRIMARY KEY (namespace, id);
ALTER TABLE ONLY public.subscription
    ADD CONSTRAINT subscription_request_key UNIQUE (request_key);
ALTER TABLE ONLY public.task_payload
    ADD CONSTRAINT task_payload_pkey PRIMARY KEY (namespace, id);
ALTER TABLE ONLY public.task
    ADD CONSTRAINT task_pkey PRIMARY KEY (namespace, id);
ALTER TABLE ONLY public.token
    ADD CONSTRAINT token_hash_unique UNIQUE (hash);
ALTER TABLE ONLY public.token
    ADD CONSTRAINT token_id_unique UNIQUE (id);
ALTER TABLE ONLY public.token
    ADD CONSTRAINT token_pkey PRIMARY KEY (namespace, id);
ALTER TABLE ONLY public.waiter
    ADD CONSTRAINT waiter_pkey PRIMARY KEY (namespace, id);
ALTER TABLE ONLY public.workflow
    ADD CONSTRAINT workflow_pkey PRIMARY KEY (namespace, name);
ALTER TABLE ONLY public.workload
    ADD CONSTRAINT workload_namespace_requirement_unique UNIQUE (namespace, requirement);
ALTER TABLE ONLY public.workload
    ADD CONSTRAINT workload_pkey PRIMARY KEY (namespace, id);
CREATE INDEX approval_state ON public.approval USING btree (state, end_time);
CREATE INDEX approval_token ON public.approval USING btree (token_id);
CREATE INDEX decision_change ON public.decision USING btree (namespace, id) WHERE (kind = 'CHANGE'::text);
CREATE INDEX delivery_trigger ON public.delivery USING btree (trigger_id, id);
CREATE UNIQUE INDEX lease_active_slot ON public.lease USING btree (active_agent_id, slot) WHERE (active_agent_id IS NOT NULL);
CREATE INDEX lease_request_key ON public.lease USING btree (request_key) WHERE (request_key IS NOT NULL);
CREATE INDEX schedule_next_time ON public.schedule USING btree (next_time);
CREATE INDEX subscription_connection ON public.subscription USING btree (connection_id);
CREATE INDEX task_live ON public.task USING btree (namespace, id) WHERE (end_time IS NULL);
CREATE INDEX task_request_key ON public.task USING btree (request_key) WHERE (request_key IS NOT NULL);
CREATE INDEX task_root ON public.task USING btree (root_id);
ALTER TABLE ONLY public.agent_capability
    ADD CONSTRAINT agent_capability_agent_id_foreign FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.agent_choice
    ADD CONSTRAINT agent_choice_namespace_foreign FOREIGN KEY (namespace) REFERENCES public.namespace(name) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.agent
    ADD CONSTRAINT agent_namespace_foreign FOREIGN KEY (namespace) REFERENCES public.namespace(name) ON DELETE CASCADE;
ALTER TABLE ONLY public.approval
    ADD CONSTRAINT approval_namespace_foreign FOREIGN KEY (namespace) REFERENCES public.namespace(name) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.connection
    ADD CONSTRAINT connection_namespace_foreign FOREIGN KEY (namespace) REFERENCES public.namespace(name) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.event_type
    ADD CONSTRAINT event_type_namespace_foreign FOREIGN KEY (namespace) REFERENCES public.namespace(name) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.executor
    ADD CONSTRAINT executor_namespace_foreign FOREIGN KEY (namespace) REFERENCES public.namespace(name) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.group_switch
    ADD CONSTRAINT group_switch_namespace_foreign FOREIGN KEY (namespace) REFERENCES public.namespace(name) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.heartbeat
    ADD CONSTRAINT heartbeat_namespace_foreign FOREIGN KEY (namespace) REFERENCES public.namespace(name) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.lease
    ADD CONSTRAINT lease_active_agent_id_foreign FOREIGN KEY (active_agent_id) REFERENCES public.agent(id);
ALTER TABLE ONLY public.rule
    ADD CONSTRAINT rule_namespace_foreign FOREIGN KEY (namespace) REFERENCES public.namespace(name) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.schedule
    ADD CONSTRAINT schedule_namespace_foreign FOREIGN KEY (namespace) REFERENCES public.namespace(name) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.setting
    ADD CONSTRAINT setting_namespace_foreign FOREIGN KEY (namespace) REFERENCES public.namespace(name) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.subscription
    ADD CONSTRAINT subscription_namespace_foreign FOREIGN KEY (namespace) REFERENCES public.namespace(name) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.token
    ADD CONSTRAINT token_namespace_foreign FOREIGN KEY (namespace) REFERENCES public.namespace(name) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.waiter
    ADD CONSTRAINT waiter_namespace_foreign FOREIGN KEY (namespace) REFERENCES public.namespace(name) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.workflow
    ADD CONSTRAINT workflow_namespace_foreign FOREIGN KEY (namespace) REFERENCES public.namespace(name) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.workload
    ADD CONSTRAINT workload_namespace_foreign FOREIGN KEY (namespace) REFERENCES public.namespace(name) ON UPDATE CASCADE ON DELETE CASCADE;
