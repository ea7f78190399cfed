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
INSERT INTO public.agent (namespace, name, "group", description, version, endpoint, capacity, accepts_tasks, credentials, source, registration_id, process_id, heartbeat_ttl, offline_time, down_capabilities, self_draining, disabled, draining) VALUES ('released', 'coded-1', 'coded', '', '', '', 1, false, '[]', 'CODE', NULL, NULL, 600000, '2026-12-25 09:01:54.633+00', '[]', false, false, false);
INSERT INTO public.agent (namespace, name, "group", description, version, endpoint, capacity, accepts_tasks, credentials, source, registration_id, process_id, heartbeat_ttl, offline_time, down_capabilities, self_draining, disabled, draining) VALUES ('released', 'coded-2', 'coded', '', '', '', 1, false, '[]', 'CODE', '000000000011-df364343', 'one', 3600000, NULL, '["tool:bad"]', true, false, false);
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/solo', 'action:solo');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/planner', 'skill:plan');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/worker', 'job:*');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/worker', 'report:*');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/narrow', 'tool:narrow');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/idle-1', 'tool:idle');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/coded-1', 'tool:coded');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/coded-2', 'tool:*d');
INSERT INTO public.agent_choice (namespace, principal, "group") VALUES ('released', 'user:a', 'worker');
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '00000000003f-2cda0f04', 'SUCCEEDED', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:approved"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:worker', '01a2ac6f7b6aa52cbdab7e57', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:approved\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 09:01:57.33+00', '2026-12-26 09:01:57.33+00', '2026-12-25 09:01:57.352+00', 'token:admin', '2026-12-25 09:01:57.352+00', '', '{"schedule":{"schedule_id":"000000000040-e5996bc9","cron":"0 0 1 1 *","time_zone":"UTC","start_time":"2125-01-01T00:00:00Z","input":{},"allow_overlap":false,"required_capabilities":["job:approved"],"workload_id":"","agent":"worker","principal":"agent:worker","description":"","paused":false,"creator":"agent:worker","create_time":"2026-12-25T09:01:57.352Z","next_times":["2125-01-01T00:00:00Z","2126-01-01T00:00:00Z","2127-01-01T00:00:00Z","2128-01-01T00:00:00Z","2129-01-01T00:00:00Z"],"blocked_reason":""},"warnings":[]}', NULL, NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000041-8123d079', 'SUCCEEDED', 'create_subscription', '{"connection":"shop","event_type":"order.paid","required_capabilities":["job:order"]}', 'agent:worker', '01a2ac6f7b6aa52cbdab7e57', '["Creates a subscription.", "It dispatches a task for each \"order.paid\" event from the connection \"shop\", with no filter.", "Each task needs [\"job:order\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input has the event''s whole payload."]', '[]', '2026-12-25 09:01:57.377+00', '2026-12-26 09:01:57.377+00', '2026-12-25 09:01:57.393+00', 'token:admin', '2026-12-25 09:01:57.393+00', '', '{"subscription":{"subscription_id":"000000000042-e225529d","connection":"shop","event_type":"order.paid","filter":{},"input_mapping":{},"required_capabilities":["job:order"],"workload_id":"","agent":"worker","principal":"agent:worker","description":"","paused":false,"creator":"agent:worker","create_time":"2026-12-25T09:01:57.393Z","blocked_reason":""},"warnings":[]}', NULL, NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000044-3242d1c8', 'DENIED', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:denied"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:worker', '01a2ac6f7b6aa52cbdab7e57', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:denied\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 09:01:57.457+00', '2026-12-26 09:01:57.457+00', '2026-12-25 09:01:57.466+00', 'token:admin', '2026-12-25 09:01:57.466+00', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', NULL, NULL, NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000046-47169c6d', 'FAILED', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:failed"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:planner', '01a2ac6f7d72789d09c9e71f', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:failed\"], goes to the group \"planner\", and runs as \"agent:planner\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished.", "Warning: no agent can take its task now: 0 of 1 agent can take job:failed (pinned to planner): 1 does not declare it."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 09:01:57.517+00', '2026-12-26 09:01:57.517+00', '2026-12-25 09:01:57.533+00', 'token:admin', '2026-12-25 09:01:57.533+00', '', NULL, 'token 01a2ac6f7d72789d09c9e71f was revoked; ask an admin for another', NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000043-d30210d1', 'RUNNING', 'test_subscription', '{"connection":"shop","event_type":"order.paid"}', 'agent:worker', '01a2ac6f7b6aa52cbdab7e57', '["Waits up to 300 s for one \"order.paid\" event from the connection \"shop\", with no filter.", "Shows that event''s whole payload to \"agent:worker\".", "It dispatches no task and creates no subscription."]', '[]', '2026-12-25 09:01:57.422+00', '2126-12-26 09:01:57.422+00', '2126-12-25 09:06:57.439+00', 'token:admin', '2026-12-25 09:01:57.439+00', '', NULL, NULL, '{"filter": {}, "eventType": "order.paid", "connectionId": "b4ee1757-8286-412a-8699-eb09c9ec4b29", "inputMapping": {}}');
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000047-7d26be97', 'PENDING', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:pending"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:worker', '01a2ac6f7b6aa52cbdab7e57', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:pending\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 09:01:57.545+00', '2126-12-26 09:01:57.545+00', '2126-12-26 09:01:57.545+00', NULL, NULL, '', NULL, NULL, NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000045-10c0ac55', 'PENDING', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:expired"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:worker', '01a2ac6f7b6aa52cbdab7e57', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:expired\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 09:01:57.482+00', '2026-12-25 09:01:57.482+00', '2026-12-25 09:01:57.482+00', NULL, NULL, '', NULL, NULL, NULL);
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 1, '0d2860f0-1470-4ccf-8622-752563ab0be0', '', '2026-12-25 09:01:54.528+00', '[{"table":"rule","kind":"insert","rows":[{"name":"allow-all","effect":"ALLOW","principals":["*"],"capabilities":["*"],"groups":["*"]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 2, '6b3361d6-533d-458f-ae03-01c2f6a1790a', '0d2860f0-1470-4ccf-8622-752563ab0be0', '2026-12-25 09:01:54.589+00', '[{"table":"setting","kind":"insert","rows":[{"name":"default_agent","value":"solo"}]},{"table":"rule","kind":"insert","rows":[{"name":"no-secrets","effect":"DENY","principals":["*"],"capabilities":["job:secret*"],"groups":["*"]}]},{"table":"executor","kind":"insert","rows":[{"name":"cloud","remote":true,"credentials":["key"],"settingsUrl":"https://settings.test"}]},{"table":"groupSwitch","kind":"insert","rows":[{"name":"idle","disabled":false,"draining":true}]},{"table":"agent","kind":"insert","rows":[{"name":"solo","group":"solo","description":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","version":"1.2","endpoint":"https://solo.test","capabilities":["action:solo"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"planner","group":"planner","description":"","version":"","endpoint":"","capabilities":["skill:plan"],"capacity":9,"acceptsTasks":true,"credentials":["key"],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"worker","group":"worker","description":"","version":"","endpoint":"","capabilities":["job:*","report:*"],"capacity":99,"acceptsTasks":true,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"narrow","group":"narrow","description":"","version":"","endpoint":"","capabilities":["tool:narrow"],"capacity":1,"acceptsTasks":true,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"doomed","group":"doomed","description":"","version":"","endpoint":"","capabilities":["tool:doomed"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"idle-1","group":"idle","description":"","version":"","endpoint":"","capabilities":["tool:idle"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":true,"draining":false}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 3, '7b750fcd-5783-474c-a30c-14ac4d13e163', '6b3361d6-533d-458f-ae03-01c2f6a1790a', '2026-12-25 09:01:54.625+00', '[{"table":"agent","kind":"insert","rows":[{"name":"coded-1","group":"coded","description":"","version":"","endpoint":"","capabilities":["tool:coded"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"CODE","registrationId":"00000000000e-7b750fcd","processId":null,"heartbeatTtl":600000,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 4, '9d7e9ba3-878c-4015-ab9a-9a4f67907346', '7b750fcd-5783-474c-a30c-14ac4d13e163', '2026-12-25 09:01:54.633+00', '[{"table":"agent","kind":"update","rows":[{"name":"coded-1","registrationId":null,"offlineTime":1798189314633}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 5, 'df364343-7d03-4034-8d6c-f09369f45f8e', '9d7e9ba3-878c-4015-ab9a-9a4f67907346', '2026-12-25 09:01:54.641+00', '[{"table":"agent","kind":"insert","rows":[{"name":"coded-2","group":"coded","description":"","version":"","endpoint":"","capabilities":["tool:*d"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"CODE","registrationId":"000000000011-df364343","processId":"one","heartbeatTtl":3600000,"offlineTime":null,"downCapabilities":["tool:bad"],"selfDraining":true,"disabled":false,"draining":false}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 6, 'd42fa9e1-498f-4582-aeeb-7d6afa20899b', 'df364343-7d03-4034-8d6c-f09369f45f8e', '2026-12-25 09:01:54.65+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000013-d42fa9e1","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":19,"route":{"requirements":["job:expired"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"matched":["job:*"],"reason":"worker declares job:* (for job:expired) and was chosen because no other agent can take it now","endpoint":"","ttl":1000,"createTime":1798189314650,"expireTime":1798189315650,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"656357361","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 7, 'd96a3525-681d-4aab-aa36-320e2668ee68', 'd42fa9e1-498f-4582-aeeb-7d6afa20899b', '2026-12-25 09:01:54.662+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000014-d96a3525","state":"ACTIVE","agent":"worker","group":"worker","slot":1,"fencingToken":20,"route":{"requirements":["job:released"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"matched":["job:*"],"reason":"worker declares job:* (for job:released) and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798189314662,"expireTime":1798189374662,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"656357362","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 8, '4422a47d-0a52-4495-acfd-1916e0830888', 'd96a3525-681d-4aab-aa36-320e2668ee68', '2026-12-25 09:01:54.669+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000014-d96a3525","state":"RELEASED","endTime":1798189314669}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 9, 'c82d99e0-e0c4-47b0-97f3-8d5312a41148', '4422a47d-0a52-4495-acfd-1916e0830888', '2026-12-25 09:01:54.676+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000015-c82d99e0","state":"ACTIVE","agent":"doomed","group":"doomed","slot":0,"fencingToken":21,"route":{"requirements":["tool:doomed"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"matched":["tool:doomed"],"reason":"doomed declares tool:doomed and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798189314676,"expireTime":1798189374676,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"656357363","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 10, 'dfe907b4-3e3a-4d03-bf30-c0ae0d2b5d10', 'c82d99e0-e0c4-47b0-97f3-8d5312a41148', '2026-12-25 09:01:54.685+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000015-c82d99e0","state":"REVOKED","endTime":1798189314685,"endReason":"agent doomed was deleted"}]},{"table":"agent","kind":"delete","rows":[{"name":"doomed"}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 11, 'eed748bc-79f6-4268-a554-69558a67d554', 'dfe907b4-3e3a-4d03-bf30-c0ae0d2b5d10', '2026-12-25 09:01:54.692+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000017-eed748bc","state":"ACTIVE","agent":"solo","group":"solo","slot":0,"fencingToken":23,"route":{"requirements":["action:solo"],"principal":"app:one","restricted":true},"terms":{"owner":"app:one","quota":{"tokenId":"01a2ac6f71efc8b90f3813a9","maxLeases":9}},"matched":["action:solo"],"reason":"solo declares action:solo and was chosen because no other agent can take it now","endpoint":"https://solo.test","ttl":3600000,"createTime":1798189314692,"expireTime":1798192914692,"endTime":null,"endReason":null,"graced":false,"requestKey":"ohxFzA-3phG9kgl9Yr25ls","callId":"656357364","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 12, '6750d0aa-2bd6-4c69-aa26-29c0b682c561', 'eed748bc-79f6-4268-a554-69558a67d554', '2026-12-25 09:01:54.699+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000018-6750d0aa","state":"ACTIVE","agent":"planner","group":"planner","slot":0,"fencingToken":24,"route":{"requirements":["skill:plan"],"principal":"user:a","pin":"planner","preferred":["planner"],"excluded":["solo"],"executor":"cloud"},"terms":{"owner":"token:admin","priority":3,"scope":["job:*"],"labels":{"note":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"},"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"},"matched":["skill:plan"],"reason":"planner declares skill:plan and was chosen because the work is pinned to planner, and planner is the first preference that can take it","endpoint":"","ttl":3600000,"createTime":1798189314699,"expireTime":1798192914699,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"656357365","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 13, '36085cce-ad8d-4bbf-a612-2078e34a5f6f', '6750d0aa-2bd6-4c69-aa26-29c0b682c561', '2026-12-25 09:01:54.704+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000019-36085cce","state":"ACTIVE","agent":"worker","group":"worker","slot":1,"fencingToken":25,"route":{"requirements":["job:delegated"],"principal":"user:a","executor":"cloud","chain":[{"leaseId":"000000000018-6750d0aa","group":"planner","scope":["job:*"]}]},"terms":{"owner":"token:admin","priority":3,"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"},"matched":["job:*"],"reason":"worker declares job:* (for job:delegated) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798189314704,"expireTime":1798192914704,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"656357366","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 14, '32607970-51a3-484f-8ae1-611d0ed24298', '36085cce-ad8d-4bbf-a612-2078e34a5f6f', '2026-12-25 09:01:54.709+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000001a-32607970","state":"ACTIVE","agent":"worker","group":"worker","slot":2,"fencingToken":26,"route":{"requirements":["job:unclaimed"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"matched":["job:*"],"reason":"worker declares job:* (for job:unclaimed) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798189314709,"expireTime":1798192914709,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"656357367","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 15, 'f06eb506-9d8a-412d-a2f9-69ed845c4d3b', '32607970-51a3-484f-8ae1-611d0ed24298', '2026-12-25 09:01:54.753+00', '[{"table":"waiter","kind":"insert","rows":[{"id":"_nNisgCQY-_uSu6EW1f30A","route":{"requirements":["action:solo"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"ttl":60000,"calls":[{"id":"65635736c","replica":"bb7f3451-8b79-46e7-8d74-8ddada538688"}],"arrival":30,"createTime":1798189314753,"expireTime":1798192914753}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 16, 'c5d30287-d6ff-4e08-8f02-8f8d7fed551f', 'f06eb506-9d8a-412d-a2f9-69ed845c4d3b', '2026-12-25 09:01:55.664+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000013-d42fa9e1","state":"EXPIRED","endTime":1798189315664,"endReason":"it was not renewed in time"}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 17, 'b598f4bd-ef6b-4dc4-9e6d-d7219247cbb2', 'c5d30287-d6ff-4e08-8f02-8f8d7fed551f', '2026-12-25 09:01:55.68+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000020-b598f4bd","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":32,"route":{"requirements":["job:a"],"principal":"token:admin","pin":"worker","forTask":true},"terms":{"owner":"token:admin","workflow":"locked","taskId":"00000000001f-b598f4bd","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because the work is pinned to worker","endpoint":"","ttl":60000,"createTime":1798189315680,"expireTime":1798189375680,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000001f-b598f4bd","arrival":31,"rootId":"00000000001f-b598f4bd","requestKey":"_dyb8h6VmbkkHz9yOhTWKo","route":{"requirements":["job:a"],"principal":"token:admin","pin":"worker","forTask":true},"terms":{"owner":"token:admin","workflow":"locked","taskId":"00000000001f-b598f4bd"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because the work is pinned to worker","createTime":1798189315680,"endTime":null,"error":null,"leaseId":"000000000020-b598f4bd","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000020-b598f4bd","agent":"worker","startTime":1798189315680}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 18, '82388f58-9985-47b2-bdbb-167795a3c462', 'b598f4bd-ef6b-4dc4-9e6d-d7219247cbb2', '2026-12-25 09:01:55.691+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000020-b598f4bd","state":"RELEASED","endTime":1798189315691,"endReason":"its task succeeded"}]},{"table":"task","kind":"update","rows":[{"id":"00000000001f-b598f4bd","state":"SUCCEEDED","endTime":1798189315691,"attempts":[{"leaseId":"000000000020-b598f4bd","agent":"worker","startTime":1798189315680,"endTime":1798189315691}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 19, '94625a4f-0cd0-43e8-8495-d46c9fe594a9', '82388f58-9985-47b2-bdbb-167795a3c462', '2026-12-25 09:01:55.697+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000022-94625a4f","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":34,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000021-94625a4f","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798189315697,"expireTime":1798189375697,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"000000000021-94625a4f","arrival":33,"rootId":"000000000021-94625a4f","requestKey":null,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000021-94625a4f"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","createTime":1798189315697,"endTime":null,"error":null,"leaseId":"000000000022-94625a4f","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000022-94625a4f","agent":"worker","startTime":1798189315697}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 20, '911027f3-32ea-4dbb-b076-0009b2b8f811', '94625a4f-0cd0-43e8-8495-d46c9fe594a9', '2026-12-25 09:01:55.702+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000022-94625a4f","state":"RELEASED","endTime":1798189315702,"endReason":"its task failed"}]},{"table":"task","kind":"update","rows":[{"id":"000000000021-94625a4f","state":"FAILED","endTime":1798189315702,"error":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","attempts":[{"leaseId":"000000000022-94625a4f","agent":"worker","startTime":1798189315697,"endTime":1798189315702,"error":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 21, '0b444177-e11d-4833-a58b-ce726a22eb64', '911027f3-32ea-4dbb-b076-0009b2b8f811', '2026-12-25 09:01:55.709+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000024-0b444177","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":36,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000023-0b444177","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798189315709,"expireTime":1798189375709,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"000000000023-0b444177","arrival":35,"rootId":"000000000023-0b444177","requestKey":null,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000023-0b444177"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","createTime":1798189315709,"endTime":null,"error":null,"leaseId":"000000000024-0b444177","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000024-0b444177","agent":"worker","startTime":1798189315709}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 22, '1b537525-86bb-4c76-9b93-4e8edb310ca9', '0b444177-e11d-4833-a58b-ce726a22eb64', '2026-12-25 09:01:55.713+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000024-0b444177","state":"REVOKED","endTime":1798189315713,"endReason":"its task was cancelled by token:admin"}]},{"table":"task","kind":"update","rows":[{"id":"000000000023-0b444177","state":"CANCELLED","endTime":1798189315713,"error":"cancelled by token:admin","attempts":[{"leaseId":"000000000024-0b444177","agent":"worker","startTime":1798189315709,"endTime":1798189315713,"error":"cancelled by token:admin"}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 23, '284d7ddc-0983-4710-aa1c-37441697f538', '1b537525-86bb-4c76-9b93-4e8edb310ca9', '2026-12-25 09:01:55.72+00', '[{"table":"task","kind":"insert","rows":[{"id":"000000000025-284d7ddc","arrival":37,"rootId":"000000000025-284d7ddc","requestKey":null,"route":{"requirements":["skill:none"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000025-284d7ddc"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"UNROUTABLE","outcome":"UNROUTABLE","retryable":false,"reason":"0 of 7 agents can take skill:none: 7 do not declare it","createTime":1798189315720,"endTime":1798189315720,"error":"0 of 7 agents can take skill:none: 7 do not declare it","leaseId":null,"agent":null,"group":null,"matched":[],"attempts":[]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 24, '32dcaf34-add0-4c32-b390-6929aac70450', '284d7ddc-0983-4710-aa1c-37441697f538', '2026-12-25 09:01:55.726+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000028-32dcaf34","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":40,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","timeout":3600000,"taskId":"000000000027-32dcaf34","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798189315726,"expireTime":1798192915726,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"000000000027-32dcaf34","arrival":39,"rootId":"000000000027-32dcaf34","requestKey":null,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","timeout":3600000,"taskId":"000000000027-32dcaf34"},"ttl":3600000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":2,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","createTime":1798189315726,"endTime":null,"error":null,"leaseId":"000000000028-32dcaf34","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000028-32dcaf34","agent":"worker","startTime":1798189315726}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 25, '3a5c426b-2450-4bb0-bb0c-efc7f7ab3746', '32dcaf34-add0-4c32-b390-6929aac70450', '2026-12-25 09:01:55.732+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000028-32dcaf34","state":"RELEASED","endTime":1798189315732}]},{"table":"task","kind":"update","rows":[{"id":"000000000027-32dcaf34","leaseId":"000000000029-3a5c426b","attempts":[{"leaseId":"000000000028-32dcaf34","agent":"worker","startTime":1798189315726,"endTime":1798189315732,"error":"its lease was released with no result"},{"leaseId":"000000000029-3a5c426b","agent":"worker","startTime":1798189315732}]}]},{"table":"lease","kind":"insert","rows":[{"id":"000000000029-3a5c426b","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":41,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","timeout":3600000,"taskId":"000000000027-32dcaf34","attempt":2},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798189315732,"expireTime":1798192915732,"endTime":null,"endReason":null,"graced":false,"requestKey":"000000000027-32dcaf34","callId":null,"awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 26, '28f4eaaa-cc7d-4b31-870a-c4afafa6cfa5', '3a5c426b-2450-4bb0-bb0c-efc7f7ab3746', '2026-12-25 09:01:55.739+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000002b-28f4eaaa","state":"ACTIVE","agent":"planner","group":"planner","slot":1,"fencingToken":43,"route":{"requirements":["skill:plan"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"00000000002a-28f4eaaa","attempt":1},"matched":["skill:plan"],"reason":"planner declares skill:plan and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798189315739,"expireTime":1798189375739,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000002a-28f4eaaa","arrival":42,"rootId":"00000000002a-28f4eaaa","requestKey":null,"route":{"requirements":["skill:plan"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"00000000002a-28f4eaaa"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"planner declares skill:plan and was chosen because no other agent can take it now","createTime":1798189315739,"endTime":null,"error":null,"leaseId":"00000000002b-28f4eaaa","agent":"planner","group":"planner","matched":["skill:plan"],"attempts":[{"leaseId":"00000000002b-28f4eaaa","agent":"planner","startTime":1798189315739}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 27, '1f222797-49de-4b76-bd4a-f52d1b56732e', '28f4eaaa-cc7d-4b31-870a-c4afafa6cfa5', '2026-12-25 09:01:55.745+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000002d-1f222797","state":"ACTIVE","agent":"worker","group":"worker","slot":3,"fencingToken":45,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true,"chain":[{"leaseId":"00000000002b-28f4eaaa","taskId":"00000000002a-28f4eaaa","group":"planner","detached":true}]},"terms":{"owner":"token:admin","taskId":"00000000002c-1f222797","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798189315745,"expireTime":1798192915745,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000002c-1f222797","arrival":44,"rootId":"00000000002a-28f4eaaa","requestKey":null,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true,"chain":[{"leaseId":"00000000002b-28f4eaaa","taskId":"00000000002a-28f4eaaa","group":"planner","detached":true}]},"terms":{"owner":"token:admin","taskId":"00000000002c-1f222797"},"ttl":3600000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","createTime":1798189315745,"endTime":null,"error":null,"leaseId":"00000000002d-1f222797","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"00000000002d-1f222797","agent":"worker","startTime":1798189315745}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 28, 'e41426ad-8243-40ba-a934-3d0a18f39320', '1f222797-49de-4b76-bd4a-f52d1b56732e', '2026-12-25 09:01:55.752+00', '[{"table":"lease","kind":"update","rows":[{"id":"00000000002b-28f4eaaa","state":"RELEASED","endTime":1798189315752,"endReason":"its task succeeded"}]},{"table":"task","kind":"update","rows":[{"id":"00000000002a-28f4eaaa","state":"SUCCEEDED","endTime":1798189315752,"attempts":[{"leaseId":"00000000002b-28f4eaaa","agent":"planner","startTime":1798189315739,"endTime":1798189315752}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 29, '1f3833cb-18b2-4274-8ffc-50efa421d6b9', 'e41426ad-8243-40ba-a934-3d0a18f39320', '2026-12-25 09:01:55.757+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000002f-1f3833cb","state":"ACTIVE","agent":"narrow","group":"narrow","slot":0,"fencingToken":47,"route":{"requirements":["tool:narrow"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"00000000002e-1f3833cb","attempt":1},"matched":["tool:narrow"],"reason":"narrow declares tool:narrow and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798189315757,"expireTime":1798192915757,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000002e-1f3833cb","arrival":46,"rootId":"00000000002e-1f3833cb","requestKey":null,"route":{"requirements":["tool:narrow"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"00000000002e-1f3833cb"},"ttl":3600000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"narrow declares tool:narrow and was chosen because no other agent can take it now","createTime":1798189315757,"endTime":null,"error":null,"leaseId":"00000000002f-1f3833cb","agent":"narrow","group":"narrow","matched":["tool:narrow"],"attempts":[{"leaseId":"00000000002f-1f3833cb","agent":"narrow","startTime":1798189315757}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 30, 'd8c31e29-c61c-4f52-953a-af7b88977e8f', '1f3833cb-18b2-4274-8ffc-50efa421d6b9', '2026-12-25 09:01:55.762+00', '[{"table":"waiter","kind":"insert","rows":[{"id":"000000000030-d8c31e29","arrival":48,"route":{"requirements":["tool:narrow"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000030-d8c31e29"},"ttl":3600000,"createTime":1798189315762,"expireTime":1798192915762,"calls":[]}]},{"table":"task","kind":"insert","rows":[{"id":"000000000030-d8c31e29","arrival":48,"rootId":"000000000030-d8c31e29","requestKey":null,"route":{"requirements":["tool:narrow"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000030-d8c31e29"},"ttl":3600000,"maxWait":3600000,"waitForAgent":true,"maxAttempts":1,"state":"QUEUED","outcome":"BUSY","retryable":true,"reason":"0 of 7 agents can take tool:narrow: 6 do not declare it, 1 is at capacity","createTime":1798189315762,"endTime":null,"error":null,"leaseId":null,"agent":null,"group":null,"matched":[],"attempts":[]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 31, 'fc4b4283-34dd-4d8d-87de-c7ee7f3cb4c4', 'd8c31e29-c61c-4f52-953a-af7b88977e8f', '2026-12-25 09:01:55.967+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000036-fc4b4283","state":"ACTIVE","agent":"worker","group":"worker","slot":4,"fencingToken":54,"route":{"requirements":["job:solo"],"principal":"token:admin","pin":"worker","forTask":true},"terms":{"owner":"token:admin","labels":{"trigger":"000000000031-2ce10724"},"workloadId":"000000000004-6b3361d6","taskId":"000000000035-fc4b4283","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:solo) and was chosen because the work is pinned to worker","endpoint":"","ttl":60000,"createTime":1798189315967,"expireTime":1798189375967,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"000000000035-fc4b4283","arrival":53,"rootId":"000000000035-fc4b4283","requestKey":null,"route":{"requirements":["job:solo"],"principal":"token:admin","pin":"worker","forTask":true},"terms":{"owner":"token:admin","labels":{"trigger":"000000000031-2ce10724"},"workloadId":"000000000004-6b3361d6","taskId":"000000000035-fc4b4283"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:solo) and was chosen because the work is pinned to worker","createTime":1798189315967,"endTime":null,"error":null,"leaseId":"000000000036-fc4b4283","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000036-fc4b4283","agent":"worker","startTime":1798189315967}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 32, '4adf76e3-611a-4080-9c71-da9d5a6f1b7b', 'fc4b4283-34dd-4d8d-87de-c7ee7f3cb4c4', '2026-12-25 09:01:56.415+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000003c-4adf76e3","state":"ACTIVE","agent":"worker","group":"worker","slot":5,"fencingToken":60,"route":{"requirements":["job:yearly"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","labels":{"trigger":"00000000003a-b6c57efd"},"taskId":"00000000003b-4adf76e3","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:yearly) and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798189316415,"expireTime":1798189376415,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000003b-4adf76e3","arrival":59,"rootId":"00000000003b-4adf76e3","requestKey":null,"route":{"requirements":["job:yearly"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","labels":{"trigger":"00000000003a-b6c57efd"},"taskId":"00000000003b-4adf76e3"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:yearly) and was chosen because no other agent can take it now","createTime":1798189316415,"endTime":null,"error":null,"leaseId":"00000000003c-4adf76e3","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"00000000003c-4adf76e3","agent":"worker","startTime":1798189316415}]}]}]');
INSERT INTO public.connection (namespace, name, id, provider, secret, allowed_principals, requester, request_reason, create_time) VALUES ('released', 'shop', 'b4ee1757-8286-412a-8699-eb09c9ec4b29', 'STANDARD_WEBHOOKS', 'v1.b75cef93e44c.7jormMuucIhZ08dJQCgioSKSCBtTOJH5qLblaYznEzT4rWcuodF8LdxYDKZdWIMRy1GEZKLh2ITdslto6y-qfjCidxnJkg', '["*"]', NULL, '', '2026-12-25 09:01:55.792+00');
INSERT INTO public.connection (namespace, name, id, provider, secret, allowed_principals, requester, request_reason, create_time) VALUES ('released', 'hub', '750212cd-8a1c-44bf-8610-6c672e8cae02', 'GITHUB', 'v1.b75cef93e44c.DiCCqP-Pt2N8PBt27CYkDBnEclCY6yyD1jUJ7e6STrAkR5-3EOaQzltNY12Im_e8vtxwQjLuih-IV8Atlf-zSXh-HOsbAg', '["*"]', NULL, '', '2026-12-25 09:01:55.799+00');
INSERT INTO public.connection (namespace, name, id, provider, secret, allowed_principals, requester, request_reason, create_time) VALUES ('released', 'wanted', 'e3334e65-2a29-4086-9b0a-2461514ca3ca', 'GITHUB', NULL, '[]', 'agent:worker', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', '2026-12-25 09:01:57.298+00');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000001-0d2860f0', 'CHANGE', '2026-12-25 09:01:54.528+00', '2026-12-25 09:01:54.528+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "allow-all", "table": "rule", "action": "CREATED", "before": null, "details": ["effect: \"ALLOW\"", "principals: +*", "capabilities: +*", "groups: +*"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000005-6b3361d6', 'CHANGE', '2026-12-25 09:01:54.589+00', '2026-12-25 09:01:54.589+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "solo", "group": "solo", "table": "agent", "action": "CREATED", "before": null, "details": ["description: \"it''s \\\"quoted\\\", \\\\ back-slashed; 字 😀\\non two lines\"", "version: \"1.2\"", "endpoint: \"https://solo.test\"", "capabilities: +action:solo", "capacity: 1", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000006-6b3361d6', 'CHANGE', '2026-12-25 09:01:54.589+00', '2026-12-25 09:01:54.589+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "planner", "group": "planner", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +skill:plan", "capacity: 9", "accepts_tasks: true", "credentials: +key", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000007-6b3361d6', 'CHANGE', '2026-12-25 09:01:54.589+00', '2026-12-25 09:01:54.589+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "worker", "group": "worker", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +job:* +report:*", "capacity: 99", "accepts_tasks: true", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000008-6b3361d6', 'CHANGE', '2026-12-25 09:01:54.589+00', '2026-12-25 09:01:54.589+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "narrow", "group": "narrow", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:narrow", "capacity: 1", "accepts_tasks: true", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000009-6b3361d6', 'CHANGE', '2026-12-25 09:01:54.589+00', '2026-12-25 09:01:54.589+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "doomed", "group": "doomed", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:doomed", "capacity: 1", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000a-6b3361d6', 'CHANGE', '2026-12-25 09:01:54.589+00', '2026-12-25 09:01:54.589+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "idle-1", "group": "idle", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:idle", "capacity: 1", "source: \"OPERATOR\"", "disabled: true", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000b-6b3361d6', 'CHANGE', '2026-12-25 09:01:54.589+00', '2026-12-25 09:01:54.589+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "idle", "group": "idle", "table": "groupSwitch", "action": "UPDATED", "before": null, "details": ["draining: false -> true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000c-6b3361d6', 'CHANGE', '2026-12-25 09:01:54.589+00', '2026-12-25 09:01:54.589+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "no-secrets", "table": "rule", "action": "CREATED", "before": null, "details": ["effect: \"DENY\"", "principals: +*", "capabilities: +job:secret*", "groups: +*"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000d-6b3361d6', 'CHANGE', '2026-12-25 09:01:54.589+00', '2026-12-25 09:01:54.589+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "cloud", "table": "executor", "action": "CREATED", "before": null, "details": ["remote: true", "credentials: +key", "settings_url: \"https://settings.test\""]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000f-7b750fcd', 'CHANGE', '2026-12-25 09:01:54.625+00', '2026-12-25 09:01:54.625+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "coded-1", "group": "coded", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:coded", "capacity: 1", "source: \"CODE\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000010-9d7e9ba3', 'CHANGE', '2026-12-25 09:01:54.633+00', '2026-12-25 09:01:54.633+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "coded-1", "group": "coded", "table": "agent", "action": "UPDATED", "before": {"name": "coded-1", "group": "coded", "source": "CODE", "version": "", "capacity": 1, "disabled": false, "draining": false, "endpoint": "", "processId": null, "credentials": [], "description": "", "offlineTime": null, "acceptsTasks": false, "capabilities": ["tool:coded"], "heartbeatTtl": 600000, "selfDraining": false, "registrationId": "00000000000e-7b750fcd", "downCapabilities": []}, "details": ["online: true -> false"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000012-df364343', 'CHANGE', '2026-12-25 09:01:54.641+00', '2026-12-25 09:01:54.641+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "coded-2", "group": "coded", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:*d", "capacity: 1", "source: \"CODE\"", "self_draining: true", "down_capabilities: +tool:bad", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000016-dfe907b4', 'CHANGE', '2026-12-25 09:01:54.685+00', '2026-12-25 09:01:54.685+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "doomed", "group": "doomed", "table": "agent", "action": "DELETED", "before": {"name": "doomed", "group": "doomed", "source": "OPERATOR", "version": "", "capacity": 1, "disabled": false, "draining": false, "endpoint": "", "processId": null, "credentials": [], "description": "", "offlineTime": null, "acceptsTasks": false, "capabilities": ["tool:doomed"], "heartbeatTtl": null, "selfDraining": false, "registrationId": null, "downCapabilities": []}, "details": []}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000001b-7f7c2d31', 'REFUSAL', '2026-12-25 09:01:54.714+00', '2026-12-25 09:01:54.72+00', 2, 'token:admin', 'BUSY', true, '{"principal": "token:admin", "requirements": ["action:solo"]}', '0 of 7 agents can take action:solo: 6 do not declare it, 1 is at capacity', NULL, '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01', NULL);
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000001c-6d9312e3', 'REFUSAL', '2026-12-25 09:01:54.735+00', '2026-12-25 09:01:54.735+00', 1, 'token:admin', 'UNROUTABLE', false, '{"principal": "token:admin", "requirements": ["job:secret"]}', '0 of 7 agents can take job:secret: 6 do not declare it, 1 is not authorized for token:admin', NULL, '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01', NULL);
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000001d-3347d098', 'REFUSAL', '2026-12-25 09:01:54.742+00', '2026-12-25 09:01:54.742+00', 1, 'token:admin', 'UNROUTABLE', false, '{"principal": "token:admin", "requirements": ["skill:none"]}', '0 of 7 agents can take skill:none: 7 do not declare it', NULL, '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01', NULL);
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000026-284d7ddc', 'REFUSAL', '2026-12-25 09:01:55.72+00', '2026-12-25 09:01:55.72+00', 1, 'token:admin', 'UNROUTABLE', false, '{"forTask": true, "principal": "token:admin", "requirements": ["skill:none"]}', '0 of 7 agents can take skill:none: 7 do not declare it', '000000000025-284d7ddc', NULL, NULL);
INSERT INTO public.delivery (namespace, id, trigger_id, creator, outcome, task_id, error, schedule_time, event_id, event_type, create_time) VALUES ('released', '000000000037-fc4b4283', '000000000031-2ce10724', 'token:admin', 'DISPATCHED', '000000000035-fc4b4283', NULL, NULL, '3044f18b-7c11-4b96-b5aa-84429eb69098', 'github.issues.opened', '2026-12-25 09:01:55.967+00');
INSERT INTO public.delivery (namespace, id, trigger_id, creator, outcome, task_id, error, schedule_time, event_id, event_type, create_time) VALUES ('released', '000000000038-fc4b4283', '000000000032-f5be2792', 'token:01a2ac6f773f985fa9d3093f', 'FAILED', NULL, 'token 01a2ac6f773f985fa9d3093f was revoked; ask an admin for another', NULL, '3044f18b-7c11-4b96-b5aa-84429eb69098', 'github.issues.opened', '2026-12-25 09:01:55.967+00');
INSERT INTO public.delivery (namespace, id, trigger_id, creator, outcome, task_id, error, schedule_time, event_id, event_type, create_time) VALUES ('released', '00000000003d-4adf76e3', '00000000003a-b6c57efd', 'token:admin', 'DISPATCHED', '00000000003b-4adf76e3', NULL, '2026-12-25 09:01:56+00', NULL, NULL, '2026-12-25 09:01:56.415+00');
INSERT INTO public.delivery (namespace, id, trigger_id, creator, outcome, task_id, error, schedule_time, event_id, event_type, create_time) VALUES ('released', '00000000003e-296f825a', '00000000003a-b6c57efd', 'token:admin', 'SKIPPED', NULL, 'its last task 00000000003b-4adf76e3 was unfinished; set allow_overlap to fire all the same', '2026-12-25 09:01:56+00', NULL, NULL, '2026-12-25 09:01:56.927+00');
INSERT INTO public.event_type (namespace, name, description, sample) VALUES ('released', 'order.paid', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', '{"id":1}');
INSERT INTO public.executor (namespace, name, remote, credentials, settings_url) VALUES ('released', 'cloud', true, '["key"]', 'https://settings.test');
INSERT INTO public.group_switch (namespace, name, disabled, draining) VALUES ('released', 'idle', false, true);
INSERT INTO public.heartbeat (namespace, agent, expire_time, graced) VALUES ('released', 'coded-2', '2126-12-25 10:01:54.641+00', false);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000014-d96a3525', 'RELEASED', 'worker', 'worker', 1, 20, '{"principal": "token:admin", "requirements": ["job:released"]}', '{"owner": "token:admin"}', '["job:*"]', 'worker declares job:* (for job:released) and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:01:54.662+00', '2026-12-25 09:02:54.662+00', '2026-12-25 09:01:54.669+00', NULL, false, NULL, '656357362', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000015-c82d99e0', 'REVOKED', 'doomed', 'doomed', 0, 21, '{"principal": "token:admin", "requirements": ["tool:doomed"]}', '{"owner": "token:admin"}', '["tool:doomed"]', 'doomed declares tool:doomed and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:01:54.676+00', '2026-12-25 09:02:54.676+00', '2026-12-25 09:01:54.685+00', 'agent doomed was deleted', false, NULL, '656357363', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000013-d42fa9e1', 'EXPIRED', 'worker', 'worker', 0, 19, '{"principal": "token:admin", "requirements": ["job:expired"]}', '{"owner": "token:admin"}', '["job:*"]', 'worker declares job:* (for job:expired) and was chosen because no other agent can take it now', '', 1000, '2026-12-25 09:01:54.65+00', '2026-12-25 09:01:55.65+00', '2026-12-25 09:01:55.664+00', 'it was not renewed in time', false, NULL, '656357361', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000020-b598f4bd', 'RELEASED', 'worker', 'worker', 0, 32, '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "00000000001f-b598f4bd", "attempt": 1, "workflow": "locked"}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because the work is pinned to worker', '', 60000, '2026-12-25 09:01:55.68+00', '2026-12-25 09:02:55.68+00', '2026-12-25 09:01:55.691+00', 'its task succeeded', false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000022-94625a4f', 'RELEASED', 'worker', 'worker', 0, 34, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000021-94625a4f", "attempt": 1}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:01:55.697+00', '2026-12-25 09:02:55.697+00', '2026-12-25 09:01:55.702+00', 'its task failed', false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000024-0b444177', 'REVOKED', 'worker', 'worker', 0, 36, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000023-0b444177", "attempt": 1}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:01:55.709+00', '2026-12-25 09:02:55.709+00', '2026-12-25 09:01:55.713+00', 'its task was cancelled by token:admin', false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000028-32dcaf34', 'RELEASED', 'worker', 'worker', 0, 40, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000027-32dcaf34", "attempt": 1, "timeout": 3600000}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:01:55.726+00', '2026-12-25 10:01:55.726+00', '2026-12-25 09:01:55.732+00', NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000002b-28f4eaaa', 'RELEASED', 'planner', 'planner', 1, 43, '{"forTask": true, "principal": "token:admin", "requirements": ["skill:plan"]}', '{"owner": "token:admin", "taskId": "00000000002a-28f4eaaa", "attempt": 1}', '["skill:plan"]', 'planner declares skill:plan and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:01:55.739+00', '2026-12-25 09:02:55.739+00', '2026-12-25 09:01:55.752+00', 'its task succeeded', false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000017-eed748bc', 'ACTIVE', 'solo', 'solo', 0, 23, '{"principal": "app:one", "restricted": true, "requirements": ["action:solo"]}', '{"owner": "app:one", "quota": {"tokenId": "01a2ac6f71efc8b90f3813a9", "maxLeases": 9}}', '["action:solo"]', 'solo declares action:solo and was chosen because no other agent can take it now', 'https://solo.test', 3600000, '2026-12-25 09:01:54.692+00', '2126-12-25 10:01:54.692+00', NULL, NULL, false, 'ohxFzA-3phG9kgl9Yr25ls', '656357364', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000018-6750d0aa', 'ACTIVE', 'planner', 'planner', 0, 24, '{"pin": "planner", "excluded": ["solo"], "executor": "cloud", "preferred": ["planner"], "principal": "user:a", "requirements": ["skill:plan"]}', '{"owner": "token:admin", "scope": ["job:*"], "labels": {"note": "it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}, "priority": 3, "traceparent": "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}', '["skill:plan"]', 'planner declares skill:plan and was chosen because the work is pinned to planner, and planner is the first preference that can take it', '', 3600000, '2026-12-25 09:01:54.699+00', '2126-12-25 10:01:54.699+00', NULL, NULL, false, NULL, '656357365', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000019-36085cce', 'ACTIVE', 'worker', 'worker', 1, 25, '{"chain": [{"group": "planner", "scope": ["job:*"], "leaseId": "000000000018-6750d0aa"}], "executor": "cloud", "principal": "user:a", "requirements": ["job:delegated"]}', '{"owner": "token:admin", "priority": 3, "traceparent": "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}', '["job:*"]', 'worker declares job:* (for job:delegated) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:01:54.704+00', '2126-12-25 10:01:54.704+00', NULL, NULL, false, NULL, '656357366', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000029-3a5c426b', 'ACTIVE', 'worker', 'worker', 0, 41, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000027-32dcaf34", "attempt": 2, "timeout": 3600000}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:01:55.732+00', '2126-12-25 10:01:55.732+00', NULL, NULL, false, '000000000027-32dcaf34', NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000002d-1f222797', 'ACTIVE', 'worker', 'worker', 3, 45, '{"chain": [{"group": "planner", "taskId": "00000000002a-28f4eaaa", "leaseId": "00000000002b-28f4eaaa", "detached": true}], "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "00000000002c-1f222797", "attempt": 1}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:01:55.745+00', '2126-12-25 10:01:55.745+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000002f-1f3833cb', 'ACTIVE', 'narrow', 'narrow', 0, 47, '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', '{"owner": "token:admin", "taskId": "00000000002e-1f3833cb", "attempt": 1}', '["tool:narrow"]', 'narrow declares tool:narrow and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:01:55.757+00', '2126-12-25 10:01:55.757+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000036-fc4b4283', 'ACTIVE', 'worker', 'worker', 4, 54, '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:solo"]}', '{"owner": "token:admin", "labels": {"trigger": "000000000031-2ce10724"}, "taskId": "000000000035-fc4b4283", "attempt": 1, "workloadId": "000000000004-6b3361d6"}', '["job:*"]', 'worker declares job:* (for job:solo) and was chosen because the work is pinned to worker', '', 60000, '2026-12-25 09:01:55.967+00', '2126-12-25 09:02:55.967+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000003c-4adf76e3', 'ACTIVE', 'worker', 'worker', 5, 60, '{"forTask": true, "principal": "token:admin", "requirements": ["job:yearly"]}', '{"owner": "token:admin", "labels": {"trigger": "00000000003a-b6c57efd"}, "taskId": "00000000003b-4adf76e3", "attempt": 1}', '["job:*"]', 'worker declares job:* (for job:yearly) and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:01:56.415+00', '2126-12-25 09:02:56.415+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000001a-32607970', 'ACTIVE', 'worker', 'worker', 2, 26, '{"principal": "token:admin", "requirements": ["job:unclaimed"]}', '{"owner": "token:admin"}', '["job:*"]', 'worker declares job:* (for job:unclaimed) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:01:54.709+00', '2126-12-25 10:01:54.709+00', NULL, NULL, false, NULL, '656357367', '["a replica that died"]');
INSERT INTO public.mikro_orm_migrations (id, name, executed_at) VALUES (1, '0001-initial-94d6d3ad', '2026-12-25 09:01:54.256002+00');
INSERT INTO public.namespace (name, revision, turn_id, sequence, alive_time, due_time, heartbeat_due_time) VALUES ('default', 0, '', 0, '2026-12-25 09:01:54.38+00', NULL, NULL);
INSERT INTO public.namespace (name, revision, turn_id, sequence, alive_time, due_time, heartbeat_due_time) VALUES ('released', 32, '4adf76e3-611a-4080-9c71-da9d5a6f1b7b', 71, '2026-12-25 09:01:57.545+00', '2026-12-25 09:02:55.967+00', '2026-12-25 09:11:54.625+00');
INSERT INTO public.replica (id, seen_time) VALUES ('bb7f3451-8b79-46e7-8d74-8ddada538688', '2026-12-25 09:01:57.443051+00');
INSERT INTO public.rule (namespace, name, effect, principals, capabilities, groups) VALUES ('released', 'allow-all', 'ALLOW', '["*"]', '["*"]', '["*"]');
INSERT INTO public.rule (namespace, name, effect, principals, capabilities, groups) VALUES ('released', 'no-secrets', 'DENY', '["*"]', '["job:secret*"]', '["*"]');
INSERT INTO public.schedule (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, cron, time_zone, start_time, end_time, input, allow_overlap, next_time, last_task_id) VALUES ('released', '000000000039-17f56935', '[]', '000000000004-6b3361d6', 'worker', 'token:admin', '', false, 'token:admin', NULL, NULL, '2026-12-25 09:01:56.007+00', '0 9 * * MON', 'Etc/GMT-2', '2125-01-01 00:00:00+00', '2126-01-01 00:00:00+00', '{}', true, '2125-01-01 07:00:00+00', NULL);
INSERT INTO public.schedule (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, cron, time_zone, start_time, end_time, input, allow_overlap, next_time, last_task_id) VALUES ('released', '00000000003a-b6c57efd', '["job:yearly"]', NULL, NULL, 'token:admin', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', true, 'token:admin', NULL, '6xDv25d40KVTSa4R41rUt5', '2026-12-25 09:01:56.023+00', '0 0 1 1 *', 'UTC', NULL, NULL, '{"text":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}', false, NULL, '00000000003b-4adf76e3');
INSERT INTO public.schedule (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, cron, time_zone, start_time, end_time, input, allow_overlap, next_time, last_task_id) VALUES ('released', '000000000040-e5996bc9', '["job:approved"]', NULL, 'worker', 'agent:worker', '', false, 'agent:worker', '01a2ac6f7b6aa52cbdab7e57', NULL, '2026-12-25 09:01:57.352+00', '0 0 1 1 *', 'UTC', '2125-01-01 00:00:00+00', NULL, '{}', false, '2125-01-01 00:00:00+00', NULL);
INSERT INTO public.seen_event (namespace, id, mark, create_time) VALUES ('released', '000000000033-fc4b4283', 'LJuxMUJ_9Us1pgNXKVO5C60upoNe4Ac00UWZKI5TVf8', '2026-12-25 09:01:55.967+00');
INSERT INTO public.seen_event (namespace, id, mark, create_time) VALUES ('released', '000000000034-fc4b4283', 'DPWopHPvh4NKLL0-qS7WLTpH5O1aKF_Nrp4GeDt84UQ', '2026-12-25 09:01:55.967+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'qySKGZgX8CCsbF2RY1c2ep', '{"principal": "token:admin", "requirements": ["job:expired"]}', true, '2026-12-25 09:01:54.65+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'CLkBLiN7bFHe04_Lm_Dy4R', '{"principal": "token:admin", "requirements": ["job:released"]}', true, '2026-12-25 09:01:54.662+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'h-T-ybzWNkdfA9rOpLl7L8', '{"principal": "token:admin", "requirements": ["tool:doomed"]}', true, '2026-12-25 09:01:54.676+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', '5psO4FGrmsQLSPM4pB5PTL', '{"principal": "app:one", "restricted": true, "requirements": ["action:solo"]}', true, '2026-12-25 09:01:54.692+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'o25s7FAUnwSdxMLr4XuYYb', '{"pin": "planner", "excluded": ["solo"], "executor": "cloud", "preferred": ["planner"], "principal": "user:a", "requirements": ["skill:plan"]}', true, '2026-12-25 09:01:54.699+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'QX6qr-a5--lbt6lt8XwMUY', '{"chain": [{"group": "planner", "scope": ["job:*"], "leaseId": "000000000018-6750d0aa"}], "executor": "cloud", "principal": "user:a", "requirements": ["job:delegated"]}', true, '2026-12-25 09:01:54.704+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'tSvqN_paodnQteJ-MeNjcv', '{"principal": "token:admin", "requirements": ["job:unclaimed"]}', true, '2026-12-25 09:01:54.709+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'mlymFdTAfCayStf0FSi3HF', '{"principal": "token:admin", "requirements": ["action:solo"]}', true, '2026-12-25 09:01:54.714+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'n81kfs9QfgiONS1LOQTP9l', '{"principal": "token:admin", "requirements": ["job:secret"]}', false, '2026-12-25 09:01:54.735+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'INXMCqmuRdZPUQpDyMiRs8', '{"principal": "token:admin", "requirements": ["skill:none"]}', false, '2026-12-25 09:01:54.742+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'geuI6lVGFRBAvmh71Ec_WN', '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', true, '2026-12-25 09:01:55.68+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', '6Lhh3N6Ym8K2MpBV1X1vW1', '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', true, '2026-12-25 09:01:55.697+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'sls3ZRXjyNaxHwrvv-EVpv', '{"forTask": true, "principal": "token:admin", "requirements": ["skill:none"]}', false, '2026-12-25 09:01:55.72+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'tS0hiXPqNtk0we1A60bHKK', '{"forTask": true, "principal": "token:admin", "requirements": ["skill:plan"]}', true, '2026-12-25 09:01:55.739+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'vaABsBYObmXMvRWgv7nTry', '{"chain": [{"group": "planner", "taskId": "00000000002a-28f4eaaa", "leaseId": "00000000002b-28f4eaaa", "detached": true}], "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', true, '2026-12-25 09:01:55.745+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'fmnm1cbzd80FlEqH7716Vi', '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', true, '2026-12-25 09:01:55.757+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'j9fFOBw-b-H06j020zqA6U', '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:solo"]}', true, '2026-12-25 09:01:55.967+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'vRdFKbjWG2ECH1GYB2RVjg', '{"forTask": true, "principal": "token:admin", "requirements": ["job:yearly"]}', true, '2026-12-25 09:01:56.415+00');
INSERT INTO public.setting (namespace, name, value) VALUES ('released', 'default_agent', 'solo');
INSERT INTO public.subscription (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, connection_id, event_type, filter, input_mapping) VALUES ('released', '000000000031-2ce10724', '[]', '000000000004-6b3361d6', 'worker', 'token:admin', '', false, 'token:admin', NULL, '3NJdcHi7EKn6_tlUtBwWDA', '2026-12-25 09:01:55.893+00', '750212cd-8a1c-44bf-8610-6c672e8cae02', 'github.issues.opened', '{"/issue/title": "*"}', '{"fixed": {"literal": "it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}, "title": {"pointer": "/issue/title"}}');
INSERT INTO public.subscription (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, connection_id, event_type, filter, input_mapping) VALUES ('released', '000000000032-f5be2792', '["job:orphan"]', NULL, 'worker', 'token:01a2ac6f773f985fa9d3093f', '', false, 'token:01a2ac6f773f985fa9d3093f', '01a2ac6f773f985fa9d3093f', NULL, '2026-12-25 09:01:55.916+00', '750212cd-8a1c-44bf-8610-6c672e8cae02', 'github.issues.opened', '{}', '{}');
INSERT INTO public.subscription (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, connection_id, event_type, filter, input_mapping) VALUES ('released', '000000000042-e225529d', '["job:order"]', NULL, 'worker', 'agent:worker', '', false, 'agent:worker', '01a2ac6f7b6aa52cbdab7e57', NULL, '2026-12-25 09:01:57.393+00', 'b4ee1757-8286-412a-8699-eb09c9ec4b29', 'order.paid', '{}', '{}');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000001f-b598f4bd', 'SUCCEEDED', 31, '00000000001f-b598f4bd', '_dyb8h6VmbkkHz9yOhTWKo', '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "00000000001f-b598f4bd", "workflow": "locked"}', 60000, 3600000, false, 1, '[{"agent": "worker", "endTime": 1798189315691, "leaseId": "000000000020-b598f4bd", "startTime": 1798189315680}]', 'GRANTED', false, '000000000020-b598f4bd', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because the work is pinned to worker', NULL, '2026-12-25 09:01:55.68+00', '2026-12-25 09:01:55.691+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000021-94625a4f', 'FAILED', 33, '000000000021-94625a4f', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000021-94625a4f"}', 60000, 3600000, false, 1, '[{"agent": "worker", "error": "it''s \"quoted\", \\ back-slashed; 字 😀\non two lines", "endTime": 1798189315702, "leaseId": "000000000022-94625a4f", "startTime": 1798189315697}]', 'GRANTED', false, '000000000022-94625a4f', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', '2026-12-25 09:01:55.697+00', '2026-12-25 09:01:55.702+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000023-0b444177', 'CANCELLED', 35, '000000000023-0b444177', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000023-0b444177"}', 60000, 3600000, false, 1, '[{"agent": "worker", "error": "cancelled by token:admin", "endTime": 1798189315713, "leaseId": "000000000024-0b444177", "startTime": 1798189315709}]', 'GRANTED', false, '000000000024-0b444177', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', 'cancelled by token:admin', '2026-12-25 09:01:55.709+00', '2026-12-25 09:01:55.713+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000025-284d7ddc', 'UNROUTABLE', 37, '000000000025-284d7ddc', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["skill:none"]}', '{"owner": "token:admin", "taskId": "000000000025-284d7ddc"}', 60000, 3600000, false, 1, '[]', 'UNROUTABLE', false, NULL, NULL, NULL, '[]', '0 of 7 agents can take skill:none: 7 do not declare it', '0 of 7 agents can take skill:none: 7 do not declare it', '2026-12-25 09:01:55.72+00', '2026-12-25 09:01:55.72+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000027-32dcaf34', 'RUNNING', 39, '000000000027-32dcaf34', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000027-32dcaf34", "timeout": 3600000}', 3600000, 3600000, false, 2, '[{"agent": "worker", "error": "its lease was released with no result", "endTime": 1798189315732, "leaseId": "000000000028-32dcaf34", "startTime": 1798189315726}, {"agent": "worker", "leaseId": "000000000029-3a5c426b", "startTime": 1798189315732}]', 'GRANTED', false, '000000000029-3a5c426b', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', NULL, '2026-12-25 09:01:55.726+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000002c-1f222797', 'RUNNING', 44, '00000000002a-28f4eaaa', NULL, '{"chain": [{"group": "planner", "taskId": "00000000002a-28f4eaaa", "leaseId": "00000000002b-28f4eaaa", "detached": true}], "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "00000000002c-1f222797"}', 3600000, 3600000, false, 1, '[{"agent": "worker", "leaseId": "00000000002d-1f222797", "startTime": 1798189315745}]', 'GRANTED', false, '00000000002d-1f222797', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', NULL, '2026-12-25 09:01:55.745+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000002a-28f4eaaa', 'SUCCEEDED', 42, '00000000002a-28f4eaaa', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["skill:plan"]}', '{"owner": "token:admin", "taskId": "00000000002a-28f4eaaa"}', 60000, 3600000, false, 1, '[{"agent": "planner", "endTime": 1798189315752, "leaseId": "00000000002b-28f4eaaa", "startTime": 1798189315739}]', 'GRANTED', false, '00000000002b-28f4eaaa', 'planner', 'planner', '["skill:plan"]', 'planner declares skill:plan and was chosen because no other agent can take it now', NULL, '2026-12-25 09:01:55.739+00', '2026-12-25 09:01:55.752+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000002e-1f3833cb', 'RUNNING', 46, '00000000002e-1f3833cb', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', '{"owner": "token:admin", "taskId": "00000000002e-1f3833cb"}', 3600000, 3600000, false, 1, '[{"agent": "narrow", "leaseId": "00000000002f-1f3833cb", "startTime": 1798189315757}]', 'GRANTED', false, '00000000002f-1f3833cb', 'narrow', 'narrow', '["tool:narrow"]', 'narrow declares tool:narrow and was chosen because no other agent can take it now', NULL, '2026-12-25 09:01:55.757+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000030-d8c31e29', 'QUEUED', 48, '000000000030-d8c31e29', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', '{"owner": "token:admin", "taskId": "000000000030-d8c31e29"}', 3600000, 3600000, true, 1, '[]', 'BUSY', true, NULL, NULL, NULL, '[]', '0 of 7 agents can take tool:narrow: 6 do not declare it, 1 is at capacity', NULL, '2026-12-25 09:01:55.762+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000035-fc4b4283', 'RUNNING', 53, '000000000035-fc4b4283', NULL, '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:solo"]}', '{"owner": "token:admin", "labels": {"trigger": "000000000031-2ce10724"}, "taskId": "000000000035-fc4b4283", "workloadId": "000000000004-6b3361d6"}', 60000, 3600000, false, 1, '[{"agent": "worker", "leaseId": "000000000036-fc4b4283", "startTime": 1798189315967}]', 'GRANTED', false, '000000000036-fc4b4283', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:solo) and was chosen because the work is pinned to worker', NULL, '2026-12-25 09:01:55.967+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000003b-4adf76e3', 'RUNNING', 59, '00000000003b-4adf76e3', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["job:yearly"]}', '{"owner": "token:admin", "labels": {"trigger": "00000000003a-b6c57efd"}, "taskId": "00000000003b-4adf76e3"}', 60000, 3600000, false, 1, '[{"agent": "worker", "leaseId": "00000000003c-4adf76e3", "startTime": 1798189316415}]', 'GRANTED', false, '00000000003c-4adf76e3', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:yearly) and was chosen because no other agent can take it now', NULL, '2026-12-25 09:01:56.415+00', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000001f-b598f4bd', '{"text":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","nested":[1.5,null,{"yes":true}]}', '{"text":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","nested":[1.5,null,{"yes":true}]}');
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000021-94625a4f', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000023-0b444177', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000025-284d7ddc', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000027-32dcaf34', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000002c-1f222797', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000002a-28f4eaaa', '{}', '{}');
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000002e-1f3833cb', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000030-d8c31e29', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000035-fc4b4283', '{"fixed":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","title":"Crash on save"}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000003b-4adf76e3', '{"text":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}', NULL);
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2ac6f71efc8b90f3813a9', 'jSTQ8J3-_ba6G_IeZuHmYcCYI0wEQrgq4wZTC71s5U4', 'CALLER', 'app:one', '["user:*"]', 5, 9, false, 'it''s "quoted", \ back-slashed; 字 😀
on two lines', 'token:admin', '2026-12-25 09:01:54.543+00', '2125-01-01 00:00:00+00', NULL);
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2ac6f71fd94a145a92ac5', 'bY5ed_SZ6_qcVo5luwzNEwqkqnGmDr0_0-Wx9pEBljQ', 'VIEWER', 'token:01a2ac6f71fd94a145a92ac5', '[]', NULL, NULL, false, '', 'token:admin', '2026-12-25 09:01:54.557+00', NULL, '2026-12-25 09:01:54.576+00');
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2ac6f773f985fa9d3093f', 'pq37wyFVHRwkA9DXyyGfaAjCDAh8WlhzQYDvBPn6K2s', 'ADMIN', 'token:01a2ac6f773f985fa9d3093f', '[]', NULL, NULL, false, '', 'token:admin', '2026-12-25 09:01:55.903+00', NULL, '2026-12-25 09:01:55.927+00');
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2ac6f7b6aa52cbdab7e57', '4kUcL2K71wgOxg24FyIXzhMYC_wT_zfrqpsHkBzOClE', 'AGENT', 'agent:worker', '[]', NULL, NULL, true, '', 'token:admin', '2026-12-25 09:01:56.97+00', NULL, NULL);
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2ac6f7d72789d09c9e71f', 'cFF17m3o_3yfyZp8ja3OMniFLJYZDDAFQdsFl2zk3Ns', 'AGENT', 'agent:planner', '[]', NULL, NULL, true, '', 'token:admin', '2026-12-25 09:01:57.49+00', NULL, '2026-12-25 09:01:57.526+00');
INSERT INTO public.waiter (namespace, id, arrival, route, terms, ttl, create_time, expire_time, calls) VALUES ('released', '_nNisgCQY-_uSu6EW1f30A', 30, '{"principal": "token:admin", "requirements": ["action:solo"]}', '{"owner": "token:admin"}', 60000, '2026-12-25 09:01:54.753+00', '2126-12-25 10:01:54.753+00', '[{"id": "65635736c", "replica": "bb7f3451-8b79-46e7-8d74-8ddada538688"}]');
INSERT INTO public.waiter (namespace, id, arrival, route, terms, ttl, create_time, expire_time, calls) VALUES ('released', '000000000030-d8c31e29', 48, '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', '{"owner": "token:admin", "taskId": "000000000030-d8c31e29"}', 3600000, '2026-12-25 09:01:55.762+00', '2126-12-25 10:01:55.762+00', '[]');
INSERT INTO public.workflow (namespace, name, locked_agent) VALUES ('released', 'locked', 'worker');
INSERT INTO public.workflow (namespace, name, locked_agent) VALUES ('released', 'open', '');
INSERT INTO public.workload (namespace, id, flow, name, slug, description, requirement) VALUES ('released', '000000000002-6b3361d6', 'ACTION', 'Solo', NULL, 'it''s "quoted", \ back-slashed; 字 😀
on two lines', 'action:solo');
INSERT INTO public.workload (namespace, id, flow, name, slug, description, requirement) VALUES ('released', '000000000003-6b3361d6', 'REPORT', 'Solo', 'solo', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', 'report:solo');
INSERT INTO public.workload (namespace, id, flow, name, slug, description, requirement) VALUES ('released', '000000000004-6b3361d6', 'JOB', 'Solo', 'solo', 'it''s "quoted", \ back-slashed; 字 😀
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
