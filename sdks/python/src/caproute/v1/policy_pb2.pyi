# Generated from proto/ by "npm run generate". Do not edit.
import builtins as _b
import typing as _t
from google.protobuf.internal import containers as _c
from google.protobuf.message import Message as _Message
from google.protobuf import duration_pb2
from google.protobuf import timestamp_pb2
EFFECT_UNSPECIFIED: _b.int
EFFECT_ALLOW: _b.int
EFFECT_DENY: _b.int
QUOTA_SCOPE_UNSPECIFIED: _b.int
QUOTA_SCOPE_PRINCIPAL: _b.int
QUOTA_SCOPE_GROUP: _b.int
QUOTA_SCOPE_AGENT: _b.int
QUOTA_SCOPE_LABEL: _b.int
class Rule(_Message):
    name: _b.str
    effect: _b.int
    principals: _c.RepeatedScalarFieldContainer[_b.str]
    capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    groups: _c.RepeatedScalarFieldContainer[_b.str]
    etag: _b.str
    def __init__(self, *, name: _b.str | None = ..., effect: _b.int | None = ..., principals: _t.Iterable[_b.str] | None = ..., capabilities: _t.Iterable[_b.str] | None = ..., groups: _t.Iterable[_b.str] | None = ..., etag: _b.str | None = ...) -> None: ...
class PutRuleRequest(_Message):
    namespace: _b.str
    rule: Rule
    create_only: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., rule: Rule | None = ..., create_only: _b.bool | None = ...) -> None: ...
class PutRuleResponse(_Message):
    rule: Rule
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, rule: Rule | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class DeleteRuleRequest(_Message):
    namespace: _b.str
    rule_name: _b.str
    etag: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., rule_name: _b.str | None = ..., etag: _b.str | None = ...) -> None: ...
class DeleteRuleResponse(_Message):
    def __init__(self) -> None: ...
class GetRuleRequest(_Message):
    namespace: _b.str
    rule_name: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., rule_name: _b.str | None = ...) -> None: ...
class GetRuleResponse(_Message):
    rule: Rule
    def __init__(self, *, rule: Rule | None = ...) -> None: ...
class ListRulesRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    query: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., query: _b.str | None = ...) -> None: ...
class ListRulesResponse(_Message):
    rules: _c.RepeatedCompositeFieldContainer[Rule]
    next_page_token: _b.str
    total_size: _b.int
    cursor: _b.str
    def __init__(self, *, rules: _t.Iterable[Rule] | None = ..., next_page_token: _b.str | None = ..., total_size: _b.int | None = ..., cursor: _b.str | None = ...) -> None: ...
class Quota(_Message):
    name: _b.str
    principals: _c.RepeatedScalarFieldContainer[_b.str]
    capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    groups: _c.RepeatedScalarFieldContainer[_b.str]
    per: _b.int
    label: _b.str
    unit: _b.str
    default_cost: _b.float
    limit: _b.float
    window: duration_pb2.Duration
    etag: _b.str
    used: _b.float
    allowances: _c.RepeatedCompositeFieldContainer[Allowance]
    allowance_count: _b.int
    def __init__(self, *, name: _b.str | None = ..., principals: _t.Iterable[_b.str] | None = ..., capabilities: _t.Iterable[_b.str] | None = ..., groups: _t.Iterable[_b.str] | None = ..., per: _b.int | None = ..., label: _b.str | None = ..., unit: _b.str | None = ..., default_cost: _b.float | None = ..., limit: _b.float | None = ..., window: duration_pb2.Duration | None = ..., etag: _b.str | None = ..., used: _b.float | None = ..., allowances: _t.Iterable[Allowance] | None = ..., allowance_count: _b.int | None = ...) -> None: ...
