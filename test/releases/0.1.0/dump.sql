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
INSERT INTO public.agent (namespace, name, "group", description, version, endpoint, capacity, accepts_tasks, credentials, source, registration_id, process_id, heartbeat_ttl, offline_time, down_capabilities, self_draining, disabled, draining) VALUES ('released', 'coded-1', 'coded', '', '', '', 1, false, '[]', 'CODE', NULL, NULL, 600000, '2026-12-25 16:57:10.589+00', '[]', false, false, false);
INSERT INTO public.agent (namespace, name, "group", description, version, endpoint, capacity, accepts_tasks, credentials, source, registration_id, process_id, heartbeat_ttl, offline_time, down_capabilities, self_draining, disabled, draining) VALUES ('released', 'coded-2', 'coded', '', '', '', 1, false, '[]', 'CODE', '000000000011-887799de', 'one', 3600000, NULL, '["tool:bad"]', true, false, false);
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/solo', 'action:solo');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/planner', 'skill:plan');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/worker', 'job:*');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/worker', 'report:*');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/narrow', 'tool:narrow');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/idle-1', 'tool:idle');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/coded-1', 'tool:coded');
INSERT INTO public.agent_capability (agent_id, capability) VALUES ('released/coded-2', 'tool:*d');
INSERT INTO public.agent_choice (namespace, principal, "group") VALUES ('released', 'user:a', 'worker');
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '00000000003f-567aa684', 'SUCCEEDED', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:approved"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:worker', '01a2ae2299cfbd496375a6a2', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:approved\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 16:57:13.266+00', '2026-12-26 16:57:13.266+00', '2026-12-25 16:57:13.288+00', 'token:admin', '2026-12-25 16:57:13.288+00', '', '{"schedule":{"schedule_id":"000000000040-851bb93e","cron":"0 0 1 1 *","time_zone":"UTC","start_time":"2125-01-01T00:00:00Z","input":{},"allow_overlap":false,"required_capabilities":["job:approved"],"workload_id":"","agent":"worker","principal":"agent:worker","description":"","paused":false,"creator":"agent:worker","create_time":"2026-12-25T16:57:13.288Z","next_times":["2125-01-01T00:00:00Z","2126-01-01T00:00:00Z","2127-01-01T00:00:00Z","2128-01-01T00:00:00Z","2129-01-01T00:00:00Z"],"blocked_reason":""},"warnings":[]}', NULL, NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000041-fc6118e0', 'SUCCEEDED', 'create_subscription', '{"connection":"shop","event_type":"order.paid","required_capabilities":["job:order"]}', 'agent:worker', '01a2ae2299cfbd496375a6a2', '["Creates a subscription.", "It dispatches a task for each \"order.paid\" event from the connection \"shop\", with no filter.", "Each task needs [\"job:order\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input has the event''s whole payload."]', '[]', '2026-12-25 16:57:13.315+00', '2026-12-26 16:57:13.315+00', '2026-12-25 16:57:13.335+00', 'token:admin', '2026-12-25 16:57:13.335+00', '', '{"subscription":{"subscription_id":"000000000042-70b3cde9","connection":"shop","event_type":"order.paid","filter":{},"input_mapping":{},"required_capabilities":["job:order"],"workload_id":"","agent":"worker","principal":"agent:worker","description":"","paused":false,"creator":"agent:worker","create_time":"2026-12-25T16:57:13.335Z","blocked_reason":""},"warnings":[]}', NULL, NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000044-35ffab6e', 'DENIED', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:denied"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:worker', '01a2ae2299cfbd496375a6a2', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:denied\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 16:57:13.408+00', '2026-12-26 16:57:13.408+00', '2026-12-25 16:57:13.422+00', 'token:admin', '2026-12-25 16:57:13.422+00', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', NULL, NULL, NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000046-e8d2365e', 'FAILED', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:failed"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:planner', '01a2ae229bea4145b652db5e', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:failed\"], goes to the group \"planner\", and runs as \"agent:planner\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished.", "Warning: no agent can take its task now: 0 of 1 agent can take job:failed (pinned to planner): 1 does not declare it."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 16:57:13.485+00', '2026-12-26 16:57:13.485+00', '2026-12-25 16:57:13.51+00', 'token:admin', '2026-12-25 16:57:13.51+00', '', NULL, 'token 01a2ae229bea4145b652db5e was revoked; ask an admin for another', NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000043-11e5c000', 'RUNNING', 'test_subscription', '{"connection":"shop","event_type":"order.paid"}', 'agent:worker', '01a2ae2299cfbd496375a6a2', '["Waits up to 300 s for one \"order.paid\" event from the connection \"shop\", with no filter.", "Shows that event''s whole payload to \"agent:worker\".", "It dispatches no task and creates no subscription."]', '[]', '2026-12-25 16:57:13.357+00', '2126-12-26 16:57:13.357+00', '2126-12-25 17:02:13.377+00', 'token:admin', '2026-12-25 16:57:13.377+00', '', NULL, NULL, '{"filter": {}, "eventType": "order.paid", "connectionId": "deb42df4-86cb-45ce-953c-aee833defe0b", "inputMapping": {}}');
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000047-fe5ef05e', 'PENDING', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:pending"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:worker', '01a2ae2299cfbd496375a6a2', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:pending\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 16:57:13.525+00', '2126-12-26 16:57:13.525+00', '2126-12-26 16:57:13.525+00', NULL, NULL, '', NULL, NULL, NULL);
INSERT INTO public.approval (namespace, id, state, tool, arguments, requester, token_id, summary, next_times, create_time, expire_time, end_time, decider, decide_time, comment, result, error, live_test) VALUES ('released', '000000000045-0abd6119', 'PENDING', 'create_schedule', '{"cron":"0 0 1 1 *","required_capabilities":["job:expired"],"start_time":"2125-01-01T00:00:00Z"}', 'agent:worker', '01a2ae2299cfbd496375a6a2', '["Creates a schedule.", "It dispatches a task at the times of \"0 0 1 1 *\" in \"UTC\", from 2125-01-01T00:00:00.000Z, with no end.", "Each task needs [\"job:expired\"], goes to the group \"worker\", and runs as \"agent:worker\".", "Each task''s input is {}.", "It skips a firing while its last task is unfinished."]', '[4891363200000, 4922899200000, 4954435200000, 4985971200000, 5017593600000]', '2026-12-25 16:57:13.441+00', '2026-12-25 16:57:13.441+00', '2026-12-25 16:57:13.441+00', NULL, NULL, '', NULL, NULL, NULL);
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 1, '3e346847-a39a-4281-88d8-043d8dad09ae', '', '2026-12-25 16:57:10.486+00', '[{"table":"rule","kind":"insert","rows":[{"name":"allow-all","effect":"ALLOW","principals":["*"],"capabilities":["*"],"groups":["*"]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 2, '1941dae2-22fc-4be1-b0d2-a5d445209d4c', '3e346847-a39a-4281-88d8-043d8dad09ae', '2026-12-25 16:57:10.551+00', '[{"table":"setting","kind":"insert","rows":[{"name":"default_agent","value":"solo"}]},{"table":"rule","kind":"insert","rows":[{"name":"no-secrets","effect":"DENY","principals":["*"],"capabilities":["job:secret*"],"groups":["*"]}]},{"table":"executor","kind":"insert","rows":[{"name":"cloud","remote":true,"credentials":["key"],"settingsUrl":"https://settings.test"}]},{"table":"groupSwitch","kind":"insert","rows":[{"name":"idle","disabled":false,"draining":true}]},{"table":"agent","kind":"insert","rows":[{"name":"solo","group":"solo","description":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","version":"1.2","endpoint":"https://solo.test","capabilities":["action:solo"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"planner","group":"planner","description":"","version":"","endpoint":"","capabilities":["skill:plan"],"capacity":9,"acceptsTasks":true,"credentials":["key"],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"worker","group":"worker","description":"","version":"","endpoint":"","capabilities":["job:*","report:*"],"capacity":99,"acceptsTasks":true,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"narrow","group":"narrow","description":"","version":"","endpoint":"","capabilities":["tool:narrow"],"capacity":1,"acceptsTasks":true,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"doomed","group":"doomed","description":"","version":"","endpoint":"","capabilities":["tool:doomed"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false},{"name":"idle-1","group":"idle","description":"","version":"","endpoint":"","capabilities":["tool:idle"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"OPERATOR","registrationId":null,"processId":null,"heartbeatTtl":null,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":true,"draining":false}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 3, '77017695-a3b8-4ee5-a60f-1850c7ece61d', '1941dae2-22fc-4be1-b0d2-a5d445209d4c', '2026-12-25 16:57:10.581+00', '[{"table":"agent","kind":"insert","rows":[{"name":"coded-1","group":"coded","description":"","version":"","endpoint":"","capabilities":["tool:coded"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"CODE","registrationId":"00000000000e-77017695","processId":null,"heartbeatTtl":600000,"offlineTime":null,"downCapabilities":[],"selfDraining":false,"disabled":false,"draining":false}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 4, 'f4c7d233-08d0-480f-87fd-dfeeeeda44dc', '77017695-a3b8-4ee5-a60f-1850c7ece61d', '2026-12-25 16:57:10.589+00', '[{"table":"agent","kind":"update","rows":[{"name":"coded-1","registrationId":null,"offlineTime":1798217830589}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 5, '887799de-ec22-4852-8c04-0654dd6b5649', 'f4c7d233-08d0-480f-87fd-dfeeeeda44dc', '2026-12-25 16:57:10.595+00', '[{"table":"agent","kind":"insert","rows":[{"name":"coded-2","group":"coded","description":"","version":"","endpoint":"","capabilities":["tool:*d"],"capacity":1,"acceptsTasks":false,"credentials":[],"source":"CODE","registrationId":"000000000011-887799de","processId":"one","heartbeatTtl":3600000,"offlineTime":null,"downCapabilities":["tool:bad"],"selfDraining":true,"disabled":false,"draining":false}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 6, 'cfd14eb7-1c8c-4007-b33a-f74b3f88e7a8', '887799de-ec22-4852-8c04-0654dd6b5649', '2026-12-25 16:57:10.604+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000013-cfd14eb7","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":19,"route":{"requirements":["job:expired"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"matched":["job:*"],"reason":"worker declares job:* (for job:expired) and was chosen because no other agent can take it now","endpoint":"","ttl":1000,"createTime":1798217830604,"expireTime":1798217831604,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"fe2963d91","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 7, '5a4af5e7-742c-4659-9e2f-ede03e50f043', 'cfd14eb7-1c8c-4007-b33a-f74b3f88e7a8', '2026-12-25 16:57:10.613+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000014-5a4af5e7","state":"ACTIVE","agent":"worker","group":"worker","slot":1,"fencingToken":20,"route":{"requirements":["job:released"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"matched":["job:*"],"reason":"worker declares job:* (for job:released) and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798217830613,"expireTime":1798217890613,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"fe2963d92","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 8, 'eead0934-89cd-4bc4-9524-ea1d29248c48', '5a4af5e7-742c-4659-9e2f-ede03e50f043', '2026-12-25 16:57:10.619+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000014-5a4af5e7","state":"RELEASED","endTime":1798217830619}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 9, 'af20e1df-5442-456d-adb2-dd9b13e6861b', 'eead0934-89cd-4bc4-9524-ea1d29248c48', '2026-12-25 16:57:10.626+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000015-af20e1df","state":"ACTIVE","agent":"doomed","group":"doomed","slot":0,"fencingToken":21,"route":{"requirements":["tool:doomed"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"matched":["tool:doomed"],"reason":"doomed declares tool:doomed and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798217830626,"expireTime":1798217890626,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"fe2963d93","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 10, 'fd3025ec-af18-4d58-9982-9054502242a7', 'af20e1df-5442-456d-adb2-dd9b13e6861b', '2026-12-25 16:57:10.634+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000015-af20e1df","state":"REVOKED","endTime":1798217830634,"endReason":"agent doomed was deleted"}]},{"table":"agent","kind":"delete","rows":[{"name":"doomed"}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 11, '6e055093-e836-416d-b522-f4cb7d88d0c6', 'fd3025ec-af18-4d58-9982-9054502242a7', '2026-12-25 16:57:10.641+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000017-6e055093","state":"ACTIVE","agent":"solo","group":"solo","slot":0,"fencingToken":23,"route":{"requirements":["action:solo"],"principal":"app:one","restricted":true},"terms":{"owner":"app:one","quota":{"tokenId":"01a2ae229065c4f1d4ce38c1","maxLeases":9}},"matched":["action:solo"],"reason":"solo declares action:solo and was chosen because no other agent can take it now","endpoint":"https://solo.test","ttl":3600000,"createTime":1798217830641,"expireTime":1798221430641,"endTime":null,"endReason":null,"graced":false,"requestKey":"ohxFzA-3phG9kgl9Yr25ls","callId":"fe2963d94","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 12, '43b3844d-be56-4e41-80c1-9848f008c6be', '6e055093-e836-416d-b522-f4cb7d88d0c6', '2026-12-25 16:57:10.648+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000018-43b3844d","state":"ACTIVE","agent":"planner","group":"planner","slot":0,"fencingToken":24,"route":{"requirements":["skill:plan"],"principal":"user:a","pin":"planner","preferred":["planner"],"excluded":["solo"],"executor":"cloud"},"terms":{"owner":"token:admin","priority":3,"scope":["job:*"],"labels":{"note":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"},"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"},"matched":["skill:plan"],"reason":"planner declares skill:plan and was chosen because the work is pinned to planner, and planner is the first preference that can take it","endpoint":"","ttl":3600000,"createTime":1798217830648,"expireTime":1798221430648,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"fe2963d95","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 13, '2c72b0f2-f587-493b-b81b-f13dc7923f90', '43b3844d-be56-4e41-80c1-9848f008c6be', '2026-12-25 16:57:10.653+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000019-2c72b0f2","state":"ACTIVE","agent":"worker","group":"worker","slot":1,"fencingToken":25,"route":{"requirements":["job:delegated"],"principal":"user:a","executor":"cloud","chain":[{"leaseId":"000000000018-43b3844d","group":"planner","scope":["job:*"]}]},"terms":{"owner":"token:admin","priority":3,"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"},"matched":["job:*"],"reason":"worker declares job:* (for job:delegated) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798217830653,"expireTime":1798221430653,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"fe2963d96","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 14, '37b4c4ff-96ce-4e55-878c-48a48c58d4eb', '2c72b0f2-f587-493b-b81b-f13dc7923f90', '2026-12-25 16:57:10.658+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000001a-37b4c4ff","state":"ACTIVE","agent":"worker","group":"worker","slot":2,"fencingToken":26,"route":{"requirements":["job:unclaimed"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"matched":["job:*"],"reason":"worker declares job:* (for job:unclaimed) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798217830658,"expireTime":1798221430658,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":"fe2963d97","awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 15, 'e89f4e54-4ed5-43ee-aa88-341731202844', '37b4c4ff-96ce-4e55-878c-48a48c58d4eb', '2026-12-25 16:57:10.707+00', '[{"table":"waiter","kind":"insert","rows":[{"id":"Z3IMX-4dvuUss0weSQhL6Q","route":{"requirements":["action:solo"],"principal":"token:admin"},"terms":{"owner":"token:admin"},"ttl":60000,"calls":[{"id":"fe2963d9c","replica":"45cad864-9a3e-4a9c-896e-aa7b3e905209"}],"arrival":30,"createTime":1798217830707,"expireTime":1798221430707}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 16, '0a776de4-1545-4fdb-a6f0-0449bdb643f3', 'e89f4e54-4ed5-43ee-aa88-341731202844', '2026-12-25 16:57:11.607+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000013-cfd14eb7","state":"EXPIRED","endTime":1798217831607,"endReason":"it was not renewed in time"}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 17, 'e5646289-645e-4705-9b91-b118157063f7', '0a776de4-1545-4fdb-a6f0-0449bdb643f3', '2026-12-25 16:57:11.627+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000020-e5646289","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":32,"route":{"requirements":["job:a"],"principal":"token:admin","pin":"worker","forTask":true},"terms":{"owner":"token:admin","workflow":"locked","taskId":"00000000001f-e5646289","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because the work is pinned to worker","endpoint":"","ttl":60000,"createTime":1798217831627,"expireTime":1798217891627,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000001f-e5646289","arrival":31,"rootId":"00000000001f-e5646289","requestKey":"_dyb8h6VmbkkHz9yOhTWKo","route":{"requirements":["job:a"],"principal":"token:admin","pin":"worker","forTask":true},"terms":{"owner":"token:admin","workflow":"locked","taskId":"00000000001f-e5646289"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because the work is pinned to worker","createTime":1798217831627,"endTime":null,"error":null,"leaseId":"000000000020-e5646289","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000020-e5646289","agent":"worker","startTime":1798217831627}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 18, 'bbbb12bd-3d3c-470e-bf21-8b7660b9ac9d', 'e5646289-645e-4705-9b91-b118157063f7', '2026-12-25 16:57:11.643+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000020-e5646289","state":"RELEASED","endTime":1798217831643,"endReason":"its task succeeded"}]},{"table":"task","kind":"update","rows":[{"id":"00000000001f-e5646289","state":"SUCCEEDED","endTime":1798217831643,"attempts":[{"leaseId":"000000000020-e5646289","agent":"worker","startTime":1798217831627,"endTime":1798217831643}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 19, '6ff8064c-b955-4700-8a77-e47560034f80', 'bbbb12bd-3d3c-470e-bf21-8b7660b9ac9d', '2026-12-25 16:57:11.651+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000022-6ff8064c","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":34,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000021-6ff8064c","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798217831651,"expireTime":1798217891651,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"000000000021-6ff8064c","arrival":33,"rootId":"000000000021-6ff8064c","requestKey":null,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000021-6ff8064c"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","createTime":1798217831651,"endTime":null,"error":null,"leaseId":"000000000022-6ff8064c","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000022-6ff8064c","agent":"worker","startTime":1798217831651}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 20, '5b4877e0-c134-4a26-ba53-0427c5215f74', '6ff8064c-b955-4700-8a77-e47560034f80', '2026-12-25 16:57:11.66+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000022-6ff8064c","state":"RELEASED","endTime":1798217831660,"endReason":"its task failed"}]},{"table":"task","kind":"update","rows":[{"id":"000000000021-6ff8064c","state":"FAILED","endTime":1798217831660,"error":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","attempts":[{"leaseId":"000000000022-6ff8064c","agent":"worker","startTime":1798217831651,"endTime":1798217831660,"error":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 21, '63690f05-1139-4e35-8a4d-c49e9bd0a9cb', '5b4877e0-c134-4a26-ba53-0427c5215f74', '2026-12-25 16:57:11.666+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000024-63690f05","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":36,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000023-63690f05","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798217831666,"expireTime":1798217891666,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"000000000023-63690f05","arrival":35,"rootId":"000000000023-63690f05","requestKey":null,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000023-63690f05"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","createTime":1798217831666,"endTime":null,"error":null,"leaseId":"000000000024-63690f05","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000024-63690f05","agent":"worker","startTime":1798217831666}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 22, '05624fe6-310b-433b-89af-fc61f1d701e6', '63690f05-1139-4e35-8a4d-c49e9bd0a9cb', '2026-12-25 16:57:11.672+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000024-63690f05","state":"REVOKED","endTime":1798217831672,"endReason":"its task was cancelled by token:admin"}]},{"table":"task","kind":"update","rows":[{"id":"000000000023-63690f05","state":"CANCELLED","endTime":1798217831672,"error":"cancelled by token:admin","attempts":[{"leaseId":"000000000024-63690f05","agent":"worker","startTime":1798217831666,"endTime":1798217831672,"error":"cancelled by token:admin"}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 23, '9529f8cb-b61b-49a6-8668-57790266bd9e', '05624fe6-310b-433b-89af-fc61f1d701e6', '2026-12-25 16:57:11.679+00', '[{"table":"task","kind":"insert","rows":[{"id":"000000000025-9529f8cb","arrival":37,"rootId":"000000000025-9529f8cb","requestKey":null,"route":{"requirements":["skill:none"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000025-9529f8cb"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"UNROUTABLE","outcome":"UNROUTABLE","retryable":false,"reason":"0 of 7 agents can take skill:none: 7 do not declare it","createTime":1798217831679,"endTime":1798217831679,"error":"0 of 7 agents can take skill:none: 7 do not declare it","leaseId":null,"agent":null,"group":null,"matched":[],"attempts":[]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 27, '3274b81d-7097-4571-afbb-0943f36c2256', '47617a2b-77e5-488e-b2eb-3750ec4f435f', '2026-12-25 16:57:11.705+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000002d-3274b81d","state":"ACTIVE","agent":"worker","group":"worker","slot":3,"fencingToken":45,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true,"chain":[{"leaseId":"00000000002b-47617a2b","taskId":"00000000002a-47617a2b","group":"planner","detached":true}]},"terms":{"owner":"token:admin","taskId":"00000000002c-3274b81d","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798217831705,"expireTime":1798221431705,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000002c-3274b81d","arrival":44,"rootId":"00000000002a-47617a2b","requestKey":null,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true,"chain":[{"leaseId":"00000000002b-47617a2b","taskId":"00000000002a-47617a2b","group":"planner","detached":true}]},"terms":{"owner":"token:admin","taskId":"00000000002c-3274b81d"},"ttl":3600000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","createTime":1798217831705,"endTime":null,"error":null,"leaseId":"00000000002d-3274b81d","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"00000000002d-3274b81d","agent":"worker","startTime":1798217831705}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 28, 'c773d6b8-af1c-4ca5-833c-9a44b6e74cd3', '3274b81d-7097-4571-afbb-0943f36c2256', '2026-12-25 16:57:11.712+00', '[{"table":"lease","kind":"update","rows":[{"id":"00000000002b-47617a2b","state":"RELEASED","endTime":1798217831712,"endReason":"its task succeeded"}]},{"table":"task","kind":"update","rows":[{"id":"00000000002a-47617a2b","state":"SUCCEEDED","endTime":1798217831712,"attempts":[{"leaseId":"00000000002b-47617a2b","agent":"planner","startTime":1798217831698,"endTime":1798217831712}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 29, '95f024dc-8081-4cfe-b3b4-8f8c08366493', 'c773d6b8-af1c-4ca5-833c-9a44b6e74cd3', '2026-12-25 16:57:11.719+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000002f-95f024dc","state":"ACTIVE","agent":"narrow","group":"narrow","slot":0,"fencingToken":47,"route":{"requirements":["tool:narrow"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"00000000002e-95f024dc","attempt":1},"matched":["tool:narrow"],"reason":"narrow declares tool:narrow and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798217831719,"expireTime":1798221431719,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000002e-95f024dc","arrival":46,"rootId":"00000000002e-95f024dc","requestKey":null,"route":{"requirements":["tool:narrow"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"00000000002e-95f024dc"},"ttl":3600000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"narrow declares tool:narrow and was chosen because no other agent can take it now","createTime":1798217831719,"endTime":null,"error":null,"leaseId":"00000000002f-95f024dc","agent":"narrow","group":"narrow","matched":["tool:narrow"],"attempts":[{"leaseId":"00000000002f-95f024dc","agent":"narrow","startTime":1798217831719}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 30, '2573b92b-88d2-4726-8810-10e04dc623e1', '95f024dc-8081-4cfe-b3b4-8f8c08366493', '2026-12-25 16:57:11.742+00', '[{"table":"waiter","kind":"insert","rows":[{"id":"000000000030-2573b92b","arrival":48,"route":{"requirements":["tool:narrow"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000030-2573b92b"},"ttl":3600000,"createTime":1798217831742,"expireTime":1798221431742,"calls":[]}]},{"table":"task","kind":"insert","rows":[{"id":"000000000030-2573b92b","arrival":48,"rootId":"000000000030-2573b92b","requestKey":null,"route":{"requirements":["tool:narrow"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"000000000030-2573b92b"},"ttl":3600000,"maxWait":3600000,"waitForAgent":true,"maxAttempts":1,"state":"QUEUED","outcome":"BUSY","retryable":true,"reason":"0 of 7 agents can take tool:narrow: 6 do not declare it, 1 is at capacity","createTime":1798217831742,"endTime":null,"error":null,"leaseId":null,"agent":null,"group":null,"matched":[],"attempts":[]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 31, '30e88e10-b1e6-43fc-b604-84346fc15c15', '2573b92b-88d2-4726-8810-10e04dc623e1', '2026-12-25 16:57:11.92+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000036-30e88e10","state":"ACTIVE","agent":"worker","group":"worker","slot":4,"fencingToken":54,"route":{"requirements":["job:solo"],"principal":"token:admin","pin":"worker","forTask":true},"terms":{"owner":"token:admin","labels":{"trigger":"000000000031-e9086550"},"workloadId":"000000000004-1941dae2","taskId":"000000000035-30e88e10","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:solo) and was chosen because the work is pinned to worker","endpoint":"","ttl":60000,"createTime":1798217831920,"expireTime":1798217891920,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"000000000035-30e88e10","arrival":53,"rootId":"000000000035-30e88e10","requestKey":null,"route":{"requirements":["job:solo"],"principal":"token:admin","pin":"worker","forTask":true},"terms":{"owner":"token:admin","labels":{"trigger":"000000000031-e9086550"},"workloadId":"000000000004-1941dae2","taskId":"000000000035-30e88e10"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:solo) and was chosen because the work is pinned to worker","createTime":1798217831920,"endTime":null,"error":null,"leaseId":"000000000036-30e88e10","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000036-30e88e10","agent":"worker","startTime":1798217831920}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 24, '879930e8-294a-4618-a9d7-ae42b5decd02', '9529f8cb-b61b-49a6-8668-57790266bd9e', '2026-12-25 16:57:11.686+00', '[{"table":"lease","kind":"insert","rows":[{"id":"000000000028-879930e8","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":40,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","timeout":3600000,"taskId":"000000000027-879930e8","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798217831686,"expireTime":1798221431686,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"000000000027-879930e8","arrival":39,"rootId":"000000000027-879930e8","requestKey":null,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","timeout":3600000,"taskId":"000000000027-879930e8"},"ttl":3600000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":2,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","createTime":1798217831686,"endTime":null,"error":null,"leaseId":"000000000028-879930e8","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"000000000028-879930e8","agent":"worker","startTime":1798217831686}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 25, '86d27233-ee47-435f-a78e-108ea2f33387', '879930e8-294a-4618-a9d7-ae42b5decd02', '2026-12-25 16:57:11.692+00', '[{"table":"lease","kind":"update","rows":[{"id":"000000000028-879930e8","state":"RELEASED","endTime":1798217831692}]},{"table":"task","kind":"update","rows":[{"id":"000000000027-879930e8","leaseId":"000000000029-86d27233","attempts":[{"leaseId":"000000000028-879930e8","agent":"worker","startTime":1798217831686,"endTime":1798217831692,"error":"its lease was released with no result"},{"leaseId":"000000000029-86d27233","agent":"worker","startTime":1798217831692}]}]},{"table":"lease","kind":"insert","rows":[{"id":"000000000029-86d27233","state":"ACTIVE","agent":"worker","group":"worker","slot":0,"fencingToken":41,"route":{"requirements":["job:a"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","timeout":3600000,"taskId":"000000000027-879930e8","attempt":2},"matched":["job:*"],"reason":"worker declares job:* (for job:a) and was chosen because no other agent can take it now","endpoint":"","ttl":3600000,"createTime":1798217831692,"expireTime":1798221431692,"endTime":null,"endReason":null,"graced":false,"requestKey":"000000000027-879930e8","callId":null,"awaitedBy":null}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 26, '47617a2b-77e5-488e-b2eb-3750ec4f435f', '86d27233-ee47-435f-a78e-108ea2f33387', '2026-12-25 16:57:11.698+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000002b-47617a2b","state":"ACTIVE","agent":"planner","group":"planner","slot":1,"fencingToken":43,"route":{"requirements":["skill:plan"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"00000000002a-47617a2b","attempt":1},"matched":["skill:plan"],"reason":"planner declares skill:plan and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798217831698,"expireTime":1798217891698,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000002a-47617a2b","arrival":42,"rootId":"00000000002a-47617a2b","requestKey":null,"route":{"requirements":["skill:plan"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","taskId":"00000000002a-47617a2b"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"planner declares skill:plan and was chosen because no other agent can take it now","createTime":1798217831698,"endTime":null,"error":null,"leaseId":"00000000002b-47617a2b","agent":"planner","group":"planner","matched":["skill:plan"],"attempts":[{"leaseId":"00000000002b-47617a2b","agent":"planner","startTime":1798217831698}]}]}]');
INSERT INTO public.change_log (namespace, revision, turn_id, previous_turn_id, create_time, changes) VALUES ('released', 32, 'a0bafd30-28f2-48e2-9792-67031185f6bc', '30e88e10-b1e6-43fc-b604-84346fc15c15', '2026-12-25 16:57:12.378+00', '[{"table":"lease","kind":"insert","rows":[{"id":"00000000003c-a0bafd30","state":"ACTIVE","agent":"worker","group":"worker","slot":5,"fencingToken":60,"route":{"requirements":["job:yearly"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","labels":{"trigger":"00000000003a-70e632ce"},"taskId":"00000000003b-a0bafd30","attempt":1},"matched":["job:*"],"reason":"worker declares job:* (for job:yearly) and was chosen because no other agent can take it now","endpoint":"","ttl":60000,"createTime":1798217832378,"expireTime":1798217892378,"endTime":null,"endReason":null,"graced":false,"requestKey":null,"callId":null,"awaitedBy":null}]},{"table":"task","kind":"insert","rows":[{"id":"00000000003b-a0bafd30","arrival":59,"rootId":"00000000003b-a0bafd30","requestKey":null,"route":{"requirements":["job:yearly"],"principal":"token:admin","forTask":true},"terms":{"owner":"token:admin","labels":{"trigger":"00000000003a-70e632ce"},"taskId":"00000000003b-a0bafd30"},"ttl":60000,"maxWait":3600000,"waitForAgent":false,"maxAttempts":1,"state":"RUNNING","outcome":"GRANTED","retryable":false,"reason":"worker declares job:* (for job:yearly) and was chosen because no other agent can take it now","createTime":1798217832378,"endTime":null,"error":null,"leaseId":"00000000003c-a0bafd30","agent":"worker","group":"worker","matched":["job:*"],"attempts":[{"leaseId":"00000000003c-a0bafd30","agent":"worker","startTime":1798217832378}]}]}]');
INSERT INTO public.connection (namespace, name, id, provider, secret, allowed_principals, requester, request_reason, create_time) VALUES ('released', 'shop', 'deb42df4-86cb-45ce-953c-aee833defe0b', 'STANDARD_WEBHOOKS', 'v1.b75cef93e44c.83jI7FaPY9sGk5ufVQOAlcHcTOmct4rRTWdixicebvMnjOqYqfGYKvoie826gQKHbv8LwWyFfb6pd-sDWP8FohKBRgGz-w', '["*"]', NULL, '', '2026-12-25 16:57:11.777+00');
INSERT INTO public.connection (namespace, name, id, provider, secret, allowed_principals, requester, request_reason, create_time) VALUES ('released', 'hub', '31a31f41-09b1-4c8b-83f0-9261cfb4e395', 'GITHUB', 'v1.b75cef93e44c.krcDw9IB3oG75bfIkYmFMetmlv-K5-0Nh0mtHh-7AefDtdu3Z8o8E53DcfouR7unuIEFtJUfDG2VNMoi4cj9zMHz_HhAbA', '["*"]', NULL, '', '2026-12-25 16:57:11.783+00');
INSERT INTO public.connection (namespace, name, id, provider, secret, allowed_principals, requester, request_reason, create_time) VALUES ('released', 'wanted', '54b5f060-9737-4231-a41f-6d79b27a6195', 'GITHUB', NULL, '[]', 'agent:worker', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', '2026-12-25 16:57:13.238+00');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000001-3e346847', 'CHANGE', '2026-12-25 16:57:10.486+00', '2026-12-25 16:57:10.486+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "allow-all", "table": "rule", "action": "CREATED", "before": null, "details": ["effect: \"ALLOW\"", "principals: +*", "capabilities: +*", "groups: +*"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000005-1941dae2', 'CHANGE', '2026-12-25 16:57:10.551+00', '2026-12-25 16:57:10.551+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "solo", "group": "solo", "table": "agent", "action": "CREATED", "before": null, "details": ["description: \"it''s \\\"quoted\\\", \\\\ back-slashed; 字 😀\\non two lines\"", "version: \"1.2\"", "endpoint: \"https://solo.test\"", "capabilities: +action:solo", "capacity: 1", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000006-1941dae2', 'CHANGE', '2026-12-25 16:57:10.551+00', '2026-12-25 16:57:10.551+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "planner", "group": "planner", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +skill:plan", "capacity: 9", "accepts_tasks: true", "credentials: +key", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000007-1941dae2', 'CHANGE', '2026-12-25 16:57:10.551+00', '2026-12-25 16:57:10.551+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "worker", "group": "worker", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +job:* +report:*", "capacity: 99", "accepts_tasks: true", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000008-1941dae2', 'CHANGE', '2026-12-25 16:57:10.551+00', '2026-12-25 16:57:10.551+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "narrow", "group": "narrow", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:narrow", "capacity: 1", "accepts_tasks: true", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000009-1941dae2', 'CHANGE', '2026-12-25 16:57:10.551+00', '2026-12-25 16:57:10.551+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "doomed", "group": "doomed", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:doomed", "capacity: 1", "source: \"OPERATOR\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000a-1941dae2', 'CHANGE', '2026-12-25 16:57:10.551+00', '2026-12-25 16:57:10.551+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "idle-1", "group": "idle", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:idle", "capacity: 1", "source: \"OPERATOR\"", "disabled: true", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000b-1941dae2', 'CHANGE', '2026-12-25 16:57:10.551+00', '2026-12-25 16:57:10.551+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "idle", "group": "idle", "table": "groupSwitch", "action": "UPDATED", "before": null, "details": ["draining: false -> true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000c-1941dae2', 'CHANGE', '2026-12-25 16:57:10.551+00', '2026-12-25 16:57:10.551+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "no-secrets", "table": "rule", "action": "CREATED", "before": null, "details": ["effect: \"DENY\"", "principals: +*", "capabilities: +job:secret*", "groups: +*"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000d-1941dae2', 'CHANGE', '2026-12-25 16:57:10.551+00', '2026-12-25 16:57:10.551+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "cloud", "table": "executor", "action": "CREATED", "before": null, "details": ["remote: true", "credentials: +key", "settings_url: \"https://settings.test\""]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000000f-77017695', 'CHANGE', '2026-12-25 16:57:10.581+00', '2026-12-25 16:57:10.581+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "coded-1", "group": "coded", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:coded", "capacity: 1", "source: \"CODE\"", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000010-f4c7d233', 'CHANGE', '2026-12-25 16:57:10.589+00', '2026-12-25 16:57:10.589+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "coded-1", "group": "coded", "table": "agent", "action": "UPDATED", "before": {"name": "coded-1", "group": "coded", "source": "CODE", "version": "", "capacity": 1, "disabled": false, "draining": false, "endpoint": "", "processId": null, "credentials": [], "description": "", "offlineTime": null, "acceptsTasks": false, "capabilities": ["tool:coded"], "heartbeatTtl": 600000, "selfDraining": false, "registrationId": "00000000000e-77017695", "downCapabilities": []}, "details": ["online: true -> false"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000012-887799de', 'CHANGE', '2026-12-25 16:57:10.595+00', '2026-12-25 16:57:10.595+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "coded-2", "group": "coded", "table": "agent", "action": "CREATED", "before": null, "details": ["capabilities: +tool:*d", "capacity: 1", "source: \"CODE\"", "self_draining: true", "down_capabilities: +tool:bad", "online: true"]}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000016-fd3025ec', 'CHANGE', '2026-12-25 16:57:10.634+00', '2026-12-25 16:57:10.634+00', 1, 'token:admin', NULL, false, NULL, '', NULL, NULL, '{"name": "doomed", "group": "doomed", "table": "agent", "action": "DELETED", "before": {"name": "doomed", "group": "doomed", "source": "OPERATOR", "version": "", "capacity": 1, "disabled": false, "draining": false, "endpoint": "", "processId": null, "credentials": [], "description": "", "offlineTime": null, "acceptsTasks": false, "capabilities": ["tool:doomed"], "heartbeatTtl": null, "selfDraining": false, "registrationId": null, "downCapabilities": []}, "details": []}');
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000001b-bbfe7d52', 'REFUSAL', '2026-12-25 16:57:10.664+00', '2026-12-25 16:57:10.67+00', 2, 'token:admin', 'BUSY', true, '{"principal": "token:admin", "requirements": ["action:solo"]}', '0 of 7 agents can take action:solo: 6 do not declare it, 1 is at capacity', NULL, '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01', NULL);
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000001c-b8b873bb', 'REFUSAL', '2026-12-25 16:57:10.675+00', '2026-12-25 16:57:10.675+00', 1, 'token:admin', 'UNROUTABLE', false, '{"principal": "token:admin", "requirements": ["job:secret"]}', '0 of 7 agents can take job:secret: 6 do not declare it, 1 is not authorized for token:admin', NULL, '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01', NULL);
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '00000000001d-b5537ed3', 'REFUSAL', '2026-12-25 16:57:10.68+00', '2026-12-25 16:57:10.68+00', 1, 'token:admin', 'UNROUTABLE', false, '{"principal": "token:admin", "requirements": ["skill:none"]}', '0 of 7 agents can take skill:none: 7 do not declare it', NULL, '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01', NULL);
INSERT INTO public.decision (namespace, id, kind, create_time, last_time, count, actor, outcome, retryable, route, reason, task_id, traceparent, change) VALUES ('released', '000000000026-9529f8cb', 'REFUSAL', '2026-12-25 16:57:11.679+00', '2026-12-25 16:57:11.679+00', 1, 'token:admin', 'UNROUTABLE', false, '{"forTask": true, "principal": "token:admin", "requirements": ["skill:none"]}', '0 of 7 agents can take skill:none: 7 do not declare it', '000000000025-9529f8cb', NULL, NULL);
INSERT INTO public.delivery (namespace, id, trigger_id, creator, outcome, task_id, error, schedule_time, event_id, event_type, create_time) VALUES ('released', '000000000037-30e88e10', '000000000031-e9086550', 'token:admin', 'DISPATCHED', '000000000035-30e88e10', NULL, NULL, '7703b3ed-02bc-4f89-b191-ffab56170a4b', 'github.issues.opened', '2026-12-25 16:57:11.92+00');
INSERT INTO public.delivery (namespace, id, trigger_id, creator, outcome, task_id, error, schedule_time, event_id, event_type, create_time) VALUES ('released', '000000000038-30e88e10', '000000000032-829ff345', 'token:01a2ae2295b27aff52fe8bbe', 'FAILED', NULL, 'token 01a2ae2295b27aff52fe8bbe was revoked; ask an admin for another', NULL, '7703b3ed-02bc-4f89-b191-ffab56170a4b', 'github.issues.opened', '2026-12-25 16:57:11.92+00');
INSERT INTO public.delivery (namespace, id, trigger_id, creator, outcome, task_id, error, schedule_time, event_id, event_type, create_time) VALUES ('released', '00000000003d-a0bafd30', '00000000003a-70e632ce', 'token:admin', 'DISPATCHED', '00000000003b-a0bafd30', NULL, '2026-12-25 16:57:11+00', NULL, NULL, '2026-12-25 16:57:12.378+00');
INSERT INTO public.delivery (namespace, id, trigger_id, creator, outcome, task_id, error, schedule_time, event_id, event_type, create_time) VALUES ('released', '00000000003e-bb677efc', '00000000003a-70e632ce', 'token:admin', 'SKIPPED', NULL, 'its last task 00000000003b-a0bafd30 was unfinished; set allow_overlap to fire all the same', '2026-12-25 16:57:12+00', NULL, NULL, '2026-12-25 16:57:12.892+00');
INSERT INTO public.event_type (namespace, name, description, sample) VALUES ('released', 'order.paid', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', '{"id":1}');
INSERT INTO public.executor (namespace, name, remote, credentials, settings_url) VALUES ('released', 'cloud', true, '["key"]', 'https://settings.test');
INSERT INTO public.group_switch (namespace, name, disabled, draining) VALUES ('released', 'idle', false, true);
INSERT INTO public.heartbeat (namespace, agent, expire_time, graced) VALUES ('released', 'coded-2', '2126-12-25 17:57:10.595+00', false);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000014-5a4af5e7', 'RELEASED', 'worker', 'worker', 1, 20, '{"principal": "token:admin", "requirements": ["job:released"]}', '{"owner": "token:admin"}', '["job:*"]', 'worker declares job:* (for job:released) and was chosen because no other agent can take it now', '', 60000, '2026-12-25 16:57:10.613+00', '2026-12-25 16:58:10.613+00', '2026-12-25 16:57:10.619+00', NULL, false, NULL, 'fe2963d92', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000015-af20e1df', 'REVOKED', 'doomed', 'doomed', 0, 21, '{"principal": "token:admin", "requirements": ["tool:doomed"]}', '{"owner": "token:admin"}', '["tool:doomed"]', 'doomed declares tool:doomed and was chosen because no other agent can take it now', '', 60000, '2026-12-25 16:57:10.626+00', '2026-12-25 16:58:10.626+00', '2026-12-25 16:57:10.634+00', 'agent doomed was deleted', false, NULL, 'fe2963d93', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000013-cfd14eb7', 'EXPIRED', 'worker', 'worker', 0, 19, '{"principal": "token:admin", "requirements": ["job:expired"]}', '{"owner": "token:admin"}', '["job:*"]', 'worker declares job:* (for job:expired) and was chosen because no other agent can take it now', '', 1000, '2026-12-25 16:57:10.604+00', '2026-12-25 16:57:11.604+00', '2026-12-25 16:57:11.607+00', 'it was not renewed in time', false, NULL, 'fe2963d91', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000020-e5646289', 'RELEASED', 'worker', 'worker', 0, 32, '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "00000000001f-e5646289", "attempt": 1, "workflow": "locked"}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because the work is pinned to worker', '', 60000, '2026-12-25 16:57:11.627+00', '2026-12-25 16:58:11.627+00', '2026-12-25 16:57:11.643+00', 'its task succeeded', false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000022-6ff8064c', 'RELEASED', 'worker', 'worker', 0, 34, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000021-6ff8064c", "attempt": 1}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 60000, '2026-12-25 16:57:11.651+00', '2026-12-25 16:58:11.651+00', '2026-12-25 16:57:11.66+00', 'its task failed', false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000024-63690f05', 'REVOKED', 'worker', 'worker', 0, 36, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000023-63690f05", "attempt": 1}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 60000, '2026-12-25 16:57:11.666+00', '2026-12-25 16:58:11.666+00', '2026-12-25 16:57:11.672+00', 'its task was cancelled by token:admin', false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000028-879930e8', 'RELEASED', 'worker', 'worker', 0, 40, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000027-879930e8", "attempt": 1, "timeout": 3600000}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 16:57:11.686+00', '2026-12-25 17:57:11.686+00', '2026-12-25 16:57:11.692+00', NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000002b-47617a2b', 'RELEASED', 'planner', 'planner', 1, 43, '{"forTask": true, "principal": "token:admin", "requirements": ["skill:plan"]}', '{"owner": "token:admin", "taskId": "00000000002a-47617a2b", "attempt": 1}', '["skill:plan"]', 'planner declares skill:plan and was chosen because no other agent can take it now', '', 60000, '2026-12-25 16:57:11.698+00', '2026-12-25 16:58:11.698+00', '2026-12-25 16:57:11.712+00', 'its task succeeded', false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000017-6e055093', 'ACTIVE', 'solo', 'solo', 0, 23, '{"principal": "app:one", "restricted": true, "requirements": ["action:solo"]}', '{"owner": "app:one", "quota": {"tokenId": "01a2ae229065c4f1d4ce38c1", "maxLeases": 9}}', '["action:solo"]', 'solo declares action:solo and was chosen because no other agent can take it now', 'https://solo.test', 3600000, '2026-12-25 16:57:10.641+00', '2126-12-25 17:57:10.641+00', NULL, NULL, false, 'ohxFzA-3phG9kgl9Yr25ls', 'fe2963d94', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000018-43b3844d', 'ACTIVE', 'planner', 'planner', 0, 24, '{"pin": "planner", "excluded": ["solo"], "executor": "cloud", "preferred": ["planner"], "principal": "user:a", "requirements": ["skill:plan"]}', '{"owner": "token:admin", "scope": ["job:*"], "labels": {"note": "it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}, "priority": 3, "traceparent": "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}', '["skill:plan"]', 'planner declares skill:plan and was chosen because the work is pinned to planner, and planner is the first preference that can take it', '', 3600000, '2026-12-25 16:57:10.648+00', '2126-12-25 17:57:10.648+00', NULL, NULL, false, NULL, 'fe2963d95', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000019-2c72b0f2', 'ACTIVE', 'worker', 'worker', 1, 25, '{"chain": [{"group": "planner", "scope": ["job:*"], "leaseId": "000000000018-43b3844d"}], "executor": "cloud", "principal": "user:a", "requirements": ["job:delegated"]}', '{"owner": "token:admin", "priority": 3, "traceparent": "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}', '["job:*"]', 'worker declares job:* (for job:delegated) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 16:57:10.653+00', '2126-12-25 17:57:10.653+00', NULL, NULL, false, NULL, 'fe2963d96', NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000029-86d27233', 'ACTIVE', 'worker', 'worker', 0, 41, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000027-879930e8", "attempt": 2, "timeout": 3600000}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 16:57:11.692+00', '2126-12-25 17:57:11.692+00', NULL, NULL, false, '000000000027-879930e8', NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000002d-3274b81d', 'ACTIVE', 'worker', 'worker', 3, 45, '{"chain": [{"group": "planner", "taskId": "00000000002a-47617a2b", "leaseId": "00000000002b-47617a2b", "detached": true}], "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "00000000002c-3274b81d", "attempt": 1}', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 16:57:11.705+00', '2126-12-25 17:57:11.705+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000002f-95f024dc', 'ACTIVE', 'narrow', 'narrow', 0, 47, '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', '{"owner": "token:admin", "taskId": "00000000002e-95f024dc", "attempt": 1}', '["tool:narrow"]', 'narrow declares tool:narrow and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 16:57:11.719+00', '2126-12-25 17:57:11.719+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '000000000036-30e88e10', 'ACTIVE', 'worker', 'worker', 4, 54, '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:solo"]}', '{"owner": "token:admin", "labels": {"trigger": "000000000031-e9086550"}, "taskId": "000000000035-30e88e10", "attempt": 1, "workloadId": "000000000004-1941dae2"}', '["job:*"]', 'worker declares job:* (for job:solo) and was chosen because the work is pinned to worker', '', 60000, '2026-12-25 16:57:11.92+00', '2126-12-25 16:58:11.92+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000003c-a0bafd30', 'ACTIVE', 'worker', 'worker', 5, 60, '{"forTask": true, "principal": "token:admin", "requirements": ["job:yearly"]}', '{"owner": "token:admin", "labels": {"trigger": "00000000003a-70e632ce"}, "taskId": "00000000003b-a0bafd30", "attempt": 1}', '["job:*"]', 'worker declares job:* (for job:yearly) and was chosen because no other agent can take it now', '', 60000, '2026-12-25 16:57:12.378+00', '2126-12-25 16:58:12.378+00', NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO public.lease (namespace, id, state, agent, "group", slot, fencing_token, route, terms, matched, reason, endpoint, ttl, create_time, expire_time, end_time, end_reason, graced, request_key, call_id, awaited_by) VALUES ('released', '00000000001a-37b4c4ff', 'ACTIVE', 'worker', 'worker', 2, 26, '{"principal": "token:admin", "requirements": ["job:unclaimed"]}', '{"owner": "token:admin"}', '["job:*"]', 'worker declares job:* (for job:unclaimed) and was chosen because no other agent can take it now', '', 3600000, '2026-12-25 16:57:10.658+00', '2126-12-25 17:57:10.658+00', NULL, NULL, false, NULL, 'fe2963d97', '["a replica that died"]');
INSERT INTO public.mikro_orm_migrations (id, name, executed_at) VALUES (1, '0001-initial-94d6d3ad', '2026-12-25 16:57:10.234224+00');
INSERT INTO public.namespace (name, revision, turn_id, sequence, alive_time, due_time, heartbeat_due_time) VALUES ('default', 0, '', 0, '2026-12-25 16:57:10.344+00', NULL, NULL);
INSERT INTO public.namespace (name, revision, turn_id, sequence, alive_time, due_time, heartbeat_due_time) VALUES ('released', 32, 'a0bafd30-28f2-48e2-9792-67031185f6bc', 71, '2026-12-25 16:57:13.525+00', '2026-12-25 16:58:11.92+00', '2026-12-25 17:07:10.581+00');
INSERT INTO public.replica (id, seen_time) VALUES ('45cad864-9a3e-4a9c-896e-aa7b3e905209', '2026-12-25 16:57:13.44923+00');
INSERT INTO public.rule (namespace, name, effect, principals, capabilities, groups) VALUES ('released', 'allow-all', 'ALLOW', '["*"]', '["*"]', '["*"]');
INSERT INTO public.rule (namespace, name, effect, principals, capabilities, groups) VALUES ('released', 'no-secrets', 'DENY', '["*"]', '["job:secret*"]', '["*"]');
INSERT INTO public.schedule (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, cron, time_zone, start_time, end_time, input, allow_overlap, next_time, last_task_id) VALUES ('released', '000000000039-c55fdc09', '[]', '000000000004-1941dae2', 'worker', 'token:admin', '', false, 'token:admin', NULL, NULL, '2026-12-25 16:57:11.963+00', '0 9 * * MON', 'Etc/GMT-2', '2125-01-01 00:00:00+00', '2126-01-01 00:00:00+00', '{}', true, '2125-01-01 07:00:00+00', NULL);
INSERT INTO public.schedule (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, cron, time_zone, start_time, end_time, input, allow_overlap, next_time, last_task_id) VALUES ('released', '00000000003a-70e632ce', '["job:yearly"]', NULL, NULL, 'token:admin', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', true, 'token:admin', NULL, '6xDv25d40KVTSa4R41rUt5', '2026-12-25 16:57:11.974+00', '0 0 1 1 *', 'UTC', NULL, NULL, '{"text":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}', false, NULL, '00000000003b-a0bafd30');
INSERT INTO public.schedule (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, cron, time_zone, start_time, end_time, input, allow_overlap, next_time, last_task_id) VALUES ('released', '000000000040-851bb93e', '["job:approved"]', NULL, 'worker', 'agent:worker', '', false, 'agent:worker', '01a2ae2299cfbd496375a6a2', NULL, '2026-12-25 16:57:13.288+00', '0 0 1 1 *', 'UTC', '2125-01-01 00:00:00+00', NULL, '{}', false, '2125-01-01 00:00:00+00', NULL);
INSERT INTO public.seen_event (namespace, id, mark, create_time) VALUES ('released', '000000000033-30e88e10', 'FC9wjmWimowTk192_pTr7MV-sZGpyfooSFQbkgkXL3U', '2026-12-25 16:57:11.92+00');
INSERT INTO public.seen_event (namespace, id, mark, create_time) VALUES ('released', '000000000034-30e88e10', 'WAS9jAfVi9R73IUzNNONmXt2AmRafZUtZ0vzpeGw9nQ', '2026-12-25 16:57:11.92+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'qySKGZgX8CCsbF2RY1c2ep', '{"principal": "token:admin", "requirements": ["job:expired"]}', true, '2026-12-25 16:57:10.604+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'CLkBLiN7bFHe04_Lm_Dy4R', '{"principal": "token:admin", "requirements": ["job:released"]}', true, '2026-12-25 16:57:10.613+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'h-T-ybzWNkdfA9rOpLl7L8', '{"principal": "token:admin", "requirements": ["tool:doomed"]}', true, '2026-12-25 16:57:10.626+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', '5psO4FGrmsQLSPM4pB5PTL', '{"principal": "app:one", "restricted": true, "requirements": ["action:solo"]}', true, '2026-12-25 16:57:10.641+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'o25s7FAUnwSdxMLr4XuYYb', '{"pin": "planner", "excluded": ["solo"], "executor": "cloud", "preferred": ["planner"], "principal": "user:a", "requirements": ["skill:plan"]}', true, '2026-12-25 16:57:10.648+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'QX6qr-a5--lbt6lt8XwMUY', '{"chain": [{"group": "planner", "scope": ["job:*"], "leaseId": "000000000018-43b3844d"}], "executor": "cloud", "principal": "user:a", "requirements": ["job:delegated"]}', true, '2026-12-25 16:57:10.653+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'tSvqN_paodnQteJ-MeNjcv', '{"principal": "token:admin", "requirements": ["job:unclaimed"]}', true, '2026-12-25 16:57:10.658+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'mlymFdTAfCayStf0FSi3HF', '{"principal": "token:admin", "requirements": ["action:solo"]}', true, '2026-12-25 16:57:10.664+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'n81kfs9QfgiONS1LOQTP9l', '{"principal": "token:admin", "requirements": ["job:secret"]}', false, '2026-12-25 16:57:10.675+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'INXMCqmuRdZPUQpDyMiRs8', '{"principal": "token:admin", "requirements": ["skill:none"]}', false, '2026-12-25 16:57:10.68+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'geuI6lVGFRBAvmh71Ec_WN', '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', true, '2026-12-25 16:57:11.627+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', '6Lhh3N6Ym8K2MpBV1X1vW1', '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', true, '2026-12-25 16:57:11.651+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'sls3ZRXjyNaxHwrvv-EVpv', '{"forTask": true, "principal": "token:admin", "requirements": ["skill:none"]}', false, '2026-12-25 16:57:11.679+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'tS0hiXPqNtk0we1A60bHKK', '{"forTask": true, "principal": "token:admin", "requirements": ["skill:plan"]}', true, '2026-12-25 16:57:11.698+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'vaABsBYObmXMvRWgv7nTry', '{"chain": [{"group": "planner", "taskId": "00000000002a-47617a2b", "leaseId": "00000000002b-47617a2b", "detached": true}], "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', true, '2026-12-25 16:57:11.705+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'fmnm1cbzd80FlEqH7716Vi', '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', true, '2026-12-25 16:57:11.719+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'j9fFOBw-b-H06j020zqA6U', '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:solo"]}', true, '2026-12-25 16:57:11.92+00');
INSERT INTO public.seen_route (namespace, id, route, routable, seen_time) VALUES ('released', 'vRdFKbjWG2ECH1GYB2RVjg', '{"forTask": true, "principal": "token:admin", "requirements": ["job:yearly"]}', true, '2026-12-25 16:57:12.378+00');
INSERT INTO public.setting (namespace, name, value) VALUES ('released', 'default_agent', 'solo');
INSERT INTO public.subscription (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, connection_id, event_type, filter, input_mapping) VALUES ('released', '000000000031-e9086550', '[]', '000000000004-1941dae2', 'worker', 'token:admin', '', false, 'token:admin', NULL, '3NJdcHi7EKn6_tlUtBwWDA', '2026-12-25 16:57:11.852+00', '31a31f41-09b1-4c8b-83f0-9261cfb4e395', 'github.issues.opened', '{"/issue/title": "*"}', '{"fixed": {"literal": "it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}, "title": {"pointer": "/issue/title"}}');
INSERT INTO public.subscription (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, connection_id, event_type, filter, input_mapping) VALUES ('released', '000000000032-829ff345', '["job:orphan"]', NULL, 'worker', 'token:01a2ae2295b27aff52fe8bbe', '', false, 'token:01a2ae2295b27aff52fe8bbe', '01a2ae2295b27aff52fe8bbe', NULL, '2026-12-25 16:57:11.869+00', '31a31f41-09b1-4c8b-83f0-9261cfb4e395', 'github.issues.opened', '{}', '{}');
INSERT INTO public.subscription (namespace, id, requirements, workload_id, pin, principal, description, paused, creator, token_id, request_key, create_time, connection_id, event_type, filter, input_mapping) VALUES ('released', '000000000042-70b3cde9', '["job:order"]', NULL, 'worker', 'agent:worker', '', false, 'agent:worker', '01a2ae2299cfbd496375a6a2', NULL, '2026-12-25 16:57:13.335+00', 'deb42df4-86cb-45ce-953c-aee833defe0b', 'order.paid', '{}', '{}');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000001f-e5646289', 'SUCCEEDED', 31, '00000000001f-e5646289', '_dyb8h6VmbkkHz9yOhTWKo', '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "00000000001f-e5646289", "workflow": "locked"}', 60000, 3600000, false, 1, '[{"agent": "worker", "endTime": 1798217831643, "leaseId": "000000000020-e5646289", "startTime": 1798217831627}]', 'GRANTED', false, '000000000020-e5646289', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because the work is pinned to worker', NULL, '2026-12-25 16:57:11.627+00', '2026-12-25 16:57:11.643+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000021-6ff8064c', 'FAILED', 33, '000000000021-6ff8064c', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000021-6ff8064c"}', 60000, 3600000, false, 1, '[{"agent": "worker", "error": "it''s \"quoted\", \\ back-slashed; 字 😀\non two lines", "endTime": 1798217831660, "leaseId": "000000000022-6ff8064c", "startTime": 1798217831651}]', 'GRANTED', false, '000000000022-6ff8064c', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', '2026-12-25 16:57:11.651+00', '2026-12-25 16:57:11.66+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000023-63690f05', 'CANCELLED', 35, '000000000023-63690f05', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000023-63690f05"}', 60000, 3600000, false, 1, '[{"agent": "worker", "error": "cancelled by token:admin", "endTime": 1798217831672, "leaseId": "000000000024-63690f05", "startTime": 1798217831666}]', 'GRANTED', false, '000000000024-63690f05', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', 'cancelled by token:admin', '2026-12-25 16:57:11.666+00', '2026-12-25 16:57:11.672+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000025-9529f8cb', 'UNROUTABLE', 37, '000000000025-9529f8cb', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["skill:none"]}', '{"owner": "token:admin", "taskId": "000000000025-9529f8cb"}', 60000, 3600000, false, 1, '[]', 'UNROUTABLE', false, NULL, NULL, NULL, '[]', '0 of 7 agents can take skill:none: 7 do not declare it', '0 of 7 agents can take skill:none: 7 do not declare it', '2026-12-25 16:57:11.679+00', '2026-12-25 16:57:11.679+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000027-879930e8', 'RUNNING', 39, '000000000027-879930e8', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "000000000027-879930e8", "timeout": 3600000}', 3600000, 3600000, false, 2, '[{"agent": "worker", "error": "its lease was released with no result", "endTime": 1798217831692, "leaseId": "000000000028-879930e8", "startTime": 1798217831686}, {"agent": "worker", "leaseId": "000000000029-86d27233", "startTime": 1798217831692}]', 'GRANTED', false, '000000000029-86d27233', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', NULL, '2026-12-25 16:57:11.686+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000002c-3274b81d', 'RUNNING', 44, '00000000002a-47617a2b', NULL, '{"chain": [{"group": "planner", "taskId": "00000000002a-47617a2b", "leaseId": "00000000002b-47617a2b", "detached": true}], "forTask": true, "principal": "token:admin", "requirements": ["job:a"]}', '{"owner": "token:admin", "taskId": "00000000002c-3274b81d"}', 3600000, 3600000, false, 1, '[{"agent": "worker", "leaseId": "00000000002d-3274b81d", "startTime": 1798217831705}]', 'GRANTED', false, '00000000002d-3274b81d', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:a) and was chosen because no other agent can take it now', NULL, '2026-12-25 16:57:11.705+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000002a-47617a2b', 'SUCCEEDED', 42, '00000000002a-47617a2b', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["skill:plan"]}', '{"owner": "token:admin", "taskId": "00000000002a-47617a2b"}', 60000, 3600000, false, 1, '[{"agent": "planner", "endTime": 1798217831712, "leaseId": "00000000002b-47617a2b", "startTime": 1798217831698}]', 'GRANTED', false, '00000000002b-47617a2b', 'planner', 'planner', '["skill:plan"]', 'planner declares skill:plan and was chosen because no other agent can take it now', NULL, '2026-12-25 16:57:11.698+00', '2026-12-25 16:57:11.712+00');
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000002e-95f024dc', 'RUNNING', 46, '00000000002e-95f024dc', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', '{"owner": "token:admin", "taskId": "00000000002e-95f024dc"}', 3600000, 3600000, false, 1, '[{"agent": "narrow", "leaseId": "00000000002f-95f024dc", "startTime": 1798217831719}]', 'GRANTED', false, '00000000002f-95f024dc', 'narrow', 'narrow', '["tool:narrow"]', 'narrow declares tool:narrow and was chosen because no other agent can take it now', NULL, '2026-12-25 16:57:11.719+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000030-2573b92b', 'QUEUED', 48, '000000000030-2573b92b', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', '{"owner": "token:admin", "taskId": "000000000030-2573b92b"}', 3600000, 3600000, true, 1, '[]', 'BUSY', true, NULL, NULL, NULL, '[]', '0 of 7 agents can take tool:narrow: 6 do not declare it, 1 is at capacity', NULL, '2026-12-25 16:57:11.742+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '000000000035-30e88e10', 'RUNNING', 53, '000000000035-30e88e10', NULL, '{"pin": "worker", "forTask": true, "principal": "token:admin", "requirements": ["job:solo"]}', '{"owner": "token:admin", "labels": {"trigger": "000000000031-e9086550"}, "taskId": "000000000035-30e88e10", "workloadId": "000000000004-1941dae2"}', 60000, 3600000, false, 1, '[{"agent": "worker", "leaseId": "000000000036-30e88e10", "startTime": 1798217831920}]', 'GRANTED', false, '000000000036-30e88e10', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:solo) and was chosen because the work is pinned to worker', NULL, '2026-12-25 16:57:11.92+00', NULL);
INSERT INTO public.task (namespace, id, state, arrival, root_id, request_key, route, terms, ttl, max_wait, wait_for_agent, max_attempts, attempts, outcome, retryable, lease_id, agent, "group", matched, reason, error, create_time, end_time) VALUES ('released', '00000000003b-a0bafd30', 'RUNNING', 59, '00000000003b-a0bafd30', NULL, '{"forTask": true, "principal": "token:admin", "requirements": ["job:yearly"]}', '{"owner": "token:admin", "labels": {"trigger": "00000000003a-70e632ce"}, "taskId": "00000000003b-a0bafd30"}', 60000, 3600000, false, 1, '[{"agent": "worker", "leaseId": "00000000003c-a0bafd30", "startTime": 1798217832378}]', 'GRANTED', false, '00000000003c-a0bafd30', 'worker', 'worker', '["job:*"]', 'worker declares job:* (for job:yearly) and was chosen because no other agent can take it now', NULL, '2026-12-25 16:57:12.378+00', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000001f-e5646289', '{"text":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","nested":[1.5,null,{"yes":true}]}', '{"text":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","nested":[1.5,null,{"yes":true}]}');
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000021-6ff8064c', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000023-63690f05', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000025-9529f8cb', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000027-879930e8', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000002c-3274b81d', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000002a-47617a2b', '{}', '{}');
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000002e-95f024dc', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000030-2573b92b', '{}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '000000000035-30e88e10', '{"fixed":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines","title":"Crash on save"}', NULL);
INSERT INTO public.task_payload (namespace, id, input, output) VALUES ('released', '00000000003b-a0bafd30', '{"text":"it''s \"quoted\", \\ back-slashed; 字 😀\non two lines"}', NULL);
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2ae229065c4f1d4ce38c1', 'l_HlEtzjtPbABf4-4dr7evXLaL2XNmX0uBIFSocuBc4', 'CALLER', 'app:one', '["user:*"]', 5, 9, false, 'it''s "quoted", \ back-slashed; 字 😀
on two lines', 'token:admin', '2026-12-25 16:57:10.501+00', '2125-01-01 00:00:00+00', NULL);
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2ae2290762bd40e86d43e', 'sK1602NWSupaKELDJNrteO3fp0lPQFCXRDH_jBLHir4', 'VIEWER', 'token:01a2ae2290762bd40e86d43e', '[]', NULL, NULL, false, '', 'token:admin', '2026-12-25 16:57:10.518+00', NULL, '2026-12-25 16:57:10.537+00');
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2ae2295b27aff52fe8bbe', '-Uw-v9ZbifIJQKKei0LXlJdZblJlPYdRYmNZcIiYgTU', 'ADMIN', 'token:01a2ae2295b27aff52fe8bbe', '[]', NULL, NULL, false, '', 'token:admin', '2026-12-25 16:57:11.858+00', NULL, '2026-12-25 16:57:11.884+00');
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2ae2299cfbd496375a6a2', '0mNRRKCT_9jhy5YRhycrYQe9Jvk6vcqmGjtjYCRPkaQ', 'AGENT', 'agent:worker', '[]', NULL, NULL, true, '', 'token:admin', '2026-12-25 16:57:12.911+00', NULL, NULL);
INSERT INTO public.token (namespace, id, hash, role, principal, act_as, max_priority, max_leases, builder, description, creator, create_time, expire_time, revoke_time) VALUES ('released', '01a2ae229bea4145b652db5e', 'NXLgGzidXHWoUM7z8NbBbB7sjIgyv_wW1C6-GKDpNVk', 'AGENT', 'agent:planner', '[]', NULL, NULL, true, '', 'token:admin', '2026-12-25 16:57:13.45+00', NULL, '2026-12-25 16:57:13.499+00');
INSERT INTO public.waiter (namespace, id, arrival, route, terms, ttl, create_time, expire_time, calls) VALUES ('released', 'Z3IMX-4dvuUss0weSQhL6Q', 30, '{"principal": "token:admin", "requirements": ["action:solo"]}', '{"owner": "token:admin"}', 60000, '2026-12-25 16:57:10.707+00', '2126-12-25 17:57:10.707+00', '[{"id": "fe2963d9c", "replica": "45cad864-9a3e-4a9c-896e-aa7b3e905209"}]');
INSERT INTO public.waiter (namespace, id, arrival, route, terms, ttl, create_time, expire_time, calls) VALUES ('released', '000000000030-2573b92b', 48, '{"forTask": true, "principal": "token:admin", "requirements": ["tool:narrow"]}', '{"owner": "token:admin", "taskId": "000000000030-2573b92b"}', 3600000, '2026-12-25 16:57:11.742+00', '2126-12-25 17:57:11.742+00', '[]');
INSERT INTO public.workflow (namespace, name, locked_agent) VALUES ('released', 'locked', 'worker');
INSERT INTO public.workflow (namespace, name, locked_agent) VALUES ('released', 'open', '');
INSERT INTO public.workload (namespace, id, flow, name, slug, description, requirement) VALUES ('released', '000000000002-1941dae2', 'ACTION', 'Solo', NULL, 'it''s "quoted", \ back-slashed; 字 😀
on two lines', 'action:solo');
INSERT INTO public.workload (namespace, id, flow, name, slug, description, requirement) VALUES ('released', '000000000003-1941dae2', 'REPORT', 'Solo', 'solo', 'it''s "quoted", \ back-slashed; 字 😀
on two lines', 'report:solo');
INSERT INTO public.workload (namespace, id, flow, name, slug, description, requirement) VALUES ('released', '000000000004-1941dae2', 'JOB', 'Solo', 'solo', 'it''s "quoted", \ back-slashed; 字 😀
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
