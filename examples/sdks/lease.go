// Leases an agent and releases it: lease HOST:PORT CAPABILITY...
//
// CAPROUTE_NAMESPACE and CAPROUTE_TOKEN are used if set. The channel is plain text, so keep it to loopback.
package main

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	caproute "caproutesdk/caproute/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
)

func leaseAndRelease(address string, capabilities []string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	namespace := os.Getenv("CAPROUTE_NAMESPACE")
	affinity := strings.ToLower(namespace)
	if affinity == "" {
		affinity = "default"
	}
	ctx = metadata.AppendToOutgoingContext(ctx, "caproute-namespace", affinity)
	if token := os.Getenv("CAPROUTE_TOKEN"); token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
	}
	channel, err := grpc.Dial(address, grpc.WithInsecure())
	if err != nil {
		return err
	}
	defer channel.Close()
	routing := caproute.NewRoutingServiceClient(channel)

	requestID := make([]byte, 16)
	if _, err := rand.Read(requestID); err != nil {
		return err
	}
	lease, err := routing.Lease(ctx, &caproute.LeaseRequest{
		Namespace:            namespace,
		RequiredCapabilities: capabilities,
		RequestId:            hex.EncodeToString(requestID),
	})
	if err != nil {
		return err
	}
	if lease.Outcome != caproute.Outcome_OUTCOME_GRANTED {
		return errors.New(lease.Outcome.String() + ": " + lease.RoutingReason)
	}
	fmt.Printf("leased %s as %s\n", lease.SelectedAgent, lease.LeaseId)
	released, err := routing.Release(ctx, &caproute.ReleaseRequest{Namespace: namespace, LeaseId: lease.LeaseId})
	if err == nil {
		fmt.Println(released.State)
	}
	return err
}

func main() {
	err := errors.New("usage: lease HOST:PORT CAPABILITY...")
	if len(os.Args) > 2 {
		err = leaseAndRelease(os.Args[1], os.Args[2:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