class Allowance(_Message):
    key: _b.str
    used: _b.float
    reserved: _b.float
    full: _b.bool
    room_time: timestamp_pb2.Timestamp
    def __init__(self, *, key: _b.str | None = ..., used: _b.float | None = ..., reserved: _b.float | None = ..., full: _b.bool | None = ..., room_time: timestamp_pb2.Timestamp | None = ...) -> None: ...
class PutQuotaRequest(_Message):
    namespace: _b.str
    quota: Quota
    create_only: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., quota: Quota | None = ..., create_only: _b.bool | None = ...) -> None: ...
class PutQuotaResponse(_Message):
    quota: Quota
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, quota: Quota | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class DeleteQuotaRequest(_Message):
    namespace: _b.str
    quota_name: _b.str
    etag: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., quota_name: _b.str | None = ..., etag: _b.str | None = ...) -> None: ...
class DeleteQuotaResponse(_Message):
    def __init__(self) -> None: ...
class GetQuotaRequest(_Message):
    namespace: _b.str
    quota_name: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., quota_name: _b.str | None = ...) -> None: ...
class GetQuotaResponse(_Message):
    quota: Quota
    def __init__(self, *, quota: Quota | None = ...) -> None: ...
class ListQuotasRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    query: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., query: _b.str | None = ...) -> None: ...
class ListQuotasResponse(_Message):
    quotas: _c.RepeatedCompositeFieldContainer[Quota]
    next_page_token: _b.str
    total_size: _b.int
    cursor: _b.str
    def __init__(self, *, quotas: _t.Iterable[Quota] | None = ..., next_page_token: _b.str | None = ..., total_size: _b.int | None = ..., cursor: _b.str | None = ...) -> None: ...
class Preference(_Message):
    name: _b.str
    principals: _c.RepeatedScalarFieldContainer[_b.str]
    capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    tiers: _c.RepeatedCompositeFieldContainer[Tier]
    etag: _b.str
    def __init__(self, *, name: _b.str | None = ..., principals: _t.Iterable[_b.str] | None = ..., capabilities: _t.Iterable[_b.str] | None = ..., tiers: _t.Iterable[Tier] | None = ..., etag: _b.str | None = ...) -> None: ...
class Tier(_Message):
    targets: _c.RepeatedCompositeFieldContainer[Target]
    spill_after: duration_pb2.Duration
    def __init__(self, *, targets: _t.Iterable[Target] | None = ..., spill_after: duration_pb2.Duration | None = ...) -> None: ...
class Target(_Message):
    group: _b.str
    version: _b.str
    weight: _b.int
    def __init__(self, *, group: _b.str | None = ..., version: _b.str | None = ..., weight: _b.int | None = ...) -> None: ...
class PutPreferenceRequest(_Message):
    namespace: _b.str
    preference: Preference
    create_only: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., preference: Preference | None = ..., create_only: _b.bool | None = ...) -> None: ...
class PutPreferenceResponse(_Message):
    preference: Preference
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, preference: Preference | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class DeletePreferenceRequest(_Message):
    namespace: _b.str
    preference_name: _b.str
    etag: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., preference_name: _b.str | None = ..., etag: _b.str | None = ...) -> None: ...
class DeletePreferenceResponse(_Message):
    def __init__(self) -> None: ...
class GetPreferenceRequest(_Message):
    namespace: _b.str
    preference_name: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., preference_name: _b.str | None = ...) -> None: ...
class GetPreferenceResponse(_Message):
    preference: Preference
    def __init__(self, *, preference: Preference | None = ...) -> None: ...
class ListPreferencesRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    query: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., query: _b.str | None = ...) -> None: ...
class ListPreferencesResponse(_Message):
    preferences: _c.RepeatedCompositeFieldContainer[Preference]
    next_page_token: _b.str
    total_size: _b.int
    cursor: _b.str
    def __init__(self, *, preferences: _t.Iterable[Preference] | None = ..., next_page_token: _b.str | None = ..., total_size: _b.int | None = ..., cursor: _b.str | None = ...) -> None: ...
