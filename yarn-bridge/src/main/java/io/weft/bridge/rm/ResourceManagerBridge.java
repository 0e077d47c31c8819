package io.weft.bridge.rm;

import io.weft.bridge.BridgeKeys;
import io.weft.bridge.ipc.CallContext;
import io.weft.bridge.ipc.HadoopServer;
import io.weft.bridge.ipc.HadoopServer.Protocol;
import io.weft.bridge.records.ClientToAmTokens;
import io.weft.common.cluster.ServerBindings;
import io.weft.common.config.Settings;
import io.weft.common.ids.Endpoint;
import io.weft.common.loop.Clock;
import io.weft.rm.service.FrontEnd;
import io.weft.rm.service.FrontEndContext;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.ipc.StandbyException;
import org.apache.hadoop.yarn.api.ApplicationClientProtocolPB;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB;
import org.apache.hadoop.yarn.api.impl.pb.service.ApplicationClientProtocolPBServiceImpl;
import org.apache.hadoop.yarn.api.impl.pb.service.ApplicationMasterProtocolPBServiceImpl;
import org.apache.hadoop.yarn.proto.ApplicationClientProtocol.ApplicationClientProtocolService;
import org.apache.hadoop.yarn.proto.ApplicationMasterProtocol.ApplicationMasterProtocolService;
import org.slf4j.LoggerFactory;

/** The ResourceManager's port for YARN's clients and ApplicationMasters, if it is enabled. */
public final class ResourceManagerBridge implements FrontEnd {
  private static final HadoopServer.Capacity CAPACITY = new HadoopServer.Capacity(32, 2 << 20);

  private final Clock clock;

  public ResourceManagerBridge() {
    this(Clock.SYSTEM);
  }

  /** The clock says when the tokens of {@code weft env} expire. */
  public ResourceManagerBridge(Clock clock) {
    this.clock = clock;
  }

  @Override
  public AutoCloseable start(FrontEndContext daemon) {
    Settings settings = daemon.settings();
    if (!settings.get(BridgeKeys.ENABLED)) {
      return () -> {};
    }
    String protection = String.join(",", settings.get(BridgeKeys.PROTECTION));
    Endpoint wanted = BridgeKeys.address(settings, daemon.endpoint().host());
    InetSocketAddress socket =
        new ServerBindings(settings, daemon.home().credentials())
            .resourceManager(wanted)
            .socketAddress();
    BridgeKeys.requireFitForKerberos(settings);
    boolean trustsClaimedUsers = settings.get(BridgeKeys.TRUST_CLAIMED_USERS);
    if (trustsClaimedUsers) {
      LoggerFactory.getLogger(ResourceManagerBridge.class)
          .warn(
              "{} is true, so anyone who reaches {} can run code as any user",
              BridgeKeys.TRUST_CLAIMED_USERS.name(),
              wanted);
    }

    if (daemon.signIn().isPresent()) {
      ClientToAmTokens.configure(settings);
    }

    // At this exception a client turns to the next ResourceManager, or waits if there is only one.
    var context =
        new CallContext(
            daemon.verifier(),
            daemon.signIn().map(signIn -> client -> signIn.tokenFor(client).claims()),
            trustsClaimedUsers,
            StandbyException::new,
            clock);
    HadoopServer server =
        new HadoopServer(
            settings, socket, BridgeKeys.ADDRESS, context, CAPACITY, protocols(daemon, context));
    Endpoint address = new Endpoint(wanted.host(), server.port());
    daemon
        .knownLeader()
        .advertise(
            self -> self.setBridgeAddress(address.toString()).setBridgeProtection(protection));
    return server;
  }

  private static List<Protocol> protocols(FrontEndContext daemon, CallContext context) {
    Supplier<String> webUrl = () -> daemon.knownLeader().current().getSelf().getWebUrl();
    var clients = ClientProtocol.of(context, daemon.service(), webUrl);
    var masters = MasterProtocol.of(context, daemon.service());
    return List.of(
        new Protocol(
            ApplicationClientProtocolPB.class,
            ApplicationClientProtocolService.newReflectiveBlockingService(
                new ApplicationClientProtocolPBServiceImpl(clients))),
        new Protocol(
            ApplicationMasterProtocolPB.class,
            ApplicationMasterProtocolService.newReflectiveBlockingService(
                new ApplicationMasterProtocolPBServiceImpl(masters))),
        new Protocol(UnsupportedAdministration.class, new UnsupportedAdministration()));
  }
}
