import caproute.v1.LeaseRequest;
import caproute.v1.LeaseResponse;
import caproute.v1.Outcome;
import caproute.v1.ReleaseRequest;
import caproute.v1.RoutingServiceGrpc;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.MetadataUtils;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * Leases an agent and releases it: LeaseExample HOST:PORT CAPABILITY...
 *
 * <p>CAPROUTE_NAMESPACE and CAPROUTE_TOKEN are used if set. The channel is plain text, so keep it to loopback.
 */
public final class LeaseExample {
  public static void main(String[] args) {
    if (args.length < 2) fail("usage: LeaseExample HOST:PORT CAPABILITY...");
    ManagedChannel channel = ManagedChannelBuilder.forTarget(args[0]).usePlaintext().build();
    try {
      leaseAndRelease(channel, List.of(args).subList(1, args.length));
    } catch (StatusRuntimeException error) {
      fail(error.getMessage());
    } finally {
      channel.shutdownNow();
    }
  }

  private static void leaseAndRelease(ManagedChannel channel, List<String> capabilities) {
    String namespace = System.getenv().getOrDefault("CAPROUTE_NAMESPACE", "");
    String token = System.getenv().getOrDefault("CAPROUTE_TOKEN", "");
    Metadata metadata = new Metadata();
    metadata.put(key("caproute-namespace"), namespace.isEmpty() ? "default" : namespace.toLowerCase(Locale.ROOT));
    if (!token.isEmpty()) metadata.put(key("authorization"), "Bearer " + token);
    var routing =
        RoutingServiceGrpc.newBlockingStub(channel)
            .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(metadata))
            .withDeadlineAfter(20, TimeUnit.SECONDS);

    LeaseResponse lease =
        routing.lease(
            LeaseRequest.newBuilder()
                .setNamespace(namespace)
                .addAllRequiredCapabilities(capabilities)
                .setRequestId(UUID.randomUUID().toString())
                .build());
    if (lease.getOutcome() != Outcome.OUTCOME_GRANTED) fail(lease.getOutcome() + ": " + lease.getRoutingReason());
    System.out.println("leased " + lease.getSelectedAgent() + " as " + lease.getLeaseId());
    ReleaseRequest release = ReleaseRequest.newBuilder().setNamespace(namespace).setLeaseId(lease.getLeaseId()).build();
    System.out.println(routing.release(release).getState());
  }

  private static Metadata.Key<String> key(String name) {
    return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
  }

  private static void fail(String message) {
    System.err.println(message);
    System.exit(1);
  }
}
