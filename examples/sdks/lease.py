"""Leases an agent and releases it: lease.py HOST:PORT CAPABILITY...

CAPROUTE_NAMESPACE and CAPROUTE_TOKEN are used if set. The channel is plain text, so keep it to loopback.
"""

import os
import sys
import uuid

import grpc
from caproute.v1 import routing_pb2, routing_pb2_grpc


def lease_and_release(address: str, capabilities: list[str]) -> None:
    namespace = os.environ.get("CAPROUTE_NAMESPACE", "")
    token = os.environ.get("CAPROUTE_TOKEN")
    metadata = [("caproute-namespace", namespace.lower() or "default")]
    if token:
        metadata.append(("authorization", f"Bearer {token}"))
    options = {"timeout": 10, "metadata": metadata}
    with grpc.insecure_channel(address) as channel:
        routing = routing_pb2_grpc.RoutingServiceStub(channel)
        request = routing_pb2.LeaseRequest(
            namespace=namespace, required_capabilities=capabilities, request_id=str(uuid.uuid4())
        )
        lease = routing.Lease(request, **options)
        if lease.outcome != routing_pb2.OUTCOME_GRANTED:
            sys.exit(f"{routing_pb2.Outcome.Name(lease.outcome)}: {lease.routing_reason}")
        try:
            print(f"leased {lease.selected_agent} as {lease.lease_id}")
        finally:
            release = routing_pb2.ReleaseRequest(namespace=namespace, lease_id=lease.lease_id)
            print(routing_pb2.LeaseState.Name(routing.Release(release, **options).state))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    try:
        lease_and_release(sys.argv[1], sys.argv[2:])
    except grpc.RpcError as error:
        sys.exit(f"{error.code().name}: {error.details()}")
