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
INSERT INTO public.agent (namespace, name, "group", description, version, endpoint, capacity, accepts_tasks, credentials, source, registration_id, process_id, heartbeat_ttl, offline_time, down_capabilities, self_draining, disabled, draining) VALUES ('released', 'coded-1', 'coded', '', '', '', 1, false, '[]', 'CODE', NULL, NULL, 600000, '2026-12-25 09:31:11.244+00', '[]', false, false, false);
INSERT INTO public.agent (namespace, name, "group", description, version, endpoint, capacity, accepts_tasks, credentials, source, registration_id, process_id, heartbeat_ttl, offline_time, down_capabilities, self_draining, disabled, draining) VALUES ('released', 'coded-2', 'coded', '', '', '', 1, false, '[]', 'CODE', '000000000011-239fa5a8', 'one', 3600000, NULL, '["tool:bad"]', true, false, false);
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/solo', 'action:solo');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/planner', 'skill:plan');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/worker', 'job:*');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/worker', 'report:*');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/narrow', 'tool:narrow');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/idle-1', 'tool:idle');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/coded-1', 'tool:coded');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/coded-2', 'tool:*d');
INSERT INTO public.agent_choice (namespace, principal, "group") VALUES ('released', 'user:a', 'worker');
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '00000000003f-e794a661', 'SUCCEEDED', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:approved"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:worker', '01a2ac8a4a9889413b372a62', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:approved\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 09:31:14.697+00', '2026-12-26 09:31:14.697+00', '2026-12-25 09:31:14.726+00', 'token:admin', '2026-12-25 09:31:14.726+00', '', '{"schedule":{"schedule_id":"000000000040-3796fe65","cron":"0 0 1 1 *","time_zone":"UTC","start_time":"2125-01-01T00:00:00Z","input":{},"allow_overlap":false,"required_capabilities":["job:approved"],"workload_id":"","agent":"worker","principal":"agent:worker","description":"","paused":false,"creator":"agent:worker","create_time":"2026-12-25T09:31:14.726Z","next_times":["2125-01-01T00:00:00Z","2126-01-01T00:00:00Z","2127-01-01T00:00:00Z","2128-01-01T00:00:00Z","2129-01-01T00:00:00Z"],"blocked_reason":""},"warnings":[]}', NULL, NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000041-e70b85c1', 'SUCCEEDED', 'create_subscription', '{"connection":"shop","event_type":"order.paid","required_capabilities":["job:order"]}', 'agent:worker', '01a2ac8a4a9889413b372a62', '["Creates a subscription.", "It dispatches a task for each \"order.paid\" event from the connection \"shop\", with no filter.", "Each task needs [\"job:order\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input has the event''s whole payload."]', '[]', '2026-12-25 09:31:14.757+00', '2026-12-26 09:31:14.757+00', '2026-12-25 09:31:14.794+00', 'token:admin', '2026-12-25 09:31:14.794+00', '', '{"subscription":{"subscription_id":"000000000042-36155cf6","connection":"shop","event_type":"order.paid","filter":{},"input_mapping":{},"required_capabilities":["job:order"],"workload_id":"","agent":"worker","principal":"agent:worker","description":"","paused":false,"creator":"agent:worker","create_time":"2026-12-25T09:31:14.794Z","blocked_reason":""},"warnings":[]}', NULL, NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000044-98f58616', 'DENIED', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:denied"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:worker', '01a2ac8a4a9889413b372a62', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:denied\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 09:31:14.884+00', '2026-12-26 09:31:14.884+00', '2026-12-25 09:31:14.898+00', 'token:admin', '2026-12-25 09:31:14.898+00', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', NULL, NULL, NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000046-2ebf6bbc', 'FAILED', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:failed"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:planner', '01a2ac8a4e7281ee0eac88b2', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:failed\"], goes to the group \"planner\", and runs as \"agent:planner\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished.", "Warning: no agent can take its task now: 0 of 1 agent can take job:failed (pinned to planner): 1 does not declare it."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 09:31:14.971+00', '2026-12-26 09:31:14.971+00', '2026-12-25 09:31:15+00', 'token:admin', '2026-12-25 09:31:15+00', '', NULL, 'token 01a2ac8a4e7281ee0eac88b2 was revoked; ask an admin for another', NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000043-fa250d3b', 'RUNNING', 'test_subscription', '{"connection":"shop","event_type":"order.paid"}', 'agent:worker', '01a2ac8a4a9889413b372a62', '["Waits up to 300 s for one \"order.paid\" event from the connection \"shop\", with no filter.", "Shows that event''s whole payload to \"agent:worker\".", "It dispatches no task and creates no subscription."]', '[]', '2026-12-25 09:31:14.816+00', '2126-12-26 09:31:14.816+00', '2126-12-25 09:36:14.86+00', 'token:admin', '2026-12-25 09:31:14.86+00', '', NULL, NULL, '{"filter": {}, "eventType": "order.paid", "connectionId": "c60649c9-eca8-46e3-a9d4-ff770256085d", "inputMapping": {}}');
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000047-29467ff9', 'PENDING', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:pending"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:worker', '01a2ac8a4a9889413b372a62', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:pending\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 09:31:15.021+00', '2126-12-26 09:31:15.021+00', '2126-12-26 09:31:15.021+00', NULL, NULL, '', NULL, NULL, NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000045-729fcbda', 'PENDING', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:expired"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:worker', '01a2ac8a4a9889413b372a62', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:expired\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 09:31:14.92+00', '2026-12-25 09:31:14.92+00', '2026-12-25 09:31:14.92+00', NULL, NULL, '', NULL, NULL, NULL);
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 1, '3dd8cec7-82e9-4cc9-98ca-f78f8ff29e5c', '', '2026-12-25 09:31:11.066+00', '[{"table":"rule","kind":"insert","rows":[{"name":"allow-all","effect":"ALLOW","principals":["*"],"capabilities":["*"],"groups":["*"]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 2, '7e8d8da0-348d-458b-804c-f885d8f8d2c3', '3dd8cec7-82e9-4cc9-98ca-f78f8ff29e5c', '2026-12-25 09:31:11.173+00', '[{"table":"setting","kind":"insert","rows":[{"name":"default_agent","value":"solo"}]},{"table":"rule","kind":"insert","rows":[{"name":"no-secrets","effect":"DENY","principals":["*"],"capabilities":["job:secret*"],"groups":["*"]}]},{"table":"executor","kind":"insert","rows":[{"name":"cloud","remote":true,"credentials":["key"],"settingsUrl":"https://settings.test"}]},{"table":"groupSwitch","kind":"insert","rows":[{"name":"idle","disabled":false,"draining":true}]},{"table":"agent","kind":"insert","rows":[{"name":"solo","group":"solo","description":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","version":"1.2","endpoint":"https://solo.test","capabilities":["action:solo"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"planner","group":"planner","description":"","version":"","endpoint":"","capabilities":["skill:plan"],"capacity":9,"acceptsTasks":true,"credentials":["key"],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"worker","group":"worker","description":"","version":"","endpoint":"","capabilities":["job:*","report:*"],"capacity":99,"acceptsTasks":true,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"narrow","group":"narrow","description":"","version":"","endpoint":"","capabilities":["tool:narrow"],"capacity":1,"acceptsTasks":true,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"doomed","group":"doomed","description":"","version":"","endpoint":"","capabilities":["tool:doomed"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"idle-1","group":"idle","description":"","version":"","endpoint":"","capabilities":["tool:idle"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":true,"draining":false}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 3, '62d2401d-a1da-44c1-894a-8c1278427b1e', '7e8d8da0-348d-458b-804c-f885d8f8d2c3', '2026-12-25 09:31:11.232+00', '[{"table":"agent","kind":"insert","rows":[{"name":"coded-1","group":"coded","description":"","version":"","endpoint":"","capabilities":["tool:coded"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"CODE","registrationId":"00000000000e-62d2401d","processId":null,"heartbeatTtl":600000,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 4, '5c57b913-2af7-4563-94d4-0ea3f9d9c32e', '62d2401d-a1da-44c1-894a-8c1278427b1e', '2026-12-25 09:31:11.244+00', '[{"table":"agent","kind":"update","rows":[{"name":"coded-1","registrationId":null,"offlineTime":1798191071244}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 5, '239fa5a8-012a-40ee-b2de-92ef6acb5794', '5c57b913-2af7-4563-94d4-0ea3f9d9c32e', '2026-12-25 09:31:11.254+00', '[{"table":"agent","kind":"insert","rows":[{"name":"coded-2","group":"coded","description":"","version":"","endpoint":"","capabilities":["tool:*d"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"CODE","registrationId":"000000000011-239fa5a8","processId":"one","heartbeatTtl":3600000,"offlineTime":null,"downCapabilities":["tool:bad"],"selfDraining":true,"disabled":false,"draining":false}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 6, 'c11070d9-26ab-440e-80a9-d37c70c21aec', '239fa5a8-012a-40ee-b2de-92ef6acb5794', '2026-12-25 09:31:11.268+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000013-c11070d9","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":19,"route":{"requirements":["job:expired"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"matched":["job:*"],"reason":"worker declares job:* (for job:expired) and was chosen because no other agent can take it now","endpoint":"","ttl":1000,"createTime":1798191071268,"expireTime":1798191072268,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"976b9f351","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 7, 'fb343561-5e05-4df3-a081-b82123baa0e3', 'c11070d9-26ab-440e-80a9-d37c70c21aec', '2026-12-25 09:31:11.29+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000014-fb343561","state":"ACTIVE","agent":"worker","group":"worker","slot":1,"fencingToken":20,"route":{"requirements":["job:released"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"matched":["job:*"],"reason":"worker declares job:* (for job:released) and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798191071290,"expireTime":1798191131290,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"976b9f352","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 8, 'e3021ebc-c807-4812-892c-950b941ca829', 'fb343561-5e05-4df3-a081-b82123baa0e3', '2026-12-25 09:31:11.298+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000014-fb343561","state":"RELEASED","endTime":1798191071298}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 9, 'b3011d73-d47a-42f9-b89f-49e4d3b26640', 'e3021ebc-c807-4812-892c-950b941ca829', '2026-12-25 09:31:11.308+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000015-b3011d73","state":"ACTIVE","agent":"doomed","group":"doomed","slot":0,"fencingToken":21,"route":{"requirements":["tool:doomed"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"matched":["tool:doomed"],"reason":"doomed declares tool:doomed and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798191071308,"expireTime":1798191131308,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"976b9f353","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 10, 'fc11476d-7958-4bd5-8ad5-19b3f2037042', 'b3011d73-d47a-42f9-b89f-49e4d3b26640', '2026-12-25 09:31:11.321+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000015-b3011d73","state":"REVOKED","endTime":1798191071321,"endReason":"agent doomed was deleted"}]},{"table":"agent","kind":"delete","rows":[{"name":"doomed"}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 11, '02bbde90-134e-4e8d-81d7-219433407ab8', 'fc11476d-7958-4bd5-8ad5-19b3f2037042', '2026-12-25 09:31:11.335+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000017-02bbde90","state":"ACTIVE","agent":"solo","group":"solo","slot":0,"fencingToken":23,"route":{"requirements":["action:solo"],"principal":"app:one","restricted":true},"terms":{"owner":"app:one","quota":{"tokenId":"01a2ac8a3f777f848d04da45","maxLeases":9}},"matched":["action:solo"],"reason":"solo declares action:solo and was chosen because no other agent can take it now","endpoint":"https://solo.test","ttl":3600000,"createTime":1798191071335,"expireTime":1798194671335,"endTime":null,"endReason":null,"graced":false,"requestKey":"ohxFzA-3phG9kgl9Yr25ls","callId":"976b9f354","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 12, '994c1adb-1dff-404e-b440-1d179b854df3', '02bbde90-134e-4e8d-81d7-219433407ab8', '2026-12-25 09:31:11.346+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000018-994c1adb","state":"ACTIVE","agent":"planner","group":"planner","slot":0,"fencingToken":24,"route":{"requirements":["skill:plan"],"principal":"user:a","pin":"planner","preferred":["planner"],"excluded":["solo"],"executor":"cloud"},"terms":{"owner":"token:admin","priority":3,"scope":["job:*"],"labels":{"note":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"},"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"},"matched":["skill:plan"],"reason":"planner declares skill:plan and was chosen because the work is pinned to planner, and planner is the first preference that can take it","endpoint":"","ttl":3600000,"createTime":1798191071346,"expireTime":1798194671346,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"976b9f355","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 13, '62ac6fba-4d95-4124-914b-c228a2ab1476', '994c1adb-1dff-404e-b440-1d179b854df3', '2026-12-25 09:31:11.356+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000019-62ac6fba","state":"ACTIVE","agent":"worker","group":"worker","slot":1,"fencingToken":25,"route":{"requirements":["job:delegated"],"principal":"user:a","executor":"cloud","chain":[{"leaseId":"000000000018-994c1adb","group":"planner","scope":["job:*"]}]},"terms":{"owner":"token:admin","priority":3,"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"},"matched":["job:*"],"reason":"worker declares job:* (for job:delegated) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798191071356,"expireTime":1798194671356,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"976b9f356","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 14, '600d6b2e-904b-4823-8ee8-fd37549c5df6', '62ac6fba-4d95-4124-914b-c228a2ab1476', '2026-12-25 09:31:11.366+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000001a-600d6b2e","state":"ACTIVE","agent":"worker","group":"worker","slot":2,"fencingToken":26,"route":{"requirements":["job:unclaimed"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"matched":["job:*"],"reason":"worker declares job:* (for job:unclaimed) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798191071366,"expireTime":1798194671366,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"976b9f357","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 23, '2f5985ab-d292-4ee6-a906-d5492e11f27c', '662c0f9a-272b-454c-9627-014ad4f58a46', '2026-12-25 09:31:12.358+00', '[{"table":"task","kind":"insert","rows":[{"id":"000000000025-2f5985ab","arrival":37,"rootId":"000000000025-2f5985ab","requestKey":null,"route":{"requirements":["skill:none"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000025-2f5985ab"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"UNROUTABLE","outcome":"UNROUTABLE","retryable":false,"reason":"0 of 7 agents can take skill:none: 7 do not declare it","createTime":1798191072358,"endTime":1798191072358,"error":"0 of 7 agents can take skill:none: 7 do not declare it","leaseId":null,"agent":null,"group":null,"matched":[],"attempts":[]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 15, '962a13b7-e777-420c-a1f7-3e2637c587e1', '600d6b2e-904b-4823-8ee8-fd37549c5df6', '2026-12-25 09:31:11.441+00', '[{"table":"waiter","kind":"insert","rows":[{"id":"jdzmIpTLe20XP8wzSL3wSc","route":{"requirements":["action:solo"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"ttl":60000,"calls":[{"id":"976b9f35c","replica":"376dca06-b361-41c6-bfab-386718999449"}],"arrival":30,"createTime":1798191071441,"expireTime":1798194671441}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 16, '5c18fc3b-59b6-4d9f-ae5c-e95795ae5d22', '962a13b7-e777-420c-a1f7-3e2637c587e1', '2026-12-25 09:31:12.27+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000013-c11070d9","state":"EXPIRED","endTime":1798191072270,"endReason":"it was not renewed in time"}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 17, '3fa60b4b-35c8-4ac0-bfbe-c6d3c74b9cce', '5c18fc3b-59b6-4d9f-ae5c-e95795ae5d22', '2026-12-25 09:31:12.293+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000020-3fa60b4b","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":32,"route":{"requirements":["job:a"],"principal":"token:admin","pin":"worker","forTask":true},"terms":{"owner":"token:admin","workflow":"locked","taskId":"00000000001f-3fa60b4b","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because the work is pinned to worker","endpoint":"","ttl":60000,"createTime":1798191072293,"expireTime":1798191132293,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000001f-3fa60b4b","arrival":31,"rootId":"00000000001f-3fa60b4b","requestKey":"_dyb8h6VmbkkHz9yOhTWKo","route":{"requirements":["job:a"],"principal":"token:admin","pin":"worker","forTask":true},"terms":{"owner":"token:admin","workflow":"locked","taskId":"00000000001f-3fa60b4b"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because the work is pinned to worker","createTime":1798191072293,"endTime":null,"error":null,"leaseId":"000000000020-3fa60b4b","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000020-3fa60b4b","agent":"worker","startTime":1798191072293}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 18, '34bbf26f-b03d-407a-b06b-e11bb113b9b3', '3fa60b4b-35c8-4ac0-bfbe-c6d3c74b9cce', '2026-12-25 09:31:12.31+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000020-3fa60b4b","state":"RELEASED","endTime":1798191072310,"endReason":"its task succeeded"}]},{"table":"task","kind":"update","rows":[{"id":"00000000001f-3fa60b4b","state":"SUCCEEDED","endTime":1798191072310,"attempts":[{"leaseId":"000000000020-3fa60b4b","agent":"worker","startTime":1798191072293,"endTime":1798191072310}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 19, 'bc02cda6-d4f8-4f6f-86d0-ed34a2ac4c9d', '34bbf26f-b03d-407a-b06b-e11bb113b9b3', '2026-12-25 09:31:12.321+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000022-bc02cda6","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":34,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000021-bc02cda6","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798191072321,"expireTime":1798191132321,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"000000000021-bc02cda6","arrival":33,"rootId":"000000000021-bc02cda6","requestKey":null,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000021-bc02cda6"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","createTime":1798191072321,"endTime":null,"error":null,"leaseId":"000000000022-bc02cda6","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000022-bc02cda6","agent":"worker","startTime":1798191072321}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 20, '5fa1dfc5-aba1-4779-a85b-729679f9ab71', 'bc02cda6-d4f8-4f6f-86d0-ed34a2ac4c9d', '2026-12-25 09:31:12.331+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000022-bc02cda6","state":"RELEASED","endTime":1798191072331,"endReason":"its task failed"}]},{"table":"task","kind":"update","rows":[{"id":"000000000021-bc02cda6","state":"FAILED","endTime":1798191072331,"error":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","attempts":[{"leaseId":"000000000022-bc02cda6","agent":"worker","startTime":1798191072321,"endTime":1798191072331,"error":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 21, '8899d178-ddf4-4920-be71-0f2058004048', '5fa1dfc5-aba1-4779-a85b-729679f9ab71', '2026-12-25 09:31:12.34+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000024-8899d178","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":36,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000023-8899d178","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798191072340,"expireTime":1798191132340,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"000000000023-8899d178","arrival":35,"rootId":"000000000023-8899d178","requestKey":null,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000023-8899d178"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","createTime":1798191072340,"endTime":null,"error":null,"leaseId":"000000000024-8899d178","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000024-8899d178","agent":"worker","startTime":1798191072340}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 22, '662c0f9a-272b-454c-9627-014ad4f58a46', '8899d178-ddf4-4920-be71-0f2058004048', '2026-12-25 09:31:12.348+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000024-8899d178","state":"REVOKED","endTime":1798191072348,"endReason":"its task was cancelled by token:admin"}]},{"table":"task","kind":"update","rows":[{"id":"000000000023-8899d178","state":"CANCELLED","endTime":1798191072348,"error":"cancelled by token:admin","attempts":[{"leaseId":"000000000024-8899d178","agent":"worker","startTime":1798191072340,"endTime":1798191072348,"error":"cancelled by token:admin"}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 24, 'bea871a8-16ba-404b-879f-e1b40b26302e', '2f5985ab-d292-4ee6-a906-d5492e11f27c', '2026-12-25 09:31:12.368+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000028-bea871a8","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":40,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","timeout":3600000,"taskId":"000000000027-bea871a8","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798191072368,"expireTime":1798194672368,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"000000000027-bea871a8","arrival":39,"rootId":"000000000027-bea871a8","requestKey":null,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","timeout":3600000,"taskId":"000000000027-bea871a8"},"ttl":3600000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":2,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","createTime":1798191072368,"endTime":null,"error":null,"leaseId":"000000000028-bea871a8","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000028-bea871a8","agent":"worker","startTime":1798191072368}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 25, 'a0886990-e903-46ba-b511-39abbeac37af', 'bea871a8-16ba-404b-879f-e1b40b26302e', '2026-12-25 09:31:12.378+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000028-bea871a8","state":"RELEASED","endTime":1798191072378}]},{"table":"task","kind":"update","rows":[{"id":"000000000027-bea871a8","leaseId":"000000000029-a0886990","attempts":[{"leaseId":"000000000028-bea871a8","agent":"worker","startTime":1798191072368,"endTime":1798191072378,"error":"its lease was released with no result"},{"leaseId":"000000000029-a0886990","agent":"worker","startTime":1798191072378}]}]},{"table":"lease","kind":"insert","rows":[{"id":"000000000029-a0886990","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":41,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","timeout":3600000,"taskId":"000000000027-bea871a8","attempt":2},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798191072378,"expireTime":1798194672378,"endTime":null,"endReason":null,"graced":false,"requestKey":"000000000027-bea871a8","callId":null,"awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 26, '0a733754-9291-47b0-9780-d0a20c9e289d', 'a0886990-e903-46ba-b511-39abbeac37af', '2026-12-25 09:31:12.391+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000002b-0a733754","state":"ACTIVE","agent":"planner","group":"planner","slot":1,"fencingToken":43,"route":{"requirements":["skill:plan"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"00000000002a-0a733754","attempt":1},"matched":["skill:plan"],"reason":"planner declares skill:plan and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798191072391,"expireTime":1798191132391,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000002a-0a733754","arrival":42,"rootId":"00000000002a-0a733754","requestKey":null,"route":{"requirements":["skill:plan"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"00000000002a-0a733754"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"planner declares skill:plan and was chosen because no other agent can take it now","createTime":1798191072391,"endTime":null,"error":null,"leaseId":"00000000002b-0a733754","agent":"planner","group":"planner","matched":["skill:plan"],"attempts":[{"leaseId":"00000000002b-0a733754","agent":"planner","startTime":1798191072391}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 27, '09b7f41d-34c4-4343-9c18-742a233c24f2', '0a733754-9291-47b0-9780-d0a20c9e289d', '2026-12-25 09:31:12.402+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000002d-09b7f41d","state":"ACTIVE","agent":"worker","group":"worker","slot":3,"fencingToken":45,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true,"chain":[{"leaseId":"00000000002b-0a733754","taskId":"00000000002a-0a733754","group":"planner","detached":true}]},"terms":{"owner":"token:admin","taskId":"00000000002c-09b7f41d","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798191072402,"expireTime":1798194672402,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000002c-09b7f41d","arrival":44,"rootId":"00000000002a-0a733754","requestKey":null,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true,"chain":[{"leaseId":"00000000002b-0a733754","taskId":"00000000002a-0a733754","group":"planner","detached":true}]},"terms":{"owner":"token:admin","taskId":"00000000002c-09b7f41d"},"ttl":3600000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","createTime":1798191072402,"endTime":null,"error":null,"leaseId":"00000000002d-09b7f41d","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"00000000002d-09b7f41d","agent":"worker","startTime":1798191072402}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 28, 'e7e16f67-81e3-4d3e-91d5-5ce80b34d89e', '09b7f41d-34c4-4343-9c18-742a233c24f2', '2026-12-25 09:31:12.41+00', '[{"table":"lease","kind":"update","rows":[{"id":"00000000002b-0a733754","state":"RELEASED","endTime":1798191072410,"endReason":"its task succeeded"}]},{"table":"task","kind":"update","rows":[{"id":"00000000002a-0a733754","state":"SUCCEEDED","endTime":1798191072410,"attempts":[{"leaseId":"00000000002b-0a733754","agent":"planner","startTime":1798191072391,"endTime":1798191072410}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 29, 'e0b67d52-bfb8-4fd2-a2e7-f4bceb76d11d', 'e7e16f67-81e3-4d3e-91d5-5ce80b34d89e', '2026-12-25 09:31:12.418+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000002f-e0b67d52","state":"ACTIVE","agent":"narrow","group":"narrow","slot":0,"fencingToken":47,"route":{"requirements":["tool:narrow"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"00000000002e-e0b67d52","attempt":1},"matched":["tool:narrow"],"reason":"narrow declares tool:narrow and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798191072418,"expireTime":1798194672418,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000002e-e0b67d52","arrival":46,"rootId":"00000000002e-e0b67d52","requestKey":null,"route":{"requirements":["tool:narrow"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"00000000002e-e0b67d52"},"ttl":3600000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"narrow declares tool:narrow and was chosen because no other agent can take it now","createTime":1798191072418,"endTime":null,"error":null,"leaseId":"00000000002f-e0b67d52","agent":"narrow","group":"narrow","matched":["tool:narrow"],"attempts":[{"leaseId":"00000000002f-e0b67d52","agent":"narrow","startTime":1798191072418}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 30, '26eb73a4-4c22-4e37-851a-ef0808943b94', 'e0b67d52-bfb8-4fd2-a2e7-f4bceb76d11d', '2026-12-25 09:31:12.426+00', '[{"table":"waiter","kind":"insert","rows":[{"id":"000000000030-26eb73a4","arrival":48,"route":{"requirements":["tool:narrow"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000030-26eb73a4"},"ttl":3600000,"createTime":1798191072426,"expireTime":1798194672426,"calls":[]}]},{"table":"task","kind":"insert","rows":[{"id":"000000000030-26eb73a4","arrival":48,"rootId":"000000000030-26eb73a4","requestKey":null,"route":{"requirements":["tool:narrow"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000030-26eb73a4"},"ttl":3600000,"maxWait":3600000,"waitForAgent":true,"maxAttempts":1,"state":"QUEUED","outcome":"BUSY","retryable":true,"reason":"0 of 7 agents can take tool:narrow: 6 do not declare it, 1 is at capacity","createTime":1798191072426,"endTime":null,"error":null,"leaseId":null,"agent":null,"group":null,"matched":[],"attempts":[]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 31, '937720d6-696e-4191-b781-1888474710ba', '26eb73a4-4c22-4e37-851a-ef0808943b94', '2026-12-25 09:31:12.751+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000036-937720d6","state":"ACTIVE","agent":"worker","group":"worker","slot":4,"fencingToken":54,"route":{"requirements":["job:solo"],"principal":"token:admin","pin":"worker","forTask":true},"terms":{"owner":"token:admin","labels":{"trigger":"000000000031-5756bcdd"},"workloadId":"000000000004-7e8d8da0","taskId":"000000000035-937720d6","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:solo) and was chosen because the work is pinned to worker","endpoint":"","ttl":60000,"createTime":1798191072751,"expireTime":1798191132751,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"000000000035-937720d6","arrival":53,"rootId":"000000000035-937720d6","requestKey":null,"route":{"requirements":["job:solo"],"principal":"token:admin","pin":"worker","forTask":true},"terms":{"owner":"token:admin","labels":{"trigger":"000000000031-5756bcdd"},"workloadId":"000000000004-7e8d8da0","taskId":"000000000035-937720d6"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:solo) and was chosen because the work is pinned to worker","createTime":1798191072751,"endTime":null,"error":null,"leaseId":"000000000036-937720d6","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000036-937720d6","agent":"worker","startTime":1798191072751}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 32, 'bc4275d1-41f9-476d-9850-fe7b1a7f0a20', '937720d6-696e-4191-b781-1888474710ba', '2026-12-25 09:31:13.389+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000003c-bc4275d1","state":"ACTIVE","agent":"worker","group":"worker","slot":5,"fencingToken":60,"route":{"requirements":["job:yearly"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","labels":{"trigger":"00000000003a-94a98ad5"},"taskId":"00000000003b-bc4275d1","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:yearly) and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798191073389,"expireTime":1798191133389,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000003b-bc4275d1","arrival":59,"rootId":"00000000003b-bc4275d1","requestKey":null,"route":{"requirements":["job:yearly"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","labels":{"trigger":"00000000003a-94a98ad5"},"taskId":"00000000003b-bc4275d1"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:yearly) and was chosen because no other agent can take it now","createTime":1798191073389,"endTime":null,"error":null,"leaseId":"00000000003c-bc4275d1","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"00000000003c-bc4275d1","agent":"worker","startTime":1798191073389}]}]}]');
INSERT INTO public.connection (namespace, name, id, provider, secret, allowed_principals, requester, request_reason, create_time) VALUES ('released', 'shop', 'c60649c9-eca8-46e3-a9d4-ff770256085d', 'STANDARD_WEBHOOKS', 'v1.b75cef93e44c.LI0GluSlHZ0ipkkBG5cm9IAyB1LM6vVHs7T1h9p4if4rhY6GDGoAf5B5RCUJ6oUTBzSQzA5RhhqnmpR_ypakaJgbzEM8TQ', '["*"]', NULL, '', '2026-12-25 09:31:12.462+00');
INSERT INTO public.connection (namespace, name, id, provider, secret, allowed_principals, requester, request_reason, create_time) VALUES ('released', 'hub', '058bc332-e34f-4019-8047-54292f381bd8', 'GITHUB', 'v1.b75cef93e44c.3LMkLLSlRrmRnp755p_XwNRZBg5V-5Zhgdfqvn7JiR-3YXtqldTR6cCanFs1wJbB7Af-46HSPZcjSNv687GitTRlB_GQ_Q', '["*"]', NULL, '', '2026-12-25 09:31:12.475+00');
INSERT INTO public.connection (namespace, name, id, provider, secret, allowed_principals, requester, request_reason, create_time) VALUES ('released', 'wanted', 'aac65a10-97e5-4fef-b686-d6c47fd2467a', 'GITHUB', NULL, '[]', 'agent:worker', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', '2026-12-25 09:31:14.654+00');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000001-3dd8cec7', 'CHANGE', '2026-12-25 09:31:11.066+00', '2026-12-25 09:31:11.066+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "allow-all", "table": "rule", "action": "CREATED", "before": null, "details": ["effect: \"ALLOW\"", "principals: +*", "capabilities: +*", "groups: +*"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000005-7e8d8da0', 'CHANGE', '2026-12-25 09:31:11.173+00', '2026-12-25 09:31:11.173+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "solo", "group": "solo", "table": "agent", "action": "CREATED", "before": null, "details": ["description: \"it''s \\\"quoted\\\", \\\\ back-slashed; 字 😀\\non two lines\"", "version: \"1.2\"", "endpoint: \"https://solo.test\"", "capabilities: +action:solo", "capacity: 1", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000006-7e8d8da0', 'CHANGE', '2026-12-25 09:31:11.173+00', '2026-12-25 09:31:11.173+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "planner", "group": "planner", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +skill:plan", "capacity: 9", "accepts_tasks: true", "credentials: +key", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000007-7e8d8da0', 'CHANGE', '2026-12-25 09:31:11.173+00', '2026-12-25 09:31:11.173+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "worker", "group": "worker", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +job:* +report:*", "capacity: 99", "accepts_tasks: true", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000008-7e8d8da0', 'CHANGE', '2026-12-25 09:31:11.173+00', '2026-12-25 09:31:11.173+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "narrow", "group": "narrow", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:narrow", "capacity: 1", "accepts_tasks: true", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000009-7e8d8da0', 'CHANGE', '2026-12-25 09:31:11.173+00', '2026-12-25 09:31:11.173+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "doomed", "group": "doomed", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:doomed", "capacity: 1", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000a-7e8d8da0', 'CHANGE', '2026-12-25 09:31:11.173+00', '2026-12-25 09:31:11.173+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "idle-1", "group": "idle", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:idle", "capacity: 1", "source: \"OPERATOR\"", "disabled: true", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000b-7e8d8da0', 'CHANGE', '2026-12-25 09:31:11.173+00', '2026-12-25 09:31:11.173+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "idle", "group": "idle", "table": "groupSwitch", "action": "UPDATED", "before": null, "details": ["draining: false -> true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000c-7e8d8da0', 'CHANGE', '2026-12-25 09:31:11.173+00', '2026-12-25 09:31:11.173+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "no-secrets", "table": "rule", "action": "CREATED", "before": null, "details": ["effect: \"DENY\"", "principals: +*", "capabilities: +job:secret*", "groups: +*"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000d-7e8d8da0', 'CHANGE', '2026-12-25 09:31:11.173+00', '2026-12-25 09:31:11.173+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "cloud", "table": "executor", "action": "CREATED", "before": null, "details": ["remote: true", "credentials: +key", "settings_url: \"https://settings.test\""]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000f-62d2401d', 'CHANGE', '2026-12-25 09:31:11.232+00', '2026-12-25 09:31:11.232+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "coded-1", "group": "coded", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:coded", "capacity: 1", "source: \"CODE\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000010-5c57b913', 'CHANGE', '2026-12-25 09:31:11.244+00', '2026-12-25 09:31:11.244+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "coded-1", "group": "coded", "table": "agent", "action": "UPDATED", "before": {"name": "coded-1", "group": "coded", "source": "CODE", "version": "", "capacity": 1, "disabled": false, "draining": false, "endpoint": "", "processId": null, "credentials": [], "description": "", "offlineTime": null, "acceptsTasks": false, "capabilities": ["tool:coded"], "heartbeatTtl": 600000, "selfDraining": false, "registrationId": "00000000000e-62d2401d", "downCapabilities": []}, "details": ["online: true -> false"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000012-239fa5a8', 'CHANGE', '2026-12-25 09:31:11.254+00', '2026-12-25 09:31:11.254+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "coded-2", "group": "coded", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:*d", "capacity: 1", "source: \"CODE\"", "self_draining: true", "down_capabilities: +tool:bad", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000016-fc11476d', 'CHANGE', '2026-12-25 09:31:11.321+00', '2026-12-25 09:31:11.321+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "doomed", "group": "doomed", "table": "agent", "action": "DELETED", "before": {"name": "doomed", "group": "doomed", "source": "OPERATOR", "version": "", "capacity": 1, "disabled": false, "draining": false, "endpoint": "", "processId": null, "credentials": [], "description": "", "offlineTime": null, "acceptsTasks": false, "capabilities": ["tool:doomed"], "heartbeatTtl": null, "selfDraining": false, "registrationId": null, "downCapabilities": []}, "details": []}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000001b-6627e42c', 'REFUSAL', '2026-12-25 09:31:11.377+00', '2026-12-25 09:31:11.389+00', 2, 'token:admin', 'BUSY', true, '{"principal": "token:admin", "requirements": ["action:solo"]}', '0 of 7 agents can take action:solo: 6 do not declare it, 1 is at capacity', NULL, '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01', NULL);
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000001c-22d002f9', 'REFUSAL', '2026-12-25 09:31:11.397+00', '2026-12-25 09:31:11.397+00', 1, 'token:admin', 'UNROUTABLE', false, '{"principal": "token:admin", "requirements": ["job:secret"]}', '0 of 7 agents can take job:secret: 6 do not declare it, 1 is not authorized for token:admin', NULL, '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01', NULL);
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000001d-247877fa', 'REFUSAL', '2026-12-25 09:31:11.406+00', '2026-12-25 09:31:11.406+00', 1, 'token:admin', 'UNROUTABLE', false, '{"principal": "token:admin", "requirements": ["skill:none"]}', '0 of 7 agents can take skill:none: 7 do not declare it', NULL, '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01', NULL);
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000026-2f5985ab', 'REFUSAL', '2026-12-25 09:31:12.358+00', '2026-12-25 09:31:12.358+00', 1, 'token:admin', 'UNROUTABLE', false, '{"forTask": true, "principal": "token:admin", "requirements": ["skill:none"]}', '0 of 7 agents can take skill:none: 7 do not declare it', '000000000025-2f5985ab', NULL, NULL);
INSERT INTO public.delivery (namespace, id, trigger_id, creator, outcome, task_id, error, schedule_time, event_id, event_type, create_time) VALUES ('released', '000000000037-937720d6', '000000000031-5756bcdd', 'token:admin', 'DISPATCHED', '000000000035-937720d6', NULL, NULL, '350f2f2a-b496-4d6a-b099-771028497731', 'github.issues.opened', '2026-12-25 09:31:12.751+00');
INSERT INTO public.delivery (namespace, id, trigger_id, creator, outcome, task_id, error, schedule_time, event_id, event_type, create_time) VALUES ('released', '000000000038-937720d6', '000000000032-f0761ec3', 'token:01a2ac8a458d14032adde6b5', 'FAILED', NULL, 'token 01a2ac8a458d14032adde6b5 was revoked; ask an admin for another', NULL, '350f2f2a-b496-4d6a-b099-771028497731', 'github.issues.opened', '2026-12-25 09:31:12.751+00');
INSERT INTO public.delivery (namespace, id, trigger_id, creator, outcome, task_id, error, schedule_time, event_id, event_type, create_time) VALUES ('released', '00000000003d-bc4275d1', '00000000003a-94a98ad5', 'token:admin', 'DISPATCHED', '00000000003b-bc4275d1', NULL, '2026-12-25 09:31:12+00', NULL, NULL, '2026-12-25 09:31:13.389+00');
INSERT INTO public.delivery (namespace, id, trigger_id, creator, outcome, task_id, error, schedule_time, event_id, event_type, create_time) VALUES ('released', '00000000003e-89eb05a9', '00000000003a-94a98ad5', 'token:admin', 'SKIPPED', NULL, 'its last task 00000000003b-bc4275d1 was unfinished; set allow_overlap to fire all the same', '2026-12-25 09:31:13+00', NULL, NULL, '2026-12-25 09:31:13.908+00');
INSERT INTO public.event_type (namespace, name, description, sample) VALUES ('released', 'order.paid', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', '{"id":1}');
INSERT INTO public.executor (namespace, name, remote, credentials, settings_url) VALUES ('released', 'cloud', true, '["key"]', 'https://settings.test');
INSERT INTO public.group_switch (namespace, name, disabled, draining) VALUES ('released', 'idle', false, true);
INSERT INTO public.heartbeat (namespace, agent, expire_time, graced) VALUES ('released', 'coded-2', '2126-12-25 10:31:11.254+00', false);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000014-fb343561', 'RELEASED', 'worker', 'worker', 1, 20, '{"principal": "token:admin", "requirements": ["job:released"]}', '{"owner": "token:admin"}', '["job:*"]', 'worker declares job:* (for job:released) and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:31:11.29+00', '2026-12-25 09:32:11.29+00', '2026-12-25 09:31:11.298+00', NULL, false, NULL, '976b9f352', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000015-b3011d73', 'REVOKED', 'doomed', 'doomed', 0, 21, '{"principal": "token:admin", "requirements": ["tool:doomed"]}', '{"owner": "token:admin"}', '["tool:doomed"]', 'doomed declares tool:doomed and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:31:11.308+00', '2026-12-25 09:32:11.308+00', '2026-12-25 09:31:11.321+00', 'agent doomed was deleted', false, NULL, '976b9f353', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000013-c11070d9', 'EXPIRED', 'worker', 'worker', 0, 19, '{"principal": "token:admin", "requirements": ["job:expired"]}', '{"owner": "token:admin"}', '["job:*"]', 'worker declares job:* (for job:expired) and was chosen because no other agent can take it now', '', 1000, '2026-12-25 09:31:11.268+00', '2026-12-25 09:31:12.268+00', '2026-12-25 09:31:12.27+00', 'it was not renewed in time', false, NULL, '976b9f351', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000020-3fa60b4b', 'RELEASED', 'worker', 'worker', 0, 32, '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "00000000001f-3fa60b4b", "attempt": 1, "workflow": "locked"}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because the work is pinned to worker', '', 60000, '2026-12-25 09:31:12.293+00', '2026-12-25 09:32:12.293+00', '2026-12-25 09:31:12.31+00', 'its task succeeded', false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000022-bc02cda6', 'RELEASED', 'worker', 'worker', 0, 34, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000021-bc02cda6", "attempt": 1}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:31:12.321+00', '2026-12-25 09:32:12.321+00', '2026-12-25 09:31:12.331+00', 'its task failed', false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000024-8899d178', 'REVOKED', 'worker', 'worker', 0, 36, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000023-8899d178", "attempt": 1}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:31:12.34+00', '2026-12-25 09:32:12.34+00', '2026-12-25 09:31:12.348+00', 'its task was cancelled by token:admin', false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000028-bea871a8', 'RELEASED', 'worker', 'worker', 0, 40, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000027-bea871a8", "attempt": 1, "timeout": 3600000}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:31:12.368+00', '2026-12-25 10:31:12.368+00', '2026-12-25 09:31:12.378+00', NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000002b-0a733754', 'RELEASED', 'planner', 'planner', 1, 43, '{"forTask": true, "principal": "token:admin", "requirements": ["skill:plan"]}', '{"owner": "token:admin", "taskId": "00000000002a-0a733754", "attempt": 1}', '["skill:plan"]', 'planner declares skill:plan and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:31:12.391+00', '2026-12-25 09:32:12.391+00', '2026-12-25 09:31:12.41+00', 'its task succeeded', false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000017-02bbde90', 'ACTIVE', 'solo', 'solo', 0, 23, '{"principal": "app:one", "restricted": true, "requirements": ["action:solo"]}', '{"owner": "app:one", "quota": {"tokenId": "01a2ac8a3f777f848d04da45", "maxLeases": 9}}', '["action:solo"]', 'solo declares action:solo and was chosen because no other agent can take it now', 'https://solo.test', 3600000, '2026-12-25 09:31:11.335+00', '2126-12-25 10:31:11.335+00', NULL, NULL, false, 'ohxFzA-3phG9kgl9Yr25ls', '976b9f354', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000018-994c1adb', 'ACTIVE', 'planner', 'planner', 0, 24, '{"pin": "planner", "excluded": ["solo"], "executor": "cloud", "preferred": ["planner"], "principal": "user:a", "requirements": ["skill:plan"]}', '{"owner": "token:admin", "scope": ["job:*"], "labels": {"note": "it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}, "priority": 3, "traceparent": "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}', '["skill:plan"]', 'planner declares skill:plan and was chosen because the work is pinned to planner, and planner is the first preference that can take it', '', 3600000, '2026-12-25 09:31:11.346+00', '2126-12-25 10:31:11.346+00', NULL, NULL, false, NULL, '976b9f355', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000019-62ac6fba', 'ACTIVE', 'worker', 'worker', 1, 25, '{"chain": [{"group": "planner", "scope": ["job:*"], "leaseId": "000000000018-994c1adb"}], "executor": "cloud", "principal": "user:a", "requirements": ["job:delegated"]}', '{"owner": "token:admin", "priority": 3, "traceparent": "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}', '["job:*"]', 'worker declares job:* (for job:delegated) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:31:11.356+00', '2126-12-25 10:31:11.356+00', NULL, NULL, false, NULL, '976b9f356', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000029-a0886990', 'ACTIVE', 'worker', 'worker', 0, 41, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000027-bea871a8", "attempt": 2, "timeout": 3600000}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:31:12.378+00', '2126-12-25 10:31:12.378+00', NULL, NULL, false, '000000000027-bea871a8', NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000002d-09b7f41d', 'ACTIVE', 'worker', 'worker', 3, 45, '{"chain": [{"group": "planner", "taskId": "00000000002a-0a733754", "leaseId": "00000000002b-0a733754", "detached": true}], "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "00000000002c-09b7f41d", "attempt": 1}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:31:12.402+00', '2126-12-25 10:31:12.402+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000002f-e0b67d52', 'ACTIVE', 'narrow', 'narrow', 0, 47, '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', '{"owner": "token:admin", "taskId": "00000000002e-e0b67d52", "attempt": 1}', '["tool:narrow"]', 'narrow declares tool:narrow and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:31:12.418+00', '2126-12-25 10:31:12.418+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000036-937720d6', 'ACTIVE', 'worker', 'worker', 4, 54, '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:solo"]}', '{"owner": "token:admin", "labels": {"trigger": "000000000031-5756bcdd"}, "taskId": "000000000035-937720d6", "attempt": 1, "workloadId": "000000000004-7e8d8da0"}', '["job:*"]', 'worker declares job:* (for job:solo) and was chosen because the work is pinned to worker', '', 60000, '2026-12-25 09:31:12.751+00', '2126-12-25 09:32:12.751+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000003c-bc4275d1', 'ACTIVE', 'worker', 'worker', 5, 60, '{"forTask": true, "principal": "token:admin", "requirements": ["job:yearly"]}', '{"owner": "token:admin", "labels": {"trigger": "00000000003a-94a98ad5"}, "taskId": "00000000003b-bc4275d1", "attempt": 1}', '["job:*"]', 'worker declares job:* (for job:yearly) and was chosen because no other agent can take it now', '', 60000, '2026-12-25 09:31:13.389+00', '2126-12-25 09:32:13.389+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000001a-600d6b2e', 'ACTIVE', 'worker', 'worker', 2, 26, '{"principal": "token:admin", "requirements": ["job:unclaimed"]}', '{"owner": "token:admin"}', '["job:*"]', 'worker declares job:* (for job:unclaimed) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 09:31:11.366+00', '2126-12-25 10:31:11.366+00', NULL, NULL, false, NULL, '976b9f357', '["a replica that died"]');
INSERT INTO public.mikro_orm_migrations (id, name, executed_at) VALUES (1, '0001-initial-94d6d3ad', '2026-12-25 09:31:10.688145+00');
INSERT INTO public.namespace (name, revision, turn_id, sequence, alive_time, due_time, heartbeat_due_time) VALUES ('default', 0, '', 0, '2026-12-25 09:31:10.846+00', NULL, NULL);
INSERT INTO public.namespace (name, revision, turn_id, sequence, alive_time, due_time, heartbeat_due_time) VALUES ('released', 32, 'bc4275d1-41f9-476d-9850-fe7b1a7f0a20', 71, '2026-12-25 09:31:15.021+00', '2026-12-25 09:32:12.751+00', '2026-12-25 09:41:11.232+00');
INSERT INTO public.replica (id, seen_time) VALUES ('376dca06-b361-41c6-bfab-386718999449', '2026-12-25 09:31:14.953656+00');
INSERT INTO public.rule (namespace, name, effect, principals, capabilities, groups) VALUES ('released', 'allow-all', 'ALLOW', '["*"]', '["*"]', '["*"]');
INSERT INTO public.rule (namespace, name, effect, principals, capabilities, groups) VALUES ('released', 'no-secrets', 'DENY', '["*"]', '["job:secret*"]', '["*"]');
INSERT INTO public.schedule (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, cron, time_zone, start_time, end_time, input, allow_overlap, next_time, last_task_id) VALUES ('released', '000000000039-1c3b6e1e', '[]', '000000000004-7e8d8da0', 'worker', 'token:admin', '', false, 'token:admin', NULL, NULL, '2026-12-25 09:31:12.841+00', '0 9 * * MON', 'Etc/GMT-2', '2125-01-01 00:00:00+00', '2126-01-01 00:00:00+00', '{}', true, '2125-01-01 07:00:00+00', NULL);
INSERT INTO public.schedule (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, cron, time_zone, start_time, end_time, input, allow_overlap, next_time, last_task_id) VALUES ('released', '00000000003a-94a98ad5', '["job:yearly"]', NULL, NULL, 'token:admin', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', true, 'token:admin', NULL, '6xDv25d40KVTSa4R41rUt5', '2026-12-25 09:31:12.864+00', '0 0 1 1 *', 'UTC', NULL, NULL, '{"text":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}', false, NULL, '00000000003b-bc4275d1');
INSERT INTO public.schedule (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, cron, time_zone, start_time, end_time, input, allow_overlap, next_time, last_task_id) VALUES ('released', '000000000040-3796fe65', '["job:approved"]', NULL, 'worker', 'agent:worker', '', false, 'agent:worker', '01a2ac8a4a9889413b372a62', NULL, '2026-12-25 09:31:14.726+00', '0 0 1 1 *', 'UTC', '2125-01-01 00:00:00+00', NULL, '{}', false, '2125-01-01 00:00:00+00', NULL);
INSERT INTO public.seen_event (namespace, id, mark, create_time) VALUES ('released', '000000000033-937720d6', 'NP0U6cs9QZ4nNlcTKvS0NvFAmmy4_epud3hqrzbnVZE', '2026-12-25 09:31:12.751+00');
INSERT INTO public.seen_event (namespace, id, mark, create_time) VALUES ('released', '000000000034-937720d6', 'yG1UjlU_LxDO1F5G61eggbH7FuuViNJCWR8y5ZjwEog', '2026-12-25 09:31:12.751+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'qySKGZgX8CCsbF2RY1c2ep', '{"principal": "token:admin", "requirements": ["job:expired"]}', true, '2026-12-25 09:31:11.268+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'CLkBLiN7bFHe04_Lm_Dy4R', '{"principal": "token:admin", "requirements": ["job:released"]}', true, '2026-12-25 09:31:11.29+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'h-T-ybzWNkdfA9rOpLl7L8', '{"principal": "token:admin", "requirements": ["tool:doomed"]}', true, '2026-12-25 09:31:11.308+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', '5psO4FGrmsQLSPM4pB5PTL', '{"principal": "app:one", "restricted": true, "requirements": ["action:solo"]}', true, '2026-12-25 09:31:11.335+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'o25s7FAUnwSdxMLr4XuYYb', '{"pin": "planner", "excluded": ["solo"], "executor": "cloud", "preferred": ["planner"], "principal": "user:a", "requirements": ["skill:plan"]}', true, '2026-12-25 09:31:11.346+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'QX6qr-a5--lbt6lt8XwMUY', '{"chain": [{"group": "planner", "scope": ["job:*"], "leaseId": "000000000018-994c1adb"}], "executor": "cloud", "principal": "user:a", "requirements": ["job:delegated"]}', true, '2026-12-25 09:31:11.356+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'tSvqN_paodnQteJ-MeNjcv', '{"principal": "token:admin", "requirements": ["job:unclaimed"]}', true, '2026-12-25 09:31:11.366+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'mlymFdTAfCayStf0FSi3HF', '{"principal": "token:admin", "requirements": ["action:solo"]}', true, '2026-12-25 09:31:11.377+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'n81kfs9QfgiONS1LOQTP9l', '{"principal": "token:admin", "requirements": ["job:secret"]}', false, '2026-12-25 09:31:11.397+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'INXMCqmuRdZPUQpDyMiRs8', '{"principal": "token:admin", "requirements": ["skill:none"]}', false, '2026-12-25 09:31:11.406+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'geuI6lVGFRBAvmh71Ec_WN', '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', true, '2026-12-25 09:31:12.293+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', '6Lhh3N6Ym8K2MpBV1X1vW1', '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', true, '2026-12-25 09:31:12.321+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'sls3ZRXjyNaxHwrvv-EVpv', '{"forTask": true, "principal": "token:admin", "requirements": ["skill:none"]}', false, '2026-12-25 09:31:12.358+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'tS0hiXPqNtk0we1A60bHKK', '{"forTask": true, "principal": "token:admin", "requirements": ["skill:plan"]}', true, '2026-12-25 09:31:12.391+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'vaABsBYObmXMvRWgv7nTry', '{"chain": [{"group": "planner", "taskId": "00000000002a-0a733754", "leaseId": "00000000002b-0a733754", "detached": true}], "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', true, '2026-12-25 09:31:12.402+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'fmnm1cbzd80FlEqH7716Vi', '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', true, '2026-12-25 09:31:12.418+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'j9fFOBw-b-H06j020zqA6U', '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:solo"]}', true, '2026-12-25 09:31:12.751+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'vRdFKbjWG2ECH1GYB2RVjg', '{"forTask": true, "principal": "token:admin", "requirements": ["job:yearly"]}', true, '2026-12-25 09:31:13.389+00');
INSERT INTO public.setting (namespace, name, value) VALUES ('released', 'default_agent', 'solo');
INSERT INTO public.subscription (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, connection_id, event_type, filter, input_mapping) VALUES ('released', '000000000031-5756bcdd', '[]', '000000000004-7e8d8da0', 'worker', 'token:admin', '', false, 'token:admin', NULL, '3NJdcHi7EKn6_tlUtBwWDA', '2026-12-25 09:31:12.641+00', '058bc332-e34f-4019-8047-54292f381bd8', 'github.issues.opened', '{"/issue/title": "*"}', '{"fixed": {"literal": "it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}, "title": {"pointer": "/issue/title"}}');
INSERT INTO public.subscription (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, connection_id, event_type, filter, input_mapping) VALUES ('released', '000000000032-f0761ec3', '["job:orphan"]', NULL, 'worker', 'token:01a2ac8a458d14032adde6b5', '', false, 'token:01a2ac8a458d14032adde6b5', '01a2ac8a458d14032adde6b5', NULL, '2026-12-25 09:31:12.668+00', '058bc332-e34f-4019-8047-54292f381bd8', 'github.issues.opened', '{}', '{}');
INSERT INTO public.subscription (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, connection_id, event_type, filter, input_mapping) VALUES ('released', '000000000042-36155cf6', '["job:order"]', NULL, 'worker', 'agent:worker', '', false, 'agent:worker', '01a2ac8a4a9889413b372a62', NULL, '2026-12-25 09:31:14.794+00', 'c60649c9-eca8-46e3-a9d4-ff770256085d', 'order.paid', '{}', '{}');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000001f-3fa60b4b', 'SUCCEEDED', 31, '00000000001f-3fa60b4b', '_dyb8h6VmbkkHz9yOhTWKo', '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "00000000001f-3fa60b4b", "workflow": "locked"}', 60000, 3600000, false, 1, '[{"agent": "worker", "endTime": 1798191072310, "leaseId": "000000000020-3fa60b4b", "startTime": 1798191072293}]', 'GRANTED', false, '000000000020-3fa60b4b', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because the work is pinned to worker', NULL, '2026-12-25 09:31:12.293+00', '2026-12-25 09:31:12.31+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000021-bc02cda6', 'FAILED', 33, '000000000021-bc02cda6', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000021-bc02cda6"}', 60000, 3600000, false, 1, '[{"agent": "worker", "error": "it''s \"quoted\", \\ back-slashed; 字 😀\non two lines", "endTime": 1798191072331, "leaseId": "000000000022-bc02cda6", "startTime": 1798191072321}]', 'GRANTED', false, '000000000022-bc02cda6', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', '2026-12-25 09:31:12.321+00', '2026-12-25 09:31:12.331+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000023-8899d178', 'CANCELLED', 35, '000000000023-8899d178', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000023-8899d178"}', 60000, 3600000, false, 1, '[{"agent": "worker", "error": "cancelled by token:admin", "endTime": 1798191072348, "leaseId": "000000000024-8899d178", "startTime": 1798191072340}]', 'GRANTED', false, '000000000024-8899d178', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', 'cancelled by token:admin', '2026-12-25 09:31:12.34+00', '2026-12-25 09:31:12.348+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000025-2f5985ab', 'UNROUTABLE', 37, '000000000025-2f5985ab', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["skill:none"]}', '{"owner": "token:admin", "taskId": "000000000025-2f5985ab"}', 60000, 3600000, false, 1, '[]', 'UNROUTABLE', false, NULL, NULL, NULL, '[]', '0 of 7 agents can take skill:none: 7 do not declare it', '0 of 7 agents can take skill:none: 7 do not declare it', '2026-12-25 09:31:12.358+00', '2026-12-25 09:31:12.358+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000027-bea871a8', 'RUNNING', 39, '000000000027-bea871a8', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000027-bea871a8", "timeout": 3600000}', 3600000, 3600000, false, 2, '[{"agent": "worker", "error": "its lease was released with no result", "endTime": 1798191072378, "leaseId": "000000000028-bea871a8", "startTime": 1798191072368}, {"agent": "worker", "leaseId": "000000000029-a0886990", "startTime": 1798191072378}]', 'GRANTED', false, '000000000029-a0886990', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', NULL, '2026-12-25 09:31:12.368+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000002c-09b7f41d', 'RUNNING', 44, '00000000002a-0a733754', NULL, '{"chain": [{"group": "planner", "taskId": "00000000002a-0a733754", "leaseId": "00000000002b-0a733754", "detached": true}], "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "00000000002c-09b7f41d"}', 3600000, 3600000, false, 1, '[{"agent": "worker", "leaseId": "00000000002d-09b7f41d", "startTime": 1798191072402}]', 'GRANTED', false, '00000000002d-09b7f41d', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', NULL, '2026-12-25 09:31:12.402+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000002a-0a733754', 'SUCCEEDED', 42, '00000000002a-0a733754', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["skill:plan"]}', '{"owner": "token:admin", "taskId": "00000000002a-0a733754"}', 60000, 3600000, false, 1, '[{"agent": "planner", "endTime": 1798191072410, "leaseId": "00000000002b-0a733754", "startTime": 1798191072391}]', 'GRANTED', false, '00000000002b-0a733754', 'planner', 'planner', '["skill:plan"]', 'planner declares skill:plan and was chosen because no other agent can take it now', NULL, '2026-12-25 09:31:12.391+00', '2026-12-25 09:31:12.41+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000002e-e0b67d52', 'RUNNING', 46, '00000000002e-e0b67d52', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', '{"owner": "token:admin", "taskId": "00000000002e-e0b67d52"}', 3600000, 3600000, false, 1, '[{"agent": "narrow", "leaseId": "00000000002f-e0b67d52", "startTime": 1798191072418}]', 'GRANTED', false, '00000000002f-e0b67d52', 'narrow', 'narrow', '["tool:narrow"]', 'narrow declares tool:narrow and was chosen because no other agent can take it now', NULL, '2026-12-25 09:31:12.418+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000030-26eb73a4', 'QUEUED', 48, '000000000030-26eb73a4', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', '{"owner": "token:admin", "taskId": "000000000030-26eb73a4"}', 3600000, 3600000, true, 1, '[]', 'BUSY', true, NULL, NULL, NULL, '[]', '0 of 7 agents can take tool:narrow: 6 do not declare it, 1 is at capacity', NULL, '2026-12-25 09:31:12.426+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000035-937720d6', 'RUNNING', 53, '000000000035-937720d6', NULL, '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:solo"]}', '{"owner": "token:admin", "labels": {"trigger": "000000000031-5756bcdd"}, "taskId": "000000000035-937720d6", "workloadId": "000000000004-7e8d8da0"}', 60000, 3600000, false, 1, '[{"agent": "worker", "leaseId": "000000000036-937720d6", "startTime": 1798191072751}]', 'GRANTED', false, '000000000036-937720d6', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:solo) and was chosen because the work is pinned to worker', NULL, '2026-12-25 09:31:12.751+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000003b-bc4275d1', 'RUNNING', 59, '00000000003b-bc4275d1', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["job:yearly"]}', '{"owner": "token:admin", "labels": {"trigger": "00000000003a-94a98ad5"}, "taskId": "00000000003b-bc4275d1"}', 60000, 3600000, false, 1, '[{"agent": "worker", "leaseId": "00000000003c-bc4275d1", "startTime": 1798191073389}]', 'GRANTED', false, '00000000003c-bc4275d1', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:yearly) and was chosen because no other agent can take it now', NULL, '2026-12-25 09:31:13.389+00', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000001f-3fa60b4b', '{"text":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","nested":[1.5,null,{"yes":true}]}', '{"text":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","nested":[1.5,null,{"yes":true}]}');
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000021-bc02cda6', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000023-8899d178', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000025-2f5985ab', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000027-bea871a8', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000002c-09b7f41d', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000002a-0a733754', '{}', '{}');
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000002e-e0b67d52', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000030-26eb73a4', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000035-937720d6', '{"fixed":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","title":"Crash on save"}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000003b-bc4275d1', '{"text":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}', NULL);
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2ac8a3f777f848d04da45', '-6qh-vX2XlYl90zXAu7B80TUVnNmxZGMzrPCRwMzmGk', 'CALLER', 'app:one', '["user:*"]', 5, 9, false, 'it''s "quoted", \ back-slashed; 字 😀
on two lines', 'token:admin', '2026-12-25 09:31:11.095+00', '2125-01-01 00:00:00+00', NULL);
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2ac8a3f8c76d4721873e8', '8p_UZPAaYOidbeXwlOGtGC8F3JJSy4Tp4KGzkr1OSFU', 'VIEWER', 'token:01a2ac8a3f8c76d4721873e8', '[]', NULL, NULL, false, '', 'token:admin', '2026-12-25 09:31:11.116+00', NULL, '2026-12-25 09:31:11.147+00');
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2ac8a458d14032adde6b5', '7meR9p-x7yWRBhyUVclc1t5VqSBhgFGqKdLxg2BjyLE', 'ADMIN', 'token:01a2ac8a458d14032adde6b5', '[]', NULL, NULL, false, '', 'token:admin', '2026-12-25 09:31:12.653+00', NULL, '2026-12-25 09:31:12.69+00');
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2ac8a4a9889413b372a62', 'pEiJ9hwoz_l3K1awuPDWRC141WcvYr3Q8PnC2ccWLg4', 'AGENT', 'agent:worker', '[]', NULL, NULL, true, '', 'token:admin', '2026-12-25 09:31:13.944+00', NULL, NULL);
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2ac8a4e7281ee0eac88b2', '5rs1REynqzE8GEim0270_5v2mKFUKSBEvsijqkFSsgg', 'AGENT', 'agent:planner', '[]', NULL, NULL, true, '', 'token:admin', '2026-12-25 09:31:14.93+00', NULL, '2026-12-25 09:31:14.987+00');
INSERT INTO public.waiter (namespace, id, arrival, route, terms, ttl, create_time, expire_time, calls) VALUES ('released', 'jdzmIpTLe20XP8wzSL3wSc', 30, '{"principal": "token:admin", "requirements": ["action:solo"]}', '{"owner": "token:admin"}', 60000, '2026-12-25 09:31:11.441+00', '2126-12-25 10:31:11.441+00', '[{"id": "976b9f35c", "replica": "376dca06-b361-41c6-bfab-386718999449"}]');
INSERT INTO public.waiter (namespace, id, arrival, route, terms, ttl, create_time, expire_time, calls) VALUES ('released', '000000000030-26eb73a4', 48, '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', '{"owner": "token:admin", "taskId": "000000000030-26eb73a4"}', 3600000, '2026-12-25 09:31:12.426+00', '2126-12-25 10:31:12.426+00', '[]');
INSERT INTO public.workflow (namespace, name, locked_agent) VALUES ('released', 'locked', 'worker');
INSERT INTO public.workflow (namespace, name, locked_agent) VALUES ('released', 'open', '');
INSERT INTO public.workload (namespace, id, flow, name, slug, description, requirement) VALUES ('released', '000000000002-7e8d8da0', 'ACTION', 'Solo', NULL, 'it''s "quoted", \ back-slashed; 字 😀
on two lines', 'action:solo');
INSERT INTO public.workload (namespace, id, flow, name, slug, description, requirement) VALUES ('released', '000000000003-7e8d8da0', 'REPORT', 'Solo', 'solo', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', 'report:solo');
INSERT INTO public.workload (namespace, id, flow, name, slug, description, requirement) VALUES ('released', '000000000004-7e8d8da0', 'JOB', 'Solo', 'solo', 'it''s "quoted", \ back-slashed; 字 😀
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
